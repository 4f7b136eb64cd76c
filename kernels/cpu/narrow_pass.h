// The pass for narrow grids on a CPU.
#pragma once

#include <memory>

#include "kernels/device/device.h"
#include "kernels/device/instruction_set.h"
#include "kernels/narrow/narrow_runner.h"

namespace wavetile::cpu {

// The runner uses one thread. It is null if tiles on all the threads would be faster.
std::unique_ptr<NarrowRunner> make_narrow_runner(Device& cpu, const GridTables& tables, const NarrowGrid& grid,
                                                 InstructionSet instruction_set);

}  // namespace wavetile::cpu
