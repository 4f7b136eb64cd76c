// The `mode` monitor: the amplitudes of the guided modes that cross a line, forward and backward.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct ModeMonitorSpec {
  std::vector<double> frequencies;  // Hz
  std::optional<Direction> direction;
  int modes = 1;
  std::optional<double> angle;  // of the guide from `direction`, in degrees; left out, it is found from the drawing
  std::optional<bool> profile;

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const { return {.frequencies = frequencies, .direction = direction}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
