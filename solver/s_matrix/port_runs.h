// The sources and monitors that stand for ports in the plain runs of an S-matrix.
#pragma once

#include <vector>

#include "solver/model/model.h"

namespace wavetile {

// Both take the port's own line as their place, and step back from it once the cells are known (port_lines.h).
SourceSpec source_of_port(const PortSpec& port, int mode);
MonitorSpec monitor_of_port(const PortSpec& port, const std::vector<double>& frequencies);

// A model with no S-matrix that feeds the first of `ports`. Its monitors are the model's own, and then the ports'.
Model plain_model_with(Model model, const std::vector<PortSpec>& ports);

}  // namespace wavetile
