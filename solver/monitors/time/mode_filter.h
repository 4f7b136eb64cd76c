// A linear filter that takes one mode's amplitude from a ringing signal, once the poles of its modes are known.
#pragma once

#include <span>
#include <vector>

#include "kernels/portable.h"
#include "solver/model/constants.h"

namespace wavetile {

// Weights w(n) for the samples 0 <= n < `count`, such that Σ w(n) (s(n) - s(n - 1)) is the amplitude a of the term
// a exp(-i pole n) in s, for poles[wanted]. They cancel the other poles' terms however near those are, and anything
// else that lies over three frequency bins away is weakened by 47 dB, and by 30 dB more for each octave. w(0) is 0.
//
// Poles are in radians a sample. Each stands also for its mirror image, -conj(pole), which a real field has too.
std::vector<Complex> mode_filter(std::span<const Complex> poles, Index wanted, Index count);

}  // namespace wavetile
