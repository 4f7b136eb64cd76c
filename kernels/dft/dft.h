// A running discrete Fourier transform of many signals at a few frequencies.
#pragma once

#include <limits>
#include <span>

#include "kernels/device/buffer.h"
#include "kernels/dft/phasor.h"
#include "kernels/dft/signal_subset.h"

namespace wavetile {

// The samples `first` to `first + count - 1` of some signals, in a device's memory.
struct Samples {
  const float* data = nullptr;
  Index signal_pitch = 0, sample_pitch = 0;
  Index first = 0, count = 0;
  SignalSubset nonzero;  // every other signal has been zero in all samples so far, and is not read

  // `n` counts from the sample `first`.
  [[nodiscard]] WAVETILE_INLINE float at(Index signal, Index n) const {
    return data[signal * signal_pitch + n * sample_pitch];
  }
  // `length` of the samples, from the n-th on.
  [[nodiscard]] Samples part(Index n, Index length) const {
    return {data + n * sample_pitch, signal_pitch, sample_pitch, first + n, length, nonzero};
  }
};

// A weight that falls as a cubic smoothstep, from 1 at the sample `first` to 0 at `end`. By default it stays 1.
struct Fade {
  Index first = std::numeric_limits<Index>::max(), end = 0;
  // If given, these replace the smoothstep up to `end`, which no sample may pass. Each angle has a row of complex
  // weights on the device, each of which holds for `stair_samples` samples.
  const Phasor* stairs = nullptr;
  Index stair_count = 0, stair_samples = 1;

  [[nodiscard]] WAVETILE_INLINE Phasor weighted(Phasor whole, Index angle, Index sample) const {
    if (sample <= first) return whole;
    if (stairs != nullptr) return whole * stairs[angle * stair_count + (sample - first - 1) / stair_samples];
    const double left = sample < end ? static_cast<double>(end - sample) / static_cast<double>(end - first) : 0;
    const double weight = left * left * (3 - 2 * left);
    return {weight * whole.cos, weight * whole.sin};
  }
};

// A sample's phasor is that of the last multiple of this many samples, times one from a table for the rest.
inline constexpr Index kTabledPhasors = 32;

// Either device takes up to this many angles in one visit to a signal.
inline constexpr int kAnglesAtOnce = 4;

// For each signal s and each angle θ per sample, sums (s[n] - s[n - 1]) exp(i n θ). Divided by 1 - exp(iθ), that is the
// transform of a signal which keeps its last value for ever, so a static residue leaves no ripple in the spectrum.
//
// The sums have the same bits on each device, however the samples are split between calls.
class RunningDft {
 public:
  RunningDft(Device& device, Index signals, std::span<const Turns> angles);

  // The samples must continue those of the previous call. Before the first call every signal is zero.
  void add(const Samples& samples, Fade fade = {});
  // Zeroes the sums, and keeps the last sample.
  void restart();

  [[nodiscard]] Index signals() const { return last_.size(); }
  // For each angle, a row of real parts and a row of imaginary parts.
  [[nodiscard]] const Buffer<double>& sums() const { return sums_; }
  // The sums and the last sample of each signal are all the state that a checkpoint needs.
  [[nodiscard]] Buffer<double>& sums() { return sums_; }
  [[nodiscard]] Buffer<float>& last() { return last_; }

  static double bytes(double signals, double angles) {
    return signals * ((angles > kAnglesAtOnce ? 2 : 1) * sizeof(float) + angles * 2 * sizeof(double)) +
           angles * kTabledPhasors * sizeof(Phasor);
  }

 private:
  Buffer<Turns> angles_;
  Buffer<Phasor> table_;  // for each angle, the phasors of the samples from 0 on
  Buffer<double> sums_;
  Buffer<float> last_;
  Buffer<float> next_last_;  // scratch, if one group of angles may be done while others have yet to read `last_`
};

// One call of RunningDft::add, as a kernel sees it.
struct DftTask {
  Samples samples;
  Index signals, angle_count;
  const Turns* angles;
  const Phasor* table;
  double* sums;
  const float* last;
  float* next_last;
  Fade fade;

  // The phasor at the last multiple of kTabledPhasors up to `sample`.
  [[nodiscard]] WAVETILE_INLINE Phasor coarse_phasor(Index angle, Index sample) const {
    return phasor_of(angles[angle] * static_cast<Turns>(sample & -kTabledPhasors));
  }
  // The fade's weight times exp(i × angle × sample).
  [[nodiscard]] WAVETILE_INLINE Phasor phasor(Index angle, Index sample, Phasor coarse) const {
    const Phasor fine = table[angle * kTabledPhasors + (sample & (kTabledPhasors - 1))];
    return fade.weighted(coarse * fine, angle, sample);
  }
};

namespace cuda {
void add_to_dft(Device& device, const DftTask& task);
}

}  // namespace wavetile
