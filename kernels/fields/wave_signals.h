// Makes an incident wave's signals for a block of steps, from coarse samples or from phasors. Each site of the wave has
// two channels, which are the rows 2 × site and 2 × site + 1 of the block.
#pragma once

#include "kernels/device/device.h"
#include "kernels/rows.h"

namespace wavetile {

// The length of the filter that interpolates between samples.
inline constexpr int kUpsamplingTaps = 16;

// The values of a site's two channels at one time.
struct SamplePair {
  float first = 0, second = 0;
};

// One site's signals over a limited time. They are zero outside first_step <= n < end_step.
struct WavePacket {
  Index site = 0;
  Index first_step = 0, end_step = 0;
  Index first_sample = 0;  // the one under the first tap at `first_step`
};

// Adds packets to their channels, by polyphase interpolation. Samples are 2^`shift` steps apart, and each packet starts
// on one. No two packets may have the same site.
struct AddPackets {
  const WavePacket* packets = nullptr;
  Index count = 0;
  const SamplePair* samples = nullptr;
  int shift = 0;
  const float* weights = nullptr;  // for each tap, at each step from one sample to the next
  Index first_step = 0;
  Rows<float> channels;

  // The signals `phase` steps after the sample under the last tap of the filter's first half.
  [[nodiscard]] WAVETILE_INLINE SamplePair interpolated(const SamplePair* under_taps, Index phase) const {
    SamplePair sum;
#ifndef __CUDACC__
#pragma GCC unroll kUpsamplingTaps
#endif
    for (int tap = 0; tap < kUpsamplingTaps; ++tap) {
      const float weight = weights[(Index{tap} << shift) + phase];
      sum.first += weight * under_taps[tap].first;
      sum.second += weight * under_taps[tap].second;
    }
    return sum;
  }

  WAVETILE_INLINE void operator()(Index t, Index n) const {
    const WavePacket& packet = packets[n];
    const Index age = first_step + t - packet.first_step;
    if (age < 0 || first_step + t >= packet.end_step) return;
    const SamplePair* under_taps = samples + packet.first_sample + (age >> shift);
    const SamplePair value =
        shift == 0 ? under_taps[kUpsamplingTaps / 2 - 1] : interpolated(under_taps, age - (age >> shift << shift));
    channels.row(2 * packet.site)[t] += value.first;
    channels.row(2 * packet.site + 1)[t] += value.second;
  }
};

void add_packets(Device& device, const AddPackets& job);

// A site's signals from `first_step` on are cosine × cos ωt + sine × sin ωt.
struct SteadyWave {
  Index first_step = 0;
  SamplePair cosine, sine;
};

// Overwrites the channels of each site from its own first step on.
struct SetSteadyWaves {
  const SteadyWave* waves = nullptr;
  const SamplePair* phases = nullptr;  // cos ωt and sin ωt at each step of the block
  Index first_step = 0;
  Rows<float> channels;

  WAVETILE_INLINE void operator()(Index t, Index site) const {
    const SteadyWave& wave = waves[site];
    if (first_step + t < wave.first_step) return;
    const auto [cosine, sine] = phases[t];
    channels.row(2 * site)[t] = wave.cosine.first * cosine + wave.sine.first * sine;
    channels.row(2 * site + 1)[t] = wave.cosine.second * cosine + wave.sine.second * sine;
  }
};

}  // namespace wavetile
