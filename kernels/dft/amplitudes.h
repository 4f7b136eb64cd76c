// Turns a running DFT's sums into complex amplitudes.
#pragma once

#include "kernels/dft/phasor.h"

namespace wavetile {

// The amplitudes of consecutive signals at one angle. Each is linear, over the reals, in its sum's real and imaginary
// parts. A complex signal is two real ones, its "parts".
struct SumsToAmplitudes {
  const double* sums;  // the real part of the first signal's sum
  Index sum_pitch;     // from a sum's real part to its imaginary part
  int parts;
  Index part_pitch;
  Phasor factors[2][2];  // for each part, what its sum's real and imaginary parts are multiplied by

  [[nodiscard]] WAVETILE_INLINE Phasor at(Index n) const {
    const auto of_part = [&](int part) {
      const double real = sums[part * part_pitch + n], imag = sums[part * part_pitch + sum_pitch + n];
      return Phasor{real * factors[part][0].cos + imag * factors[part][1].cos,
                    real * factors[part][0].sin + imag * factors[part][1].sin};
    };
    const Phasor first = of_part(0), second = parts == 2 ? of_part(1) : Phasor{0, 0};
    return {first.cos + second.cos, first.sin + second.sin};
  }
};

// A job of for_each_cell that writes the amplitudes in single precision, as pairs of a real and an imaginary part.
struct WriteAmplitudes {
  SumsToAmplitudes amplitudes;
  float* pairs;

  WAVETILE_INLINE void operator()(Index n, Index /*row*/) const {
    const Phasor value = amplitudes.at(n);
    pairs[2 * n] = static_cast<float>(value.cos);
    pairs[2 * n + 1] = static_cast<float>(value.sin);
  }
};

}  // namespace wavetile
