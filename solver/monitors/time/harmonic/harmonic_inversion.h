// Harmonic inversion: the frequencies, decay rates and amplitudes of the damped sinusoids in a signal.
//
// The work has four stages. sub_band.h cuts the signal into narrow bands, matrix_pencil.h fits exponentials to each
// band, pole_search.h keeps the poles that independent fits confirm, and joint_fit.h refines those with several signals
// at once.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "solver/model/place.h"

namespace wavetile {

// The term amplitude × exp(-2πi frequency t - π frequency t / q), up to a phase.
struct Resonance {
  double frequency = 0;
  double q = 0;
  double amplitude = 0;
  double error = 0;  // the relative uncertainty of the complex frequency; the uncertainty of 1 / q is twice this
};

// The modes in `band` of a freely ringing signal, by rising frequency. Time is in samples from the first, and frequency
// in cycles a sample. `scale` is the largest size that the field has had, which sets the level of its rounding noise.
//
// A mode is reported only if two fits, to different parts of the signal, agree on it. Modes too close to be told apart
// are reported as one. `error` is an estimate, and q is infinite where the decay is not well above the error.
std::vector<Resonance> find_resonances(std::span<const std::complex<float>> signal, Interval band, double scale);

// Finds the modes of the first signal, and fits them again together with the other signals, which hold the same modes
// in other proportions. That separates a close pair, whose slow beat looks like a decay in a single signal.
//
// Here `error` is a bound, and q is as fitted, so it may be negative if the loss is within `error` of zero.
std::vector<Resonance> measure_resonances(std::span<const std::span<const std::complex<float>>> signals, Interval band,
                                          double scale, int threads = 1);

}  // namespace wavetile
