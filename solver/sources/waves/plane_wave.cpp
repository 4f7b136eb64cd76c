// Finds the wave of a plane wave's line from the grid's dispersion relation, and chooses between a line and a box.
#include "solver/sources/waves/plane_wave.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/model/fixed_angle.h"
#include "solver/sources/waves/plane_wave_box.h"
#include "solver/sources/waves/uniform_medium.h"

namespace wavetile {

LinePlaneWave::LinePlaneWave(Direction direction, const SourceContext& context)
    : TfsfSource(context),
      source_line_(context, direction),
      bloch_wavenumber_(kTwoPi * source_line_.along().bloch / source_line_.along().domain.length()),
      material_(scene().model.materials[source_line_.uniform_material(0, source_line_.along().cells, band().high,
                                                                      "a plane wave")]) {
  if (const std::optional<FixedAngle> fixed = fixed_angle_of(scene().model)) {
    fixed_sine_ = fixed->sine;
  } else {
    require_travel_at(band().high);
  }
  try_monitored_frequencies();
}

std::optional<double> LinePlaneWave::launched_power(double frequency) const {
  require_travel_at(frequency);
  const UniformMedium bulk(grid(), material_, frequency);
  const Complex k = bulk.wavenumber_across(source_line_.line().is_vertical, wavenumber_along(frequency));
  const Complex z = bulk.unit_field();
  return source_line_.along().domain.length() *
         flux_of({z * std::cos(k * source_line_.step() / 2.0), z * bulk.admittance(k, source_line_.step())});
}

std::vector<double> LinePlaneWave::solved_frequencies() const {
  std::vector<double> all;
  for (const MonitorSpec& monitor : scene().model.monitors) {
    std::ranges::copy(frequencies_of(monitor), std::back_inserter(all));
  }
  return rising_frequencies(std::move(all));
}

// The angle is that between the wavenumbers that the grid's differences see, which set the wave's impedance. With the
// true wavenumber along the line, the grid's dispersion would change cos²θ by its whole error in k², which near
// grazing is a large part of it.
double LinePlaneWave::wavenumber_along(double frequency) const {
  if (!fixed_sine_) return bloch_wavenumber_;
  const double index = forward_root(bulk_cell(grid(), material_, frequency).index_squared()).real();
  const double stepped = *fixed_sine_ * index * vacuum_wavenumber(grid(), frequency);
  return wavenumber_on_grid(stepped, source_line_.along().step).real();
}

double LinePlaneWave::true_wavenumber_along(double frequency) const {
  if (!fixed_sine_) return bloch_wavenumber_;
  const Material& drawn = material_.as_drawn();
  const double index = std::sqrt(drawn.permittivity_at(frequency) * drawn.permeability).real();
  return *fixed_sine_ * index * kTwoPi * frequency / kLightSpeed;
}

IncidentField LinePlaneWave::field_at(double frequency, double along) const {
  const UniformMedium bulk(grid(), material_, frequency);
  const Complex k = bulk.wavenumber_across(source_line_.line().is_vertical, along);
  return source_line_.field_at_face(bulk.unit_field(), bulk.unit_field() * bulk.admittance(k, source_line_.step()), k);
}

double LinePlaneWave::grazing_at(double frequency) const {
  return std::abs(bloch_wavenumber_) / (kTwoPi * pulse_slowness(material_, frequency));
}

Interval LinePlaneWave::travelling_band() const {
  return {grazing_at(wanted_band().low), grid_cut_off(pulse_slowness(material_, band().high))};
}

void LinePlaneWave::require_travel_at(double frequency) const {
  const Complex k = UniformMedium(grid(), material_, frequency)
                        .wavenumber_across(source_line_.line().is_vertical, wavenumber_along(frequency));
  if ((bloch_wavenumber_ == 0 && !fixed_sine_) || k.real() > k.imag()) return;
  if (fixed_sine_) {
    throw InputError(key() + ".angle",
                     fmt::format("at this angle no wave travels from the line at {:.6g} Hz, since \"{}\" is too lossy "
                                 "or opaque there; start the wave in a clear medium, or leave that frequency out",
                                 frequency, material_.name));
  }
  throw InputError(key(), fmt::format("with this Bloch phase the plane wave carries no power at {:.6g} Hz: it travels "
                                      "only above {:.6g} Hz, where it grazes its line. Ask for higher frequencies, "
                                      "or make boundaries.bloch smaller",
                                      frequency, grazing_at(frequency)));
}

// A fixed angle is never stepped in time. Its surface only tells the monitors which cells the source takes.
TfsfSource::TfsfSurface LinePlaneWave::make_surface() const {
  TfsfSurface surface{.sites = {.arrivals = {0}, .response_at = [this](double frequency) -> IncidentResponse {
                                  return [field = field_at(frequency, bloch_wavenumber_)](Index) { return field; };
                                }}};
  for (Index cell = 0; cell < source_line_.along().cells; ++cell) {
    surface.faces.push_back(
        source_line_.face(cell, 0, std::polar(1.0, bloch_wavenumber_ * source_line_.along().centre(cell))));
  }
  return surface;
}

const LinePlaneWave* fixed_angle_wave(const Sources& sources) {
  const auto* wave = sources.empty() ? nullptr : dynamic_cast<const LinePlaneWave*>(sources.front().get());
  return wave != nullptr && wave->fixed_sine() ? wave : nullptr;
}

std::unique_ptr<Source> make_source(const PlaneWaveSpec& wave, const SourceContext& context) {
  if (context.spec.place.is_area()) return make_plane_wave_box(*wave.angle, context);
  return std::make_unique<LinePlaneWave>(*wave.direction, context);
}

}  // namespace wavetile
