// Finds a model's plane wave at a fixed angle, and the way in which it leans.
#include "solver/model/fixed_angle.h"

#include <algorithm>
#include <cmath>

#include "solver/model/constants.h"

namespace wavetile {

std::optional<FixedAngle> fixed_angle_of(const Model& model) {
  for (std::size_t index = 0; index < model.sources.size(); ++index) {
    const SourceSpec& source = model.sources[index];
    const auto* wave = std::get_if<PlaneWaveSpec>(&source.kind);
    if (wave == nullptr || !source.place.is_line() || wave->angle.value_or(0) == 0) continue;
    // A turn counter-clockwise takes +x toward +y, and +y toward -x.
    const int sign = (wave->direction ? sign_of(*wave->direction) : 1) * (source.place.fixes_x() ? 1 : -1);
    return FixedAngle{index, sign * std::sin(*wave->angle * kPi / 180)};
  }
  return std::nullopt;
}

std::vector<double> rising_frequencies(std::vector<double> frequencies) {
  std::ranges::sort(frequencies);
  frequencies.erase(std::ranges::unique(frequencies).begin(), frequencies.end());
  return frequencies;
}

}  // namespace wavetile
