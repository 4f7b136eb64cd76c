// Edges, and monotone chains of them. Along such a chain neither x nor y turns back, so its two ends give its bounding
// box, and bisection finds its part in a box or its crossing with a line, however many edges it has.
#pragma once

#include <cmath>

#include "solver/geometry/box.h"

namespace wavetile {

// A directed straight segment of an outline.
struct Edge {
  Point from, to;

  // Whether the edge passes through the box or touches it.
  [[nodiscard]] bool meets(const Box& box) const;
  [[nodiscard]] Point nearest_to(Point point) const {
    const Point along = to - from;
    return along == Point{} ? from : from + std::clamp(dot(point - from, along) / dot(along, along), 0.0, 1.0) * along;
  }
};

// A view of consecutive edges of a Contour, moved by an offset.
struct Chain {
  const Point* points = nullptr;
  Point offset;
  int size = 0;  // the number of edges

  // From 0 to `size`. The vertices -1 and `size` + 1 are the contour's next ones beyond the two ends.
  [[nodiscard]] Point vertex(int k) const { return points[k] + offset; }
  [[nodiscard]] Edge edge(int k) const { return {vertex(k), vertex(k + 1)}; }
  [[nodiscard]] Chain part(int first, int end) const { return {points + first, offset, end - first}; }
  [[nodiscard]] Box bounds() const {
    const Point a = vertex(0), b = vertex(size);
    return {{std::min(a.x, b.x), std::min(a.y, b.y)}, {std::max(a.x, b.x), std::max(a.y, b.y)}};
  }
  // The edges that meet the box. There may be none.
  [[nodiscard]] Chain meeting(const Box& box) const;
  // 1 if it crosses the ray from `point` toward +x on its way up, -1 if on its way down, and otherwise 0. The sum over
  // a closed outline is its winding number.
  [[nodiscard]] int ray_crossing(Point point) const;

 private:
  // The first vertex from `first` on that lacks a property, or else `size` + 1. No later vertex may have it. A scan is
  // quicker than bisection over the last few.
  template <class Holds>
  [[nodiscard]] int first_without(int first, Holds holds) const {
    constexpr int kLongestScan = 24;
    for (int count = size + 1 - first; count > kLongestScan; count -= count / 2)
      first += holds(vertex(first + count / 2)) ? count / 2 : 0;
    while (first <= size && holds(vertex(first))) ++first;
    return first;
  }
};

inline bool Edge::meets(const Box& box) const {
  if (std::max(from.x, to.x) < box.low.x || std::min(from.x, to.x) > box.high.x || std::max(from.y, to.y) < box.low.y ||
      std::min(from.y, to.y) > box.high.y) {
    return false;
  }
  // The box's middle is no further from the edge's line than its corners reach.
  const Point along = to - from, size = box.high - box.low;
  return std::abs(wedge(along, (box.low - from) + (box.high - from))) <=
         std::abs(along.x) * size.y + std::abs(along.y) * size.x;
}

inline Chain Chain::meeting(const Box& box) const {
  if (!bounds().touches(box)) return {};
  // These mirror the chain so that both its coordinates rise.
  const double right = points[size].x < points[0].x ? -1 : 1, up = points[size].y < points[0].y ? -1 : 1;
  const Point entry{std::min(right * box.low.x, right * box.high.x), std::min(up * box.low.y, up * box.high.y)};
  const Point exit{std::max(right * box.low.x, right * box.high.x), std::max(up * box.low.y, up * box.high.y)};
  const auto is_before = [&](Point p) { return std::min(right * p.x - entry.x, up * p.y - entry.y) < 0; };
  const auto is_not_past = [&](Point p) { return std::max(right * p.x - exit.x, up * p.y - exit.y) <= 0; };
  const int first = is_before(vertex(0)) ? first_without(1, is_before) - 1 : 0;
  const int end = is_not_past(vertex(size)) ? size : first_without(first, is_not_past);
  if (end <= first || (end == first + 1 && !edge(first).meets(box))) return {};
  return part(first, end);
}

inline int Chain::ray_crossing(Point point) const {
  const Point first = vertex(0), last = vertex(size);
  const bool rises = last.y > point.y;
  if (rises == (first.y > point.y) || std::max(first.x, last.x) < point.x) return 0;
  if (std::min(first.x, last.x) <= point.x) {
    const auto [from, to] = edge(first_without(1, [&](Point p) { return (p.y > point.y) != rises; }) - 1);
    if (rises != (wedge(to - from, point - from) > 0)) return 0;
  }
  return rises ? 1 : -1;
}

}  // namespace wavetile
