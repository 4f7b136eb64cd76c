// The user's choices of how the work is divided into passes and tiles.
#pragma once

#include <optional>

#include "kernels/device/instruction_set.h"

namespace wavetile {

// Results do not depend on the schedule. A value that is left out is chosen to suit the device, and one that the device
// cannot do is replaced by the nearest that it can.
struct Schedule {
  std::optional<int> depth;  // steps in a pass
  std::optional<int> tile_width, tile_height;
  std::optional<InstructionSet> instruction_set;
  bool shares_device = false;    // with other runs that step at the same time
  bool steps_all_cells = false;  // even those that no wave has reached
};

}  // namespace wavetile
