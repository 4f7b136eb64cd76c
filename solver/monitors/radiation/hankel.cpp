// Sums the power series for a small argument, and Hankel's asymptotic expansion for a large one.
#include "solver/monitors/radiation/hankel.h"

#include <cmath>

namespace wavetile {
namespace {

// With t = (-z² / 4)^m / (m!)², h = 1 + 1/2 + ... + 1/m and L = ln(z / 2) + γ,
//
//   H₀ = J₀ + i Y₀ = Σ t (1 + 2i (L - h) / π),
//
// and H₁ is minus its derivative.
std::array<Complex, 2> hankel_power_series(Complex z) {
  constexpr Complex kTwoIOverPi{0, 2 / kPi};
  const Complex ratio = -z * z / 4.0;
  Complex factor = 1.0 + kTwoIOverPi * (std::log(z / 2.0) + std::numbers::egamma);
  Complex term = 1;
  Complex sum = factor;
  Complex slope = kTwoIOverPi;  // times z
  for (double m = 1; std::norm(term) > 1e-28; ++m) {
    term *= ratio / (m * m);
    factor -= kTwoIOverPi / m;
    sum += term * factor;
    slope += term * (2 * m * factor + kTwoIOverPi);
  }
  return {sum, -slope / z};
}

}  // namespace

// H(z) of order ν tends to √(2 / πz) exp(i (z - νπ/2 - π/4)) Σ a[m] (i / z)^m, with a[0] = 1 and
// a[m + 1] = a[m] (4ν² - (2m + 1)²) / 8 (m + 1).
HankelFunctions::HankelFunctions(Complex wavenumber) : wavenumber_(wavenumber), size_(std::abs(wavenumber)) {
  const Complex unit = wavenumber / size_;
  for (const int order : {0, 1}) {
    Complex coefficient = std::sqrt(2 / kPi / unit) * std::polar(1.0, -kPi * (2 * order + 1) / 4);
    for (int m = 0; m < kAsymptoticTerms; ++m) {
      coefficients_[m][order] = coefficient;
      coefficient *= Complex(0, (4 * order * order - (2 * m + 1) * (2 * m + 1)) / (8.0 * (m + 1))) / unit;
    }
  }
}

// Whole turns are taken out first, since the sine of a large angle is slow.
Complex HankelFunctions::advance(double distance) const {
  const double turns = wavenumber_.real() / kTwoPi * distance;
  const double decay = wavenumber_.imag() == 0 ? 1 : std::exp(-wavenumber_.imag() * distance);
  return std::polar(decay, kTwoPi * (turns - static_cast<double>(static_cast<long long>(turns))));
}

std::array<Complex, 2> HankelFunctions::at(double radius) const {
  const double size = size_ * radius;
  if (size < 9) return hankel_power_series(wavenumber_ * radius);
  const int terms = size > 200 ? 3 : size > 25 ? 6 : kAsymptoticTerms;
  const double inverse = 1 / size;
  std::array<Complex, 2> sums = coefficients_[terms - 1];
  for (int m = terms - 2; m >= 0; --m) {
    sums = {sums[0] * inverse + coefficients_[m][0], sums[1] * inverse + coefficients_[m][1]};
  }
  const Complex wave = advance(radius) * std::sqrt(inverse);
  return {wave * sums[0], wave * sums[1]};
}

}  // namespace wavetile
