// The S-matrix as a job: one run for each mode of each port, all on one discretization.
#pragma once

#include <memory>

#include "solver/composite/composite.h"

namespace wavetile {

// Null if the model has no S-matrix. Finds the ports if the model gives none. Throws InputError.
std::unique_ptr<Composite> make_s_matrix_job(const Model& model);

}  // namespace wavetile
