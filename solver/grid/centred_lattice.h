// The second lattice point of a centred lattice, on the grid.
#pragma once

#include <vector>

#include "solver/grid/grid.h"

namespace wavetile {

// A shift by whole cells that multiplies every field by `phase`.
struct LatticeShift {
  Index i = 0, j = 0;
  Complex phase = 1;
};

// The shifts to the lattice points of the domain: the null shift, and in a centred lattice half a period along each
// axis.
inline std::vector<LatticeShift> lattice_shifts(const Grid& grid) {
  if (!grid.is_centred) return {{}};
  return {{}, {grid.x.cells / 2, grid.y.cells / 2, std::polar(1.0, kPi * (grid.x.bloch + grid.y.bloch))}};
}

}  // namespace wavetile
