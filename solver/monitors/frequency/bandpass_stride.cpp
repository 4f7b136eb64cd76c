// Tries each stride for aliases, and estimates what its samples and the passes between them cost.
#include "solver/monitors/frequency/bandpass_stride.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/monitors/stride.h"

namespace wavetile {
namespace {

// The time that goes on samples and on the passes' trips through memory, over that of the steps themselves. A stride
// must not depend on the device, so the passes are counted for the usual depths of a GPU and a CPU alike.
double sampling_overhead(const SamplingTerms& terms, Index stride) {
  constexpr double kPassCost = 6;  // in steps
  constexpr std::array<Index, 3> kDepths{12, 16, 32};
  double passes = 0;
  if (terms.others_stop && terms.lowpass_stride >= kShortestFastPass) {
    passes = stride % terms.lowpass_stride == 0 ? 0 : 1;
  } else {
    for (const Index depth : kDepths) passes += static_cast<double>(ceil_div(stride, depth)) / kDepths.size();
  }
  return (terms.sample_cost + kPassCost * passes) / static_cast<double>(stride);
}

}  // namespace

// At the rate r = 1 / stride, the frequencies k r + f and k r - f are taken for f, for every whole k.
bool SamplingTerms::is_alias_free(Index stride) const {
  const auto steps = static_cast<double>(stride);
  return std::ranges::all_of(wanted, [&](double f) {
    const bool has_shifted = std::max(emitted.high - f, f - emitted.low) * steps >= 1;
    const bool has_mirrored = std::floor((emitted.high + f) * steps) >= (emitted.low + f) * steps;
    return !has_shifted && !has_mirrored;
  });
}

Index bandpass_stride(const SamplingTerms& terms) {
  constexpr double kLeastGain = 0.02;
  constexpr Index kLongEnough = 960;
  Index best = terms.lowpass_stride;
  if (terms.are_points && best < kShortestFastPass) return best;
  double least = sampling_overhead(terms, best) - kLeastGain;
  for (Index stride = best + 1; stride <= std::min(terms.longest_stride, kLongEnough); ++stride) {
    // A small grid on a GPU takes several passes in one launch, if they are of equal length.
    if (stride > kShortestFastPass && stride % 4 != 0) continue;
    if (terms.are_points && stride % terms.lowpass_stride != 0) continue;
    const double overhead = sampling_overhead(terms, stride);
    if (overhead >= least || !terms.is_alias_free(stride)) continue;
    best = stride;
    least = overhead;
  }
  return best;
}

}  // namespace wavetile
