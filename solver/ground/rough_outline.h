// The outline of a rectangle with rough sides. Its vertices follow from the sides' scales, and not from the cells.
#pragma once

#include <array>
#include <vector>

#include "solver/grid/grid.h"

namespace wavetile {

// The keys of RoughRectangle::sides.
inline constexpr std::array kSideNames{"left", "right", "bottom", "top"};
inline bool runs_along_x(int side) { return side >= 2; }

// The part of an axis that a side runs along.
struct SideExtent {
  // `range` is the rectangle's along that axis.
  SideExtent(const std::optional<Interval>& range, Interval domain, bool is_periodic);

  // The part of it that is rough.
  [[nodiscard]] Interval part(const Roughness& roughness) const;

  bool is_period = false;  // whether the side closes on itself around a periodic axis
  Interval whole;
};

// The vertices of one rough side, over its rough part. Each is a place along the side, as x, and the departure from the
// straight line there, as y.
std::vector<Point> rough_profile(const RoughRectangle& rectangle, int side, const Grid& grid);

// The vertices in metres, counter-clockwise. `straight` holds the ranges of x and y that would be drawn with no
// roughness. Where opposite sides would cross, the shape has no thickness.
std::vector<Point> rough_outline(const RoughRectangle& rectangle, const std::array<Interval, 2>& straight,
                                 const Grid& grid);

}  // namespace wavetile
