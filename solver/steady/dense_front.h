// A dense complex system [A | b], of which the first unknowns are eliminated.
//
// Eigen's products are compiled for one instruction set, and round differently with the size of the cache. These loops
// are compiled for several, and give the same bits with each.
#pragma once

#include <span>
#include <vector>

#include "kernels/portable.h"
#include "solver/model/constants.h"

namespace wavetile {

// It refers to memory that it does not own. Each row has its real parts, and then its imaginary parts.
class DenseFront {
 public:
  // Column `size` is b.
  DenseFront(double* values, Index size) : values_(values), size_(size), pitch_(pitch_for(size)) {}

  // The doubles that the first `rows` rows take.
  static Index doubles(Index rows, Index size) { return 2 * rows * pitch_for(size); }

  [[nodiscard]] double* real(Index row) const { return values_ + 2 * row * pitch_; }
  [[nodiscard]] double* imag(Index row) const { return real(row) + pitch_; }
  [[nodiscard]] Complex at(Index row, Index column) const { return {real(row)[column], imag(row)[column]}; }
  void add(Index row, Index column, Complex value) const {
    real(row)[column] += value.real();
    imag(row)[column] += value.imag();
  }

  // Gaussian elimination of the first `count` unknowns, with pivots from the first `count` rows. The other rows and
  // columns become the Schur complement.
  void eliminate(Index count) const;
  // Finds the first `count` of the unknowns `x` from the rest. It reads only the first `count` rows.
  void substitute(Index count, std::span<Complex> x) const;

 private:
  // Unknowns are eliminated this many at a time, which is also the length of the longest vectors.
  static constexpr Index kBlock = 8;

  static Index pitch_for(Index size) { return round_up(size + 1, kBlock); }
  void move_pivots_up(Index first, Index end, Index candidates_end) const;
  void reduce_block(Index first, Index end) const;
  template <int Pivots>
  void subtract_block(Index first, Index end) const;

  double* values_;
  Index size_, pitch_;
};

}  // namespace wavetile
