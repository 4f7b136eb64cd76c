// A summary of the commonest local geometry: one surface that bends only a little. It tells at once what is in a box
// that is clear of the surface, as most boxes near a surface are.
#pragma once

#include <array>
#include <cmath>
#include <optional>

#include "solver/geometry/local_geometry.h"

namespace wavetile {

class GentleSurface {
 public:
  // Returns nothing unless the geometry's edges form one path across its box, and all run within 45 degrees of its
  // chord.
  [[nodiscard]] static std::optional<GentleSurface> of(const LocalGeometry& local);

  // On its left and on its right.
  [[nodiscard]] const std::array<int, 2>& materials() const { return materials_; }
  // The material of a box that is within the geometry's, if the surface is sure to miss it.
  [[nodiscard]] std::optional<int> material_of(const Box& box) const {
    const Point size = box.high - box.low;
    const double depth = chord_.depth(0.5 * (box.low + box.high));
    const double reach = (std::abs(chord_.normal.x) * size.x + std::abs(chord_.normal.y) * size.y) / 2;
    if (depth - reach > depths_.high) return materials_[0];
    if (depth + reach < depths_.low) return materials_[1];
    return std::nullopt;
  }

 private:
  HalfPlane chord_;
  Interval depths_;  // the surface keeps within these distances to the left of its chord
  std::array<int, 2> materials_{};
};

}  // namespace wavetile
