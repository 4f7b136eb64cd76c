// Looks among the metal's protrusions for those that turn back on themselves.
#include "solver/resolution/tips.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/geometry/continuation.h"
#include "solver/materials/wire_finding.h"
#include "solver/model/conductors.h"
#include "solver/model/si_prefix.h"
#include "solver/model/wavelength.h"
#include "solver/resolution/protrusions.h"

namespace wavetile {
namespace {

// The edges, shorter than a cell, at which a surface turns back around the metal.
std::vector<Edge> strip_ends(const Outline& vertices) {
  constexpr double kOpposite = -0.9;
  const auto length = [](Point way) { return std::hypot(way.x, way.y); };
  std::vector<Edge> ends;
  for (std::size_t k = 0; k + 3 < vertices.size(); ++k) {
    const Point in = vertices[k + 1] - vertices[k], end = vertices[k + 2] - vertices[k + 1],
                out = vertices[k + 3] - vertices[k + 2];
    if (length(end) < std::min({1.0, length(in), length(out)}) && dot(in, out) < kOpposite * length(in) * length(out))
      ends.push_back({vertices[k + 1], vertices[k + 2]});
  }
  return ends;
}

class TipFinder {
 public:
  TipFinder(const Model& model, const Grid& grid, Interval band)
      : model_(model), grid_(grid), band_(band), cell_(std::max(grid.x.step, grid.y.step)) {}

  // The power that a narrow strip scatters goes as the fourth power of its width in Hz, and at most as the first in Ez.
  void add_strip(const Protrusion& protrusion, std::optional<CellLimit>& limit) const {
    const double cells_across = model_.polarization == Polarization::kEz ? 60 : 100;
    for (const auto& [from, to] : strip_ends(protrusion.vertices)) {
      double width = 0;
      for (const Point point : protrusion.vertices) width = std::max(width, metres(point - 0.5 * (from + to)));
      if (width < cell_ || (limit && width / cells_across >= limit->cell)) continue;
      if (!is_shut(protrusion.material, metres(to - from))) continue;
      limit = {width / cells_across,
               fmt::format("the ends of a strip of {}, {} wide", model_.materials[protrusion.material].name,
                           length_text(model_, width, 3))};
    }
  }

  void add_tooth(const Protrusion& protrusion, std::optional<CellLimit>& limit) const {
    constexpr double kLeastTurn = 0.75 * kPi;
    const auto [low, high] = Box::around(protrusion.vertices);
    const double size = std::max(metres({high.x - low.x, 0}), metres({0, high.y - low.y}));
    if (protrusion.turn < kLeastTurn || size < cell_) return;
    const double cell = cell_for_tooth(protrusion, size);
    if (cell >= (limit ? limit->cell : cell_)) return;
    const Point middle = in_first_period(0.5 * (low + high), grid_);
    limit = {cell, fmt::format("a tooth {} across in {} at ({}, {})", length_text(model_, size, 3),
                               model_.materials[protrusion.material].name, position(grid_.x, middle.x),
                               position(grid_.y, middle.y))};
  }

 private:
  // In Ez the corners are corrected, and what error is left matters only to the likes of a filter's irises.
  [[nodiscard]] double cell_for_tooth(const Protrusion& protrusion, double size) const {
    constexpr double kAlongEzFin = 16;
    // A shape that is drawn as such has its own limit, which this one must not displace by a rounding.
    constexpr double kSlack = 1.01;
    const bool is_conductor = is_shut(protrusion.material, size);
    if (model_.polarization == Polarization::kHz)
      return kSlack * cell_for_shape(size, thickness_of(protrusion.vertices) * cell_, is_conductor);
    const bool is_fin = is_conductor && protrusion.has_corner && !protrusion.is_closed;
    return is_fin ? std::max(size / kAlongEzFin, cell_ / 2) : HUGE_VAL;
  }
  [[nodiscard]] double metres(Point way) const { return std::hypot(way.x * grid_.x.step, way.y * grid_.y.step); }
  [[nodiscard]] std::string position(const Axis& axis, double index) const {
    const double place = axis.centre(0) + index * axis.step;
    return length_text(model_, std::abs(place) < 1e-2 * cell_ ? 0 : place, 3);
  }
  [[nodiscard]] bool is_shut(int material, double thickness) const {
    return model_.materials[material].is_pec || is_treated_by_impedance(model_, material, band_, cell_, thickness);
  }

  const Model& model_;
  const Grid& grid_;
  Interval band_;
  double cell_;
};

}  // namespace

TipLimits limits_of_tips(const Model& model, const Grid& grid, Interval band) {
  std::vector<bool> is_metal(model.materials.size());
  for (const int material : materials_in_use(model)) is_metal[material] = blocks_waves(model, material, band);
  if (std::ranges::count(is_metal, true) == 0) return {};
  Drawing drawing(model, grid);
  if (model.polarization == Polarization::kEz) take_thin_wires(model, grid, drawing);
  const TipFinder finder(model, grid, band);
  TipLimits limits;
  for (const Protrusion& protrusion : find_protrusions(grid, drawing, is_metal)) {
    finder.add_strip(protrusion, limits.strip);
    finder.add_tooth(protrusion, limits.tooth);
  }
  return limits;
}

}  // namespace wavetile
