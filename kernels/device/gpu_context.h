// Starts CUDA ahead of its first use.
#pragma once

#include "kernels/portable.h"

namespace wavetile {

namespace cuda {
void create_context(int ordinal);
}  // namespace cuda

// Loads the driver and makes the GPU's primary context, which is nearly all of the time that Device::cuda() would take.
// A failure is left for that call to report.
inline void create_gpu_context([[maybe_unused]] int ordinal) {
  if constexpr (kHasCuda) cuda::create_context(ordinal);
}

}  // namespace wavetile
