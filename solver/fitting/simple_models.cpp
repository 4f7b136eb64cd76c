// Fits the simple models in closed form, and tests them against the samples.
#include "solver/fitting/simple_models.h"

#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace wavetile {

std::optional<Material> constant_model(double frequency, Complex value, const PermittivitySamples& samples) {
  constexpr double kMostError = 0.01;
  Material material{.permittivity = value.real(), .conductivity = value.imag() * kTwoPi * frequency * kEps0};
  if (value.real() < 1 || value.imag() < 0 || rms_error(material, samples) > kMostError) return std::nullopt;
  return material;
}

// A linear regression of ε on 1 / f².
std::optional<Material> lossless_drude_model(const PermittivitySamples& samples) {
  // The first is as close as tables of n go. Within the second a constant is enough.
  constexpr double kMostError = 1e-4, kNegligible = 2e-5;
  // Waves are slow near ε = 0, so that frequency must lie where the sources have no power.
  constexpr double kHighestCutOff = 0.25;
  const Eigen::Index size = std::ssize(samples.values);
  const double lowest = samples.frequencies.front();
  const Eigen::ArrayXd x = (lowest / Eigen::Map<const Eigen::ArrayXd>(samples.frequencies.data(), size)).square();
  const Eigen::ArrayXd y = Eigen::Map<const Eigen::ArrayXcd>(samples.values.data(), size).real();
  const double slope = ((x - x.mean()) * (y - y.mean())).sum() / (x - x.mean()).square().sum();
  const double limit = y.mean() - slope * x.mean();
  if (!(slope < 0 && limit >= 1 && -slope < kHighestCutOff * kHighestCutOff * limit)) return std::nullopt;

  Material material{.permittivity = limit, .drude = {{lowest * std::sqrt(-slope), 0}}};
  const double dispersion = rms_error({.permittivity = y.mean()}, samples);
  if (dispersion <= kNegligible || rms_error(material, samples) > std::min(dispersion / 20, kMostError))
    return std::nullopt;
  return material;
}

}  // namespace wavetile
