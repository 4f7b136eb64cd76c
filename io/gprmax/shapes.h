// Converts a gprMax model's objects to the shapes of a config.
#pragma once

#include "io/gprmax/materials.h"
#include "io/gprmax/model_grid.h"
#include "io/gprmax/planar_shape.h"

namespace wavetile::gprmax {

// Returns the shapes in the model's order. Adds a note to `imported` for those that gprMax discretises differently.
std::vector<PlanarShape> sections_of(const Script& script, const ModelGrid& grid, Materials& materials,
                                     Imported& imported);

}  // namespace wavetile::gprmax
