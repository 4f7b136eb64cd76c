// Solves with a complex symmetric tridiagonal matrix, which may be cyclic.
#pragma once

#include <complex>
#include <span>
#include <vector>

namespace wavetile {

// 1 / value, which stays finite at 0.
inline std::complex<double> finite_reciprocal(std::complex<double> value) {
  constexpr double kLeastNorm = 1e-60;
  return std::norm(value) > kLeastNorm ? std::conj(value) / std::norm(value) : 1 / std::sqrt(kLeastNorm);
}

// The matrix's LU factors, without pivoting. It may be singular to rounding, as it is in inverse iteration.
class TridiagonalInverse {
 public:
  // coupling[n] joins n to n + 1, and must outlive this. `corner` joins the last to the first.
  TridiagonalInverse(std::vector<std::complex<double>> diagonal, std::span<const std::complex<double>> coupling,
                     std::complex<double> corner);

  // Solves in place.
  void apply(std::span<std::complex<double>> values) const;

 private:
  void solve_chain(std::span<std::complex<double>> values) const;

  std::vector<std::complex<double>> inverse_pivots_, corner_response_;
  std::span<const std::complex<double>> coupling_;
  std::complex<double> corner_;
};

}  // namespace wavetile
