// The running DFT on a CPU.
#include "kernels/dft/dft.h"

#include <algorithm>
#include <vector>

#include "kernels/device/denormals.h"
#include "kernels/device/threads.h"
#include "kernels/with_fma.h"

namespace wavetile {
namespace {

// A tile's differences stay in L1 for a block of angles, and one angle's sums in registers.
constexpr Index kTileSignals = 16, kNarrowTileSignals = 4;
constexpr Index kTileSamples = 32;
constexpr Index kBlockAngles = 16 * kAnglesAtOnce;

// The phasors of a task's samples at some of its angles.
struct PhasorBlock {
  Index first_angle = -1, angles = 0;
  Phasor phasors[kBlockAngles][kTileSamples];
};

// Adds `Width` signals from `first` on. `pitch` is the samples' signal_pitch, which may be known when this is inlined.
template <Index Width>
WAVETILE_INLINE void add_tile(const DftTask& task, const PhasorBlock& block, Index first, Index pitch) {
  const Index count = task.samples.count;
  double changes[kTileSamples][Width];
  double last[Width];
#pragma omp simd
  for (Index s = 0; s < Width; ++s) last[s] = task.last[first + s];
  for (Index n = 0; n < count; ++n) {
    const float* const values = task.samples.data + first * pitch + n * task.samples.sample_pitch;
#pragma omp simd
    for (Index s = 0; s < Width; ++s) {
      const double value = values[s * pitch];
      changes[n][s] = value - last[s];
      last[s] = value;
    }
  }
  if (block.first_angle == 0) {
#pragma omp simd
    for (Index s = 0; s < Width; ++s) task.next_last[first + s] = static_cast<float>(last[s]);
  }
  for (Index angle = 0; angle < block.angles; ++angle) {
    double* const real_sums = task.sums + 2 * (block.first_angle + angle) * task.signals + first;
    double* const imag_sums = real_sums + task.signals;
    double real[Width], imag[Width];
#pragma GCC unroll 16
    for (Index s = 0; s < Width; ++s) {
      real[s] = real_sums[s];
      imag[s] = imag_sums[s];
    }
    for (Index n = 0; n < count; ++n) {
      const Phasor phasor = block.phasors[angle][n];
#pragma GCC unroll 16
      for (Index s = 0; s < Width; ++s) {
        real[s] = std::fma(changes[n][s], phasor.cos, real[s]);
        imag[s] = std::fma(changes[n][s], phasor.sin, imag[s]);
      }
    }
#pragma GCC unroll 16
    for (Index s = 0; s < Width; ++s) real_sums[s] = real[s];
#pragma GCC unroll 16
    for (Index s = 0; s < Width; ++s) imag_sums[s] = imag[s];
  }
}

WAVETILE_WITH_FMA void add_signals(const DftTask& task, const PhasorBlock& block, Index first, Index end) {
  const Index pitch = task.samples.signal_pitch;
  for (; pitch == 1 && first + kTileSignals <= end; first += kTileSignals)
    add_tile<kTileSignals>(task, block, first, 1);
  for (; first + kTileSignals <= end; first += kTileSignals) add_tile<kTileSignals>(task, block, first, pitch);
  for (; first + kNarrowTileSignals <= end; first += kNarrowTileSignals) {
    add_tile<kNarrowTileSignals>(task, block, first, pitch);
  }
  for (; first < end; ++first) add_tile<1>(task, block, first, pitch);
}

WAVETILE_WITH_FMA void fill_phasors(const DftTask& task, Index first_angle, PhasorBlock& block) {
  block.first_angle = first_angle;
  block.angles = std::min(kBlockAngles, task.angle_count - first_angle);
  for (Index angle = 0; angle < block.angles; ++angle) {
    Phasor coarse{};
    for (Index n = 0, sample = task.samples.first; n < task.samples.count; ++n, ++sample) {
      if (n == 0 || sample % kTabledPhasors == 0) coarse = task.coarse_phasor(first_angle + angle, sample);
      block.phasors[angle][n] = task.phasor(first_angle + angle, sample, coarse);
    }
  }
}

// The task must have at most kTileSamples samples. The threads share out runs of signals within blocks of angles.
void add_on_cpu(const Device& device, const DftTask& task) {
  constexpr Index kRun = 16 * kTileSignals;
  const SignalSubset& nonzero = task.samples.nonzero;
  const Index members = nonzero.size(task.signals), runs = ceil_div(members, kRun);
  const int threads = device.threads_for(task.angle_count * task.samples.count * members / 4);
  parallel_stretches(threads, ceil_div(task.angle_count, kBlockAngles) * runs, [&](Index first, Index end) {
    const FlushDenormals flush;
    PhasorBlock block;
    for (Index n = first; n < end; ++n) {
      if (block.first_angle != n / runs * kBlockAngles) fill_phasors(task, n / runs * kBlockAngles, block);
      const Index run_end = std::min((n % runs + 1) * kRun, members);
      for (Index member = n % runs * kRun, length = 0; member < run_end; member += length) {
        length = nonzero.run_length(member, run_end);
        const Index signal = nonzero.signal(member);
        add_signals(task, block, signal, signal + length);
      }
    }
  });
}

WAVETILE_WITH_FMA std::vector<Phasor> phasor_table(std::span<const Turns> angles) {
  std::vector<Phasor> table(angles.size() * kTabledPhasors);
  for (std::size_t n = 0; n < table.size(); ++n)
    table[n] = phasor_of(angles[n / kTabledPhasors] * (n % kTabledPhasors));
  return table;
}

}  // namespace

RunningDft::RunningDft(Device& device, Index signals, std::span<const Turns> angles)
    : angles_(device, angles),
      table_(device, phasor_table(angles)),
      sums_(device, 2 * std::ssize(angles) * signals),
      last_(device, signals),
      next_last_(device, std::ssize(angles) > kAnglesAtOnce ? signals : 0) {}

void RunningDft::add(const Samples& samples, Fade fade) {
  if (sums_.size() == 0 || samples.nonzero.size(signals()) == 0) return;
  Device& device = sums_.device();
  const Index most = device.is_gpu() ? samples.count : kTileSamples;
  for (Index n = 0; n < samples.count; n += most) {
    const DftTask task{.samples = samples.part(n, std::min(most, samples.count - n)),
                       .signals = signals(),
                       .angle_count = angles_.size(),
                       .angles = angles_.data(),
                       .table = table_.data(),
                       .sums = sums_.data(),
                       .last = last_.data(),
                       .next_last = (next_last_.size() > 0 ? next_last_ : last_).data(),
                       .fade = fade};
    if (!device.is_gpu()) {
      add_on_cpu(device, task);
    } else if constexpr (kHasCuda) {
      cuda::add_to_dft(device, task);
    }
    if (next_last_.size() > 0) std::swap(last_, next_last_);
  }
}

void RunningDft::restart() {
  if (sums_.size() > 0) sums_.device().zero(sums_.data(), sums_.size() * sizeof(double));
}

}  // namespace wavetile
