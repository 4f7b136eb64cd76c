// The `far_field` monitor: the power radiated in each direction, from the fields on a box or a line.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct FarFieldSpec {
  std::vector<double> frequencies;     // Hz
  std::vector<double> angles;          // degrees from +x
  std::optional<Direction> direction;  // that a line faces
  std::optional<bool> peak;

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const { return {.frequencies = frequencies, .direction = direction}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
