// The strengths that variable projection gives to ordinary poles.
#include "solver/fitting/poles/projection.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "solver/model/model.h"
#include "tests/support/trials.h"

namespace wavetile {
namespace {

// Fits six random lines to a material of three others. At the best strengths the misfit's gradient is zero for each
// positive strength, and not negative for one that is zero. Returns by how much these KKT conditions are missed.
double kkt_violation(unsigned seed, int format) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) { return low + (high - low) * (random() / 4294967296.0); };
  Material truth{.permittivity = between(1, 3)};
  for (int k = 0; k < 3; ++k) truth.lorentz.push_back({between(0.1, 2), between(2e14, 9e14), between(2e13, 2e14)});
  PermittivitySamples samples;
  for (int i = 0; i < 40; ++i) {
    samples.frequencies.push_back(3e14 + i * 1e13);
    samples.values.push_back(truth.permittivity_at(samples.frequencies.back()));
    samples.shares.push_back(1);
  }
  std::vector<PoleShape> shapes(6);
  for (PoleShape& shape : shapes) shape.parameters = {std::log(between(1e14, 1.2e15)), between(0.1, 1)};

  const Projected fit = Projection(samples, format).with_shapes(shapes);
  const Eigen::ArrayXd gradient = fit.columns.transpose() * fit.residual, strengths = fit.strengths;
  EXPECT_GE(strengths.minCoeff(), 0);
  return (strengths > 0).select(gradient.abs(), -gradient).maxCoeff();
}

TEST(VariableProjection, TheStrengthsAreTheBestThatAreNotNegative) {
  for (const unsigned seed : trial_seeds(100)) EXPECT_LT(kkt_violation(seed, kFormat), 1e-9) << seed;
}

TEST(VariableProjection, Format1KeepsItsGreedyStrengths) {
  int missed = 0;
  for (unsigned seed = 1; seed <= 100; ++seed) missed += kkt_violation(seed, 1) > 1e-6 ? 1 : 0;
  EXPECT_GT(missed, 0);
}

}  // namespace
}  // namespace wavetile
