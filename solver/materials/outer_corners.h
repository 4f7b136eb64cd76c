// Finds the outer corners of pec and good conductors, and the edges of their strips, in the finished drawing. In Ez the
// current crowds there more tightly than the cells can follow, which corner_correction.h makes up for.
#pragma once

#include <vector>

#include "solver/materials/surface_impedance.h"

namespace wavetile {

// A conductor's outline comes in along one arm, turns right at one vertex or at two that are close together, and leaves
// along the other arm. The metal is on the right. Places and directions are in cells.
struct OuterCorner {
  // Two vertices that are less than this many cells apart make one corner, such as the edge of a strip.
  static constexpr double kWidestEnd = 2.5;

  Index i = 0, j = 0;        // the cell from whose centre the vertices are measured, and in which the first one lies
  Edge end;                  // from the first vertex to the second, which for a wedge is the same
  Point incoming, outgoing;  // the directions of the arms
  double arm_length = 0;     // of the shorter arm, to its next sharp turn, but no more than kWidestEnd
  ScalarMedium depth{.epsilon_inf = 0};  // the mean of the arms' SurfaceImpedance::depth_behind()
  double stopping_distance = 0;          // the mean of their SurfaceImpedance::stopping_distance(); 0 for pec
};

// The corners whose first vertex is in `cells`, row by row. One with an arm much shorter than a cell is only roughness,
// and is left out.
std::vector<OuterCorner> find_outer_corners(const Drawing& drawing, const MaterialTable& table,
                                            const SurfaceImpedance& impedance, const Grid& grid, const Rect& cells);

// A displacement in cells as x + iy, in units of the width of a cell. Angles are then true on oblong cells too.
inline Complex in_space(Point way, const Grid& grid) { return {way.x, way.y * grid.y.step / grid.x.step}; }

}  // namespace wavetile
