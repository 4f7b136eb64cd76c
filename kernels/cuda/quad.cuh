// The GPU's `Real` (kernels/physics/arithmetic.h): four floats in a thread's registers.
#pragma once

#include "kernels/physics/arithmetic.h"
#include "kernels/tiling/gpu_class.h"

namespace wavetile::cuda {

// A thread's four neighbouring cells of a row. The threads of a strip hold one row of a tile.
struct alignas(16) Quad {
  float a, b, c, d;

  Quad() = default;
  WAVETILE_INLINE explicit Quad(float value) : a(value), b(value), c(value), d(value) {}
  WAVETILE_INLINE Quad(float first, float second, float third, float fourth)
      : a(first), b(second), c(third), d(fourth) {}
};

WAVETILE_INLINE Quad operator+(Quad p, Quad q) { return {p.a + q.a, p.b + q.b, p.c + q.c, p.d + q.d}; }
WAVETILE_INLINE Quad operator-(Quad p, Quad q) { return {p.a - q.a, p.b - q.b, p.c - q.c, p.d - q.d}; }
WAVETILE_INLINE Quad operator*(Quad p, Quad q) { return {p.a * q.a, p.b * q.b, p.c * q.c, p.d * q.d}; }
WAVETILE_INLINE Quad operator-(Quad p) { return {-p.a, -p.b, -p.c, -p.d}; }
WAVETILE_INLINE Quad mul_add(Quad p, Quad q, Quad r) {
  return {fmaf(p.a, q.a, r.a), fmaf(p.b, q.b, r.b), fmaf(p.c, q.c, r.c), fmaf(p.d, q.d, r.d)};
}

__device__ __forceinline__ Quad load_quad(const float* from) {
  const float4 values = *reinterpret_cast<const float4*>(from);
  return {values.x, values.y, values.z, values.w};
}
// Bypasses L1, and so sees what other multiprocessors have written to L2.
__device__ __forceinline__ Quad load_fresh_quad(const float* from) {
  Quad quad;
  asm volatile("ld.relaxed.gpu.global.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(quad.a), "=f"(quad.b), "=f"(quad.c), "=f"(quad.d)
               : "l"(from)
               : "memory");
  return quad;
}
__device__ __forceinline__ void store_quad(float* to, Quad quad) {
  *reinterpret_cast<float4*>(to) = make_float4(quad.a, quad.b, quad.c, quad.d);
}

__device__ __forceinline__ void prefetch_to_l2(const float* from) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(from));
}

// right_of() and left_of() give each cell its neighbour's value. The whole warp must call them, and the outermost cell
// of each strip gets a meaningless value.
inline constexpr unsigned kWholeWarp = 0xffffffffU;
__device__ __forceinline__ Quad right_of(Quad q) { return {q.b, q.c, q.d, __shfl_down_sync(kWholeWarp, q.a, 1)}; }
__device__ __forceinline__ Quad left_of(Quad q) { return {__shfl_up_sync(kWholeWarp, q.d, 1), q.a, q.b, q.c}; }

// Takes a value that the whole warp has, and moves it to a register that the warp shares, where the card has those.
__device__ __forceinline__ float in_uniform_register(float value) {
#if __CUDA_ARCH__ >= 800
  return __uint_as_float(__reduce_or_sync(kWholeWarp, __float_as_uint(value)));
#else
  return value;
#endif
}

}  // namespace wavetile::cuda
