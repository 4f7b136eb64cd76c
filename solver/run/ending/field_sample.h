// A quasi-random sample of the fields over the whole domain.
#pragma once

#include <vector>

#include "solver/interpolation/stencil.h"
#include "solver/materials/scene.h"

namespace wavetile {

// All three components in about a sixteenth of the cells.
struct FieldSample {
  FieldSample(const Scene& scene, Index fewest_cells, Index most_cells);

  std::vector<Stencil> stencils;
  std::vector<double> weights;  // ε or μ for each stencil
};

}  // namespace wavetile
