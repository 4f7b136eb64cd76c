// The part of resolve() for soils and rough surfaces.
#pragma once

#include "solver/model/model.h"

namespace wavetile {

// Gives each soil its permittivity, and each random soil its levels. Throws InputError.
void resolve_soils(Model& model);

// Checks each rough side, and fills in its defaults. Throws InputError.
void resolve_rough_rectangles(Model& model);

}  // namespace wavetile
