// The Thomas algorithm. A cyclic matrix is a tridiagonal one plus c e eᵀ, with e = 1 at both ends and 0 between, and
// the Sherman-Morrison formula gives its inverse.
#include "solver/numerics/tridiagonal.h"

#include <utility>

namespace wavetile {

TridiagonalInverse::TridiagonalInverse(std::vector<std::complex<double>> diagonal,
                                       std::span<const std::complex<double>> coupling, std::complex<double> corner)
    : inverse_pivots_(std::move(diagonal)), coupling_(coupling), corner_(corner) {
  std::vector<std::complex<double>>& pivots = inverse_pivots_;
  pivots.front() -= corner;
  pivots.back() -= corner;
  for (std::size_t n = 0; n < pivots.size(); ++n) {
    const std::complex<double> fill = n > 0 ? coupling[n - 1] * coupling[n - 1] * pivots[n - 1] : 0;
    pivots[n] = finite_reciprocal(pivots[n] - fill);
  }
  if (corner == 0.0) return;
  corner_response_.resize(pivots.size());
  corner_response_.front() += 1;
  corner_response_.back() += 1;
  solve_chain(corner_response_);
}

void TridiagonalInverse::solve_chain(std::span<std::complex<double>> values) const {
  values[0] *= inverse_pivots_[0];
  for (std::size_t n = 1; n < values.size(); ++n) {
    values[n] = (values[n] - coupling_[n - 1] * values[n - 1]) * inverse_pivots_[n];
  }
  for (std::size_t n = values.size() - 1; n-- > 0;) values[n] -= coupling_[n] * inverse_pivots_[n] * values[n + 1];
}

void TridiagonalInverse::apply(std::span<std::complex<double>> values) const {
  solve_chain(values);
  if (corner_response_.empty()) return;
  const std::complex<double> share =
      (values.front() + values.back()) *
      finite_reciprocal(1.0 / corner_ + corner_response_.front() + corner_response_.back());
  for (std::size_t n = 0; n < values.size(); ++n) values[n] -= share * corner_response_[n];
}

}  // namespace wavetile
