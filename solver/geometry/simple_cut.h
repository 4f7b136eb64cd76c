// The usual case of a window on a drawing: one outline runs through it without turning back, and parts two materials.
// Their areas then follow from Green's theorem, in a small share of the time that a TrapezoidMap takes.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "solver/geometry/local_geometry.h"

namespace wavetile {

class SimpleCut {
 public:
  // Returns false if the window is not of that kind, or rounding leaves that in doubt. `local` must have one outline.
  // The window, which lies within `bounds`, and the results are measured from `origin`.
  [[nodiscard]] bool cut(const LocalGeometry& local, Point origin, const ConvexWindow& window, const Box& bounds);

  // The outline within the window. It may leave and come back, and is empty if it misses the window.
  [[nodiscard]] std::span<const Edge> edges() const { return edges_; }
  // These two need edges. The share of the window that is on their left, and the materials on their left and right.
  [[nodiscard]] double left_share() const { return left_share_; }
  [[nodiscard]] std::array<int, 2> find_materials(const LocalGeometry& local, Point origin) const;

 private:
  void add_edges(const Chain& chain, Point origin, const ConvexWindow& window);

  std::vector<Edge> edges_;
  double left_share_ = 0;
};

}  // namespace wavetile
