// The Hankel functions of the first kind, of orders 0 and 1, for the outgoing cylindrical waves of a medium that may be
// lossy. The standard library has them only for real arguments, and is far too slow for sums over millions of points.
#pragma once

#include <array>

#include "solver/model/constants.h"

namespace wavetile {

class HankelFunctions {
 public:
  // The wavenumber's real and imaginary parts must not be negative.
  explicit HankelFunctions(Complex wavenumber);

  // H₀(kr) and H₁(kr) for r > 0, to about 1e-7.
  [[nodiscard]] std::array<Complex, 2> at(double radius) const;

  // exp(ik × distance).
  [[nodiscard]] Complex advance(double distance) const;

 private:
  static constexpr int kAsymptoticTerms = 14;

  Complex wavenumber_;
  double size_;  // of the wavenumber
  // H(kr) = exp(ikr) / √(|k| r) × Σ coefficient[m] / (|k| r)^m, for each order.
  std::array<std::array<Complex, 2>, kAsymptoticTerms> coefficients_;
};

}  // namespace wavetile
