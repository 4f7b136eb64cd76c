// Makes a port's mode source and mode monitor.
#include "solver/s_matrix/port_runs.h"

#include "solver/monitors/frequency/mode_monitor.h"

namespace wavetile {

SourceSpec source_of_port(const PortSpec& port, int mode) {
  return {.kind = ModeSourceSpec{.direction = port.direction, .mode = mode, .angle = port.angle},
          .place = port.place,
          .is_port = true};
}

MonitorSpec monitor_of_port(const PortSpec& port, const std::vector<double>& frequencies) {
  const ModeMonitorSpec kind{
      .frequencies = frequencies, .direction = port.direction, .modes = port.modes.value_or(1), .angle = port.angle};
  return {.name = port.name, .kind = kind, .place = port.place, .is_port = true};
}

Model plain_model_with(Model model, const std::vector<PortSpec>& ports) {
  for (MonitorSpec& monitor : model.monitors) monitor.input.reset();
  for (const PortSpec& port : ports) model.monitors.push_back(monitor_of_port(port, model.s_matrix->frequencies));
  model.sources = {source_of_port(ports.front(), 1)};
  model.s_matrix.reset();
  return model;
}

}  // namespace wavetile
