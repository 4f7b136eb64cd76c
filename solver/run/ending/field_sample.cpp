// Picks the cells, and looks up their materials.
#include "solver/run/ending/field_sample.h"

#include <algorithm>
#include <cmath>

namespace wavetile {
namespace {

// The n-th point of a sequence that fills the unit square evenly. Unlike a lattice, it cannot fall in
// step with a crystal or with a standing wave's nodes. Its steps are 1/ρ and 1/ρ², where ρ³ = ρ + 1.
Point scattered_point(Index n) {
  constexpr double kPlasticRatio = 1.324717957244746;
  const auto wrapped = [n](double step) { return std::fmod(0.5 + static_cast<double>(n) * step, 1.0); };
  return {wrapped(1 / kPlasticRatio), wrapped(1 / (kPlasticRatio * kPlasticRatio))};
}

// The sample of the domain's cells, as (j, i), in the order in which they lie in memory.
std::vector<std::pair<Index, Index>> sampled_cells(const Rect& domain, Index fewest, Index most) {
  constexpr Index kCellsPerPoint = 16;
  std::vector<std::pair<Index, Index>> cells(std::clamp(domain.area() / kCellsPerPoint, fewest, most));
  for (Index n = 0; n < std::ssize(cells); ++n) {
    const Point point = scattered_point(n);
    cells[n] = {domain.y0 + static_cast<Index>(point.y * static_cast<double>(domain.height())),
                domain.x0 + static_cast<Index>(point.x * static_cast<double>(domain.width()))};
  }
  std::ranges::sort(cells);
  cells.erase(std::ranges::unique(cells).begin(), cells.end());
  return cells;
}

}  // namespace

FieldSample::FieldSample(const Scene& scene, Index fewest_cells, Index most_cells) {
  const Grid& grid = scene.grid;
  for (const auto& [j, i] : sampled_cells(grid.domain_cells(), fewest_cells, most_cells)) {
    const Material& material = scene.model.materials[scene.medium.material_at({grid.x.centre(i), grid.y.centre(j)})];
    for (const Component component : {Component::kX, Component::kY, Component::kZ}) {
      stencils.push_back({{{component, i, j}, 1.0}});
      weights.push_back(is_electric(field_of(grid.polarization, component)) ? kEps0 * material.permittivity
                                                                            : kMu0 * material.permeability);
    }
  }
}

}  // namespace wavetile
