// Runs the points of a sweep, and merges them into one result.
#pragma once

#include "io/job/observer.h"
#include "io/job/sweep_check.h"

namespace wavetile {

// Runs the points that are missing. With a shard it runs only those, and leaves them for a later merge; otherwise it
// then merges all points. Throws as run_config() does.
RunStatus run_sweep(const Sweep& sweep, const RunRequest& request, const std::optional<Shard>& only,
                    JobObserver& observer);

// As run_sweep(), under an MPI launcher: each rank takes a shard, and the root merges.
RunStatus run_sweep_on_ranks(const Sweep& sweep, RunRequest request, std::optional<Shard> only, JobObserver& observer,
                             const MpiWorld& world);

// Merges the points that are stored. The result is complete only if they all are.
RunStatus merge_sweep(const Sweep& sweep, const RunRequest& request, const JobObserver& observer);

// Throws ConfigError if another config has stored work for this result. A restart discards that work instead, and also
// the shard's own points.
void make_way_for_sweep(const std::filesystem::path& result, const PointStore& store, const Shard& shard, bool restart);

}  // namespace wavetile
