// The walls of `pec` or a good conductor that close a guide, however thin they are. What lies outside them is no part
// of it.
#pragma once

#include <array>
#include <optional>

#include "solver/modes/layering.h"
#include "solver/modes/strip.h"

namespace wavetile {

// Whether the cell takes no part in the mode equation, as in pec.
inline bool is_shut(const StripCell& cell) { return cell.is_held() || cell.across_inverse == 0.0; }

inline Complex coupling_between(const StripCell& cell, const StripCell& next) {
  return is_shut(cell) || is_shut(next) ? 0 : cell.along_inverse;
}

// The stretch of the line that each wall covers, at the guide's low end and at its high one. `cells` is the range
// [first, end) of the cells that the line reaches.
using GuideWalls = std::array<std::optional<Interval>, 2>;
GuideWalls walls_of_guide(const Scene& scene, const Line& line, std::array<Index, 2> cells);

// The part of `cells`, in the column or row `level`, from the outermost face that each wall closes on the grid.
std::array<Index, 2> cells_within_walls(const Scene& scene, const Line& line, Index level, std::array<Index, 2> cells);

}  // namespace wavetile
