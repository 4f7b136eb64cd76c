// The pass for narrow grids on a CPU.
#pragma once

#include <memory>

#include "kernels/device/device.h"
#include "kernels/device/instruction_set.h"
#include "kernels/narrow/narrow_runner.h"

namespace wavetile::cpu {

// The most lines that beat tiles on one thread. Tiles take about as long for each position as this many lines do, most
// of it for their halos and the overhead of a row. Between four periodic edges they have a halo on all sides.
constexpr int most_lines(bool has_four_periodic_edges) { return has_four_periodic_edges ? 96 : 52; }

// The runner uses one thread. It is null if tiles on all the threads would be faster.
std::unique_ptr<NarrowRunner> make_narrow_runner(Device& cpu, const GridTables& tables, const NarrowGrid& grid,
                                                 InstructionSet instruction_set);

}  // namespace wavetile::cpu
