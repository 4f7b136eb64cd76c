// The drawing says which walls close a guide, and the grid's coefficients say where. A wall that is thinner than a cell
// holds the nearest Ez at zero, or shuts a face between two Hz.
#include "solver/modes/guide_walls.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace wavetile {
namespace {

// Layers that touch, as under a plating, make one wall.
std::vector<Interval> impenetrable_stretches(const Scene& scene, const Layering& layering, Interval domain,
                                             Interval reach) {
  std::vector<Interval> walls;
  for (Index layer = layering.layer_at(reach.low); layer <= layering.layer_at(reach.high); ++layer) {
    if (!scene.medium.is_impenetrable(layering.materials[layer])) continue;
    const Interval extent{layer > 0 ? layering.interfaces[layer - 1] : domain.low,
                          layer < std::ssize(layering.interfaces) ? layering.interfaces[layer] : domain.high};
    if (walls.empty() || walls.back().high != extent.low) walls.push_back(extent);
    walls.back().high = extent.high;
  }
  return walls;
}

}  // namespace

GuideWalls walls_of_guide(const Scene& scene, const Line& line, std::array<Index, 2> cells) {
  const Axis& along = line.along(scene.grid);
  const Layering layering(scene, line);
  const Interval reach{along.face(cells[0] - 1), along.face(cells[1] - 1)};
  const std::vector<Interval> walls = impenetrable_stretches(scene, layering, along.domain, reach);
  if (walls.size() > 1) return {walls.front(), walls.back()};
  if (walls.empty() || (along.is_periodic() && cells[1] - cells[0] == along.cells)) return {};

  // A single wall closes the guide if the line ends in it. So it does if the domain's own wall is the other one, and
  // there is nothing behind it.
  const Interval wall = walls.front();
  const auto is_wall = [](Boundary edge) { return edge == Boundary::kPec || edge == Boundary::kPmc; };
  const bool is_low_shut = cells[0] == along.first() && is_wall(along.low_edge);
  const bool is_high_shut = cells[1] == along.end() && is_wall(along.high_edge);
  const bool is_bare_below = layering.layer_at(wall.low) <= layering.layer_at(reach.low) + 1;
  const bool is_bare_above = layering.layer_at(wall.high) >= layering.layer_at(reach.high);
  const bool ends_low = wall.low < line.span.low + along.step;
  const bool ends_high = wall.high > line.span.high - along.step;
  GuideWalls found;
  if (ends_low || (!ends_high && is_high_shut && !is_low_shut && is_bare_below)) found[0] = wall;
  if (ends_high || (!ends_low && is_low_shut && !is_high_shut && is_bare_above)) found[1] = wall;
  return found;
}

std::array<Index, 2> cells_within_walls(const Scene& scene, const Line& line, Index level, std::array<Index, 2> cells) {
  const Axis& along = line.along(scene.grid);
  const GuideWalls walls = walls_of_guide(scene, line, cells);
  std::array<Index, 2> within = cells;
  for (const int end : {0, 1}) {
    if (!walls[end]) continue;
    const auto cell_at = [&](double position, Index offset) {
      return std::clamp<Index>(std::llround(along.index_at(position)) + offset, cells[0] - 1, cells[1]);
    };
    const Index first = cell_at(walls[end]->low, -2), last = cell_at(walls[end]->high, 2);
    // A face that is shut is so at every frequency.
    const std::vector<StripCell> strip =
        Strip(scene, line.is_vertical, level, first, last + 1).at(0.01 / scene.grid.dt);
    for (Index n = 0; n < last - first; ++n) {
      const Index face = end == 0 ? n : last - first - 1 - n;
      if (coupling_between(strip[face], strip[face + 1]) != 0.0) continue;
      within[end] = first + face + 1;
      break;
    }
  }
  return within[0] < within[1] ? within : cells;
}

}  // namespace wavetile
