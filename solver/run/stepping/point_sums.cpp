// Folds the kernels' scales and the Bloch phases into the stencils' weights.
#include "solver/run/stepping/point_sums.h"

#include <array>
#include <stdexcept>

#include "solver/grid/centred_lattice.h"

namespace wavetile {
namespace {

// Adds the terms that give one part of `weight` × the field at a point.
void add_point_terms(const Plan& plan, const Rect& whole, GridPoint point, Complex weight, int part,
                     std::vector<PointTerm>& terms) {
  const Patch& patch = plan.patch();
  const Grid& grid = patch.grid();
  const Index i = grid.x.wrap(point.i);
  const Index j = grid.y.wrap(point.j);
  if (!whole.contains(i, j)) throw std::logic_error("a stencil reaches past the grid");
  // Re(f F) = Re f Re F - Im f Im F, and Im(f F) is that for -i f.
  Complex factor = weight * plan.scales().field(point.component);
  if (grid.parts() == 2) factor *= grid.x.bloch_factor(point.i) * grid.y.bloch_factor(point.j);
  if (part == 1) factor *= Complex(0, -1);
  const std::array shares{static_cast<float>(factor.real()), static_cast<float>(-factor.imag())};
  for (int from = 0; from < grid.parts(); ++from) {
    const float share = shares[from];
    if (share == 0) continue;
    terms.push_back({patch.x_of(i), patch.y_of(j), static_cast<std::int16_t>(plane_of(point.component)),
                     static_cast<std::int16_t>(from), share});
  }
}

}  // namespace

// In a centred lattice each value is the mean over both lattice points. That cancels the folded bands, which no source
// drives but rounding does.
PointSums point_sums(const Plan& plan, const std::vector<Stencil>& stencils) {
  const Grid& grid = plan.patch().grid();
  const Rect whole = Patch(grid, grid.all_cells()).owned();
  const std::vector<LatticeShift> shifts = lattice_shifts(grid);
  PointSums sums{.starts = {0}};
  for (int part = 0; part < grid.parts(); ++part) {
    for (const Stencil& stencil : stencils) {
      for (const auto& [i, j, phase] : shifts) {
        const Complex share = std::conj(phase) / static_cast<double>(shifts.size());
        for (const auto& [point, weight] : stencil) {
          add_point_terms(plan, whole, {point.component, point.i + i, point.j + j}, weight * share, part, sums.terms);
        }
      }
      sums.starts.push_back(std::ssize(sums.terms));
    }
  }
  return sums;
}

}  // namespace wavetile
