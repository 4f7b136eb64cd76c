// Converts a sample of pages as the plan would, and scales their bytes up to the whole patch.
#include "solver/plan/memory_estimate.h"

#include <cmath>

#include "solver/plan/layout.h"
#include "solver/plan/page_coefficients.h"

namespace wavetile {

double estimate_grid_bytes(const Scene& scene, const Patch& patch) {
  const Scales scales(scene.model, scene.grid);
  const SteppedMedia media(scene.medium.materials(), scene.medium.stepped_materials(), scene.grid.dt,
                           scene.model.format);
  const std::vector<ArrayShape> shapes = array_shapes(scene.grid.polarization, media);
  const int copies = 2 * scene.grid.parts();
  const auto page_bytes = [&](const ArrayShape& shape) {
    return static_cast<double>(shape.coefficient_planes + copies * shape.state_planes) * kPageCells * sizeof(float);
  };

  // The sampled pages form a golden-ratio lattice, which cannot fall in step with a periodic structure.
  const Rect& stored = patch.stored();
  const Index page_count = patch.frame().page_count();
  const Index samples = std::clamp<Index>(page_count / 16, 1, 500);
  double sampled = 0;
  for (Index n = 0; n < samples; ++n) {
    const double across = std::fmod(0.5 + static_cast<double>(n) * std::numbers::phi, 1);
    const double up = (static_cast<double>(n) + 0.5) / static_cast<double>(samples);
    const Rect cells = page_at(stored.x0 + round_down(static_cast<Index>(across * stored.width()), kPageSide),
                               stored.y0 + round_down(static_cast<Index>(up * stored.height()), kPageSide));
    const PageCoefficients page = page_coefficients(scene.medium.sample(cells), scales, media);
    for (const ArrayPage& planes : page.arrays) sampled += page_bytes(shapes[planes.array]);
    for (const Element& element : page.elements)
      sampled += 2 * sizeof(Element) + copies * element.state_size() * sizeof(float);
  }

  double bytes = page_count * (page_bytes({.coefficient_planes = 1, .state_planes = kDensePlanes}) + sampled / samples);
  for (const bool along_x : {true, false}) {
    for (const Rect& strip : patch.pml_strips(along_x)) {
      if (strip.empty()) continue;
      const Index pages = (strip.width() / kPageSide + 1) * (strip.height() / kPageSide + 1);
      bytes += page_bytes(shapes[kArrayOf<PmlXTerm>]) * static_cast<double>(pages);
    }
  }
  return bytes;
}

}  // namespace wavetile
