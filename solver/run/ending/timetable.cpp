// Derives the times of the checks from the sources' band and from the time that light takes to cross the domain.
#include "solver/run/ending/timetable.h"

#include <algorithm>
#include <cmath>

#include "solver/model/bands.h"
#include "solver/monitors/stride.h"

namespace wavetile {
namespace {

// The band in which the sources have a tenth of their peak spectrum or more.
Interval driven_band(const Model& model, const Grid& grid) {
  Interval band{1 / grid.dt, 0};
  for (const SourceSpec& source : model.sources) {
    if (!source.waveform) continue;
    const Interval own = nominal_band(*source.waveform);
    band = {std::min(band.low, own.low), std::max(band.high, own.high)};
  }
  return band;
}

// The largest refractive index among the materials that carry waves. One in which a wave dies within a wavelength or
// so, such as a metal, delays no pulse.
double largest_index(const Model& model, Interval band) {
  double largest = 1;
  for (const int used : materials_in_use(model)) {
    const Material& material = model.materials[used];
    for (const double frequency : {band.middle(), band.high}) {
      const Complex index = std::sqrt(material.permittivity_at(frequency) * material.permeability);
      if (std::abs(index.imag()) < index.real() / 2) largest = std::max(largest, index.real());
    }
  }
  return largest;
}

// The longest way from a source to a point of a monitor, if each wave starts from the source's nearest point.
double longest_direct_way(const Model& model, const Grid& grid) {
  const auto gap = [](const Axis& axis, const std::optional<Interval>& from, const std::optional<Interval>& to) {
    const Interval source = from.value_or(axis.domain), monitor = to.value_or(axis.domain);
    return std::max({source.low - monitor.low, monitor.high - source.high, 0.0});
  };
  double longest = 0;
  for (const SourceSpec& source : model.sources) {
    for (const MonitorSpec& monitor : model.monitors) {
      const Place read = monitor.read_place();
      longest = std::max(longest, std::hypot(gap(grid.x, source.place.x, read.x), gap(grid.y, source.place.y, read.y)));
    }
  }
  return longest;
}

}  // namespace

Timetable::Timetable(const Scene& scene, const Sources& sources) {
  const Grid& grid = scene.grid;
  const Interval band = driven_band(scene.model, grid);
  for (const auto& source : sources) sources_end = std::max(sources_end, grid.steps_to(source->end_time()));
  const Index head_start = head_start_of(sources);

  const double diagonal = std::hypot(grid.x.domain.length(), grid.y.domain.length());
  const double crossing_time = diagonal * largest_index(scene.model, band) / kLightSpeed;
  crossing = grid.steps_to(crossing_time);

  // The lag is a third of the shortest period, so that no frequency in the band has the same phase at both readings.
  lag = shared_stride(1 / (3 * band.high * grid.dt));

  // A pulse lasts a few times the inverse of its bandwidth, and its peak energy must not be missed.
  constexpr double kMostDrivenChecks = 32;
  const auto driven_steps = static_cast<double>(sources_end);
  const double pulse_steps = std::min(1 / (band.length() * grid.dt), driven_steps / 4);
  driven_spacing = std::max(
      {shared_stride(std::max(pulse_steps, 2 * driven_steps / kMostDrivenChecks)), 2 * lag, 2 * kShortestFastPass});

  constexpr double kMostCrossings = 1000;
  constexpr double kMostPeriods = 10000;
  // A lossless scene never decays, so it gets a lower cap.
  const double share_of_wait = can_lose_energy(scene.model, grid) ? 1 : 0.1;
  const double wait = share_of_wait * std::max(kMostCrossings * crossing_time, kMostPeriods / band.middle());
  cap = head_start + scene.model.run.max_steps.value_or(sources_end + grid.steps_to(wait));
  sources_end += head_start;

  const auto is_spectrum = [](const MonitorSpec& monitor) { return monitor.traits().frequencies.has_value(); };
  earliest_decay = earliest_end();
  if (scene.model.format > 1 && std::ranges::all_of(scene.model.monitors, is_spectrum)) {
    const double way = std::min(longest_direct_way(scene.model, grid), diagonal);
    earliest_decay = sources_end + grid.steps_to(crossing_time * way / diagonal);
  }
  constexpr double kWorkWorthSaving = 1e9;
  worth_saving = static_cast<Index>(kWorkWorthSaving / work_in_a_step(grid));
}

// Each check waits for the device, so once the sources are over, the spacing grows in proportion to the steps so far.
Index Timetable::next_check(Index step) const {
  constexpr Index kLeastSpacing = 192;
  constexpr double kFewestChecks = 12;
  if (step < round_up(sources_end, driven_spacing)) return next_multiple(step, driven_spacing);
  const Index spacing = shared_stride(static_cast<double>(step) / kFewestChecks);
  return next_multiple(step, std::max({spacing, kLeastSpacing, 2 * lag}));
}

}  // namespace wavetile
