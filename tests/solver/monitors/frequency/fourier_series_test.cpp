// The nonuniform FFT against a direct sum.
#include "solver/monitors/frequency/fourier_series.h"

#include <gtest/gtest.h>

#include <random>

namespace wavetile {
namespace {

TEST(FourierSeries, MatchADirectSumAtAnyAngleAndLength) {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  for (const Index terms : {1, 2, 7, 64, 1001}) {
    std::vector<std::vector<Complex>> coefficients{std::vector<Complex>(terms / 3), std::vector<Complex>(terms)};
    for (std::vector<Complex>& series : coefficients) {
      for (Complex& coefficient : series) coefficient = {uniform(random), uniform(random)};
    }
    const FourierSeries sums(coefficients);
    for (int trial = 0; trial < 40; ++trial) {
      const double radians = trial < 2 ? 0 : 7 * uniform(random);
      Complex direct = 0;
      for (double n = 0; const Complex coefficient : coefficients[trial % 2]) {
        direct += coefficient * std::polar(1.0, -radians * n++);
      }
      EXPECT_LT(std::abs(sums.at(trial % 2, radians) - direct), 1e-10 * static_cast<double>(terms)) << terms;
    }
  }
}

}  // namespace
}  // namespace wavetile
