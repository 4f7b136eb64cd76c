// Runs the stages of harmonic inversion, and converts their poles to frequencies and quality factors.
#include "solver/monitors/time/harmonic/harmonic_inversion.h"

#include <algorithm>
#include <cmath>

#include "solver/monitors/time/harmonic/joint_fit.h"
#include "solver/monitors/time/harmonic/pole_search.h"

namespace wavetile {
namespace {

Resonance resonance_of(const FoundPole& mode) {
  const double omega = mode.pole.omega.real();
  return {.frequency = omega / kTwoPi,
          .q = omega / (2 * mode.pole.decay()),
          .amplitude = std::abs(mode.pole.amplitude) * std::exp(std::max(mode.pole.decay(), 0.0) * mode.time),
          .error = mode.error / omega};
}

std::vector<Resonance> resonances_in(Interval band, const std::vector<FoundPole>& modes) {
  std::vector<Resonance> resonances;
  for (const FoundPole& mode : modes) {
    const Resonance resonance = resonance_of(mode);
    if (band.low <= resonance.frequency && resonance.frequency <= band.high) resonances.push_back(resonance);
  }
  std::ranges::sort(resonances, {}, &Resonance::frequency);
  return resonances;
}

}  // namespace

std::vector<Resonance> find_resonances(std::span<const std::complex<float>> signal, Interval band, double scale) {
  std::vector<FoundPole> modes = search_poles(signal, band, scale);
  for (FoundPole& mode : modes) {
    if (mode.pole.decay() <= 3 * mode.error) mode.pole.omega.imag(-0.0);  // a decay of +0, so that q is +∞
  }
  return resonances_in(band, modes);
}

std::vector<Resonance> measure_resonances(std::span<const std::span<const std::complex<float>>> signals, Interval band,
                                          double scale, int threads) {
  std::vector<FoundPole> modes = search_poles(signals[0], band, scale, threads);
  std::erase_if(modes, [&](const FoundPole& mode) {
    const double beyond = std::abs(mode.pole.omega.real() - kTwoPi * band.middle()) - kPi * band.length();
    return beyond > width_of(mode.pole, mode.segment);
  });
  return resonances_in(band, fit_jointly(signals, modes));
}

}  // namespace wavetile
