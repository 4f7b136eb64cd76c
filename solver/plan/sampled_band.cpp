// Samples each page of a band, adds the damping of plasmons, and converts the page.
#include "solver/plan/sampled_band.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "kernels/device/host_memory.h"
#include "kernels/device/threads.h"
#include "solver/model/interruption.h"
#include "solver/plan/pml_profile.h"

namespace wavetile {
namespace {

// Copies the cells that two row-major arrays share.
void copy_overlap(const Rect& from_cells, const std::vector<float>& from, const Rect& to_cells,
                  std::vector<float>& to) {
  const Rect shared = from_cells.clipped(to_cells);
  for (Index j = shared.y0; j < shared.y1 && !shared.empty(); ++j) {
    std::copy_n(&from[from_cells.offset(shared.x0, j)], shared.width(), &to[to_cells.offset(shared.x0, j)]);
  }
}

// Where a flux stays zero its inverse permittivity does not matter, so it is set to the background's, which needs no
// page.
void clear_idle_inverses(MediumBlock& block, const Grid& grid, float background) {
  for (const Component component : {Component::kX, Component::kY}) {
    const Rect moving = block.cells.clipped(moving_fluxes(grid, component));
    if (moving == block.cells) continue;
    std::vector<float>& inverses = component == Component::kX ? block.x_inverse : block.y_inverse;
    const std::vector<float> given = std::exchange(inverses, std::vector<float>(inverses.size(), background));
    for (Index j = moving.y0; j < moving.y1 && !moving.empty(); ++j) {
      std::copy_n(&given[block.cells.offset(moving.x0, j)], moving.width(),
                  &inverses[block.cells.offset(moving.x0, j)]);
    }
  }
}

// The coefficients of one material depend on the place along an axis only in a PML and at a wall. All pages that are
// clear of those count as being in one place.
Index place_that_matters(const Axis& axis, Index first, Index end) {
  const bool is_clear = axis.is_periodic() || (first > axis.first() && end < axis.end());
  return is_clear ? std::numeric_limits<Index>::max() : first;
}

}  // namespace

SampledPage BandSampler::sample(const Rect& cells) const {
  MediumBlock block = scene.medium.sample(cells);
  damping.apply(block);
  clear_idle_inverses(block, scene.grid, static_cast<float>(scales.reference_inverse()));
  SampledPage page{.coefficients = page_coefficients(block, scales, media),
                   .permittivity = std::move(block.permittivity)};
  page.uniform = uniform_values(page.coefficients);
  return page;
}

void BandSampler::sample_page(SampledBand& band, Index n, UniformPages& known) const {
  const Rect cells = band.cells_of_page(n);
  const std::optional<int> material = scene.medium.only_material(cells);
  if (!material) {
    SampledPage page = sample(cells);
    copy_overlap(cells, std::exchange(page.permittivity, {}), band.shown, band.permittivity);
    band.pages[n] = std::make_shared<SampledPage>(std::move(page));
    return;
  }
  std::shared_ptr<const SampledPage>& shared = known[{*material, place_that_matters(scene.grid.x, cells.x0, cells.x1),
                                                      place_that_matters(scene.grid.y, cells.y0, cells.y1)}];
  if (!shared) {
    SampledPage page = sample(cells);
    page.is_shared = true;
    shared = std::make_shared<SampledPage>(std::move(page));
  }
  copy_overlap(cells, shared->permittivity, band.shown, band.permittivity);
  band.pages[n] = shared;
}

void BandSampler::for_each_band(const Rect& cells, int threads, const std::function<void(SampledBand&)>& take,
                                const std::function<bool()>& goes_on) const {
  constexpr Index kPagesAtOnce = 1024;
  const Index rows = ceil_div(kPagesAtOnce, cells.width() / kPageSide) * kPageSide;
  SampledBand band, done;
  std::vector<UniformPages> known(threads);
  for (Index j = cells.y0; j < cells.y1; j += rows) {
    if (j > cells.y0 && goes_on && !goes_on()) break;
    band.cells = {cells.x0, j, cells.x1, std::min(j + rows, cells.y1)};
    band.shown = band.cells.clipped(scene.grid.domain_cells()).clipped(patch.cells());
    band.pages.resize(band.cells.area() / kPageCells);
    band.permittivity.resize(band.shown.area());
    std::atomic<Index> next = 0;
    run_shares(threads, [&](int share) {
      if (share == 0 && j > cells.y0) take(done);
      for (Index n = next++; n < std::ssize(band.pages); n = next++) {
        throw_if_interrupted();
        sample_page(band, n, known[share]);
      }
    });
    std::swap(band, done);
  }
  take(done);
}

std::vector<SampledBand> sample_first_bands(const Scene& scene, double pml_shift, const Patch& patch, int threads,
                                            const std::function<bool()>& goes_on) {
  const Scales scales(scene.model, scene.grid);
  const PlasmonDamping damping(scene, PmlDesign(scene, pml_shift));
  const SteppedMedia media(damping.materials(), damping.in_use(), scene.grid.dt, scene.model.format);
  constexpr Index kFreeBytesPerCell = 512;  // ten times what a cell with many terms takes
  Index cells_left = static_cast<Index>(free_host_bytes()) / kFreeBytesPerCell;
  std::vector<SampledBand> bands;
  BandSampler{scene, patch, scales, damping, media}.for_each_band(
      patch.stored(), threads,
      [&](SampledBand& band) { cells_left -= bands.emplace_back(std::exchange(band, {})).cells.area(); },
      [&] { return cells_left > 0 && goes_on(); });
  return bands;
}

}  // namespace wavetile
