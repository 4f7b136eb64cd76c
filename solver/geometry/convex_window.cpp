// Makes windows from their corners, and halves them.
#include "solver/geometry/convex_window.h"

namespace wavetile {

void ConvexWindow::assign(std::span<const Point> corners) {
  count_ = corners.size();
  for (std::size_t k = 0; k < count_; ++k) {
    corners_[k] = corners[k];
    sides_[k] = HalfPlane::left_of(corners[k], corners[k + 1 < count_ ? k + 1 : 0] - corners[k]);
  }
}

Point ConvexWindow::centre() const {
  Point sum;
  for (const Point corner : corners()) sum = sum + corner;
  return 1 / static_cast<double>(count_) * sum;
}

// The sides keep their lines, since a short side's direction cannot be found again from its corners.
ConvexWindow ConvexWindow::part_in(const HalfPlane& half) const {
  constexpr double kOnTheLine = 1e-11;
  ConvexWindow part;
  const auto add = [&](Point corner, const HalfPlane& side) {
    if (part.count_ == kMostCorners) return;
    part.corners_[part.count_] = corner;
    part.sides_[part.count_++] = side;
  };
  for (std::size_t k = 0; k < count_; ++k) {
    const Point from = corners_[k], to = corners_[(k + 1) % count_];
    const double here = half.depth(from), next = half.depth(to);
    const bool leaves = next < -kOnTheLine;
    if (here >= -kOnTheLine) add(from, here <= kOnTheLine && leaves ? half : sides_[k]);
    if (std::min(here, next) < -kOnTheLine && std::max(here, next) > kOnTheLine)
      add(from + here / (here - next) * (to - from), leaves ? half : sides_[k]);
  }
  return part;
}

}  // namespace wavetile
