// Phase factors that are exact for any number of samples, and have the same bits on every device.
#pragma once

#include <cmath>
#include <cstdint>

#include "kernels/portable.h"

namespace wavetile {

// An angle in units of 2^-64 of a full turn. Whole turns wrap around, so any multiple of an angle is exact.
using Turns = std::uint64_t;

// `turns` must not be negative.
inline Turns to_turns(double turns) { return static_cast<Turns>(std::ldexp(turns - std::floor(turns), 64)); }

struct Phasor {
  double cos, sin;
};

// The FMAs are written out, because GCC 12 fuses a complex product even when it is told not to contract, and a CPU's
// bits would then differ from a GPU's.
WAVETILE_INLINE Phasor operator*(Phasor a, Phasor b) {
  return {std::fma(a.cos, b.cos, -(a.sin * b.sin)), std::fma(a.cos, b.sin, a.sin * b.cos)};
}

// exp(i × angle). The devices' own sines differ in the last bit; this series gives the same on each.
WAVETILE_INLINE Phasor phasor_of(Turns angle) {
  constexpr double kRadiansPerUnit = 6.283185307179586 * 0x1p-64;
  const Turns quadrant = (angle + (Turns{1} << 61)) >> 62;
  const double x = kRadiansPerUnit * static_cast<double>(static_cast<std::int64_t>(angle - (quadrant << 62)));
  const double xx = x * x;
  double cos = 1;
  double sin = 1;
  // Taylor's series by Horner's rule: for |x| <= π/4, what is left out is under 1e-17.
  constexpr double kInverses[] = {1.0 / (16 * 17), 1.0 / (15 * 16), 1.0 / (14 * 15), 1.0 / (13 * 14),
                                  1.0 / (12 * 13), 1.0 / (11 * 12), 1.0 / (10 * 11), 1.0 / (9 * 10),
                                  1.0 / (8 * 9),   1.0 / (7 * 8),   1.0 / (6 * 7),   1.0 / (5 * 6),
                                  1.0 / (4 * 5),   1.0 / (3 * 4),   1.0 / (2 * 3),   1.0 / (1 * 2)};
  for (int term = 0; term < 16; term += 2) {
    sin = std::fma(-xx * kInverses[term], sin, 1.0);
    cos = std::fma(-xx * kInverses[term + 1], cos, 1.0);
  }
  sin *= x;
  const Phasor turned = (quadrant & 1) != 0 ? Phasor{-sin, cos} : Phasor{cos, sin};
  return (quadrant & 2) != 0 ? Phasor{-turned.cos, -turned.sin} : turned;
}

}  // namespace wavetile
