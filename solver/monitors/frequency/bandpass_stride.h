// Bandpass sampling: a signal that fills only a narrow band may be sampled at far less than twice its frequency, at
// those rates for which no alias of a wanted frequency falls into the band.
#pragma once

#include <vector>

#include "kernels/portable.h"
#include "solver/model/place.h"

namespace wavetile {

// What a monitor's stride is chosen from. Frequencies are in cycles a step.
struct SamplingTerms {
  Interval emitted;  // outside this band the sources emit next to nothing
  std::vector<double> wanted;
  Index lowpass_stride = 1;  // one at which the aliases all lie above the band
  Index longest_stride = 1;
  double sample_cost = 0;    // as a multiple of the time that a step of the whole grid takes
  bool others_stop = false;  // whether other monitors read at every multiple of the lowpass stride
  bool are_points = false;   // which add no stop to those of the lowpass stride, and are traced if that is short

  // Whether samples that far apart tell each wanted frequency from all others in the band.
  [[nodiscard]] bool is_alias_free(Index stride) const;
};

// The alias-free stride that slows the run least. It is the lowpass stride, unless another is clearly faster.
Index bandpass_stride(const SamplingTerms& terms);

}  // namespace wavetile
