// A series is divided by a Gaussian's spectrum, summed on a grid of twice as many angles as it has terms, and
// interpolated from there with that Gaussian.
#include "solver/monitors/frequency/fourier_series.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "kernels/fft/fft.h"

namespace wavetile {
namespace {

// The Gaussian reaches this many of the grid's angles to each side. Its variance, in the same units, makes the error of
// that truncation equal to that of aliasing, which is exp(-π² variance).
constexpr Index kGriddingReach = 12;
constexpr double kGriddingVariance = 2.55;

// exp(-n² / (2 variance)), for n from 1 - reach to reach.
std::array<double, 2 * kGriddingReach> gridding_gaussian() {
  std::array<double, 2 * kGriddingReach> values{};
  for (Index n = 1 - kGriddingReach; n <= kGriddingReach; ++n) {
    values[n + kGriddingReach - 1] = std::exp(-static_cast<double>(n * n) / (2 * kGriddingVariance));
  }
  return values;
}

}  // namespace

FourierSeries::FourierSeries(const std::vector<std::vector<Complex>>& coefficients) {
  Index terms = 0;
  for (const std::vector<Complex>& series : coefficients) terms = std::max(terms, std::ssize(series));
  middle_ = terms / 2;
  length_ = fast_fft_length(2 * terms);
  grid_.resize(coefficients.size() * length_);
  for (Index n = 0; n < terms; ++n) {
    const double radians = kTwoPi * static_cast<double>(n - middle_) / static_cast<double>(length_);
    const double inverse = std::exp(kGriddingVariance * radians * radians / 2) / std::sqrt(kTwoPi * kGriddingVariance);
    const Index place = floor_mod(n - middle_, length_);
    for (Index series = 0; series < std::ssize(coefficients); ++series) {
      if (n < std::ssize(coefficients[series])) grid_[series * length_ + place] = inverse * coefficients[series][n];
    }
  }
  fft<double>(*Device::cpu(1), {grid_.data(), std::ssize(coefficients), length_}, FftSign::kMinus);
}

// At a distance d past a grid point, the weight of the n-th from there is exp(-(n - d)² / (2 variance)). That is a
// fixed Gaussian in n, times a geometric progression.
Complex FourierSeries::at(Index series, double radians) const {
  static const auto gaussian = gridding_gaussian();
  const double position = radians * static_cast<double>(length_) / kTwoPi;
  const double past = position - std::floor(position);
  const double ratio = std::exp(past / kGriddingVariance);
  double progression = std::exp(past * (1 - kGriddingReach - past / 2) / kGriddingVariance);
  Index place = floor_mod(static_cast<Index>(std::floor(position)) + 1 - kGriddingReach, length_);
  Complex sum = 0;
  for (const double weight : gaussian) {
    sum += weight * progression * grid_[series * length_ + place];
    progression *= ratio;
    if (++place == length_) place = 0;
  }
  return sum * std::polar(1.0, -radians * static_cast<double>(middle_));
}

}  // namespace wavetile
