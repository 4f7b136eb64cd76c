// Adds packets on a CPU, with the steps between two samples in the lanes of a vector. A GPU runs the job itself.
#include "kernels/fields/wave_signals.h"

#include <algorithm>

#include "kernels/device/denormals.h"
#include "kernels/device/threads.h"
#include "kernels/fields/for_each_cell.h"

namespace wavetile {
namespace {

void add_packet(const AddPackets job, const WavePacket& packet) {
  const Index start = packet.first_step - job.first_step;
  const Index end = std::min(packet.end_step - job.first_step, job.channels.length);
  for (Index t = std::max<Index>(start, 0); t < end;) {
    const Index sample = (t - start) >> job.shift;
    const Index first_phase = t - start - (sample << job.shift);
    const Index steps = std::min((Index{1} << job.shift) - first_phase, end - t);
    const SamplePair* under_taps = job.samples + packet.first_sample + sample;
    float* first = job.channels.row(2 * packet.site) + t;
    float* second = first + job.channels.pitch;
#pragma omp simd
    for (Index k = 0; k < steps; ++k) {
      first[k] += job.interpolated(under_taps, first_phase + k).first;
      second[k] += job.interpolated(under_taps, first_phase + k).second;
    }
    t += steps;
  }
}

}  // namespace

void add_packets(Device& device, const AddPackets& job) {
  if (device.is_gpu() || job.shift == 0) {
    for_each_cell(device, job.channels.length, job.count, job);
    return;
  }
  constexpr Index kBatch = 16;
  parallel_for(device.threads_for(job.count * job.channels.length * kUpsamplingTaps), job.count, kBatch, [&](Index n) {
    const FlushDenormals flush;
    add_packet(job, job.packets[n]);
  });
}

}  // namespace wavetile
