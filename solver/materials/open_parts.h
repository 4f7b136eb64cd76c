// The connected parts into which pec divides a cell.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <vector>

#include "solver/materials/mixture.h"

namespace wavetile {

// A length in cells, or a share of a cell, that is smaller than this counts as zero.
inline constexpr double kGeometryTolerance = 1e-6;

// Labels the connected regions of metal, and those of the rest. Each piece gets the index of the first piece in its
// region.
std::vector<int> connected_groups(const TrapezoidMap& trapezoids, std::span<const TrapezoidMap::Border> borders,
                                  const std::function<bool(int material)>& is_metal);

// One connected open part of a cell.
struct Opening {
  double area = 1;
  // The stretches of the cell's low and high faces that it touches, by the LinkKind::number of the link that crosses
  // them. They are in order, and are empty in a cell without pec.
  std::array<std::vector<Interval>, 2> behind, ahead;
  // The surfaces of pec that bound it within the cell. The pec lies to the right of each.
  std::vector<Edge> walls;

  [[nodiscard]] bool is_whole() const { return area == 1; }
  // The stretches that it touches of the face that leads backward (-1) or forward (+1) along a link.
  [[nodiscard]] std::span<const Interval> on_face(LinkKind kind, int way) const;
};

// The openings of cell (i, j), for Hz. The first is the largest, and the cell's one Hz belongs to it, so that nothing
// leaks through a sheet however thin. A cell that is all pec has one opening, with no area. `trapezoids` is scratch
// space.
std::vector<Opening> openings_of(Index i, Index j, const MaterialTable& table, const BlockGeometry& geometry,
                                 TrapezoidMap& trapezoids);

// The length of face that two openings share, `to` being in the next cell along a link of this kind.
double shared_face(const Opening& from, const Opening& to, LinkKind kind);

}  // namespace wavetile
