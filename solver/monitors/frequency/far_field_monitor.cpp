// The near-to-far-field transformation, by the equivalence principle (Oskooi and Johnson, "Electromagnetic wave source
// conditions", arXiv:1301.5366, 2013). It uses the grid's plane waves in place of those of the continuum.
#include "solver/monitors/frequency/far_field_monitor.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "kernels/device/threads.h"
#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/monitors/frequency/clearance.h"
#include "solver/monitors/frequency/fourier_series.h"
#include "solver/monitors/frequency/spectral_monitor.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

void require_open_edges(const Grid& grid, const MonitorSpec& spec) {
  for (const Boundary edge : {grid.x.low_edge, grid.x.high_edge, grid.y.low_edge, grid.y.high_edge}) {
    if (edge == Boundary::kPml) continue;
    throw InputError(spec.key(),
                     "a far field needs open space all round, so every boundary must be pml; for a periodic "
                     "structure use a diffraction monitor");
  }
}

// A box that crosses the edge of a plane wave's box would have the total field on one part and the scattered field on
// the rest.
void require_clear_of_plane_waves(const Scene& scene, const MonitorSpec& spec) {
  const Grid& grid = scene.grid;
  const auto holds = [&](const Place& outer, const Place& inner) {
    const auto holds_on = [](const Axis& axis, Interval out, Interval in) {
      return out.low + axis.step <= in.low && in.high <= out.high - axis.step;
    };
    return holds_on(grid.x, span_of(grid.x, outer.x), span_of(grid.x, inner.x)) &&
           holds_on(grid.y, span_of(grid.y, outer.y), span_of(grid.y, inner.y));
  };
  for (std::size_t index = 0; index < scene.model.sources.size(); ++index) {
    const SourceSpec& source = scene.model.sources[index];
    if (!std::holds_alternative<PlaneWaveSpec>(source.kind) || !source.place.is_area()) continue;
    if (holds(spec.place, source.place) || holds(source.place, spec.place)) continue;
    throw InputError(spec.key(), fmt::format("this box must enclose the box of {}, a cell or more clear of it on "
                                             "every side; make it larger",
                                             source_key(index)));
  }
}

// The box and the domain's edge must be in one material, which carries waves to infinity.
const Material& outer_material(const Scene& scene, const MonitorSpec& spec, const std::vector<FluxLine>& box) {
  std::vector<FluxLine> flux_lines = box;
  uniform_material(scene, flux_lines, spec.key(), "enlarge the box until it holds every object");
  for (FluxLine& edge : flux_lines_around(scene.grid, {}, 1)) flux_lines.push_back(std::move(edge));
  const Material& material =
      uniform_material(scene, flux_lines, spec.key(), "all must be one medium from the box to the domain's edges");
  constexpr double kLargestLossTangent = 1e-4;
  for (const double frequency : frequencies_of(spec)) {
    const Complex permittivity = material.permittivity_at(frequency);
    if (permittivity.real() > 0 && permittivity.imag() <= kLargestLossTangent * permittivity.real()) continue;
    throw InputError(spec.key(), fmt::format("the box lies in \"{}\", which lets no wave of {:.4g} Hz get far; use a "
                                             "lossless background, or a flux monitor",
                                             material.name, frequency));
  }
  return material;
}

// A plane wave that solves the grid's difference equations.
struct GridWave {
  Point wavevector;
  // The power that a current radiates in this direction on the grid, over what it would radiate in the continuum.
  double density = 1;
};

// Solves the grid's dispersion relation for a wave at the angle `radians`, by Newton's method. The slope of that
// relation also gives the density.
GridWave grid_wave(const Grid& grid, double stepped_squared, double radians) {
  const Point unit{std::cos(radians), std::sin(radians)};
  const auto half_slope = [&](double k) {
    return unit.x * std::sin(k * unit.x * grid.x.step) / grid.x.step +
           unit.y * std::sin(k * unit.y * grid.y.step) / grid.y.step;
  };
  constexpr int kIterations = 5;
  double k = std::sqrt(stepped_squared);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    const double size =
        std::hypot(stepped_wavenumber(k * unit.x, grid.x.step), stepped_wavenumber(k * unit.y, grid.y.step));
    k -= (size * size - stepped_squared) / (2 * half_slope(k));
  }
  return {{k * unit.x, k * unit.y}, k / half_slope(k)};
}

// By Lorentz reciprocity, ∮ (z × tangent′ - z′ × tangent) ds with the incoming plane wave z′ = exp(-ik·r) is the
// spatial Fourier transform of the currents in the box. Since z′ solves the grid's equations, that holds exactly for
// any box.
class FarFieldMonitor final : public SpectralMonitor {
 public:
  FarFieldMonitor(const FarFieldSpec& kind, const MonitorSpec& spec, const MonitorContext& context)
      : SpectralMonitor(spec, context),
        angles_(kind.angles),
        flux_lines_(flux_lines_around(grid(), spec.place, 1)),
        material_(outer_material(scene(), spec, flux_lines_)) {
    require_clear_of_sources(scene(), context.sources, flux_lines_, spec.key());
  }

 private:
  [[nodiscard]] std::vector<Stencil> stencils() const override { return stencils_of(grid(), flux_lines_); }
  [[nodiscard]] Index stencil_count() const override { return stencil_count_of(flux_lines_); }
  [[nodiscard]] std::vector<DatasetLayout> results() const override {
    const Extents each{frequency_count(), std::ssize(angles_)};
    std::vector<DatasetLayout> all{{"angle", ValueType::kDouble, {std::ssize(angles_)}, "deg"},
                                   {"intensity", ValueType::kDouble, each, "W/m/rad"}};
    if (!illumination().intensity.empty()) all.push_back({"width", ValueType::kDouble, each, "m"});
    return all;
  }

  // The spatial Fourier transforms of z and of the tangent along each side, in that order.
  [[nodiscard]] FourierSeries transforms_at(Index frequency) const {
    const std::vector<Complex> values = amplitudes(frequency);
    const std::vector<FluxLineFields> sides = fields_of(flux_lines_, values);
    std::vector<std::vector<Complex>> coefficients;
    for (std::size_t side = 0; side < sides.size(); ++side) {
      for (const std::span<const Complex> field : {sides[side].z, sides[side].tangent}) {
        std::vector<Complex>& weighted = coefficients.emplace_back(field.size());
        std::ranges::transform(field, flux_lines_[side].lengths, weighted.begin(), std::multiplies());
      }
    }
    return FourierSeries(coefficients);
  }

  // One side's share of the integral, with phases from the centre of cell (0, 0). `impedance` is ω times
  // the in-plane fields' ε or μ, so that tangent = ∂z/∂n / (i × impedance).
  [[nodiscard]] Complex side_integral(Index number, const FourierSeries& transforms, Point wavevector,
                                      double impedance) const {
    const FluxLine& side = flux_lines_[number];
    const double step = side.line.across(grid()).step;
    const double across = side.line.is_vertical ? wavevector.x : wavevector.y;
    const double along = (side.line.is_vertical ? wavevector.y : wavevector.x) * side.line.along(grid()).step;
    const double high_share = side.tangent_at - side.z_at + 0.5;
    const Complex at_faces = std::polar(1 - high_share, across * step / 2) + std::polar(high_share, -across * step / 2);
    const Complex wave_tangent = -side.sign * stepped_wavenumber(across, step) / impedance * at_faces;
    const Complex sum = transforms.at(2 * number, along) * wave_tangent - transforms.at(2 * number + 1, along);
    return sum * std::polar(1.0, -across * step * side.z_at - along * static_cast<double>(side.first_cell));
  }

  // Writes the intensity at each angle.
  void find_pattern(Index f, double* intensity) const {
    const double frequency = frequencies()[f];
    const FourierSeries transforms = transforms_at(f);
    const double wavenumber_squared = stepped_wavenumber_squared(grid(), material_, frequency).real();
    const double impedance = grid().stepped_omega(frequency) * in_plane_eps_or_mu(grid(), material_, frequency).real();
    for (const double degrees : angles_) {
      const GridWave wave = grid_wave(grid(), wavenumber_squared, degrees * kPi / 180);
      Complex current = 0;
      for (Index side = 0; side < std::ssize(flux_lines_); ++side) {
        current += side_integral(side, transforms, wave.wavevector, impedance);
      }
      // A line current I radiates ωμ |I|² / 8 into 2π radians.
      *intensity++ = wave.density * impedance * std::norm(current) / (16 * kPi);
    }
  }

  void write_results() override {
    const Index count = std::ssize(angles_);
    std::vector<double> intensity(frequency_count() * count);
    parallel_for(fields().device().threads(), frequency_count(), 1,
                 [&](Index f) { find_pattern(f, &intensity[f * count]); });
    put("angle", angles_);
    put("intensity", intensity);
    if (illumination().intensity.empty()) return;
    for (double& value : intensity) value *= kTwoPi;
    put("width", divided_rows(intensity, illumination().intensity));
  }

  std::vector<double> angles_;
  std::vector<FluxLine> flux_lines_;
  const Material& material_;
};

}  // namespace

void FarFieldSpec::declare(Parameters& parameters) {
  parameters.required("angles", angles, param::Series{{Dimension::kAngle}},
                      "The directions to report, counter-clockwise from +x.");
  declare_frequencies(parameters, frequencies);
}

void FarFieldSpec::resolve(const Place& place, const Model& model, const std::string& key) const {
  if (!place.is_area()) refuse_place(place, key, "a far-field monitor", "a box");
  require_box_in_domain(place, model, key);
  if (angles.empty()) throw InputError(key + ".angles", "give one angle or more");
}

std::unique_ptr<Monitor> FarFieldSpec::make_monitor(const MonitorSpec& spec, const MonitorContext& context) const {
  require_open_edges(context.scene.grid, spec);
  require_clear_of_plane_waves(context.scene, spec);
  return std::make_unique<FarFieldMonitor>(*this, spec, context);
}

}  // namespace wavetile
