// Corrects the cut links at the outer corners of pec and good conductors, in Ez.
//
// At a distance r from a corner the current grows as r^(ν - 1), where π / ν is the angle outside the metal. Much of the
// loss then lies within a cell of the corner, where the grid misses it. So each corner, with its arms made endless, is
// put on a small patch of the grid in the place that it really has. Laplace's equation is solved there with the exact
// fields (corner_field.h) on the patch's border, and the cut links nearest to the corner are adjusted in two ways:
//
// 1. Their scales are changed until the patch has the exact fields' inductance. The corner then acts where it is drawn,
//    and the grid's field around it has the true strength.
// 2. Their surface impedance, if they have one, is changed until the patch has the exact fields' loss. That is the
// change in inductance as
//    the surface recedes (H. A. Wheeler, "Formulas for the skin effect", Proc. IRE 30, 412, 1942).
//
// Both are least-squares fits, to the singular field and to the next two. Every factor is real and not negative, so the
// links stay passive.
#pragma once

#include <map>
#include <tuple>

#include "solver/materials/cut_links.h"
#include "solver/materials/surface_impedance.h"

namespace wavetile {

class CornerCorrections {
 public:
  struct Link {
    double scale_factor = 1;                      // on its PecScales::link
    double wall_factor = 1;                       // on the depth of its own wall
    ScalarMedium extra_length{.epsilon_inf = 0};  // in cells, for the current that crowds at the corner
  };

  // For the links of `cells`.
  CornerCorrections(const Drawing& drawing, const MaterialTable& table, const SurfaceImpedance& impedance,
                    const Grid& grid, const Rect& cells);

  // Null if the link is near no corner.
  [[nodiscard]] const Link* find(const CutLink& link) const;

 private:
  std::map<std::tuple<Index, Index, int>, Link> links_;  // by cell and LinkKind::number
};

}  // namespace wavetile
