// The in-plane terms at metal surfaces that run along the axes. A square between four z points is cut into strips that
// run along a link. The in-plane field runs across a strip, and so along the surfaces within it: each strip adds width
// / ⟨ε⟩ to a link's inverse.
//
// A strip belongs to the nearer of the square's two links, unless that would join a z point in the metal to a strip of
// dielectric. Such a point is almost cut off from the dielectric beyond, so it would carry a spurious surface wave. The
// strip then goes to the other link, as if the face between the two cells had moved onto the surface.
#pragma once

#include <functional>

#include "solver/materials/fitted_mesh.h"

namespace wavetile {

// Square (i, j) has the z points of the cells (i, j) and (i + 1, j + 1) as opposite corners.
class MetalStrips {
 public:
  // Receives a strip's width, in cells, and its mean medium.
  using AddStrip = std::function<void(double width, const ScalarMedium&)>;

  MetalStrips(const MaterialTable& table, const Grid& grid, const BlockGeometry& geometry, const FittedMesh& mesh);

  // Whether strips give the terms of square (i, j), which must be within the block's geometry.
  [[nodiscard]] bool covers(Index i, Index j) const { return table_.has_metal() && covered_(i, j) != 0; }
  // Calls `add` for the strips of a covered square that belong to its link of this kind on the low (0) or the high (1)
  // `side`. Returns their total width.
  double for_each_strip(Index i, Index j, LinkKind kind, int side, const AddStrip& add);

 private:
  struct Strip {
    Interval across;
    ScalarMedium medium;
    std::array<bool, 2> ends_in_metal{};
    bool is_all_metal = true;
  };

  [[nodiscard]] Strip strip_at(Interval across, LinkKind kind) const;

  void cut_square(Index i, Index j);

  const MaterialTable& table_;
  const BlockGeometry& geometry_;
  TrapezoidMap trapezoids_;
  CellArray<char> covered_;
};

}  // namespace wavetile
