// Converts a sample of pages as the plan would, and scales their bytes up to the whole patch.
#include "solver/plan/memory_estimate.h"

#include <cmath>
#include <map>
#include <optional>
#include <vector>

#include "solver/plan/layout.h"
#include "solver/plan/page_coefficients.h"

namespace wavetile {
namespace {

// A sample of the pages, sorted by their only material, if they have one. They form a golden-ratio lattice, which
// cannot fall in step with a periodic structure.
std::map<std::optional<int>, std::vector<Rect>> pages_by_material(const Scene& scene, const Patch& patch,
                                                                  Index samples) {
  const Rect stored = patch.stored(), live = patch.within_walls(stored);
  std::map<std::optional<int>, std::vector<Rect>> strata;
  for (Index n = 0; n < samples; ++n) {
    const double across = std::fmod(0.5 + static_cast<double>(n) * std::numbers::phi, 1);
    const double up = (static_cast<double>(n) + 0.5) / static_cast<double>(samples);
    const Rect cells = page_at(stored.x0 + round_down(static_cast<Index>(across * stored.width()), kPageSide),
                               stored.y0 + round_down(static_cast<Index>(up * stored.height()), kPageSide));
    if (!cells.clipped(live).empty()) strata[scene.medium.only_material(cells)].push_back(cells);
  }
  return strata;
}

}  // namespace

double estimate_grid_bytes(const Scene& scene, const Patch& patch) {
  const Scales scales(scene.model, scene.grid);
  const SteppedMedia media(scene.medium.materials(), scene.medium.stepped_materials(), scene.grid.dt,
                           scene.model.format);
  const std::vector<ArrayShape> shapes = array_shapes(scene.grid.polarization, media);
  const int copies = 2 * scene.grid.parts();
  const auto page_bytes = [&](const ArrayShape& shape) {
    return static_cast<double>(shape.coefficient_planes + copies * shape.state_planes) * kPageCells * sizeof(float);
  };

  const auto extra_bytes = [&](const Rect& cells) {
    const PageCoefficients page = page_coefficients(scene.medium.sample(cells), scales, media);
    double bytes = 0;
    for (const ArrayPage& planes : page.arrays) bytes += page_bytes(shapes[planes.array]);
    for (const Element& element : page.elements)
      bytes += 2 * sizeof(Element) + copies * element.state_size() * sizeof(float);
    return bytes;
  };

  // Only a few pages of each stratum are converted, so that the estimate costs little beside the plan itself, which
  // has all the threads.
  const Index page_count = patch.frame().page_count();
  const Index samples = std::min<Index>(page_count, 1000);
  double sampled = 0;
  for (const auto& [material, pages] : pages_by_material(scene, patch, samples)) {
    const Index count = std::ssize(pages), in_patch = count * page_count / samples;
    const Index converted = std::min(count, material ? 1 : std::clamp<Index>(in_patch / 1024, 4, 200));
    for (Index n = 0; n < converted; ++n) {
      sampled += extra_bytes(pages[(2 * n + 1) * count / (2 * converted)]) * static_cast<double>(count) /
                 static_cast<double>(converted);
    }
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
