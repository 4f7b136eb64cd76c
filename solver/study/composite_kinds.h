// Tells which models take several runs.
#pragma once

#include <memory>

#include "solver/composite/composite.h"

namespace wavetile {

// The composite that the model asks for, or null if it is one plain run. Throws InputError.
std::unique_ptr<Composite> composite_of(const Model& model);

}  // namespace wavetile
