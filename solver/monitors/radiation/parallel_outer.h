// The outer of two nested parallel loops, of which only one can have the threads.
#pragma once

#include "kernels/device/threads.h"

namespace wavetile {

// Calls visit(n) for each n from 0 to `count` - 1. The threads share these calls if there are enough to keep them busy,
// and are otherwise left to the loops inside.
template <class Visit>
void parallel_outer(int threads, Index count, const Visit& visit) {
  if (count >= threads) {
    parallel_for(threads, count, 1, visit);
  } else {
    for (Index n = 0; n < count; ++n) visit(n);
  }
}

}  // namespace wavetile
