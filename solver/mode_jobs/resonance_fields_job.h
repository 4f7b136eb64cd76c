// The job of a `resonances` monitor with `fields`: one run finds the modes, and a second takes their fields.
#pragma once

#include <memory>

#include "solver/composite/composite.h"

namespace wavetile {

// Null for any other model.
std::unique_ptr<Composite> make_resonance_fields_job(const Model& model);

}  // namespace wavetile
