// A `Real` that holds one vector of each of several rows. A loop whose terms and poles are known only at run time takes
// each of its branches, and loads each of its constants, once for the whole stack.
#pragma once

#include <type_traits>

#include "kernels/portable.h"

namespace wavetile::cpu {

// `Half` is a Vector or another stack. Unlike an array, such a nest of pairs is sure to stay in registers.
template <class Half>
struct RowStack {
  using Row = typename Half::Row;
  static constexpr int kWidth = Half::kWidth, kRows = 2 * Half::kRows;

  RowStack() = default;
  WAVETILE_INLINE RowStack(Half low_rows, Half high_rows) : low(low_rows), high(high_rows) {}
  WAVETILE_INLINE explicit RowStack(float value) : low(value), high(value) {}

  // Takes its rows from make_row(first) on.
  template <class MakeRow>
  static WAVETILE_INLINE RowStack of_rows(MakeRow make_row, int first = 0) {
    return {Half::of_rows(make_row, first), Half::of_rows(make_row, first + Half::kRows)};
  }
  [[nodiscard]] WAVETILE_INLINE Row row(int r) const {
    return r < Half::kRows ? low.row(r) : high.row(r - Half::kRows);
  }

  friend WAVETILE_INLINE RowStack operator+(RowStack a, RowStack b) { return {a.low + b.low, a.high + b.high}; }
  friend WAVETILE_INLINE RowStack operator-(RowStack a, RowStack b) { return {a.low - b.low, a.high - b.high}; }
  friend WAVETILE_INLINE RowStack operator*(RowStack a, RowStack b) { return {a.low * b.low, a.high * b.high}; }
  friend WAVETILE_INLINE RowStack operator-(RowStack a) { return {-a.low, -a.high}; }
  friend WAVETILE_INLINE RowStack mul_add(RowStack a, RowStack b, RowStack c) {
    return {mul_add(a.low, b.low, c.low), mul_add(a.high, b.high, c.high)};
  }
  friend WAVETILE_INLINE RowStack left_of(RowStack a, RowStack before) {
    return {left_of(a.low, before.low), left_of(a.high, before.high)};
  }

  Half low, high;
};

// The tallest stack that suits the registers: AVX-512 has 32 of them, and narrower sets may have only 16.
template <class Vector>
using StackOf = std::conditional_t<Vector::kWidth == 16, RowStack<RowStack<Vector>>, RowStack<Vector>>;

template <class Real>
WAVETILE_INLINE typename Real::Row top_of(Real rows) {
  return rows.row(Real::kRows - 1);
}

// Each row's neighbour below; the lowest row's is `below`.
template <class Real>
WAVETILE_INLINE Real below_of(Real rows, typename Real::Row below) {
  if constexpr (Real::kRows == 1) {
    return below;
  } else {
    return {below_of(rows.low, below), below_of(rows.high, top_of(rows.low))};
  }
}

// Calls visit(r, row) for each row, numbered from `first`.
template <class Real, class Visit>
WAVETILE_INLINE void for_each_row(Real rows, Visit visit, int first = 0) {
  if constexpr (Real::kRows == 1) {
    visit(first, rows);
  } else {
    for_each_row(rows.low, visit, first);
    for_each_row(rows.high, visit, first + Real::kRows / 2);
  }
}

}  // namespace wavetile::cpu
