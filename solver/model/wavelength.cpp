// Searches a band for the shortest wavelength and the steepest decay.
#include "solver/model/wavelength.h"

#include <algorithm>
#include <cmath>

namespace wavetile {
namespace {

Material without_lines_near(Material material, double frequency) {
  std::erase_if(material.lorentz, [&](const LorentzPole& pole) {
    return !pole.is_pair() && std::abs(frequency - pole.resonance) < 0.05 * pole.resonance;
  });
  return material;
}

std::optional<Wave> wave_through(const Material& medium, int material, double frequency) {
  const Complex permittivity = medium.permittivity_at(frequency);
  const bool travels =
      !medium.is_pec && std::isfinite(permittivity.real()) && permittivity.imag() < 10 * permittivity.real();
  if (!travels) return std::nullopt;
  return Wave{material, frequency, std::sqrt(permittivity * medium.permeability).real()};
}

}  // namespace

std::vector<double> frequencies_across(Interval band) {
  constexpr int kIntervals = 256;
  std::vector<double> frequencies;
  for (int i = 0; i <= kIntervals; ++i) {
    frequencies.push_back(std::lerp(band.low, band.high, static_cast<double>(i) / kIntervals));
  }
  return frequencies;
}

std::optional<Wave> wave_in(const Model& model, int material, double frequency) {
  return wave_through(model.materials[material], material, frequency);
}

bool blocks_waves(const Model& model, int material, Interval band) {
  return std::ranges::any_of(frequencies_across(band),
                             [&](double frequency) { return !wave_in(model, material, frequency); });
}

Wave shortest_wave(const Model& model, Interval band) {
  Wave shortest{.frequency = band.high};
  for (const int material : materials_in_use(model)) {
    for (const double frequency : frequencies_across(band)) {
      const std::optional<Wave> wave =
          wave_through(without_lines_near(model.materials[material], frequency), material, frequency);
      if (wave && wave->wavelength() < shortest.wavelength()) shortest = *wave;
    }
  }
  return shortest;
}

std::optional<Wave> decay_in(const Model& model, int material, double frequency) {
  const Material medium = without_lines_near(model.materials[material], frequency);
  if (medium.is_pec || medium.is_lumped || wave_through(medium, material, frequency)) return std::nullopt;
  return Wave{material, frequency, std::sqrt(std::abs(medium.permittivity_at(frequency)) * medium.permeability)};
}

std::optional<Wave> steepest_decay(const Model& model, int material, Interval band) {
  std::optional<Wave> steepest;
  for (const double frequency : frequencies_across(band)) {
    const std::optional<Wave> wave = decay_in(model, material, frequency);
    if (wave && (!steepest || wave->wavelength() < steepest->wavelength())) steepest = wave;
  }
  return steepest;
}

}  // namespace wavetile
