// Starts and ends MPI around a job, and gives each rank its share of the cores.
#include "app/process/ranks.h"

#include <spdlog/spdlog.h>

#include <cmath>
#include <future>
#include <thread>

#include "app/terminal/log.h"
#include "io/config/config.h"
#include "kernels/device/control_groups.h"
#include "kernels/device/host_cores.h"

namespace wavetile {
namespace {

// Logs a hint if MPI's start takes long, since MPI waits silently for ranks that were never started.
[[maybe_unused]] std::jthread explain_long_wait(std::future<void> has_joined) {
  return std::jthread([has_joined = std::move(has_joined)] {
    if (has_joined.wait_for(std::chrono::seconds(20)) == std::future_status::ready) return;
    spdlog::info(
        "still waiting for the other MPI ranks; if there are none, unset PMIX_RANK, PMI_SIZE and "
        "OMPI_COMM_WORLD_SIZE, which say that there are");
  });
}

[[maybe_unused]] void keep_to_cores_of(const NodePlacement& placement) {
  if (placement.threads > 0) limit_default_threads(placement.threads);
  limit_default_threads(std::floor(control_group_limits().cores / placement.local_ranks));
}

}  // namespace

ExitCode on_each_rank(bool starts_mpi_anyway, const std::function<ExitCode(const MpiWorld&)>& job) {
  if (!starts_mpi_anyway && !is_one_of_several_ranks()) return job({});
  if constexpr (kHasMpi) {
    const MpiWorld world = [] {
      std::jthread explainer;
      std::promise<void> joining;  // its destructor wakes the explainer
      explainer = explain_long_wait(joining.get_future());
      return init_mpi();
    }();
    keep_to_cores_of(world.placement);
    if (!world.comm.is_root()) silence_log();
    ExitCode status = ExitCode::kDone;
    try {
      status = job(world);
    } catch (const std::exception& failure) {
      status = report_failure(failure);
      world.comm.fail(std::current_exception(), status == ExitCode::kBadInput);
    }
    return static_cast<ExitCode>(world.comm.finalize(world.comm.is_root() ? static_cast<int>(status) : 0));
  }
  throw ConfigError(
      "this program was built without MPI; start it without a launcher or --mpi-loopback, or build it with MPI");
}

}  // namespace wavetile
