// One job, from a config to a result file, with its checkpoints.
#pragma once

#include "io/job/observer.h"
#include "io/job/request.h"

namespace wavetile {

// How a job is solved: by Job::solve(), on a device or in a series.
using Solve = std::function<RunSummary(Job, ResultSink&, const RunControl&)>;

// Solves a job into the claimed file, until it ends or the observer stops it. It resumes if the claim has a checkpoint,
// and leaves one if it is stopped. Of several ranks, only the root calls it. If the job fails, this marks the partial
// result as failed, and throws.
RunStatus run_to_file(Job job, const Device& device, const Solve& solve, const OutputClaim& output,
                      const CheckpointPolicy& checkpoints, JobObserver& observer);

// Runs a config that has no sweep. Every rank calls it, and the root's status is the job's. Throws ConfigError before
// anything has run, and Interrupted, RunError or DeviceError after that.
RunStatus run_config(const Config& config, const RunRequest& request, JobObserver& observer,
                     const MpiWorld& world = {});

}  // namespace wavetile
