// The running DFT on a GPU.
#include "kernels/device/gpu.cuh"
#include "kernels/dft/dft.h"

namespace wavetile::cuda {
namespace {

constexpr int kDftThreads = 128;
// A block computes the phasors of this many samples at once, at most one phasor in each thread.
constexpr int kSamplesPerRound = 32;

// A thread keeps the sums of one signal at `Angles` angles in registers. Blocks that read the same signals are
// neighbours, so that the samples come from memory once.
template <int Angles>
__global__ void __launch_bounds__(kDftThreads)
    running_dft_kernel(const DftTask task, Index members, unsigned angle_groups) {
  static_assert(kSamplesPerRound * Angles <= kDftThreads);
  __shared__ Phasor phasors[kSamplesPerRound][Angles];
  const Index first_angle = Index{blockIdx.x % angle_groups} * Angles;
  const Index member = Index{blockIdx.x / angle_groups} * kDftThreads + threadIdx.x;
  const bool has_signal = member < members;
  const Index signal = task.samples.nonzero.signal(member);
  wait_for_earlier_kernels();
  let_next_kernel_start();

  double real[Angles] = {};
  double imag[Angles] = {};
#pragma unroll
  for (int a = 0; a < Angles; ++a) {
    if (!has_signal || first_angle + a >= task.angle_count) continue;
    real[a] = task.sums[2 * (first_angle + a) * task.signals + signal];
    imag[a] = task.sums[(2 * (first_angle + a) + 1) * task.signals + signal];
  }
  double last = has_signal ? task.last[signal] : 0;

  const int own_sample = threadIdx.x / Angles;
  const Index own_angle = std::min<Index>(first_angle + threadIdx.x % Angles, task.angle_count - 1);
  for (Index done = 0; done < task.samples.count; done += kSamplesPerRound) {
    const Index left = task.samples.count - done;
    const int count = static_cast<int>(left < kSamplesPerRound ? left : kSamplesPerRound);
    if (done > 0) __syncthreads();
    if (own_sample < count) {
      const Index sample = task.samples.first + done + own_sample;
      phasors[own_sample][threadIdx.x % Angles] = task.phasor(own_angle, sample, task.coarse_phasor(own_angle, sample));
    }
    __syncthreads();
    if (!has_signal) continue;
#pragma unroll 8
    for (int n = 0; n < count; ++n) {
      const double value = task.samples.at(signal, done + n);
      const double change = value - last;
      last = value;
#pragma unroll
      for (int a = 0; a < Angles; ++a) {
        real[a] = fma(change, phasors[n][a].cos, real[a]);
        imag[a] = fma(change, phasors[n][a].sin, imag[a]);
      }
    }
  }

  if (!has_signal) return;
  if (first_angle == 0) task.next_last[signal] = static_cast<float>(last);
#pragma unroll
  for (int a = 0; a < Angles; ++a) {
    if (first_angle + a >= task.angle_count) continue;
    task.sums[2 * (first_angle + a) * task.signals + signal] = real[a];
    task.sums[(2 * (first_angle + a) + 1) * task.signals + signal] = imag[a];
  }
}

// No grid-stride loop is needed: each block has 2 kB of sums or more, so memory runs out before the limit on blocks is
// reached.
template <int Angles>
void launch_running_dft(Device& device, const DftTask& task) {
  const auto angle_groups = static_cast<unsigned>(ceil_div(task.angle_count, Angles));
  const Index members = task.samples.nonzero.size(task.signals);
  const auto blocks = static_cast<unsigned>(ceil_div(members, kDftThreads) * angle_groups);
  cudaLaunchAttribute early = early_start(device);
  const cudaLaunchConfig_t config{.gridDim = dim3(blocks),
                                  .blockDim = dim3(kDftThreads),
                                  .stream = stream_of(device),
                                  .attrs = &early,
                                  .numAttrs = 1};
  check(cudaLaunchKernelEx(&config, running_dft_kernel<Angles>, task, members, angle_groups), "the running DFT");
}

}  // namespace

void add_to_dft(Device& device, const DftTask& task) {
  task.angle_count == 1 ? launch_running_dft<1>(device, task) : launch_running_dft<kAnglesAtOnce>(device, task);
}

}  // namespace wavetile::cuda
