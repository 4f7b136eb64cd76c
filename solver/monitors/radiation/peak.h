// The place and the width of the highest peak of a sampled curve.
#pragma once

#include <span>

namespace wavetile {

struct Peak {
  double position = 0;
  double width = 0;  // in full, at half the maximum
};

// `positions` must rise. The top is that of a parabola through three samples. The width is NaN unless the curve falls
// to half on both sides, and both are NaN if no value is above 0.
Peak peak_of(std::span<const double> positions, std::span<const double> values);

// The same for angles in degrees, in any order. Angles that go all round are joined at their ends.
Peak peak_over_angles(std::span<const double> angles, std::span<const double> values);

}  // namespace wavetile
