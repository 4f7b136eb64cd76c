// Stacks up the layers, and treats each finite one as a Fabry-Perot etalon with the grid's wavenumber.
#include "solver/resolution/layers.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "solver/model/bands.h"
#include "solver/model/wavelength.h"
#include "solver/resolution/dispersion_correction.h"

namespace wavetile {
namespace {

Complex complex_index(const Material& material, double frequency) {
  return std::sqrt(material.permittivity_at(frequency) * material.permeability);
}

// The amplitude that the surface between two materials reflects, at normal incidence.
double reflection_between(const Material& one, const Material& other, double frequency) {
  if (one.is_pec || other.is_pec) return 1;
  const Complex first = complex_index(one, frequency) / one.permeability;
  const Complex second = complex_index(other, frequency) / other.permeability;
  return std::abs((first - second) / (first + second));
}

// For each layer, the product of the strongest reflections on its two sides.
std::vector<double> round_trips(const Model& model, const std::vector<FlatLayer>& layers, double frequency) {
  std::vector<double> products(layers.size(), 1);
  for (const bool is_upward : {true, false}) {
    const auto at = [&](std::size_t k) { return is_upward ? k : layers.size() - 1 - k; };
    double strongest = layers[at(0)].is_finite ? 1 : 0;
    for (std::size_t k = 0; k < layers.size(); ++k) {
      if (k > 0) {
        strongest = std::max(strongest, reflection_between(model.materials[layers[at(k - 1)].material],
                                                           model.materials[layers[at(k)].material], frequency));
      }
      products[at(k)] *= strongest;
    }
  }
  return products;
}

// The wavenumber along the layers, in rad/m: the true one, and the one that the grid's differences see.
class WavenumberAlong {
 public:
  WavenumberAlong(const Model& model, const Grid& grid, const Axis& along) : model_(model), grid_(grid), along_(along) {
    const std::optional<FixedAngle> fixed = fixed_angle_of(model);
    if (!fixed || !along.is_periodic()) return;
    sine_ = fixed->sine;
    material_ = starting_material(model, *fixed);
    correction_ = index_correction(model, grid, material_);
  }

  [[nodiscard]] std::pair<double, double> at(double frequency) const {
    if (sine_ != 0) {
      const double slowness = sine_ * complex_index(model_.materials[material_], frequency).real() / kLightSpeed;
      return {slowness * kTwoPi * frequency, slowness * (1 - correction_) * grid_.stepped_omega(frequency)};
    }
    const double bloch = along_.is_periodic() ? kTwoPi * along_.bloch / along_.domain.length() : 0;
    return {bloch, 2 / along_.step * std::sin(bloch * along_.step / 2)};
  }

 private:
  const Model& model_;
  const Grid& grid_;
  const Axis& along_;
  double sine_ = 0, correction_ = 0;  // of a fixed angle, and of the material that it is taken in
  int material_ = 0;
};

// How far the grid's wavenumber across the layers is from the true one, in rad/m. `correction` is index_correction().
double wavenumber_error(const Wave& wave, double correction, const Grid& grid, const WavenumberAlong& along,
                        const Axis& across) {
  const double wavenumber = kTwoPi / wave.wavelength();
  const auto [tangential, stepped_tangential] = along.at(wave.frequency);
  if (std::abs(tangential) >= wavenumber) return 0;
  const double stepped = wave.index * (1 - correction) * grid.stepped_omega(wave.frequency) / kLightSpeed;
  const auto remainder = [](double whole, double part) {
    return std::sqrt(std::max(whole * whole - part * part, 0.0));
  };
  const double sine = std::min(remainder(stepped, stepped_tangential) * across.step / 2, 1.0);
  return std::abs(2 / across.step * std::asin(sine) - remainder(wavenumber, tangential));
}

// A round trip that returns the share ρ of the amplitude gives fringes of 2ρ cos 2φ, whose slope is at most 4ρ.
FringeError fringe_error_along(const Model& model, const Grid& grid, Interval band, bool along_x) {
  const std::vector<FlatLayer> layers = flat_layers(model, along_x);
  FringeError worst;
  if (layers.size() < 2) return worst;
  std::map<int, double> corrections;
  for (const FlatLayer& layer : layers) {
    if (!corrections.contains(layer.material))
      corrections[layer.material] = index_correction(model, grid, layer.material);
  }
  const WavenumberAlong along(model, grid, along_x ? grid.x : grid.y);
  for (const double frequency : frequencies_across(band)) {
    const std::vector<double> returned = round_trips(model, layers, frequency);
    for (std::size_t k = 0; k < layers.size(); ++k) {
      const auto [material, thickness, is_finite] = layers[k];
      const std::optional<Wave> wave = wave_in(model, material, frequency);
      if (!is_finite || !wave) continue;
      const double phase =
          thickness * wavenumber_error(*wave, corrections[material], grid, along, along_x ? grid.y : grid.x);
      const double power =
          std::min(4 * returned[k] * round_trip_transparency(model, layers[k], frequency), 1.0) * phase;
      if (power > worst.power) worst = {power, phase, frequency, layers[k], along_x};
    }
  }
  return worst;
}

// The material that begins at each place across the layers.
std::map<double, int> layer_starts(const Model& model, bool along_x) {
  constexpr Index kMostCopies = 1000;
  const Interval along = along_x ? model.domain.x : model.domain.y, across = along_x ? model.domain.y : model.domain.x;
  std::map<double, int> starts{{across.low, model.domain.background}};
  for (const auto& [shape, material, repeat] : model.geometry) {
    const auto* rectangle = std::get_if<Rectangle>(&shape);
    if (rectangle == nullptr) continue;
    const Interval width = (along_x ? rectangle->place.x : rectangle->place.y).value_or(along);
    if (width.low > along.low || width.high < along.high) continue;
    const Interval span = (along_x ? rectangle->place.y : rectangle->place.x).value_or(across);
    for (Index copy = 0; copy < std::min(repeat.count[along_x ? 1 : 0], kMostCopies); ++copy) {
      const double offset = static_cast<double>(copy) * (along_x ? repeat.step.y : repeat.step.x);
      const double low = std::max(span.low + offset, across.low), high = span.high + offset;
      if (high <= low || low >= across.high) continue;
      if (high < across.high) starts.emplace(high, std::prev(starts.upper_bound(high))->second);
      starts.erase(starts.lower_bound(low), starts.lower_bound(high));
      starts[low] = material;
    }
  }
  return starts;
}

}  // namespace

std::vector<FlatLayer> flat_layers(const Model& model, bool along_x) {
  const Interval across = along_x ? model.domain.y : model.domain.x;
  const std::map<double, int> starts = layer_starts(model, along_x);
  std::vector<FlatLayer> layers;
  for (auto start = starts.begin(); start != starts.end(); ++start) {
    if (layers.empty() || layers.back().material != start->second) layers.push_back({start->second});
    layers.back().thickness +=
        (std::next(start) == starts.end() ? across.high : std::next(start)->first) - start->first;
  }
  const Boundaries& edges = model.boundaries;
  if ((along_x ? edges.y_min : edges.x_min) == Boundary::kPml) layers.front().is_finite = false;
  if ((along_x ? edges.y_max : edges.x_max) == Boundary::kPml) layers.back().is_finite = false;
  return layers;
}

int starting_material(const Model& model, const FixedAngle& fixed) {
  const Place& line = model.sources[fixed.source].place;
  const std::map<double, int> starts = layer_starts(model, !line.fixes_x());
  const auto after = starts.upper_bound((line.fixes_x() ? line.x : line.y).value().low);
  return (after == starts.begin() ? after : std::prev(after))->second;
}

double round_trip_transparency(const Model& model, const FlatLayer& layer, double frequency) {
  const double extinction = std::abs(complex_index(model.materials[layer.material], frequency).imag());
  return std::exp(-2 * kTwoPi * frequency / kLightSpeed * extinction * layer.thickness);
}

FringeError worst_fringe_error(const Model& model, const Grid& grid) {
  const std::optional<Interval> band = monitored_band(model);
  if (!band) return {};
  return std::ranges::max(fringe_error_along(model, grid, *band, true), fringe_error_along(model, grid, *band, false),
                          {}, &FringeError::power);
}

}  // namespace wavetile
