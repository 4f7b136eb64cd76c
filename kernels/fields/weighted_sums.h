// Weighted sums of time signals: a sparse matrix in CSR form times rows of samples. It turns the sources' channels into
// the drive, and the record into the probes' traces.
#pragma once

#include <cstdint>

#include "kernels/device/device.h"
#include "kernels/rows.h"

namespace wavetile {

struct SignalTerm {
  std::int32_t signal = 0;
  float weight = 0;
};

// Sum n has the terms from starts[n] to starts[n + 1], and its sample t goes to
// to[places[n] + t × sample_pitch], or with null `places` to to[n × sum_pitch + t × sample_pitch].
struct WeightedSums {
  // A job takes this many samples of one sum: a whole cache sector of each signal on a GPU, and whole vectors on a CPU.
  // Neighbouring jobs take neighbouring sums, so their stores to the drive coalesce.
  static constexpr int kSamplesInAJob = 8;

  Index count = 0;
  const Index* starts = nullptr;
  const SignalTerm* terms = nullptr;
  Rows<const float> signals;
  float* to = nullptr;
  const Index* places = nullptr;
  Index sum_pitch = 0, sample_pitch = 1;

  WAVETILE_INLINE void operator()(Index n, Index job) const {
    const Index first = job * kSamplesInAJob;
    if (first + kSamplesInAJob <= signals.length) {
      add<kSamplesInAJob>(n, first);
      return;
    }
    for (Index t = first; t < signals.length; ++t) add<1>(n, t);
  }

  template <int Samples>
  WAVETILE_INLINE void add(Index n, Index first) const {
    float sums[Samples] = {};
    for (Index k = starts[n]; k < starts[n + 1]; ++k) {
      const float* signal = signals.row(terms[k].signal) + first;
      WAVETILE_UNROLL
      for (int t = 0; t < Samples; ++t) sums[t] += terms[k].weight * signal[t];
    }
    float* result = to + (places != nullptr ? places[n] : n * sum_pitch) + first * sample_pitch;
    WAVETILE_UNROLL
    for (int t = 0; t < Samples; ++t) result[t * sample_pitch] = sums[t];
  }
};

// Computes every sample of every sum.
void add_up(Device& device, const WeightedSums& sums);

}  // namespace wavetile
