// The thread that starts CUDA, and the rules that tell a short job.
#include "solver/study/cuda_start.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "kernels/device/gpu_context.h"
#include "kernels/device/host_cores.h"

namespace wavetile {
namespace {

constexpr double kCudaStartSeconds = 0.3;

}  // namespace

CudaStart::CudaStart(const DeviceRequest& request) {
  if (!kHasCuda || !request.may_take_gpu()) return;
  // A job whose set-up lasts this long cannot end much before CUDA has started.
  constexpr std::chrono::duration<double> kLongSetUp(kCudaStartSeconds / 3);
  start_ = std::async(std::launch::async, [request, kLongSetUp, decision = decision_.emplace().get_future()]() mutable {
    if (decision.wait_for(kLongSetUp) == std::future_status::timeout || decision.get()) {
      create_gpu_context(request.first_choice_of_gpu());
    }
  });
  if (request.kind == DeviceRequest::Kind::kCuda) decide(true);
}

void CudaStart::decide(bool wants_gpu) {
  if (auto decision = std::exchange(decision_, std::nullopt)) decision->set_value(wants_gpu);
}

bool CudaStart::is_under_way() const {
  return start_.valid() && start_.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
}

// The rate is that of an ordinary job, with its PML, media and monitors. A thread needs some cells to repay its halo
// and its wait for the others. Fields seldom die away much sooner than forecast, and often later.
CpuWork cpu_work_of(const RunDescription& run) {
  if (run.forecast.frequencies > 0) return {};  // they are solved on the host, so a GPU would save nothing
  constexpr double kCellStepsPerSecond = 1.5e9, kFewestCellsPerThread = 16000;
  const auto cells = static_cast<double>(run.grid.cells() * run.grid.parts());
  const double steps = static_cast<double>(run.forecast.steps) * (run.forecast.has_fixed_length ? 1 : 1.5);
  return {cells * steps / kCellStepsPerSecond, std::max(cells / kFewestCellsPerThread, 1.0) *
                                                   static_cast<double>(std::max<Index>(run.forecast.first_runs, 1))};
}

std::optional<DeviceRequest> request_for_short_job(DeviceRequest request, const CpuWork& work) {
  const bool has_choice = kHasCuda && request.kind == DeviceRequest::Kind::kAuto && request.may_take_gpu();
  const double cores = std::min<double>(request.threads > 0 ? request.threads : default_threads(), work.most_cores);
  if (!has_choice || work.core_seconds / cores > kCudaStartSeconds) return std::nullopt;
  request.reason_for_no_gpu = "the job should end before CUDA would have started";
  return request;
}

bool outlasts_cuda_start(double seconds, double share_done) {
  // Moving also repeats the set-up and the steps so far. With no forecast of the rest, waiting for as long as moving
  // takes at most doubles the least possible time.
  constexpr double kCostOfMoving = 1.5 * kCudaStartSeconds;
  if (share_done <= 0 || share_done >= 1) return seconds > kCostOfMoving;
  // The first steps are slow, since they touch new memory.
  constexpr double kFewestSeconds = 0.05, kMostSeconds = 2 * kCostOfMoving;
  const double seconds_left = seconds * (1 - share_done) / share_done;
  return seconds > kMostSeconds || (seconds > kFewestSeconds && seconds_left > kCostOfMoving);
}

bool CpuTrial::has_failed(double share_done) {
  const std::scoped_lock lock(mutex_);
  if (!stopwatch_) stopwatch_.emplace();
  if (!finds_gpu_ && outlasts_cuda_start(stopwatch_->seconds(), share_done)) finds_gpu_ = Device::gpu_count() > 0;
  return finds_gpu_.value_or(false);
}

}  // namespace wavetile
