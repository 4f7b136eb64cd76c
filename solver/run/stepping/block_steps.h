// Chooses the length of a block: the steps for which the drive is made, and the record is kept, at once.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

// The longest block that keeps the drive and the record small. Each is a multiple of the usual depths.
inline Index block_steps_for(Index floats_a_step, bool is_gpu) {
  const Index most_floats = is_gpu ? Index{64} << 20 : Index{2} << 20;
  // On a CPU a block that outgrows the L2 cache costs more than the longest blocks save.
  const Index most_in_long_block = is_gpu ? most_floats : most_floats / 8;
  static_assert(kMostBlockSteps >= 480);
  for (const Index steps : {480, 192, 96, 48}) {
    if (steps * floats_a_step <= (steps > 96 ? most_in_long_block : most_floats)) return steps;
  }
  return 16;
}

}  // namespace wavetile
