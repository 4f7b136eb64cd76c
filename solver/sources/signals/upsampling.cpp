// Tabulates the filter, and halves a signal's rate for as long as the filter restores the samples that are dropped.
#include "solver/sources/signals/upsampling.h"

#include <algorithm>
#include <cmath>

#include "kernels/fields/wave_signals.h"
#include "solver/interpolation/interpolation.h"

namespace wavetile {

std::vector<double> upsampling_weights(Index factor) {
  std::vector<double> weights(kUpsamplingTaps * factor);
  constexpr Index kTapsBefore = kUpsamplingTaps / 2 - 1;
  for (Index step = 0; step < factor; ++step) {
    const double at = static_cast<double>(kTapsBefore * factor + step) / static_cast<double>(factor);
    for (const auto [tap, weight] : lagrange_weights(at, 0, kUpsamplingTaps)) weights[tap * factor + step] = weight;
  }
  return weights;
}

Index widest_exact_stride(const std::function<double(Index)>& signal, Index first, Index end, double longest) {
  constexpr double kMostError = 2e-7;  // of the peak
  constexpr Index kWidest = 1024;
  const std::vector<double> weights = upsampling_weights(2);
  double peak = 0;
  for (Index stride = 1;; stride *= 2) {
    if (static_cast<double>(2 * stride) > longest || stride == kWidest) return stride;
    std::vector<double> values;
    const Index margin = 2 * stride * kUpsamplingTaps;
    for (Index n = round_down(first - margin, 2 * stride); n < end + margin; n += stride) values.push_back(signal(n));
    for (const double value : values) peak = std::max(peak, std::abs(value));
    for (Index n = 0; n + Index{2} * kUpsamplingTaps <= std::ssize(values); n += 2) {
      double error = -values[n + kUpsamplingTaps - 1];
      for (Index tap = 0; tap < kUpsamplingTaps; ++tap) error += weights[2 * tap + 1] * values[n + 2 * tap];
      if (!(std::abs(error) <= kMostError * peak)) return stride;
    }
  }
}

}  // namespace wavetile
