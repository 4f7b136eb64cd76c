// An evenly sampled real signal, and the filtering that waveforms need.
#pragma once

#include <string>
#include <vector>

#include "kernels/portable.h"
#include "kernels/window/window_shape.h"
#include "solver/model/constants.h"
#include "solver/model/place.h"

namespace wavetile {

// Values at the times (first + k) × spacing, and zero at all others.
struct Signal {
  double spacing = 0;
  Index first = 0;
  std::vector<double> values;

  [[nodiscard]] Index end() const { return first + std::ssize(values); }
  [[nodiscard]] double time(Index n) const { return static_cast<double>(n) * spacing; }
  [[nodiscard]] double at(Index n) const { return first <= n && n < end() ? values[n - first] : 0; }
  // Σ value × exp(+iωt).
  [[nodiscard]] Complex fourier_sum(double frequency) const;
};

// Every `stride`th sample, counted from t = 0.
Signal decimated(const Signal& signal, Index stride);

// The magnitude of a signal's spectrum, zero-padded finely enough to show its peak. It runs from DC to a quarter of the
// sampling rate, or as far as samples at `widest_stride` reach, which must hold the whole signal.
struct SpectrumSizes {
  double spacing = 0;  // Hz
  std::vector<double> sizes;

  SpectrumSizes() = default;
  SpectrumSizes(const Signal& signal, Index widest_stride);
};

// A signal of zeros at the multiples of `spacing` within `span`. Throws InputError if there are too many.
Signal zeros_over(Interval span, double spacing, const std::string& key);

// The full discrete convolution of two signals with the same spacing. Throws InputError if it would take too long.
Signal convolved(const Signal& signal, const Signal& taps, const std::string& key);

// A windowed sinc that passes `band`, in cycles a tap; its gain is 1 in the middle of the band, or at
// DC if the band starts there.
std::vector<double> sinc_taps(Interval band, Index count, WindowKind window);

}  // namespace wavetile
