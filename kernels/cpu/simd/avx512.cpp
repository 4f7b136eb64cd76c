// The row code for AVX-512. This file alone is built with those instructions.
#include <immintrin.h>

#include "kernels/cpu/simd/band_step.h"
#include "kernels/cpu/simd/narrow_step.h"
#include "kernels/cpu/simd/row_code.h"
#include "kernels/cpu/simd/row_copy.h"

namespace wavetile::cpu {
namespace {

struct Avx512 {
  using Native __attribute__((vector_size(64))) = float;
  static WAVETILE_INLINE Native fused(Native a, Native b, Native c) { return _mm512_fmadd_ps(a, b, c); }
  static WAVETILE_INLINE Native shifted(Native a, Native before) {
    return __builtin_shufflevector(before, a, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  }
};

}  // namespace

RowCode avx512_row_code() {
  using Real = Vector<Avx512>;
  return {BandStepper<Real>::step, load_row<Real>, store_row<Real>, NarrowStepper<Real>::run};
}

}  // namespace wavetile::cpu
