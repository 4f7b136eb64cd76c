// Checks each kind of source and waveform, and fills in their defaults.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

constexpr double kRampPeriods = 5;

void resolve_source_kind(CurrentSpec& current, const Place& /*place*/, const Model& model, const std::string& key) {
  if (!current.component) current.component = field_of(model.polarization, Component::kZ);
  require_field_of(model.polarization, *current.component, key + ".component");
}

void check_line_angle(double angle, const Place& place, const Model& model, const std::string& key) {
  constexpr double kFlattest = 89;  // beyond it, the rounding of the grid's coefficients shows in cos²θ
  if (!(std::abs(angle) <= kFlattest)) {
    throw InputError(key, "on a line the angle counts from `direction`, and must lie between -89 and 89 degrees");
  }
  const Boundaries& edges = model.boundaries;
  if (edges.bloch[0] != 0 || edges.bloch[1] != 0) {
    throw InputError(key, "`angle` and boundaries.bloch both tilt the wave; give one of them");
  }
  if (angle == 0) return;
  if ((place.fixes_x() ? edges.x_min : edges.y_min) == Boundary::kPeriodic) {
    throw InputError(key, fmt::format("a wave at a fixed angle travels along {0}, so {0} cannot be periodic too",
                                      place.fixes_x() ? "x" : "y"));
  }
  if (model.sources.size() > 1) throw InputError(key, "a wave at a fixed angle must be the only source");
  for (const MonitorSpec& monitor : model.monitors) {
    if (monitor.traits().frequencies) continue;
    throw InputError(monitor.key(),
                     fmt::format("with {} the fields are solved at each frequency, and nothing can be recorded in "
                                 "time; use a monitor with `frequencies`, or tilt the wave by boundaries.bloch",
                                 key));
  }
  if (model.monitors.empty()) throw InputError(key, "a wave at a fixed angle needs a monitor with `frequencies`");
}

void resolve_source_kind(PlaneWaveSpec& wave, const Place& place, const Model& model, const std::string& key) {
  if (place.is_point()) refuse_place(place, key, "a plane wave", "an area or a line");
  if (place.is_area()) {
    if (wave.direction) {
      throw InputError(key + ".direction", "a plane wave in a box takes `angle` instead, in degrees from +x");
    }
    if (!wave.angle) wave.angle = 0;
    require_box_in_domain(place, model, key);
    return;
  }
  require_line_across_period(place, model, key, "a plane wave's line");
  resolve_line_direction(wave.direction, place, key);
  if (wave.angle) check_line_angle(*wave.angle, place, model, key + ".angle");
}

void resolve_source_kind(GaussianBeamSpec& beam, const Place& place, const Model& model, const std::string& key) {
  require_line(place, key, "a Gaussian beam");
  resolve_line_direction(beam.direction, place, key);
  if (!(std::abs(beam.angle) < 90)) {
    throw InputError(key + ".angle", "the angle counts from `direction`, so it must lie between -90 and 90 degrees");
  }
  if (!beam.focus) {
    Place line = place;
    fit_into_domain(line, model, key);
    beam.focus = Point{extent_x(line, model.domain).middle(), extent_y(line, model.domain).middle()};
  }
}

void resolve_source_kind(ModeSourceSpec& mode, const Place& place, const Model& /*model*/, const std::string& key) {
  require_line(place, key, "a mode source");
  resolve_line_direction(mode.direction, place, key);
}

void require_signal(const TimeTable& table, const std::string& key) {
  if (table.time.size() < 2 || table.value.size() != table.time.size() ||
      std::ranges::adjacent_find(table.time, std::greater_equal<>()) != table.time.end()) {
    throw InputError(key, "the table needs two rows or more, at rising times");
  }
  if (std::ranges::all_of(table.value, [](double value) { return value == 0; })) {
    throw InputError(key,
                     "every value in the table is 0; it takes time in the first column and the value in the second");
  }
}

void resolve_waveform(WaveformSpec& waveform, const Model& model, const std::string& key) {
  if (auto* pulse = std::get_if<Pulse>(&waveform.shape)) {
    require_band(pulse->band, key + ".band");
    pulse->floor = grazing_frequency(model, pulse->band);
  }
  if (const auto* file = std::get_if<TabulatedWaveform>(&waveform.shape)) require_signal(file->table, key + ".path");
  if (auto* sine = std::get_if<Sine>(&waveform.shape)) {
    if (!model.run.time && !model.run.steps)
      throw InputError(key, "a sine never ends, so the run needs run.time or run.steps");
    if (!sine->ramp) sine->ramp = kRampPeriods / sine->frequency;
  }
  if (!waveform.filter) return;
  if (const auto* filter = std::get_if<ResponseFilter>(&*waveform.filter)) {
    require_signal(filter->impulse_response, key + ".filter.impulse_response");
  }
  if (const auto* filter = std::get_if<BandFilter>(&*waveform.filter); filter != nullptr && filter->band.is_number()) {
    throw InputError(key + ".filter.band", "a band needs two different frequencies");
  }
}

}  // namespace

void check_waveforms(Model& model) {
  for (std::size_t index = 0; index < model.sources.size(); ++index) {
    std::optional<WaveformSpec>& waveform = model.sources[index].waveform;
    if (waveform) resolve_waveform(*waveform, model, source_key(index) + ".waveform");
  }
}

void resolve_sources(Model& model) {
  const std::optional<WaveformSpec> implied = default_waveform(model);
  for (std::size_t index = 0; index < model.sources.size(); ++index) {
    SourceSpec& source = model.sources[index];
    const std::string key = source_key(index);
    std::visit([&](auto& kind) { resolve_source_kind(kind, source.place, model, key); }, source.kind);
    fit_into_domain(source.place, model, key);
    if (!source.waveform) source.waveform = implied;
    if (!source.waveform) {
      throw InputError(key + ".waveform",
                       "no monitor names a frequency, so the source needs a waveform, such as "
                       "{shape: ricker, frequency: 1 GHz} or {shape: pulse, band: [1.2 um, 1.8 um]}");
    }
    resolve_waveform(*source.waveform, model, key + ".waveform");
  }
}

}  // namespace wavetile
