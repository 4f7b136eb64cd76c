// The row code for any processor, on vectors of four floats.
#include "kernels/cpu/simd/band_step.h"
#include "kernels/cpu/simd/narrow_step.h"
#include "kernels/cpu/simd/row_code.h"
#include "kernels/cpu/simd/row_copy.h"

namespace wavetile::cpu {
namespace {

struct Portable {
  using Native __attribute__((vector_size(16))) = float;
  static WAVETILE_INLINE Native fused(Native a, Native b, Native c) {
    return Native{fmaf(a[0], b[0], c[0]), fmaf(a[1], b[1], c[1]), fmaf(a[2], b[2], c[2]), fmaf(a[3], b[3], c[3])};
  }
  static WAVETILE_INLINE Native shifted(Native a, Native before) { return Native{before[3], a[0], a[1], a[2]}; }
};

}  // namespace

RowCode portable_row_code() {
  using Real = Vector<Portable>;
  return {BandStepper<Real>::step, load_row<Real>, store_row<Real>, NarrowStepper<Real>::run};
}

}  // namespace wavetile::cpu
