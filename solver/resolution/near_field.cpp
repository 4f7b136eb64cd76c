// Takes each material nearby as a half-space, and weighs the Sommerfeld integral of its power by the grid's error.
//
// A wave exp(iκx) with κ = k cosh t decays toward the surface at the rate k sinh t. Over a surface with the reflection
// coefficient r, at the distance d, it adds (2 / π) w Im r exp(-2 k d sinh t) dt to the Purcell factor. The weight w is
// 1 for a current along z, and at most 2 cosh² t for one in the plane.
#include "solver/resolution/near_field.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "solver/geometry/trapezoid_map.h"
#include "solver/model/conductors.h"
#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

// The distance in metres from a point to each material within six cells of it. The point is in cells.
std::map<int, double> distances_from(Point point, const Grid& grid, const Drawing& drawing) {
  const Box window = Box{}.grown(5.9);
  TrapezoidMap trapezoids;
  trapezoids.cut(drawing.local_geometry(window.moved(point).grown(1e-3)), point, window);
  const auto in_space = [&](Point offset) { return Point{offset.x * grid.x.step, offset.y * grid.y.step}; };
  std::map<int, double> distances;
  for (const auto& [first, second, edge] : trapezoids.find_borders()) {
    const Point nearest = Edge{in_space(edge.from), in_space(edge.to)}.nearest_to({});
    for (const int piece : {first, second}) {
      double& least = distances.try_emplace(trapezoids.pieces()[piece].material, HUGE_VAL).first->second;
      least = std::min(least, std::hypot(nearest.x, nearest.y));
    }
  }
  return distances;
}

struct EvanescentPower {
  double wavenumber = 0, power = 0;  // κ, and its part of the Purcell factor
};

// It leaves out the waves with κ < 2k, which the other limits provide for.
std::vector<EvanescentPower> evanescent_powers(const Model& model, const Material& host, const Material& other,
                                               double distance, double frequency) {
  constexpr double kStep = 0.05, kMostNepers = 15;
  const Complex permittivity = other.permittivity_at(frequency) / std::abs(host.permittivity_at(frequency));
  const double permeability = other.permeability / host.permeability;
  const double k =
      kTwoPi * frequency / kLightSpeed * std::sqrt(std::abs(host.permittivity_at(frequency)) * host.permeability);
  const Complex contrast = model.polarization == Polarization::kEz ? permeability : permittivity;
  const bool is_along_z = component_of(*std::get<CurrentSpec>(model.sources.front().kind).component) == Component::kZ;
  std::vector<EvanescentPower> powers;
  for (int n = 0;; ++n) {
    const double t = std::acosh(2.0) + n * kStep, along = std::cosh(t), decay = std::sinh(t);
    if (!(k * decay > 0 && 2 * k * distance * decay < kMostNepers)) return powers;
    const Complex beyond = std::sqrt(along * along - permittivity * permeability) / contrast;
    const double taken = std::abs(((decay - beyond) / (decay + beyond)).imag()) * std::exp(-2 * k * distance * decay);
    powers.push_back({k * along, 2 / kPi * (is_along_z ? 1 : 2 * along * along) * taken * kStep});
  }
}

// The factor of 0.3 is fitted to dipoles over a metal, at the worst place of its surface in the cell.
double near_field_error(std::span<const EvanescentPower> powers, double cell) {
  double error = 0, whole = 1;
  for (const auto& [wavenumber, power] : powers) {
    error += power * std::min(0.3 * std::pow(wavenumber * cell, 2), 1.0);
    whole += power;
  }
  return error / whole;
}

}  // namespace

bool reads_self_field(const Model& model) {
  return std::ranges::any_of(model.monitors,
                             [](const MonitorSpec& monitor) { return monitor.traits().reads_self_field; });
}

Point emitter_in_cells(const Model& model, const Grid& grid) {
  const Place& place = model.sources.front().place;
  return {grid.x.index_at(place.x->low), grid.y.index_at(place.y->low)};
}

std::optional<CellLimit> limit_of_near_field(const Model& model, const Grid& grid, const Drawing& drawing,
                                             Interval band) {
  constexpr double kMostError = 0.01, kShrinking = 0.95;
  constexpr int kGaps = 8;  // between the frequencies that are tried
  if (!model.sources.front().place.is_point()) return {};
  const Point point = emitter_in_cells(model, grid);
  const int host = drawing.material_at(point + Point{1e-7, 1e-7});
  const double usual = std::max(grid.x.step, grid.y.step);
  CellLimit limit{.cell = usual, .is_of_near_field = true};
  for (const auto& [material, distance] : distances_from(point, grid, drawing)) {
    if (material == host || model.materials[material].is_pec) continue;
    const double before = limit.cell, counted = std::max(distance, 1e-3 * usual);
    for (int n = 0; n <= kGaps; ++n) {
      const std::vector<EvanescentPower> powers = evanescent_powers(
          model, model.materials[host], model.materials[material], counted, band.low + band.length() * n / kGaps);
      while (near_field_error(powers, limit.cell) > kMostError) limit.cell *= kShrinking;
    }
    if (limit.cell == before) continue;
    limit.cause = fmt::format("the near field of {}, which is {} from {}", source_key(0),
                              length_text(model, distance < counted ? 0 : distance, 3), model.materials[material].name);
  }
  return limit.cell < usual ? std::optional(limit) : std::nullopt;
}

std::optional<CellLimit> limit_of_mirror(const Model& model, const Grid& grid, Interval band) {
  if (!reads_self_field(model) || !model.sources.front().place.is_point()) return {};
  const double usual = std::max(grid.x.step, grid.y.step);
  std::optional<CellLimit> limit;
  for (const auto& [material, distance] : distances_from(emitter_in_cells(model, grid), grid, Drawing(model, grid))) {
    const bool is_mirror =
        model.materials[material].is_pec || is_treated_by_impedance(model, material, band, usual, HUGE_VAL);
    if (!is_mirror || (limit && limit->cell < distance / 2)) continue;
    limit = {distance / 2, fmt::format("the distance of {} from {}", source_key(0), model.materials[material].name)};
  }
  return limit;
}

}  // namespace wavetile
