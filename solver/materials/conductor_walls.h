// Puts the surface impedance of good conductors into the grid, on top of the conformal cut that they have as pec. For
// Ez it goes into the cut links, and for Hz into the cut cells. Either way a passive term is added to a permeability,
// which cannot shorten the time step. In Ez it also corrects the links at their outer corners, and at those of pec.
#pragma once

#include <vector>

#include "solver/materials/conformal_pec.h"
#include "solver/materials/surface_impedance.h"

namespace wavetile {

class ConductorWalls {
 public:
  // Finds the terms for the `cells` of a block. For Ez it also changes `pec`: the cut links are lengthened by the part
  // of the depth that does not depend on frequency.
  ConductorWalls(const SurfaceImpedance& impedance, const MaterialTable& table, const Grid& grid,
                 const Drawing& drawing, const BlockGeometry& geometry, const Rect& cells, PecScales& pec);

  // Call it when the block is otherwise finished.
  void add_to(MediumBlock& block) const;

 private:
  // What is added to the permeability of one cell's z point, or of one of its links.
  struct Term {
    Index i = 0, j = 0;
    std::optional<LinkKind> link;
    ScalarMedium permeability;
  };
  class EzWallTerms;
  class HzWallTerms;

  std::vector<Term> terms_;
};

}  // namespace wavetile
