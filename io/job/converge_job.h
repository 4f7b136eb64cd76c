// A convergence study, from a config to a result file.
#pragma once

#include "io/job/observer.h"
#include "io/job/request.h"
#include "solver/converge/study.h"

namespace wavetile {

// Runs a study into the claimed file. The status is kFailed if the tolerance was not met, though the file is complete.
// If a run fails, this marks the partial result as failed, and throws.
RunStatus converge_to_file(ConvergenceStudy study, Device& device, const Schedule& schedule,
                           const std::optional<SideBySide>& side_by_side, const OutputClaim& output,
                           JobObserver& observer);

// The same for a config that has no sweep, and a request that has an aim. Throws as run_config() does.
RunStatus converge_config(const Config& config, const RunRequest& request, JobObserver& observer);

}  // namespace wavetile
