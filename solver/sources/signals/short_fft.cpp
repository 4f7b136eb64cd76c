// FFTW takes milliseconds to plan a length, which is longer than a small job's other set-up. Eigen's FFT needs no plan
// and is a few times slower, so it takes the short transforms.
#include "solver/sources/signals/short_fft.h"

#include <algorithm>
#include <unsupported/Eigen/FFT>
#include <utility>

namespace wavetile {
namespace {

void unplanned_fft(Complex* values, Index length, FftSign sign) {
  if (length < 2) return;
  // It keeps the twiddle factors of each length that it has seen.
  thread_local Eigen::FFT<double> transform({}, Eigen::FFT<double>::Unscaled);
  const std::vector<Complex> input(values, values + length);
  sign == FftSign::kMinus ? transform.fwd(values, input.data(), length) : transform.inv(values, input.data(), length);
}

}  // namespace

std::vector<Complex> short_fft(std::vector<Complex> values, FftSign sign) {
  constexpr Index kLongest = 1 << 13;
  if (std::ssize(values) > kLongest) return fft(std::move(values), sign);
  unplanned_fft(values.data(), std::ssize(values), sign);
  return values;
}

// The choice goes by the length alone, so that a row's rounding does not depend on the rows beside it.
void short_fft(Rows<Complex> rows, FftSign sign) {
  constexpr Index kLongest = 1 << 11;
  if (rows.length > kLongest) {
    fft<double>(*Device::cpu(1), rows, sign);
    return;
  }
  for (Index r = 0; r < rows.count; ++r) unplanned_fft(rows.row(r), rows.length, sign);
}

}  // namespace wavetile
