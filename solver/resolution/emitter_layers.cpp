// Takes what lies on an axis through the emitter as endless layers, and differentiates their Sommerfeld integral.
//
// With a and b the reflections of Hz from the two sides, as seen at the emitter, a wave with κ = k cosh t adds
// (2 / π) Im[w (1 ± a)(1 ± b) / (1 - a b)] dt to the Purcell factor. For a magnetic current w = 1, for a dipole normal
// to the layers w = 2 cosh² t, and for one along them w = -2 sinh² t, with the lower signs.
#include "solver/resolution/emitter_layers.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "solver/geometry/continuation.h"
#include "solver/geometry/drawing.h"
#include "solver/model/bands.h"
#include "solver/model/conductors.h"
#include "solver/model/wavelength.h"
#include "solver/resolution/near_field.h"

namespace wavetile {
namespace {

// A surface that a ray from the emitter meets.
struct RaySurface {
  double distance = 0;  // in metres
  int beyond = 0;       // the material
  bool is_square = false;
  std::optional<std::size_t> number;  // in Stack::surfaces, if its place in the cell matters
};

// The first few surfaces from a point, in cells, to the domain's edge. `way` is a unit vector along an axis.
std::vector<RaySurface> surfaces_on_ray(Point point, Point way, const Grid& grid, const Drawing& drawing) {
  constexpr std::size_t kMostSurfaces = 4;
  const Axis& axis = way.x != 0 ? grid.x : grid.y;
  const auto [low, high] = domain_in_cells(axis);
  const double reach = (way.x + way.y > 0 ? high : -low) - dot(point, way) - kContactTolerance;
  if (reach <= 0) return {};
  const LocalGeometry local = drawing.local_geometry(Box::around(std::array{point, point + reach * way}));
  std::vector<std::pair<double, bool>> crossings{{reach, false}};
  for (const auto& [from, to] : local.edges()) {
    const double first = wedge(way, from - point), second = wedge(way, to - point);
    if ((first > 0) == (second > 0)) continue;
    const double cells = std::lerp(dot(way, from - point), dot(way, to - point), first / (first - second));
    // A chord of an arc may be square to the ray too, but is short.
    const bool is_square = std::abs(dot(way, to - from)) < kSliver && std::abs(first - second) > 1;
    if (cells > 0 && cells < reach) crossings.emplace_back(cells, is_square);
  }
  std::ranges::sort(crossings);
  std::vector<RaySurface> surfaces;
  int material = local.material_at(point);
  for (std::size_t k = 0; k + 1 < crossings.size() && surfaces.size() < kMostSurfaces; ++k) {
    const double here = crossings[k].first, next = crossings[k + 1].first;
    if (next - here < kSliver) continue;
    const int beyond = local.material_at(point + (here + next) / 2 * way);
    if (std::exchange(material, beyond) != beyond) surfaces.push_back({here * axis.step, beyond, crossings[k].second});
  }
  return surfaces;
}

// The layers to both sides of the emitter, along one axis.
struct TwoSidedStack {
  int host = 0;
  std::array<std::vector<RaySurface>, 2> sides;
  std::size_t count = 0;  // of the surfaces that have a number
  double nearest = HUGE_VAL;
  Component component = Component::kZ;  // of the current
  bool is_normal = false;               // whether that is along the axis
};

// One side's layers at one frequency. Each is beyond the surface with the same index.
class LayeredSide {
 public:
  LayeredSide(const Model& model, std::span<const RaySurface> surfaces, int host, double frequency)
      : surfaces_(surfaces), squared_k_(std::pow(kTwoPi * frequency / kLightSpeed, 2)) {
    // So much loss keeps a plasmon's pole wider than the integral's steps.
    constexpr double kLeastLossTangent = 0.01;
    const auto add = [&](const Material& material) {
      Complex permittivity = material.is_pec ? Complex(0, 1e12) : material.permittivity_at(frequency);
      if (!layers_.empty()) permittivity.imag(std::max(permittivity.imag(), -kLeastLossTangent * permittivity.real()));
      layers_.push_back({layers_.empty() ? std::abs(permittivity) : permittivity, material.permeability});
    };
    add(model.materials[host]);
    for (const RaySurface& surface : surfaces) add(model.materials[surface.beyond]);
  }

  void set_wavenumber(double along) {
    for (std::size_t n = 0; n < surfaces_.size() + 1; ++n) {
      Layer& layer = layers_[n];
      const Complex decay = std::sqrt(along * along - squared_k_ * layer.permittivity * layer.permeability);
      layer.admittance = decay / layer.permittivity;
      if (n < surfaces_.size())
        layer.round_trip = std::exp(-2.0 * decay * (surfaces_[n].distance - (n > 0 ? surfaces_[n - 1].distance : 0)));
    }
  }

  // The reflection, with the ratio of the admittances at the surface with this number multiplied by `factor`.
  [[nodiscard]] Complex reflection(std::size_t number, double factor) const {
    Complex reflected = 0;
    for (std::size_t n = surfaces_.size(); n-- > 0;) {
      const Complex near = layers_[n].admittance;
      const Complex far = layers_[n + 1].admittance * (surfaces_[n].number == number ? factor : 1);
      reflected =
          layers_[n].round_trip * (near - far + (near + far) * reflected) / (near + far + (near - far) * reflected);
    }
    return reflected;
  }

 private:
  struct Layer {
    Complex permittivity;
    double permeability = 1;
    Complex admittance, round_trip;
  };

  std::span<const RaySurface> surfaces_;
  double squared_k_;
  std::vector<Layer> layers_;  // the host first
};

// It leaves out the waves with κ < 2k, which the other limits provide for.
EmitterLayers::Errors errors_of_stack(const Model& model, const TwoSidedStack& stack, double frequency) {
  constexpr double kStep = 0.004, kMostNepers = 15, kNudge = 1e-5;
  // The error of each wave over (κ h)² if the surfaces are on faces. It is fitted to dipoles in metal gaps.
  constexpr double kOnFaces = 0.2;
  const Material& host = model.materials[stack.host];
  const double k =
      kTwoPi * frequency / kLightSpeed * std::sqrt(std::abs(host.permittivity_at(frequency)) * host.permeability);
  std::array sides{LayeredSide(model, stack.sides[0], stack.host, frequency),
                   LayeredSide(model, stack.sides[1], stack.host, frequency)};
  const bool is_along = stack.component != Component::kZ && !stack.is_normal;
  EmitterLayers::Errors errors{0, std::vector<double>(stack.count)};
  double whole = 0;
  for (int n = 0;; ++n) {
    const double t = std::acosh(2.0) + n * kStep, along = std::cosh(t), decay = std::sinh(t);
    if (!(k * decay > 0 && 2 * k * stack.nearest * decay < kMostNepers)) break;
    for (LayeredSide& side : sides) side.set_wavenumber(k * along);
    const double weight = is_along ? -2 * decay * decay : stack.is_normal ? 2 * along * along : 1;
    const auto power_with = [&](std::size_t number, double factor) {
      const Complex a = sides[0].reflection(number, factor), b = sides[1].reflection(number, factor);
      const double sign = is_along ? -1 : 1;
      return 2 / kPi * kStep * weight * ((1.0 + sign * a) * (1.0 + sign * b) / (1.0 - a * b)).imag();
    };
    const double power = power_with(0, 1), squared = std::pow(k * along, 2);
    whole += power;
    errors.on_faces += kOnFaces * squared * power;
    for (std::size_t s = 0; s < stack.count; ++s)
      errors.by_surface[s] += squared * (power_with(s, 1 + kNudge) - power) / kNudge;
  }
  whole = std::max(whole, 1.0);
  errors.on_faces = std::abs(errors.on_faces) / whole;
  for (double& error : errors.by_surface) error = std::abs(error) / whole;
  return errors;
}

// A few tens of the frequencies at which the power is wanted, spread from the lowest to the highest.
std::vector<double> frequencies_to_judge(const Model& model) {
  constexpr std::size_t kMost = 40;
  std::vector<double> all, some;
  for (const MonitorSpec& monitor : model.monitors) {
    if (monitor.traits().reads_self_field) std::ranges::copy(frequencies_of(monitor), std::back_inserter(all));
  }
  if (all.size() <= kMost) return all;
  std::ranges::sort(all);
  for (std::size_t k = 0; k < kMost; ++k) some.push_back(all[k * (all.size() - 1) / (kMost - 1)]);
  return some;
}

// Numbers the flat surfaces of one side that part a dielectric from a metal that the fields enter, and adds them to
// `found`. Returns the metal of the first. `position` is the emitter's along the axis.
std::optional<int> number_surfaces(const Model& model, double cell, double position, int side, TwoSidedStack& layers,
                                   EmitterLayers::Stack& found) {
  const Interval band = *asked_band(model);
  std::vector<RaySurface>& surfaces = layers.sides[side];
  const std::vector<RaySurface>& others = layers.sides[1 - side];
  std::optional<int> first_metal;
  for (std::size_t n = 0; n < surfaces.size() && surfaces[n].is_square; ++n) {
    RaySurface& surface = surfaces[n];
    const int before = n > 0 ? surfaces[n - 1].beyond : layers.host;
    const int metal = blocks_waves(model, before, band) ? before : surface.beyond;
    if (model.materials[metal].is_pec || is_treated_by_impedance(model, metal, band, cell, HUGE_VAL)) break;
    if (blocks_waves(model, before, band) == blocks_waves(model, surface.beyond, band)) continue;
    const double behind = others.empty() ? -HUGE_VAL : -others.front().distance;
    const double start = n > 0 ? surfaces[n - 1].distance : behind;
    const double end = n + 1 < surfaces.size() ? surfaces[n + 1].distance : HUGE_VAL;
    surface.number = layers.count++;
    found.surfaces.push_back(
        {position + (2 * side - 1) * surface.distance, std::min(surface.distance - start, end - surface.distance)});
    layers.nearest = std::min(layers.nearest, std::max(surface.distance, 1e-3 * cell));
    first_metal = first_metal.value_or(metal);
  }
  return first_metal;
}

// The sum over the stacks of the worst of their frequencies' errors. `misplacement` gives a surface's |a - b|.
template <class Misplacement>
double summed_error(std::span<const EmitterLayers::Stack> stacks, double cell, Misplacement misplacement) {
  double sum = 0;
  for (const EmitterLayers::Stack& stack : stacks) {
    double worst = 0;
    for (const auto& [on_faces, by_surface] : stack.errors) {
      double error = on_faces;
      for (std::size_t s = 0; s < by_surface.size(); ++s) error += by_surface[s] * misplacement(stack, s);
      worst = std::max(worst, error);
    }
    sum += worst * cell * cell;
  }
  return sum;
}

}  // namespace

EmitterLayers::EmitterLayers(const Model& model, const Grid& grid) {
  if (model.polarization != Polarization::kHz || model.geometry.empty() || !reads_self_field(model)) return;
  const Place& place = model.sources.front().place;
  if (!place.is_point()) return;
  const Drawing drawing(model, grid);
  const Point point = in_first_period(emitter_in_cells(model, grid) + Point{1e-7, 1e-7}, grid);
  const Component component = component_of(*std::get<CurrentSpec>(model.sources.front().kind).component);
  for (const bool is_along_x : {true, false}) {
    const Point way = is_along_x ? Point{1, 0} : Point{0, 1};
    TwoSidedStack layers{
        .host = drawing.material_at(point),
        .sides = {surfaces_on_ray(point, -1 * way, grid, drawing), surfaces_on_ray(point, way, grid, drawing)},
        .component = component,
        .is_normal = component == (is_along_x ? Component::kX : Component::kY)};
    Stack stack{is_along_x};
    const Axis& axis = is_along_x ? grid.x : grid.y;
    for (const int side : {0, 1}) {
      const double position = axis.centre(0) + dot(point, way) * axis.step;
      if (const std::optional<int> metal = number_surfaces(model, axis.step, position, side, layers, stack))
        text_ = fmt::format("the flat surfaces of {} near {}", model.materials[*metal].name, source_key(0));
    }
    if (stack.surfaces.empty()) continue;
    for (const double frequency : frequencies_to_judge(model))
      stack.errors.push_back(errors_of_stack(model, layers, frequency));
    stacks_.push_back(std::move(stack));
  }
}

// A surface right on a row of z points gives each side half of that row, and so has no such error. A film that is
// thinner than a cell acts as a sheet, which sheets.h places.
double EmitterLayers::error_on(const Grid& grid) const {
  return summed_error(stacks_, std::max(grid.x.step, grid.y.step), [&](const Stack& stack, std::size_t number) {
    const Axis& axis = stack.is_along_x ? grid.x : grid.y;
    const Surface& surface = stack.surfaces[number];
    const double from_point = std::abs(std::remainder(axis.index_at(surface.position), 1));
    return from_point < kSliver || surface.thinner < axis.step ? 0 : 1 - 2 * from_point;
  });
}

double EmitterLayers::safe_cell(double error) const {
  return std::sqrt(error / summed_error(stacks_, 1.0, [](const Stack&, std::size_t) { return 1.0; }));
}

}  // namespace wavetile
