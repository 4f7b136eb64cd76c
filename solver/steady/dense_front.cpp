// Eliminates a block of unknowns by turning its rows into [I | X], and subtracting those from all the later rows.
#include "solver/steady/dense_front.h"

#include <algorithm>
#include <array>

#ifdef __x86_64__
#define WAVETILE_WITH_WIDE_VECTORS __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WAVETILE_WITH_WIDE_VECTORS
#endif

namespace wavetile {
namespace {

template <int Count>
struct WeightedRows {
  std::array<const double*, Count> rows;
  std::array<Complex, Count> weights;
};

// target -= Σ weight × row, over `length` values. The imaginary parts lie `pitch` after the real ones.
template <int Count>
[[gnu::always_inline]] inline void subtract_rows(double* target, const WeightedRows<Count> terms, Index length,
                                                 Index pitch) {
#pragma omp simd
  for (Index n = 0; n < length; ++n) {
    double real = target[n], imag = target[pitch + n];
#pragma GCC unroll 8
    for (int k = 0; k < Count; ++k) {
      const double row_real = terms.rows[k][n], row_imag = terms.rows[k][pitch + n];
      real -= terms.weights[k].real() * row_real - terms.weights[k].imag() * row_imag;
      imag -= terms.weights[k].real() * row_imag + terms.weights[k].imag() * row_real;
    }
    target[n] = real;
    target[pitch + n] = imag;
  }
}

WAVETILE_WITH_WIDE_VECTORS void subtract(double* target, const WeightedRows<1>& terms, Index length, Index pitch) {
  subtract_rows(target, terms, length, pitch);
}
WAVETILE_WITH_WIDE_VECTORS void subtract(double* target, const WeightedRows<4>& terms, Index length, Index pitch) {
  subtract_rows(target, terms, length, pitch);
}
WAVETILE_WITH_WIDE_VECTORS void subtract(double* target, const WeightedRows<8>& terms, Index length, Index pitch) {
  subtract_rows(target, terms, length, pitch);
}

Complex reciprocal_of(Complex value) { return std::conj(value) / std::norm(value); }

}  // namespace

// Partial pivoting, tried out on a copy of the block's columns.
void DenseFront::move_pivots_up(Index first, Index end, Index candidates_end) const {
  std::vector<std::array<Complex, kBlock>> panel(candidates_end - first);
  for (Index row = first; row < candidates_end; ++row) {
    for (Index column = first; column < end; ++column) panel[row - first][column - first] = at(row, column);
  }
  for (Index k = 0; k < end - first; ++k) {
    const auto size_of = [k](const auto& row) { return std::norm(row[k]); };
    const Index best = std::ranges::max_element(panel.begin() + k, panel.end(), {}, size_of) - panel.begin();
    if (best != k) {
      std::swap(panel[k], panel[best]);
      std::swap_ranges(real(first + k), real(first + k + 1), real(first + best));
    }
    const Complex inverse = reciprocal_of(panel[k][k]);
    for (Index row = k + 1; row < std::ssize(panel); ++row) {
      if (panel[row][k] == 0.0) continue;
      const Complex weight = panel[row][k] * inverse;
      for (Index column = k + 1; column < end - first; ++column) panel[row][column] -= weight * panel[k][column];
    }
  }
}

// Gauss-Jordan elimination among the block's own rows.
void DenseFront::reduce_block(Index first, Index end) const {
  const Index length = pitch_ - first;
  for (Index pivot = first; pivot < end; ++pivot) {
    const Complex inverse = reciprocal_of(at(pivot, pivot));
    double* const row = real(pivot) + first;
#pragma omp simd
    for (Index n = 0; n < length; ++n) {
      const double real = row[n], imag = row[pitch_ + n];
      row[n] = inverse.real() * real - inverse.imag() * imag;
      row[pitch_ + n] = inverse.real() * imag + inverse.imag() * real;
    }
    for (Index other = first; other < end; ++other) {
      const Complex weight = at(other, pivot);
      if (other != pivot && weight != 0.0)
        subtract(real(other) + first, WeightedRows<1>{{row}, {weight}}, length, pitch_);
    }
  }
}

template <int Pivots>
void DenseFront::subtract_block(Index first, Index end) const {
  const Index from = round_down(end, kBlock);
  WeightedRows<Pivots> terms{};
  for (Index k = 0; k < Pivots; ++k) terms.rows[k] = real(std::min(first + k, end - 1)) + from;
  for (Index row = end; row < size_; ++row) {
    for (Index k = 0; k < end - first; ++k) terms.weights[k] = at(row, first + k);
    if (terms.weights != std::array<Complex, Pivots>{}) subtract(real(row) + from, terms, pitch_ - from, pitch_);
  }
}

void DenseFront::eliminate(Index count) const {
  for (Index first = 0; first < count; first += kBlock) {
    const Index end = std::min(first + kBlock, count);
    move_pivots_up(first, end, count);
    reduce_block(first, end);
    end - first > kBlock / 2 ? subtract_block<kBlock>(first, end) : subtract_block<kBlock / 2>(first, end);
  }
}

void DenseFront::substitute(Index count, std::span<Complex> x) const {
  for (Index row = count - 1; row >= 0; --row) {
    Complex sum = at(row, size_);
    for (Index column = std::min(round_down(row, kBlock) + kBlock, count); column < size_; ++column) {
      sum -= at(row, column) * x[column];
    }
    x[row] = sum;
  }
}

}  // namespace wavetile
