// Sums what each source says that it delivers, and finds a line plane wave's angle of incidence.
#include "solver/monitors/frequency/illumination.h"

#include <cmath>

#include "kernels/device/threads.h"
#include "solver/interpolation/interpolation.h"
#include "solver/model/set_up_threads.h"

namespace wavetile {
namespace {

std::vector<double> summed_over_sources(const Sources& sources, const std::vector<double>& frequencies,
                                        std::optional<double> (Source::*quantity)(double) const) {
  std::vector<double> sums;
  for (const auto& source : sources) {
    if (frequencies.empty() || !(*source.*quantity)(frequencies[0])) continue;
    sums.resize(frequencies.size());
    parallel_stretches(set_up_threads(), std::ssize(frequencies), [&](Index first, Index end) {
      for (Index f = first; f < end; ++f) sums[f] += (*source.*quantity)(frequencies[f]).value_or(0);
    });
  }
  return sums;
}

std::vector<double> incidence_angles(const Scene& scene, const std::vector<double>& frequencies) {
  std::vector<double> angles;
  if (scene.grid.parts() == 1) return angles;
  for (const SourceSpec& source : scene.model.sources) {
    if (!std::holds_alternative<PlaneWaveSpec>(source.kind) || !source.place.is_line()) continue;
    const Line line = line_of(scene.grid, source.place);
    const Material& material = scene.model.materials[scene.medium.material_at(line.point(line.span.middle()))];
    const Axis& along = line.along(scene.grid);
    for (const double frequency : frequencies) {
      angles.push_back(angle_from_normal(material, frequency, kTwoPi * along.bloch / along.domain.length()));
    }
    break;
  }
  return angles;
}

}  // namespace

Illumination::Illumination(const MonitorContext& context, const std::vector<double>& frequencies)
    : power(summed_over_sources(context.sources, frequencies, &Source::launched_power)),
      intensity(summed_over_sources(context.sources, frequencies, &Source::incident_intensity)),
      angle(incidence_angles(context.scene, frequencies)) {}

std::vector<double> divided_rows(std::vector<double> values, const std::vector<double>& by) {
  const std::size_t width = values.size() / by.size();
  for (std::size_t n = 0; n < values.size(); ++n) values[n] /= by[n / width] > 0 ? by[n / width] : std::nan("");
  return values;
}

double angle_from_normal(const Material& material, double frequency, double wavenumber_along) {
  const double index =
      std::sqrt(material.as_drawn().permittivity_at(frequency) * material.as_drawn().permeability).real();
  const double sine = wavenumber_along * kLightSpeed / (kTwoPi * frequency * index);
  return std::abs(sine) < 1 ? std::asin(sine) * 180 / kPi : std::nan("");
}

}  // namespace wavetile
