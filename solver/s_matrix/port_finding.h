// Finds ports where the drawing's guides run through the domain's edge, into a PML.
#pragma once

#include <string>
#include <vector>

#include "solver/model/model.h"

namespace wavetile {

// The model must have an S-matrix, and need not be resolved. Each port lies on its edge and points inward. They are
// named `left`, `right`, `bottom` and `top`, in that order, and numbered by rising coordinate where an edge has
// several. A layer that looks like a guide and gets no port of its own adds to `warnings`.
// Throws InputError, also if there is none.
std::vector<PortSpec> find_ports(const Model& model, std::vector<std::string>& warnings);

}  // namespace wavetile
