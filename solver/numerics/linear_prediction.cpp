// Solves the normal equations by Cholesky's method. The loops are written out because a library's order of summation
// depends on the processor's caches, and the filter decides at which step a run ends.
#include "solver/numerics/linear_prediction.h"

#include <array>
#include <cmath>

#include "kernels/with_fma.h"

namespace wavetile {
namespace {

WAVETILE_INLINE double dot_in_lanes(const double* a, const double* b, Index count) {
  constexpr Index kLanes = 16;
  std::array<double, kLanes> sums{};
  Index n = 0;
  for (; n + kLanes <= count; n += kLanes) {
#pragma GCC unroll 16
    for (Index lane = 0; lane < kLanes; ++lane) sums[lane] = std::fma(a[n + lane], b[n + lane], sums[lane]);
  }
  double rest = 0;
  for (; n < count; ++n) rest = std::fma(a[n], b[n], rest);
  std::array<double, 4> folded{};
#pragma GCC unroll 4
  for (Index k = 0; k < 4; ++k) folded[k] = (sums[k] + sums[k + 4]) + (sums[k + 8] + sums[k + 12]);
  return (folded[0] + folded[2]) + (folded[1] + folded[3]) + rest;
}

// The lower triangle of R[i][j] = Σ x[n + i] x[n + j]. Along a diagonal the sum slides by one term. It slides toward
// the past, where decaying series are larger, so that what it subtracts is small.
WAVETILE_WITH_FMA std::vector<double> covariance_matrix(SeriesRows series, Index size) {
  const Index terms = series.length() - size + 1;
  std::vector<double> matrix(size * size), products(series.length());
  for (Index lag = 0; lag < size; ++lag) {
    double sum = 0;
    for (Index time = series.length() - 1; time >= lag; --time) {
      products[time] = dot_in_lanes(series.row(time), series.row(time - lag), SeriesRows::kWidth);
      sum += products[time] - (time + terms < series.length() ? products[time + terms] : 0);
      if (time < size) matrix[time * size + time - lag] = sum;
    }
  }
  return matrix;
}

// Replaces the lower triangle by L, where R = L Lᵀ, but for the last diagonal entry. Returns whether R is positive.
WAVETILE_WITH_FMA bool factor_by_cholesky(std::vector<double>& matrix, Index size) {
  for (Index j = 0; j + 1 < size; ++j) {
    double* const pivot_row = &matrix[j * size];
    const double pivot = pivot_row[j] - dot_in_lanes(pivot_row, pivot_row, j);
    if (!(pivot > 0)) return false;
    pivot_row[j] = std::sqrt(pivot);
    for (Index i = j + 1; i < size; ++i) {
      double* const row = &matrix[i * size];
      row[j] = (row[j] - dot_in_lanes(row, pivot_row, j)) / pivot_row[j];
    }
  }
  return true;
}

}  // namespace

std::vector<double> prediction_filter(SeriesRows series, Index order) {
  // Of the series' power. It acts as white noise a little above the rounding of single precision, and so keeps the taps
  // small where the series leave them free.
  constexpr double kRidge = 1e-12;
  const Index size = order + 1;
  std::vector<double> matrix = covariance_matrix(series, size);
  double trace = 0;
  for (Index i = 0; i < size; ++i) trace += matrix[i * size + i];
  for (Index i = 0; i < size; ++i) matrix[i * size + i] += kRidge * trace / static_cast<double>(size);
  if (!factor_by_cholesky(matrix, size)) return {};

  // The taps make every entry of Lᵀ a zero but the last.
  std::vector<double> taps(size);
  taps[order] = 1;
  for (Index i = order; i >= 0; --i) {
    if (i < order) taps[i] /= matrix[i * size + i];
    for (Index j = 0; j < i; ++j) taps[j] -= matrix[i * size + j] * taps[i];
  }
  return taps;
}

double prediction_cost(Index order, Index length) {
  const auto size = static_cast<double>(order);
  const Index products = SeriesRows::kWidth * (length - order / 2);
  return size * (static_cast<double>(products) + size * size / 6);
}

WAVETILE_WITH_FMA double filtered_power(SeriesRows series, std::span<const double> taps) {
  const Index count = series.length() - std::ssize(taps) + 1;
  double power = 0;
  for (Index n = 0; n < count; ++n) {
    std::array<double, SeriesRows::kWidth> filtered{};
    for (Index m = 0; m < std::ssize(taps); ++m) {
      const double* const row = series.row(n + m);
      for (Index k = 0; k < SeriesRows::kWidth; ++k) filtered[k] = std::fma(taps[m], row[k], filtered[k]);
    }
    power += dot_in_lanes(filtered.data(), filtered.data(), SeriesRows::kWidth);
  }
  return power / static_cast<double>(count);
}

}  // namespace wavetile
