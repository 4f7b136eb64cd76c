// Lists the corner terms of a sampled medium.
#pragma once

#include "solver/materials/medium_block.h"

namespace wavetile {

// Calls visit(i, j, x_row, y_column, coupling) for each term that couples x link (i, x_row) to y link (y_column, j).
template <class Visit>
void for_each_corner(const MediumBlock& block, Visit visit) {
  for (const bool is_lower : {false, true}) {
    for (const bool is_left : {false, true}) {
      const std::vector<float>& couplings = block.corners[corner_number(is_lower, is_left)];
      for (Index n = 0; n < std::ssize(couplings); ++n) {
        const Index i = block.cells.x0 + n % block.cells.width(), j = block.cells.y0 + n / block.cells.width();
        if (couplings[n] != 0) visit(i, j, is_lower ? j - 1 : j, is_left ? i - 1 : i, couplings[n]);
      }
    }
  }
}

}  // namespace wavetile
