// Samples a patch's medium in parallel, a band of pages at a time, and converts it to the kernels' coefficients.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <tuple>
#include <vector>

#include "solver/materials/scene.h"
#include "solver/plan/page_coefficients.h"
#include "solver/plan/patch.h"
#include "solver/plan/plasmon_damping.h"
#include "solver/plan/variation.h"

namespace wavetile {

struct SampledPage {
  PageCoefficients coefficients;
  UniformValues uniform;
  bool is_shared = false;           // whether it holds one material, and so may stand for many pages
  std::vector<float> permittivity;  // kept only if it is shared
};

// The medium in some whole rows of a patch's pages. Its rectangles are in the global grid's indices.
struct SampledBand {
  Rect cells;
  std::vector<std::shared_ptr<const SampledPage>> pages;  // row by row
  Rect shown;                                             // the cells that are in the domain and are the patch's own
  std::vector<float> permittivity;                        // over `shown`

  [[nodiscard]] Rect cells_of_page(Index n) const {
    const Index across = cells.width() / kPageSide;
    return page_at(cells.x0 + n % across * kPageSide, cells.y0 + n / across * kPageSide);
  }
};

struct BandSampler {
  const Scene& scene;
  const Patch& patch;
  const Scales& scales;
  const PlasmonDamping& damping;
  const SteppedMedia& media;

  // Calls take(band) for each band of `cells`, which are whole pages, from the lowest up, so that the host never holds
  // the whole grid. The calling thread runs take() while the other threads sample the next band. It ends early
  // if `goes_on` is given, and returns false before a band other than the first.
  void for_each_band(const Rect& cells, int threads, const std::function<void(SampledBand&)>& take,
                     const std::function<bool()>& goes_on = {}) const;

 private:
  // The pages of one material that a thread has sampled, by that material and by the page's place along each axis.
  using UniformPages = std::map<std::tuple<int, Index, Index>, std::shared_ptr<const SampledPage>>;

  [[nodiscard]] SampledPage sample(const Rect& cells) const;
  void sample_page(SampledBand& band, Index n, UniformPages& known) const;
};

// The lowest bands of the Plan that would be made from these arguments. It needs no device, and goes on for as long as
// `goes_on` says so and the host has memory to spare.
std::vector<SampledBand> sample_first_bands(const Scene& scene, double pml_shift, const Patch& patch, int threads,
                                            const std::function<bool()>& goes_on);

}  // namespace wavetile
