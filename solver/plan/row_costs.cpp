// Converts a few pages of each band of rows as the plan would, and counts the planes and elements that they need.
#include "solver/plan/row_costs.h"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "solver/model/interruption.h"
#include "solver/plan/layout.h"
#include "solver/plan/page_coefficients.h"

namespace wavetile {
namespace {

// Relative to a plain cell. The three planes of a Drude metal, or of a tensor, about halve the rate. Surface elements
// put their whole page in the slowest code.
constexpr double kCostOfPlane = 0.35, kCostOfSurface = 4;

double cost_of_page(const PageCoefficients& page, const std::vector<ArrayShape>& shapes) {
  double cost = page.elements.empty() ? 1 : 1 + kCostOfSurface;
  for (const ArrayPage& planes : page.arrays) {
    cost += kCostOfPlane * (shapes[planes.array].coefficient_planes + shapes[planes.array].state_planes);
  }
  return cost;
}

}  // namespace

std::vector<double> row_costs(const Scene& scene) {
  const Grid& grid = scene.grid;
  const Scales scales(scene.model, grid);
  const SteppedMedia media(scene.medium.materials(), scene.medium.stepped_materials(), grid.dt, scene.model.format);
  const std::vector<ArrayShape> shapes = array_shapes(grid.polarization, media);

  // Every rank samples the whole grid, so the sample is kept to a small share of it, and to some thousand pages.
  constexpr Index kMostBands = 512, kMostSamplesPerBand = 8, kPagesPerSample = 16;
  const Index band_rows = round_up(ceil_div(grid.y.cells, kMostBands), kPageSide);
  const Index samples =
      std::clamp(band_rows * grid.x.cells / kPageCells / kPagesPerSample, Index{1}, kMostSamplesPerBand);
  const double pml_cost = kCostOfPlane * shapes[kArrayOf<PmlYTerm>].state_planes;

  std::vector<double> costs;
  double across = 0.5;
  for (Index first = 0; first < grid.y.cells; first += band_rows) {
    throw_if_interrupted();
    const Index end = std::min(first + band_rows, grid.y.cells);
    double sum = 0;
    for (Index n = 0; n < samples; ++n) {
      // Steps of the golden ratio cannot fall in step with a periodic structure.
      across = std::fmod(across + std::numbers::phi, 1);
      const auto i = static_cast<Index>(across * static_cast<double>(grid.x.cells));
      const Rect cells = page_at(round_down(i, kPageSide), round_down(first + n * (end - first) / samples, kPageSide));
      sum += cost_of_page(page_coefficients(scene.medium.sample(cells), scales, media), shapes);
    }
    for (Index j = first; j < end; ++j) {
      const bool is_in_pml = j < grid.y.first() || j >= grid.y.end();
      costs.push_back(sum / static_cast<double>(samples) + (is_in_pml ? pml_cost : 0));
    }
  }
  return costs;
}

}  // namespace wavetile
