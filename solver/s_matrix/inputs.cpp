// Lists the modes of the ports, and copies each monitor for each of them.
#include "solver/s_matrix/inputs.h"

#include <algorithm>

namespace wavetile {

std::string input_label(const std::string& port, int mode) {
  return mode == 1 ? port : port + "_mode" + std::to_string(mode);
}

std::vector<SMatrixInput> inputs_of(const SMatrixSpec& spec) {
  std::vector<SMatrixInput> inputs;
  for (Index port = 0; port < std::ssize(spec.ports); ++port) {
    const std::string& name = spec.ports[port].name;
    for (int mode = 1; mode <= spec.ports[port].modes.value_or(spec.modes); ++mode) {
      inputs.push_back({port, mode, input_label(name, mode)});
    }
  }
  return inputs;
}

std::vector<std::string> labels_of(std::span<const SMatrixInput> inputs) {
  std::vector<std::string> labels(inputs.size());
  std::ranges::transform(inputs, labels.begin(), &SMatrixInput::label);
  return labels;
}

std::vector<MonitorSpec> recorded_monitors(const std::vector<MonitorSpec>& monitors,
                                           const std::vector<std::string>& labels) {
  std::vector<MonitorSpec> recorded;
  for (const MonitorSpec& monitor : monitors) {
    if (monitor.input || labels.empty()) {
      recorded.push_back(monitor);
      continue;
    }
    for (const std::string& label : labels) {
      MonitorSpec& copy = recorded.emplace_back(monitor);
      copy.name += "_" + label;
      copy.input = label;
    }
  }
  return recorded;
}

std::vector<MonitorSpec> recorded_monitors(const Model& model) {
  return model.s_matrix ? recorded_monitors(model.monitors, labels_of(inputs_of(*model.s_matrix))) : model.monitors;
}

}  // namespace wavetile
