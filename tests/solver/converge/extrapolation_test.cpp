// Tests the extrapolation and its errors on made-up series whose limits are known.
#include "solver/converge/extrapolation.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <random>

#include "solver/converge/level.h"

namespace wavetile {
namespace {

const std::vector<double> kCells{1, 1 / 1.5, 0.5, 1 / 3.0};

Series series_of(Index count, const std::function<Complex(Index, double)>& value) {
  Series series{.cells = kCells, .floors = std::vector<double>(count), .row = 1};
  for (const double cell : kCells) {
    std::vector<Complex>& level = series.levels.emplace_back();
    for (Index n = 0; n < count; ++n) level.push_back(value(n, cell));
  }
  return series;
}

TEST(Extrapolation, FindsTheOrderAndTheLimitOfAPowerLaw) {
  for (const double order : {0.7, 1.0, 1.35, 2.0}) {
    const Limit limit =
        extrapolate(series_of(3, [&](Index n, double h) { return 5 + (n - 0.5) * std::pow(h, order); }));
    EXPECT_NEAR(limit.observed_order, order, 1e-9);
    EXPECT_EQ(limit.unconverged, 0);
    for (const Complex value : limit.values) EXPECT_NEAR(value.real(), 5, 1e-9);
  }
}

TEST(Extrapolation, KeepsTheSizeOfAWaveWhosePhaseIsFarOff) {
  const Limit limit = extrapolate(series_of(1, [](Index, double h) { return std::polar(2.0, 0.3 + 4 * h * h); }));
  EXPECT_LT(std::abs(limit.values[0] - std::polar(2.0, 0.3)), 1e-9);
}

TEST(Extrapolation, CoversScatterAndHiddenTermsWithoutBeingUseless) {
  constexpr int kTrials = 400;
  std::mt19937 random(7);
  std::normal_distribution<double> normal;
  int covered = 0;
  double stated = 0;
  double missed = 0;
  for (int trial = 0; trial < kTrials; ++trial) {
    const double first = 0.05 * normal(random);
    const double fourth = 0.1 * normal(random);
    const auto error = [&](Index, double h) {
      return first * h + (1 + 0.05 * normal(random) + fourth * h * h) * h * h;
    };
    const Limit limit = extrapolate(series_of(1, error));
    covered += std::abs(limit.values[0]) <= limit.errors[0];
    stated += limit.errors[0] / kTrials;
    missed += std::abs(limit.values[0]) / kTrials;
  }
  EXPECT_GE(covered, 0.99 * kTrials);
  EXPECT_LT(stated, 0.2);  // of the coarsest level's error
  EXPECT_LT(missed, 0.03);
}

TEST(Extrapolation, LeavesAloneWhatDivergesOrWanders) {
  for (const auto law : {+[](double h) { return std::log(h); }, +[](double h) { return 1 / h; },
                         +[](double h) { return std::sin(20 / h); }}) {
    const Limit limit = extrapolate(series_of(2, [&](Index n, double h) { return (n + 1) * law(h); }));
    EXPECT_EQ(limit.unconverged, 2);
    EXPECT_EQ(limit.values[0], law(kCells.back()));
  }
}

TEST(Extrapolation, SinglesOutAValueThatDivergesAmongOthers) {
  const Limit limit = extrapolate(series_of(20, [](Index n, double h) { return n == 9 ? 50 * std::log(h) : h * h; }));
  EXPECT_EQ(limit.unconverged, 1);
  EXPECT_EQ(limit.values[9], 50 * std::log(kCells.back()));
  EXPECT_NEAR(limit.values[10].real(), 0, 1e-9);
}

TEST(Extrapolation, TakesNoiseForNoTrendAndKeepsWhatDoesNotExist) {
  const auto value = [](Index n, double h) {
    return n == 0 ? 1e-10 * std::cos(20 / h) : n == 1 || h == 1 ? std::nan("") : h;
  };
  const Limit limit = extrapolate(series_of(3, value));
  EXPECT_TRUE(std::isnan(limit.observed_order));
  EXPECT_LT(limit.errors[0], 1e-9);
  EXPECT_TRUE(std::isnan(limit.values[1].real()) && std::isnan(limit.errors[1]));
  EXPECT_EQ(limit.values[2], kCells.back());
  EXPECT_EQ(limit.unconverged, 1);
}

Level level_with_modes(double cell, const std::vector<double>& frequencies, const std::vector<double>& qs) {
  Level level{.cell = cell};
  const auto put = [&](const char* name, const std::vector<double>& values) {
    level.results.put(std::string("/monitors/modes/") + name, {std::ssize(values)}, "1", std::span(values));
  };
  put("frequency", frequencies);
  put("q", qs);
  put("amplitude", std::vector<double>(qs.size(), 1));
  put("error", std::vector<double>(qs.size(), 1e-9));
  level.results.set_attribute("/monitors/modes/amplitude", "time", 0.0);
  return level;
}

TEST(ResonanceLimits, FollowModesThatCrossAndOneThatACoarseGridLosesFromTheBand) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  std::vector<Level> levels;
  for (const double h : kCells) {
    std::vector<double> frequencies{1 - 0.002 * h * h, 1.002 - 0.012 * h * h, 1.2 - 0.01 * h * h};
    std::vector<double> qs{1 / (0.01 + 0.001 * h * h), 5000, kEndless};
    if (h < 1) {
      frequencies.push_back(0.97 - 0.005 * h * h);
      qs.push_back(100);
    }
    levels.push_back(level_with_modes(h, frequencies, qs));
  }
  const MonitorLimits limits = resonance_limits("/monitors/modes", levels);
  const Limit& frequency = limits.outcomes[0].limit;
  EXPECT_EQ(frequency.unconverged, 1);
  EXPECT_NEAR(frequency.values[0].real(), 0.97 - 0.005 / 9, 1e-9);
  EXPECT_NEAR(frequency.values[1].real(), 1, 1e-9);
  EXPECT_NEAR(frequency.values[2].real(), 1.002, 1e-9);
  EXPECT_NEAR(frequency.values[3].real(), 1.2, 1e-9);
  EXPECT_NEAR(limits.outcomes[1].limit.values[1].real(), 100, 1e-6);
  EXPECT_EQ(limits.outcomes[1].limit.values[3].real(), kEndless);
}

TEST(ResonanceLimits, GiveALowerBoundWhereTheLossGoesToZeroWithTheCell) {
  std::vector<Level> levels;
  levels.reserve(kCells.size());
  for (const double h : kCells) levels.push_back(level_with_modes(h, {1.0}, {1 / (1e-6 * h * h - 1e-8)}));
  const Limit q = resonance_limits("/monitors/modes", levels).outcomes[1].limit;
  EXPECT_GT(q.values[0].real(), 1e6);
  EXPECT_LE(q.values[0].real(), 1e8);
  EXPECT_TRUE(std::isinf(q.errors[0]));
}

}  // namespace
}  // namespace wavetile
