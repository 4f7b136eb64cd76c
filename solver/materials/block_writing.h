// Writes media into the arrays of a MediumBlock, and moves a block to other bounds.
#pragma once

#include "solver/materials/material_table.h"

namespace wavetile {

// Gives the points `cells` of a block the permittivity `medium` / `weight`. The first call sizes the arrays, and gives
// all other points an infinite epsilon_inf.
void set_points(DispersivePoints& points, const Rect& block, const Rect& cells, const ScalarMedium& medium,
                double weight = 1);

// Adds `more` to the permittivity of one point, unless its field is held at zero.
void add_to_point(DispersivePoints& points, const Rect& block, Index i, Index j, const ScalarMedium& more);

void fill_cells(std::vector<float>& values, const Rect& block, const Rect& cells, float value);

// Makes the block of `cells` from `core`, which holds the nearest cells that are in the grid or have a link into it.
// Cells past the grid get a z field that is held at zero.
MediumBlock reframed(const MediumBlock& core, const Rect& cells, const Grid& grid);

// Makes the block of `cells` by repeating a smaller one along both axes.
MediumBlock repeated(MediumBlock block, const Rect& cells);

}  // namespace wavetile
