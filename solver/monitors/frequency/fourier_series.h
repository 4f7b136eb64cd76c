// Evaluates long Fourier series at any angles, by the nonuniform FFT with Gaussian gridding (Greengard and Lee,
// "Accelerating the nonuniform fast Fourier transform", SIAM Review 46, 443, 2004).
#pragma once

#include <vector>

#include "kernels/portable.h"
#include "solver/model/constants.h"

namespace wavetile {

// Several series f(θ) = Σ c[n] exp(-inθ), with n from 0. Making them takes an FFT each. A value then takes a time that
// does not depend on their length, and is right to about 1e-11 of Σ |c[n]|.
class FourierSeries {
 public:
  explicit FourierSeries(const std::vector<std::vector<Complex>>& coefficients);

  [[nodiscard]] Complex at(Index series, double radians) const;

 private:
  Index middle_ = 0;           // the term that is taken for n = 0, so that the terms' frequencies are as low as can be
  Index length_ = 0;           // of the grid of angles
  std::vector<Complex> grid_;  // each series at the grid's angles, deconvolved with the Gaussian
};

}  // namespace wavetile
