// Tests the rules that keep a short job on the CPU, and move it if it is not short after all.
#include "solver/study/cuda_start.h"

#include <gtest/gtest.h>

namespace wavetile {
namespace {

bool takes_cpu(const DeviceRequest& request, const CpuWork& work) {
  const std::optional<DeviceRequest> changed = request_for_short_job(request, work);
  return changed && !changed->may_take_gpu();
}

TEST(ShortJob, IsOneThatTheCoresItCanUseFinishBeforeCudaStarts) {
  if (!kHasCuda) GTEST_SKIP() << "there is no choice without CUDA";
  EXPECT_TRUE(takes_cpu({.threads = 1}, {.core_seconds = 0.1}));
  EXPECT_TRUE(takes_cpu({.threads = 16}, {.core_seconds = 2, .most_cores = 100}));
  EXPECT_FALSE(takes_cpu({.threads = 2}, {.core_seconds = 2, .most_cores = 100}));
  EXPECT_FALSE(takes_cpu({.threads = 16}, {.core_seconds = 2, .most_cores = 2}));
}

TEST(ShortJob, KeepsTheDeviceThatWasNamedAndAnEarlierReason) {
  EXPECT_FALSE(request_for_short_job({.kind = DeviceRequest::Kind::kCuda}, {}));
  EXPECT_FALSE(request_for_short_job({.kind = DeviceRequest::Kind::kCpu}, {}));
  EXPECT_FALSE(request_for_short_job({.reason_for_no_gpu = "it has none"}, {}));
}

TEST(ShortJob, MovesOnceItsProgressOrItsAgeShowsItToBeLong) {
  EXPECT_FALSE(outlasts_cuda_start(0.01, 0.001));  // too early to tell
  EXPECT_TRUE(outlasts_cuda_start(0.1, 0.01));
  EXPECT_FALSE(outlasts_cuda_start(0.5, 0.9));
  EXPECT_TRUE(outlasts_cuda_start(2, 0.99));  // a forecast that keeps growing
  for (const double uninformative : {0.0, 1.0, 30.0}) {
    EXPECT_FALSE(outlasts_cuda_start(0.2, uninformative));
    EXPECT_TRUE(outlasts_cuda_start(0.5, uninformative));
  }
}

}  // namespace
}  // namespace wavetile
