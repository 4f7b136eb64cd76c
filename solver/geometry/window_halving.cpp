// Tries the lines of a few edges, as in a binary space partition. Lines along an axis would not do: they cannot part
// many long edges that run side by side at a slant.
#include "solver/geometry/window_halving.h"

#include <algorithm>
#include <limits>

namespace wavetile {
namespace {

bool passes_through(const HalfPlane& line, const ConvexWindow& window) {
  constexpr double kThinnestHalf = 100 * kSliver;
  const auto [low, high] = std::ranges::minmax(window.corners(), {}, [&](Point corner) { return line.depth(corner); });
  return line.depth(low) < -kThinnestHalf && line.depth(high) > kThinnestHalf;
}

// The number of edges on each side of the line. One that lies along it is on neither.
std::array<double, 2> edges_on_each_side(const HalfPlane& line, std::span<const Edge> edges) {
  std::array<double, 2> counts{};
  for (const auto& [from, to] : edges) {
    counts[0] += std::max(line.depth(from), line.depth(to)) > kSliver ? 1 : 0;
    counts[1] += std::min(line.depth(from), line.depth(to)) < -kSliver ? 1 : 0;
  }
  return counts;
}

}  // namespace

std::optional<HalfPlane> halving_line(const ConvexWindow& window, std::span<const Edge> edges) {
  if (edges.empty() || window.corners().size() == ConvexWindow::kMostCorners) return std::nullopt;
  const auto all = static_cast<double>(edges.size());
  std::optional<HalfPlane> best;
  double least_cost = std::numeric_limits<double>::infinity();
  for (const double place : {0.5, 0.3, 0.7, 0.1, 0.9}) {
    const auto [from, to] = edges[static_cast<std::size_t>(place * all)];
    const Point along = to - from;
    if (dot(along, along) < kSliver * kSliver) continue;
    for (const HalfPlane& line :
         {HalfPlane::left_of(from, along), HalfPlane::left_of(0.5 * (from + to), {along.y, -along.x})}) {
      const auto [left, right] = edges_on_each_side(line, edges);
      const double cost = left * left + right * right;
      if (std::max(left, right) == all || cost >= least_cost || !passes_through(line, window)) continue;
      best = line;
      least_cost = cost;
    }
    if (least_cost < 0.7 * all * all) break;
  }
  return best;
}

}  // namespace wavetile
