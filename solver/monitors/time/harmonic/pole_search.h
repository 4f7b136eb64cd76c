// Finds the poles of a signal, and rejects those that only fit noise. Times are in samples, and frequencies in radians
// a sample.
#pragma once

#include <algorithm>

#include "solver/model/place.h"
#include "solver/monitors/time/harmonic/sub_band.h"

namespace wavetile {

// Relative to a segment's peak: the noise of single precision, and the weakest mode that stands clear of that noise.
inline constexpr double kRoundingNoise = 3e-8;
inline constexpr double kWeakestMode = 2e-5;
// Two fits agree on a pole if they differ by at most this share of its width_of().
inline constexpr double kPoleAgreement = 0.02;

// A part of the signal that is analysed on its own.
struct SignalSegment {
  Index first = 0, length = 0;
  double least_decay = 0;  // a pole that decays more slowly is left to a longer segment, which resolves it better
};

struct FoundPole {
  Pole pole;
  double error = 0;       // of omega, from how far two fits differ
  bool is_blend = false;  // it stands for several poles that could not be told apart
  SignalSegment segment;
  double peak = 0;    // of that segment
  double centre = 0;  // of the sub-band
  double time = 0;    // at which the pole has its amplitude
  Complex carrier;    // the factor that gives the amplitude its true phase
  int fit = 0;        // identifies the fit; two poles from one fit are known to be distinct
};

// The scale on which a pole's position is judged: its decay rate, or the segment's Fourier resolution if that is
// larger.
inline double width_of(const Pole& pole, const SignalSegment& segment) {
  return std::max(pole.decay(), 1 / static_cast<double>(segment.length));
}

// The poles on which two fits, to different parts of the signal, agree. They are those in `band`, which is in cycles a
// sample, and some just outside it. Each comes from the segment that resolves it best. `scale` is the largest size that
// the field has had, which sets the level of its rounding noise.
std::vector<FoundPole> search_poles(std::span<const std::complex<float>> signal, Interval band, double scale,
                                    int threads = 1);

// The same search with the whole signal as the only segment, for modes down to kWeakestMode × `peak`.
std::vector<FoundPole> search_segment(std::span<const std::complex<float>> signal, Interval band, double peak);

// Whether a fit to the whole signal has a pole in `band` that is none of `omegas`, and is strong enough to be a mode.
// Modes that are still too crowded to be confirmed show in this way.
bool has_other_poles(std::span<const std::complex<float>> signal, Interval band, std::span<const Complex> omegas);

// The size of the largest value.
double peak_of(std::span<const std::complex<float>> signal);

}  // namespace wavetile
