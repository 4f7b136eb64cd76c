// Solves S A = B among the inputs that were fed, and fills in the rest.
#include "solver/s_matrix/wave_ratios.h"

#include <Eigen/LU>
#include <cmath>
#include <complex>

namespace wavetile {

Eigen::MatrixXcd scattering_of(const WaveMatrices& waves, bool is_reciprocal) {
  constexpr double kLeastConditioning = 1e-4;  // under this, the errors of the runs would swamp the answer
  const std::complex<double> unknown(std::nan(""), std::nan(""));
  const Eigen::Index count = std::ssize(waves.states);
  std::vector<Eigen::Index> fed, unfed, cut_off;
  for (Eigen::Index n = 0; n < count; ++n) {
    (waves.states[n] == InputState::kFed ? fed : waves.states[n] == InputState::kUnfed ? unfed : cut_off).push_back(n);
  }
  Eigen::MatrixXcd s = Eigen::MatrixXcd::Constant(count, count, unknown);
  if (!fed.empty()) {
    const Eigen::PartialPivLU<Eigen::MatrixXcd> factors(Eigen::MatrixXcd(waves.incoming(fed, fed)));
    if (factors.rcond() > kLeastConditioning) {
      const auto rows = Eigen::seqN(0, count);
      s(rows, fed) = Eigen::MatrixXcd(waves.outgoing(rows, fed)) * Eigen::MatrixXcd(factors.inverse());
    }
  }
  for (const Eigen::Index n : unfed) {
    for (const Eigen::Index other : fed) s(other, n) = is_reciprocal ? s(n, other) : unknown;
  }
  for (const Eigen::Index n : cut_off) {
    s.row(n).setZero();
    s.col(n).setZero();
  }
  return s;
}

}  // namespace wavetile
