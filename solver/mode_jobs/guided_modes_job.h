// The job of `run.modes_only`: the modes at a model's mode monitors, mode sources and ports, with no run.
#pragma once

#include <memory>

#include "solver/composite/composite.h"

namespace wavetile {

// Null for any other model. Throws InputError.
std::unique_ptr<Composite> make_guided_modes_job(const Model& model);

}  // namespace wavetile
