// The CPU's `Real` (kernels/physics/arithmetic.h): a SIMD register of floats.
#pragma once

#include "kernels/portable.h"

namespace wavetile::cpu {

// Neighbouring cells of a row. `Set` gives the register's type, `Native`, and the two operations that the compiler's
// vector extension lacks: `fused`, the multiply-add, and `shifted`, which is left_of().
template <class Set>
struct Vector {
  using Native = typename Set::Native;
  static constexpr int kWidth = sizeof(Native) / sizeof(float);

  // As a RowStack of one row.
  using Row = Vector;
  static constexpr int kRows = 1;
  template <class MakeRow>
  static WAVETILE_INLINE Vector of_rows(MakeRow make_row, int first = 0) {
    return make_row(first);
  }
  [[nodiscard]] WAVETILE_INLINE Vector row(int /*r*/) const { return *this; }

  Vector() = default;
  WAVETILE_INLINE Vector(Native values) : lanes(values) {}
  WAVETILE_INLINE explicit Vector(float value) : lanes(value - Native{}) {}

  static WAVETILE_INLINE Vector load(const float* from) { return Native(*reinterpret_cast<const Unaligned*>(from)); }
  WAVETILE_INLINE void store(float* to) const { *reinterpret_cast<Unaligned*>(to) = lanes; }

  // Takes lanes 4n to 4n + 3 from address(n).
  template <class Address>
  static WAVETILE_INLINE Vector load_quads(Address address) {
    const auto quad = [&](int n) -> Quad { return *reinterpret_cast<const Quad*>(address(n)); };
    if constexpr (kWidth == 4) {
      return Native(quad(0));
    } else if constexpr (kWidth == 8) {
      return __builtin_shufflevector(quad(0), quad(1), 0, 1, 2, 3, 4, 5, 6, 7);
    } else {
      return __builtin_shufflevector(__builtin_shufflevector(quad(0), quad(1), 0, 1, 2, 3, 4, 5, 6, 7),
                                     __builtin_shufflevector(quad(2), quad(3), 0, 1, 2, 3, 4, 5, 6, 7), 0, 1, 2, 3, 4,
                                     5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    }
  }
  // Stores the first `count` lanes, and writes back what the memory of the others holds.
  WAVETILE_INLINE void store_first(int count, float* to) const {
    static constexpr float kNumbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    Vector(load(kNumbers).lanes < static_cast<float>(count) ? lanes : load(to).lanes).store(to);
  }

  friend WAVETILE_INLINE Vector operator+(Vector a, Vector b) { return a.lanes + b.lanes; }
  friend WAVETILE_INLINE Vector operator-(Vector a, Vector b) { return a.lanes - b.lanes; }
  friend WAVETILE_INLINE Vector operator*(Vector a, Vector b) { return a.lanes * b.lanes; }
  friend WAVETILE_INLINE Vector operator-(Vector a) { return -a.lanes; }
  friend WAVETILE_INLINE Vector mul_add(Vector a, Vector b, Vector c) { return Set::fused(a.lanes, b.lanes, c.lanes); }

  // Each lane's neighbour to the left; the first lane's is the last of `before`.
  friend WAVETILE_INLINE Vector left_of(Vector a, Vector before) { return Set::shifted(a.lanes, before.lanes); }

  Native lanes{};

 private:
  using Unaligned __attribute__((aligned(alignof(float)))) = Native;
  using Quad __attribute__((vector_size(16), aligned(alignof(float)))) = float;
};

}  // namespace wavetile::cpu
