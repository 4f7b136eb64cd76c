// Reads the group /s_matrix of a result.
#pragma once

#include "io/export/scattering.h"

namespace wavetile {

bool has_s_matrix(SavedResult& result);

// The port and mode of each row of the matrix at one point of the sweep. A point that failed has none.
std::vector<Port> stored_ports(SavedResult& result, Index point);

// The matrix of each point. If `names` is not empty, it has only the ports or inputs so named, in that order.
std::vector<SMatrix> stored_s_matrices(SavedResult& result, const std::vector<std::string>& names);

}  // namespace wavetile
