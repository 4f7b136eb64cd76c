// The `diffraction` monitor: the amplitude and the power of each diffraction order that crosses a line along a period.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct DiffractionSpec {
  std::vector<double> frequencies;  // Hz
  std::optional<Direction> direction;
  std::array<int, 2> orders{};  // the lowest and the highest

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const { return {.frequencies = frequencies, .direction = direction}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
