// Tests that a prediction filter has the exponentials of its series as roots.
#include "solver/numerics/linear_prediction.h"

#include <gtest/gtest.h>

#include <complex>
#include <random>

namespace wavetile {
namespace {

TEST(LinearPrediction, CancelsTheExponentialsThatTheSeriesShare) {
  constexpr Index kLength = 60;
  const std::vector<std::complex<double>> ratios{std::polar(0.999, 0.7), std::polar(0.999, 0.701),
                                                 std::polar(0.9, 2.0)};
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  std::vector<double> values(kLength * SeriesRows::kWidth);
  for (Index series = 0; series < SeriesRows::kWidth; ++series) {
    for (const std::complex<double> ratio : ratios) {
      std::complex<double> term{normal(random), normal(random)};
      for (Index n = 0; n < kLength; ++n, term *= ratio) values[n * SeriesRows::kWidth + series] += term.real();
    }
  }
  const SeriesRows series{values};
  const std::vector<double> taps = prediction_filter(series.part(0, 45), 37);
  ASSERT_EQ(taps.size(), 38);
  EXPECT_EQ(taps.back(), 1);
  for (const std::complex<double> ratio : ratios) {
    std::complex<double> gain;
    for (std::size_t n = taps.size(); n-- > 0;) gain = gain * ratio + taps[n];
    EXPECT_LT(std::abs(gain), 1e-8);
  }
  EXPECT_LT(filtered_power(series, taps), 1e-14);
  EXPECT_GT(filtered_power(series, prediction_filter(series, 3)), 1e-3);
  EXPECT_TRUE(prediction_filter({std::vector<double>(values.size())}, 8).empty());
}

}  // namespace
}  // namespace wavetile
