// The weights are one row of the least-squares fit of the poles' terms to the signal, under the window sin⁴.
#include "solver/monitors/time/mode_filter.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <cmath>

namespace wavetile {
namespace {

// The wanted pole, and then its nearest neighbours as the samples see them. The window sees to the rest.
std::vector<Complex> fitted_poles(std::span<const Complex> poles, Index wanted, Index count) {
  constexpr Index kMostPoles = 32, kSamplesForAPole = 4;
  std::vector<Complex> fitted{poles[wanted]};
  for (Index n = 0; n < std::ssize(poles); ++n) {
    if (n != wanted) fitted.push_back(poles[n]);
    fitted.push_back(-std::conj(poles[n]));
  }
  const auto distance = [&](Complex pole) { return std::abs(std::remainder((pole - poles[wanted]).real(), kTwoPi)); };
  std::ranges::stable_sort(fitted, {}, distance);
  fitted.resize(std::min({std::ssize(fitted), kMostPoles, 1 + count / kSamplesForAPole}));
  return fitted;
}

}  // namespace

std::vector<Complex> mode_filter(std::span<const Complex> poles, Index wanted, Index count) {
  constexpr double kRidge = 1e-13;  // keeps poles that coincide from making the fit singular
  const std::vector<Complex> fitted = fitted_poles(poles, wanted, count);
  const Index size = std::ssize(fitted);
  Eigen::VectorXcd turn(size);
  for (Index k = 0; k < size; ++k) turn[k] = std::exp(Complex(0, -1) * fitted[k]);
  // Calls visit(n, the window, the terms' differences) for each sample.
  const auto for_each_sample = [&](const auto& visit) {
    Eigen::VectorXcd terms = turn.array() - 1.0;
    for (Index n = 1; n < count; ++n, terms.array() *= turn.array()) {
      visit(n, std::pow(std::sin(kPi * static_cast<double>(n) / static_cast<double>(count)), 4), terms);
    }
  };

  Eigen::MatrixXcd gram = Eigen::MatrixXcd::Zero(size, size);
  for_each_sample([&](Index /*n*/, double window, const Eigen::VectorXcd& terms) {
    gram.noalias() += (window * terms.conjugate()) * terms.transpose();
  });
  gram.diagonal() *= 1 + kRidge;
  const Eigen::VectorXcd row = gram.ldlt().solve(Eigen::VectorXcd::Unit(size, 0));
  std::vector<Complex> weights(count);
  for_each_sample([&](Index n, double window, const Eigen::VectorXcd& terms) {
    weights[n] = window * std::conj((terms.array() * row.array()).sum());
  });
  return weights;
}

}  // namespace wavetile
