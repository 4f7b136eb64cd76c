// Checks the settings of an S-matrix, and completes its ports.
#pragma once

#include <string>
#include <vector>

#include "solver/model/model.h"

namespace wavetile {

// The ports of a model that has an S-matrix: those that it gives, or else those found in its drawing. Each has its
// `direction` and `modes` set. Throws InputError.
std::vector<PortSpec> ports_of(const Model& model, std::vector<std::string>& warnings);

// Checks that the inputs' labels are distinct, that each monitor's `input` is one of them, and that the recorded
// monitors' names are distinct. Refuses a monitor that needs runs of its own.
// The ports must be written out. Throws InputError.
void check_inputs(const Model& model);

}  // namespace wavetile
