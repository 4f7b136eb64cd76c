// Looks along each outline for a short edge at which the outline turns back, with open space beyond it.
#include "solver/resolution/strips.h"

#include <algorithm>
#include <cmath>

#include "solver/geometry/continuation.h"
#include "solver/geometry/drawing.h"
#include "solver/materials/wire_finding.h"
#include "solver/model/conductors.h"
#include "solver/model/wavelength.h"

namespace wavetile {
namespace {

// Whether a point, in cells, is in the domain or in one of its periodic images.
bool is_in_open_domain(Point point, const Grid& grid) {
  const auto is_within = [](const Axis& axis, double place) {
    const auto [low, high] = domain_in_cells(axis);
    return axis.is_periodic() || (place > low && place < high);
  };
  return is_within(grid.x, point.x) && is_within(grid.y, point.y);
}

// An end of a strip, in cells.
struct StripEnd {
  Point middle, outward;  // `outward` is a short step off the end
  double thickness = 0;
};

std::vector<StripEnd> strip_ends(Outline outline) {
  constexpr double kOpposite = -0.9, kStepOff = 1e-3;
  if (outline.size() > 1 && outline.front() == outline.back()) outline.pop_back();
  const auto vertex = [&](std::size_t k) { return outline[k % outline.size()]; };
  const auto length = [](Point way) { return std::hypot(way.x, way.y); };
  std::vector<StripEnd> ends;
  for (std::size_t k = 0; k < outline.size(); ++k) {
    const Point in = vertex(k + 1) - vertex(k), end = vertex(k + 2) - vertex(k + 1),
                out = vertex(k + 3) - vertex(k + 2);
    if (length(end) < std::min({1.0, length(in), length(out)}) && dot(in, out) < kOpposite * length(in) * length(out))
      ends.push_back({vertex(k + 1) + 0.5 * end, kStepOff / length(in) * in, length(end)});
  }
  return ends;
}

}  // namespace

std::optional<ThinStrip> narrowest_thin_strip(const Model& model, const Grid& grid, Interval band) {
  std::vector<bool> is_metal(model.materials.size());
  for (const int material : materials_in_use(model)) is_metal[material] = blocks_waves(model, material, band);
  if (std::ranges::count(is_metal, true) == 0) return {};
  Drawing drawing(model, grid);
  if (model.polarization == Polarization::kEz) take_thin_wires(model, grid, drawing);
  const auto is_metal_at = [&](Point point) -> bool {
    return is_metal[drawing.material_at(in_first_period(point, grid))];
  };
  const double cell = std::max(grid.x.step, grid.y.step);
  std::optional<ThinStrip> narrowest;
  drawing.for_some_copies([&](int material, const Outline& outline) {
    if (!is_metal[material]) return;
    const std::vector<StripEnd> ends = strip_ends(outline);
    const Outline hull = ends.empty() ? Outline{} : convex_hull(outline);
    for (const auto& [middle, outward, thickness] : ends) {
      if (!is_in_open_domain(middle + outward, grid) || is_metal_at(middle + outward) || !is_metal_at(middle - outward))
        continue;
      // A layer that lies on another metal is part of that body, and no strip.
      const Point aside = (1 + thickness / (2 * std::sqrt(dot(outward, outward)))) * Point{-outward.y, outward.x};
      if (is_metal_at(middle - outward + aside) || is_metal_at(middle - outward - aside)) continue;
      double width = 0;
      for (const Point point : hull)
        width = std::max(width, std::hypot((point.x - middle.x) * grid.x.step, (point.y - middle.y) * grid.y.step));
      if (narrowest && width >= narrowest->width) continue;
      if (model.materials[material].is_pec || is_treated_by_impedance(model, material, band, cell, thickness * cell))
        narrowest = {width, material};
    }
  });
  return narrowest;
}

}  // namespace wavetile
