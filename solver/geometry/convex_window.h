// A small convex polygon through which a drawing is looked at, and the clipping of edges to it.
#pragma once

#include <array>
#include <cmath>
#include <optional>
#include <span>

#include "solver/geometry/chain.h"

namespace wavetile {

// A piece thinner than this, in cells, comes from the rounding of two edges that were meant to coincide.
inline constexpr double kSliver = 1e-8;

// The points to the left of a directed line.
struct HalfPlane {
  Point normal;  // of unit length, pointing in
  double level = 0;

  [[nodiscard]] static HalfPlane left_of(Point point, Point along) {
    const Point normal = 1 / std::sqrt(dot(along, along)) * Point{-along.y, along.x};
    return {normal, dot(normal, point)};
  }
  [[nodiscard]] HalfPlane opposite() const { return {-1 * normal, -level}; }
  [[nodiscard]] Point along() const { return {normal.y, -normal.x}; }
  // The distance from the line, which is positive inside.
  [[nodiscard]] double depth(Point point) const { return dot(normal, point) - level; }
};

class ConvexWindow {
 public:
  static constexpr std::size_t kMostCorners = 12;

  ConvexWindow() = default;
  void assign(const Box& box);
  // The corners go counter-clockwise.
  void assign(std::span<const Point> corners);

  [[nodiscard]] std::span<const Point> corners() const { return std::span(corners_).first(count_); }
  // Side k leads from corner k to the next.
  [[nodiscard]] std::span<const HalfPlane> sides() const { return std::span(sides_).first(count_); }
  [[nodiscard]] Point centre() const;
  // Whether a point is further than `inset` inside every side.
  [[nodiscard]] bool holds(Point point, double inset) const {
    double least = std::min(
        {sides_[0].depth(point), sides_[1].depth(point), sides_[2].depth(point), sides_[count_ - 1].depth(point)});
    for (std::size_t k = 3; k + 1 < count_; ++k) least = std::min(least, sides_[k].depth(point));
    return least > inset;
  }
  // The part of an edge that is further than `inset` inside. An end that is not cut off keeps its bits.
  [[nodiscard]] std::optional<Edge> clipped(const Edge& edge, double inset = 0) const;
  // The part that lies in a half plane. The window must reach into it, and have under kMostCorners corners.
  [[nodiscard]] ConvexWindow part_in(const HalfPlane& half) const;

 private:
  std::size_t count_ = 0;
  std::array<Point, kMostCorners> corners_;
  std::array<HalfPlane, kMostCorners> sides_;
};

inline void ConvexWindow::assign(const Box& box) {
  const auto [low, high] = box;
  count_ = 4;
  corners_[0] = low;
  corners_[1] = {high.x, low.y};
  corners_[2] = high;
  corners_[3] = {low.x, high.y};
  sides_[0] = {{0, 1}, low.y};
  sides_[1] = {{-1, 0}, -high.x};
  sides_[2] = {{0, -1}, -high.y};
  sides_[3] = {{1, 0}, low.x};
}

// Each side narrows the range of the parameter along the edge.
inline std::optional<Edge> ConvexWindow::clipped(const Edge& edge, double inset) const {
  double enter = 0, leave = 1;
  for (const HalfPlane& side : sides()) {
    const double from_depth = side.depth(edge.from) - inset, to_depth = side.depth(edge.to) - inset;
    if (from_depth <= 0 && to_depth <= 0) return std::nullopt;
    if (from_depth < 0) enter = std::max(enter, from_depth / (from_depth - to_depth));
    if (to_depth < 0) leave = std::min(leave, from_depth / (from_depth - to_depth));
  }
  if (enter >= leave) return std::nullopt;
  const Point along = edge.to - edge.from;
  return Edge{edge.from + enter * along, leave == 1 ? edge.to : edge.from + leave * along};
}

}  // namespace wavetile
