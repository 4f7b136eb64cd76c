// The addresses of a thread's quads in the dense planes and paged arrays. All that differs from thread to thread is a
// 32-bit number of quads, which reaches 64 GB into a plane and takes a third of the instructions of a 64-bit offset.
#pragma once

#include "kernels/storage/grid_tables.h"

namespace wavetile::cuda {

struct QuadOffset {
  Index floats;  // the same for the whole warp
  unsigned quads;

  template <class Float>
  __device__ __forceinline__ Float* in(Float* array) const {
    std::size_t address = 0;  // written out, or the compiler would add the offsets first, in 64 bits
    asm("mad.wide.u32 %0, %1, 16, %2;" : "=l"(address) : "r"(quads), "l"(__cvta_generic_to_global(array + floats)));
    return static_cast<Float*>(__cvta_global_to_generic(address));
  }
};

// The quad whose first cell is (x, y).
class QuadSite {
 public:
  __device__ __forceinline__ QuadSite(const Frame& frame, int x, int y) : frame_(frame), x_(x), y_(y) {}

  __device__ __forceinline__ QuadOffset dense(int plane) const {
    return {plane * frame_.plane_size(), y_ * (width() / kQuad) + x_ / kQuad};
  }

  __device__ __forceinline__ unsigned page(const PagedArray& array) const {
    return __ldg(array.pages + (y_ / kPageSide * (width() / kPageSide) + x_ / kPageSide));
  }
  // `planes` is that of the array, and an argument so that it can be a constant.
  __device__ __forceinline__ const float* coefficient(const PagedArray& array, int planes, int plane) const {
    return QuadOffset{0, paged(page(array) * planes)}.in(array.coefficients) + plane * kPageCells;
  }
  __device__ __forceinline__ QuadOffset state(const PagedArray& array, unsigned page, int planes, int plane) const {
    return {array.state, paged(page * planes + plane)};
  }

 private:
  __device__ __forceinline__ unsigned width() const { return frame_.width; }
  __device__ __forceinline__ unsigned paged(unsigned planes_before) const {
    return planes_before * (kPageCells / kQuad) + (y_ % kPageSide * kPageSide + x_ % kPageSide) / kQuad;
  }

  const Frame& frame_;
  unsigned x_, y_;
};

}  // namespace wavetile::cuda
