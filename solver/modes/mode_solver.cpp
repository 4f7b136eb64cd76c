// Sets up the cross-section of a line, and turns its eigenvectors into modes that carry 1 W/m.
#include "solver/modes/mode_solver.h"

#include <algorithm>
#include <cmath>

#include "solver/model/errors.h"
#include "solver/model/fixed_angle.h"
#include "solver/modes/guide_walls.h"
#include "solver/modes/mode_search.h"

namespace wavetile {
namespace {

// The index of the first of the highest lobes. Each is measured by the parabola through its top, so that the choice
// among equal lobes does not depend on how they fall on the grid.
Index index_of_peak(const std::vector<Complex>& values) {
  std::vector<double> heights(values.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    const Complex previous = values[n > 0 ? n - 1 : n], next = values[std::min(n + 1, values.size() - 1)];
    if (values[n] == 0.0 || std::norm(values[n]) < std::max(std::norm(previous), std::norm(next))) continue;
    const double here = std::abs(values[n]), before = std::abs(previous), after = std::abs(next);
    const double bend = 2 * here - before - after;
    heights[n] = here + (bend > 0 ? (after - before) * (after - before) / (8 * bend) : 0);
  }
  const double least = 0.99 * std::ranges::max(heights);
  return std::ranges::find_if(heights, [&](double height) { return height >= least; }) - heights.begin();
}

Index nearest_cell(const Axis& axis, double position, Index offset) {
  return std::clamp<Index>(std::llround(axis.index_at(position)) + offset, axis.first(), axis.end() - 1);
}

// Format 1 knows a guide's two walls only by the cells whose centres lie in them.
std::array<Index, 2> cells_within_pec(const Scene& scene, const Line& line, std::array<Index, 2> cells) {
  std::vector<Index> in_pec;
  for (Index n = cells[0]; n < cells[1]; ++n) {
    if (scene.medium.is_impenetrable_at(line.point(line.along(scene.grid).centre(n)))) in_pec.push_back(n);
  }
  if (in_pec.empty() || in_pec.back() - in_pec.front() < std::ssize(in_pec)) return cells;
  return {in_pec.front(), in_pec.back() + 1};
}

}  // namespace

std::array<Index, 2> ModeSolver::cells_of(const Grid& grid, const Line& line) {
  // A line drawn from wall to wall of a guide takes in the walls.
  constexpr Index kOverhang = 2;
  const Axis& along = line.along(grid);
  return {nearest_cell(along, line.span.low, -kOverhang), nearest_cell(along, line.span.high, kOverhang) + 1};
}

ModeSolver::Extent ModeSolver::extent_of(const Scene& scene, const Line& line, const std::string& key) {
  const Axis& along = line.along(scene.grid);
  const Index level = nearest_cell(line.across(scene.grid), line.position, 0);
  const std::array<Index, 2> cells = cells_of(scene.grid, line);
  const auto [first, end] =
      scene.model.format > 1 ? cells_within_walls(scene, line, level, cells) : cells_within_pec(scene, line, cells);
  Extent extent{level, first, end};
  extent.is_ring = along.is_periodic() && extent.end - extent.first == along.cells;
  if (extent.is_ring && (along.bloch != std::round(along.bloch) || fixed_angle_of(scene.model))) {
    throw InputError(key,
                     "modes across a whole period cannot have a Bloch phase; end the line on either side of "
                     "one guide, or take the phase away");
  }
  return extent;
}

ModeSolver::ModeSolver(const Scene& scene, const Line& line, Direction direction, const std::string& key)
    : model_(scene.model),
      grid_(scene.grid),
      line_(line),
      sign_(sign_of(direction)),
      extent_(extent_of(scene, line, key)),
      strip_(scene, line.is_vertical, extent_.level, extent_.first - 1, extent_.end + 1) {}

Complex ModeSolver::tangent_factor(Complex neff) const {
  return neff * flow_unit(grid_.polarization) * (sign_ * flow_sign(grid_.polarization, line_.is_vertical));
}

std::vector<double> ModeSolver::positions() const {
  std::vector<double> centres;
  for (Index n = extent_.first; n < extent_.end; ++n) centres.push_back(line_.along(grid_).centre(n));
  return centres;
}

CrossSection ModeSolver::section_at(double frequency) const {
  return {strip_.at(frequency), vacuum_wavenumber(grid_, frequency) * line_.along(grid_).step, extent_.is_ring};
}

Mode ModeSolver::mode_of(const CrossSection& section, const Eigenpair& pair, double frequency) const {
  const double step = line_.along(grid_).step;
  const Complex stepped = std::sqrt(pair.value) / step;
  Mode mode{.neff = stepped / vacuum_wavenumber(grid_, frequency),
            .wavenumber = wavenumber_on_grid(stepped, line_.across(grid_).step),
            .peak = index_of_peak(pair.vector)};

  // V = m neff u.
  Complex on_line;
  for (Index n = 0; n < section.size(); ++n) on_line += section.mass()[n] * std::norm(pair.vector[n]);
  const std::array<CrossSection::Beyond, 2> ends = section.beyond(pair);
  const double flux = (mode.neff * (on_line + (ends[0].flux + ends[1].flux))).real();
  mode.share_on_line = (mode.neff * on_line).real() / flux;
  const Complex slope_to_flow = 1.0 / Complex(0, vacuum_wavenumber(grid_, frequency) * step);
  std::ranges::transform(ends, mode.tails.begin(), [&](const CrossSection::Beyond& end) {
    return Mode::Tail{std::abs((mode.neff * end.flux).real() / flux), end.decay, slope_to_flow * end.slope,
                      end.sets_cutoff};
  });

  const double unit = flow_unit(grid_.polarization);
  const Complex scale = std::polar(std::sqrt(2 / (std::abs(flux) * unit * step)), -std::arg(pair.vector[mode.peak]));
  const Complex to_tangent = tangent_factor(mode.neff);
  mode.z.resize(section.size());
  mode.tangent.resize(section.size());
  for (Index n = 0; n < section.size(); ++n) {
    mode.z[n] = scale * pair.vector[n];
    mode.tangent[n] = to_tangent * section.mass()[n] * mode.z[n];
  }
  mode.sideways = section.slopes(pair);
  for (Complex& flow : mode.sideways) flow *= scale * slope_to_flow;
  return mode;
}

std::vector<Mode> ModeSolver::modes(double frequency, int count) const {
  const CrossSection section = section_at(frequency);
  std::vector<Mode> modes;
  for (const Eigenpair& pair : highest_modes(section, count, model_.format))
    modes.push_back(mode_of(section, pair, frequency));
  return modes;
}

std::optional<Mode> ModeSolver::followed(const Mode& mode, double frequency) const {
  const CrossSection section = section_at(frequency);
  const Complex root = mode.neff * vacuum_wavenumber(grid_, frequency) * line_.along(grid_).step;
  const std::optional<Eigenpair> pair = section.refined({root * root, mode.z});
  if (!pair) return std::nullopt;
  return mode_of(section, *pair, frequency);
}

}  // namespace wavetile
