// The pass on a CPU.
#pragma once

#include <memory>

#include "kernels/device/instruction_set.h"
#include "kernels/pass/pass.h"

namespace wavetile::cpu {

std::unique_ptr<PassRunner> make_pass_runner(Device& device, const GridTables& tables, const TileLists& tiles,
                                             const FeaturePlaces& places, InstructionSet instruction_set,
                                             bool steps_all_cells);

}  // namespace wavetile::cpu
