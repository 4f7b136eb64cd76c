// The addresses of a thread's state, computed once for a resident tile, and the loads and stores between its passes.
#pragma once

#include "kernels/cuda/tile_registers.cuh"

namespace wavetile::cuda {

template <class Shape>
class TileAddresses {
 public:
  using Registers = TileRegisters<Shape>;
  static constexpr int kRows = Shape::kRows;

  // A grid of such tiles is far too small for an offset to need more than 32 bits.
  __device__ __forceinline__ explicit TileAddresses(const TilePlace<Shape>& place) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      CellRow unused;
      int n = r * kStates;
      Registers::for_each_state(place, r, unused, [&](Quad& /*values*/, QuadOffset offset, bool exists) {
        if (place.owns(r) && exists) owned_ |= 1U << n;
        if (place.owns(r) && exists && place.is_near_edge(r)) near_edge_ |= 1U << n;
        bytes_[n++] = static_cast<unsigned>((offset.floats + offset.quads * kQuad) * sizeof(float));
      });
      if (place.is_in_halo(r)) halo_rows_ |= 1U << r;
    }
#pragma unroll
    for (unsigned& bytes : bytes_) asm volatile("" : "+r"(bytes));  // keeps them from being recomputed in each pass
  }

  // Bypasses L1, which may still hold the values that these cells had two passes ago.
  __device__ __forceinline__ void load_halo(const TilePlace<Shape>& place, Registers& cells) const {
    const auto* from = reinterpret_cast<const char*>(place.from());
    for_each(place, cells, [&](int r, int n, Quad& values) {
      if ((halo_rows_ >> r & 1) != 0) values = load_fresh_quad(reinterpret_cast<const float*>(from + bytes_[n]));
    });
  }

  // After the last pass it stores all the tile's own cells, and before that only those in a neighbour's halo.
  __device__ __forceinline__ void store(const TilePlace<Shape>& place, Registers& cells) const {
    const unsigned stored = place.repeat + 1 < place.arguments.pass.repeats ? near_edge_ : owned_;
    auto* to = reinterpret_cast<char*>(place.to());
    for_each(place, cells, [&](int /*r*/, int n, const Quad& values) {
      if ((stored >> n & 1) != 0) store_quad(reinterpret_cast<float*>(to + bytes_[n]), values);
    });
  }

 private:
  static constexpr int kStates = Shape::kStates;
  static_assert(kRows * kStates <= 32);

  template <class Visit>
  static __device__ __forceinline__ void for_each(const TilePlace<Shape>& place, Registers& cells, Visit visit) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      int n = r * kStates;
      Registers::for_each_state(place, r, cells.rows[r],
                                [&](Quad& values, QuadOffset, bool) { visit(r, n++, values); });
    }
  }

  unsigned bytes_[kRows * kStates];     // the offset in the state of each row's planes
  unsigned owned_ = 0, near_edge_ = 0;  // a bit for each of those offsets
  unsigned halo_rows_ = 0;              // a bit for each row
};

}  // namespace wavetile::cuda
