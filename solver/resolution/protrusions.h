// Finds the parts of the metal that stand out in the finished drawing, whichever shapes have made them: a fin, what a
// slot leaves of a plate, a tooth of a comb, or a convex body.
#pragma once

#include <vector>

#include "solver/geometry/drawing.h"

namespace wavetile {

// A stretch of a metal's surface that runs between inner corners or walls, or that closes on itself.
struct Protrusion {
  // In cells, with the metal on the right. A closed one is gone around twice, so that each corner has both its sides.
  Outline vertices;
  double turn = 0;   // in radians, to the right, from end to end
  int material = 0;  // at its start
  bool is_closed = false, has_corner = false;
};

// `is_metal` is by material. Surfaces that run into the PML or up to a map are left out. So is all that lies past the
// first 20,000 segments of surface, which bounds the time.
std::vector<Protrusion> find_protrusions(const Grid& grid, const Drawing& drawing, const std::vector<bool>& is_metal);

}  // namespace wavetile
