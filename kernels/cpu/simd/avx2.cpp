// The row code for AVX2 with FMA. This file alone is built with those instructions.
#include <immintrin.h>

#include "kernels/cpu/simd/band_step.h"
#include "kernels/cpu/simd/narrow_step.h"
#include "kernels/cpu/simd/row_code.h"
#include "kernels/cpu/simd/row_copy.h"

namespace wavetile::cpu {
namespace {

struct Avx2 {
  using Native __attribute__((vector_size(32))) = float;
  static WAVETILE_INLINE Native fused(Native a, Native b, Native c) { return _mm256_fmadd_ps(a, b, c); }
  static WAVETILE_INLINE Native shifted(Native a, Native before) {
    return _mm256_castsi256_ps(
        _mm256_alignr_epi8(_mm256_castps_si256(a), _mm256_castps_si256(_mm256_permute2f128_ps(before, a, 0x21)), 12));
  }
};

}  // namespace

RowCode avx2_row_code() {
  using Real = Vector<Avx2>;
  return {BandStepper<Real>::step, load_row<Real>, store_row<Real>, NarrowStepper<Real>::run};
}

}  // namespace wavetile::cpu
