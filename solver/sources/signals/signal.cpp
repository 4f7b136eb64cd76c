// Fourier sums, convolutions and windowed-sinc filters, with limits on their size.
#include "solver/sources/signals/signal.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "kernels/convolution/convolution.h"
#include "kernels/fft/fft.h"
#include "kernels/window/window.h"
#include "solver/model/errors.h"
#include "solver/sources/signals/short_fft.h"

namespace wavetile {

Complex Signal::fourier_sum(double frequency) const {
  const Complex turn = std::polar(1.0, kTwoPi * frequency * spacing);
  Complex sum;
  for (Index k = std::ssize(values) - 1; k >= 0; --k) sum = sum * turn + values[k];
  return sum * std::polar(1.0, kTwoPi * frequency * time(first));
}

Signal decimated(const Signal& signal, Index stride) {
  Signal coarse{signal.spacing * static_cast<double>(stride), ceil_div(signal.first, stride)};
  for (Index n = coarse.first * stride; n < signal.end(); n += stride) coarse.values.push_back(signal.at(n));
  return coarse;
}

SpectrumSizes::SpectrumSizes(const Signal& signal, Index widest_stride) {
  constexpr Index kMostPadded = 1 << 18;
  const Index count = std::ssize(signal.values);
  const Index length = fast_fft_length(std::max(2 * count, std::min(16 * count, kMostPadded)));
  Index stride = widest_stride;
  while (length % stride != 0) --stride;
  const Signal coarse = decimated(signal, stride);
  std::vector<Complex> values(coarse.values.begin(), coarse.values.end());
  values.resize(length / stride);
  values = short_fft(std::move(values), FftSign::kPlus);
  spacing = 1 / (signal.spacing * static_cast<double>(length));
  for (Index k = 0; k <= std::min(length / 4, length / stride / 2); ++k) {
    sizes.push_back(std::abs(values[k]) * coarse.spacing);
  }
}

Signal zeros_over(Interval span, double spacing, const std::string& key) {
  constexpr double kMostSamples = 1 << 24;
  constexpr double kLatestSample = 1e15;
  const bool fits = span.length() / spacing <= kMostSamples && std::abs(span.low) / spacing <= kLatestSample;
  if (!fits) {
    throw InputError(key, fmt::format("this lasts from {:.3g} s to {:.3g} s, but at this cell size the limit is a "
                                      "length of {:.3g} s and a start at {:.3g} s; check the units of its "
                                      "frequencies and times, or shorten it",
                                      span.low, span.high, kMostSamples * spacing, kLatestSample * spacing));
  }
  const auto first = static_cast<Index>(std::ceil(span.low / spacing));
  const auto last = static_cast<Index>(std::floor(span.high / spacing));
  return {spacing, first, std::vector<double>(last + 1 - first)};
}

Signal convolved(const Signal& signal, const Signal& taps, const std::string& key) {
  constexpr double kMostProducts = 1e10;
  const Index length = std::ssize(signal.values) + std::ssize(taps.values) - 1;
  const double products = static_cast<double>(signal.values.size()) * static_cast<double>(taps.values.size());
  if (products > kMostProducts) {
    throw InputError(key, fmt::format("filtering {} samples with {} takes {:.3g} products, and the limit is {:.3g}; "
                                      "shorten the waveform or the filter",
                                      signal.values.size(), taps.values.size(), products, kMostProducts));
  }
  return {signal.spacing, signal.first + taps.first, convolve(signal.values, taps.values, 0, length)};
}

std::vector<double> sinc_taps(Interval band, Index count, WindowKind window) {
  const auto lag_of = [&](Index k) { return static_cast<double>(k) - static_cast<double>(count - 1) / 2; };
  std::vector<double> taps(count);
  for (Index k = 0; k < count; ++k) {
    const double lag = lag_of(k);
    taps[k] = lag == 0 ? 2 * band.length()
                       : (std::sin(kTwoPi * band.high * lag) - std::sin(kTwoPi * band.low * lag)) / (kPi * lag);
  }
  apply_window<double>(*Device::cpu(1), Rows<double>{taps.data(), 1, count}, window_values(window, count).data());

  const double reference = band.low > 0 ? band.middle() : 0;
  double gain = 0;
  for (Index k = 0; k < count; ++k) gain += taps[k] * std::cos(kTwoPi * reference * lag_of(k));
  for (double& tap : taps) tap /= gain;
  return taps;
}

}  // namespace wavetile
