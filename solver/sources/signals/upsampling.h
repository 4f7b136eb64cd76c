// The interpolation filter that restores a smooth signal from coarse samples, and how coarse those may be.
#pragma once

#include <functional>
#include <vector>

#include "kernels/portable.h"

namespace wavetile {

// Up to this frequency the filter's error is under 1e-7.
inline constexpr double kMostCyclesASample = 0.13;

// The weights of Lagrange interpolation through kUpsamplingTaps samples, at `factor` even steps from the last sample of
// the first half toward the next. That of a tap is at [tap × factor + step].
std::vector<double> upsampling_weights(Index factor);

// The largest power of two, up to `longest`, such that the signal at its multiples gives back the rest to a float's
// rounding. The signal is examined from `first` to `end`, and as far around that as the filter reaches.
Index widest_exact_stride(const std::function<double(Index)>& signal, Index first, Index end, double longest);

}  // namespace wavetile
