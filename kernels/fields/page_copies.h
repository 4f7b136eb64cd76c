// The job that puts pages of coefficients in their places, for for_each_cell().
#pragma once

#include "kernels/storage/grid_tables.h"

namespace wavetile {

// One plane of one page. Many copies may have the same source.
struct PageCopy {
  const float* from = nullptr;  // in the device's memory
  Index to = 0;                 // the offset of its first cell in the target
};

// A "column" is one row of a page, and a "row" is one copy.
struct CopyPages {
  const PageCopy* copies;
  float* target;
  Index pitch;  // from one row of a page to the next, in the target

  WAVETILE_INLINE void operator()(Index y, Index n) const {
    // The alignment lets both devices move the row as whole vectors.
    struct alignas(16) Row {
      float values[kPageSide];
    };
    *reinterpret_cast<Row*>(target + copies[n].to + y * pitch) = reinterpret_cast<const Row*>(copies[n].from)[y];
  }
};

}  // namespace wavetile
