// Runs a command as one of the ranks that an MPI launcher has started.
#pragma once

#include <functional>

#include "app/terminal/exit_code.h"
#include "solver/parallel/mpi_world.h"

namespace wavetile {

// Calls `job`, as one of the launcher's ranks if there are several. Then only the root logs, a failure on
// any rank is reported once, and all return the same status. `starts_mpi_anyway` is for a single rank.
ExitCode on_each_rank(bool starts_mpi_anyway, const std::function<ExitCode(const MpiWorld&)>& job);

}  // namespace wavetile
