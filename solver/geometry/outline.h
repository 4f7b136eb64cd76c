// Turns every shape into one closed polygon, in units of cells. A polygon's inside is where its winding number is not
// zero.
#pragma once

#include <span>
#include <vector>

#include "solver/geometry/box.h"
#include "solver/grid/grid.h"

namespace wavetile {

using Outline = std::vector<Point>;

// Arcs become chords that keep the area and stray by under a thousandth of a cell. Layouts and maps have no single
// outline, and give an empty one.
Outline outline_of(const Shape& shape, const Grid& grid);
// Converts points from metres to cells, after adding `offset`.
Outline in_cells(Outline points, const Grid& grid, Point offset = {});

// The area is positive for either winding.
double area_of(std::span<const Point> outline);

// It goes counter-clockwise.
Outline convex_hull(Outline points);

// Twice the area over the perimeter, which for a strip is its width.
double thickness_of(const Outline& outline);

}  // namespace wavetile
