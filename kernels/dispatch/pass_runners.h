// Chooses the CPU's or the GPU's implementation of a pass.
#pragma once

#include <memory>

#include "kernels/device/device.h"
#include "kernels/device/instruction_set.h"
#include "kernels/narrow/narrow_runner.h"
#include "kernels/pass/pass.h"

namespace wavetile {

struct PassOptions {
  InstructionSet instruction_set = InstructionSet::kPortable;  // on a CPU
  bool shares_device = false;    // whether other runs step on the same GPU at the same time
  bool steps_all_cells = false;  // whether a CPU steps even the pages that no wave has reached
};

// The memory that `tables` and `tiles` point to must outlive the runner.
std::unique_ptr<PassRunner> make_pass_runner(Device& device, const GridTables& tables, const TileLists& tiles,
                                             const FeaturePlaces& places, const PassOptions& options);

// Null if tiles would be faster, or if the device cannot step the grid's poles as lines.
std::unique_ptr<NarrowRunner> make_narrow_runner(Device& device, const GridTables& tables, const NarrowGrid& grid,
                                                 const PassOptions& options);

// How many tiles a device steps at once: one for each thread or multiprocessor.
int tiles_at_once(Device& device);

// How many scratch rows fit in the shared memory of a block on a GPU.
int shared_scratch_rows(Device& gpu);

}  // namespace wavetile
