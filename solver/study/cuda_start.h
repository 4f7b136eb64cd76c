// CUDA takes some tenths of a second to start. A job either hides that behind its own set-up or, if it is short, does
// without a GPU.
#pragma once

#include <future>
#include <mutex>
#include <optional>

#include "solver/run/run.h"
#include "solver/run/stopwatch.h"
#include "solver/study/device_choice.h"

namespace wavetile {

// Starts CUDA on a thread of its own: at once if the request names a GPU, and for kAuto when decide() says so or the
// set-up proves to be long. The destructor waits for a start that is under way.
class CudaStart {
 public:
  explicit CudaStart(const DeviceRequest& request);
  CudaStart(const CudaStart&) = delete;
  CudaStart& operator=(const CudaStart&) = delete;
  ~CudaStart() { decide(false); }

  // Only the first call counts.
  void decide(bool wants_gpu);
  [[nodiscard]] bool is_under_way() const;

 private:
  std::optional<std::promise<bool>> decision_;  // until it is made
  std::future<void> start_;
};

// About how long one core takes to step a run, and how many cores that run can keep busy.
struct CpuWork {
  double core_seconds = 0, most_cores = 1;
};
CpuWork cpu_work_of(const RunDescription& run);

// If the request is kAuto, and the CPU should have done this work before CUDA would have started: the request changed
// to take the CPU. The forecast may be far too short, so follow the job with a CpuTrial.
std::optional<DeviceRequest> request_for_short_job(DeviceRequest request, const CpuWork& work);

// Whether a job that has stepped on the CPU for `seconds` would end sooner if it began again on a GPU. `share_done` is
// by its forecast, and tells nothing unless it is between 0 and 1.
bool outlasts_cuda_start(double seconds, double share_done);

// Follows a job that was given the CPU for being short. Any thread may call it.
class CpuTrial {
 public:
  // Whether the job should move to a GPU. The first call starts the clock, and the answer never goes back to false.
  bool has_failed(double share_done);

 private:
  std::mutex mutex_;
  std::optional<Stopwatch> stopwatch_;
  std::optional<bool> finds_gpu_;  // is asked only once the job has outlasted the start, since asking starts CUDA
};

}  // namespace wavetile
