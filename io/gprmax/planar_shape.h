// A shape of an imported config, with the command that it comes from.
#pragma once

#include <array>

#include "io/gprmax/commands.h"
#include "io/gprmax/nodes.h"

namespace wavetile::gprmax {

// The cross-section of an object in the model's layer of cells.
struct PlanarShape {
  Node shape;
  std::array<Interval, 2> extent;  // along x and y
  const Command* command = nullptr;
};

inline PlanarShape rectangle_section(Point low, Point high) {
  return {
      mapping_of({{"shape", text_node("rectangle")}, {"x", pair_node(low.x, high.x)}, {"y", pair_node(low.y, high.y)}}),
      {{{low.x, high.x}, {low.y, high.y}}}};
}

}  // namespace wavetile::gprmax
