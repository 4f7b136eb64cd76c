// Cuts the domain into trapezoids, tile by tile, and joins their borders between metal and open space end to end.
#include "solver/resolution/protrusions.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "solver/geometry/continuation.h"
#include "solver/geometry/point_index.h"
#include "solver/geometry/trapezoid_map.h"

namespace wavetile {
namespace {

// In cells. It is no round number, so that no drawn edge lies on the side of a tile.
constexpr double kTileInset = 1e-3 * std::numbers::sqrt2;

struct MetalSegment {
  Edge edge;  // the metal is on its right
  int material = 0;
};

// The sides of the tiles along an axis. They span one whole period, or stop just short of the domain's edges.
std::vector<double> tile_sides(const Axis& axis) {
  constexpr double kTile = 64;
  const auto [low, high] = domain_in_cells(axis);
  std::vector<double> sides{low + kTileInset};
  while (sides.back() + kTile < high - 2 * kTileInset) sides.push_back(sides.back() + kTile);
  sides.push_back(high + (axis.is_periodic() ? kTileInset : -kTileInset));
  return sides;
}

std::vector<MetalSegment> metal_segments(const Grid& grid, const Drawing& drawing, const std::vector<bool>& is_metal) {
  constexpr std::size_t kMostSegments = 20'000;
  const std::vector<double> xs = tile_sides(grid.x), ys = tile_sides(grid.y);
  std::vector<MetalSegment> segments;
  TrapezoidMap trapezoids;
  for (std::size_t n = 0; n < (xs.size() - 1) * (ys.size() - 1) && segments.size() < kMostSegments; ++n) {
    const std::size_t i = n % (xs.size() - 1), j = n / (xs.size() - 1);
    const Point origin{xs[i], ys[j]}, end{xs[i + 1], ys[j + 1]};
    const LocalGeometry local = drawing.local_geometry(Box{origin, end}.grown(kTileInset / 2));
    if (local.is_uniform() || !local.rasters().empty() || !local.may_hold(is_metal)) continue;
    if (local.edge_count() > static_cast<int>(kMostSegments)) break;
    trapezoids.cut(local, origin, Box{{}, end - origin});
    for (const auto& [first, second, edge] : trapezoids.find_borders()) {
      const int left = trapezoids.pieces()[first].material, right = trapezoids.pieces()[second].material;
      const Point from = origin + edge.from, to = origin + edge.to;
      if (is_metal[left] == is_metal[right] || std::hypot(to.x - from.x, to.y - from.y) < kSliver) continue;
      segments.push_back(is_metal[right] ? MetalSegment{{from, to}, right} : MetalSegment{{to, from}, left});
    }
  }
  return segments;
}

class ProtrusionTracer {
 public:
  ProtrusionTracer(const Grid& grid, std::vector<MetalSegment> segments)
      : grid_(grid), segments_(std::move(segments)), next_(segments_.size()), is_traced_(segments_.size()) {
    const PointIndex starts(segments_, [&](const MetalSegment& segment) { return wrapped(segment.edge.from); });
    for (int k = 0; k < std::ssize(segments_); ++k) {
      const Point joint = wrapped(segments_[k].edge.to);
      double least = kJoined;
      starts.for_each_candidate(joint, kJoined, [&](int other) {
        const Point gap = wrapped(segments_[other].edge.from) - joint;
        if (other == k || std::hypot(gap.x, gap.y) >= least) return;
        least = std::hypot(gap.x, gap.y);
        next_[k] = other;
      });
    }
  }

  std::vector<Protrusion> trace() && {
    std::vector<bool> follows_any(segments_.size()), continues_one(segments_.size());
    for (int k = 0; k < std::ssize(segments_); ++k) {
      if (!next_[k]) continue;
      follows_any[*next_[k]] = true;
      if (goes_on(k)) continues_one[*next_[k]] = true;
    }
    // What the first pass leaves is closed.
    for (const bool is_closed : {false, true}) {
      for (int k = 0; k < std::ssize(segments_); ++k) {
        if (!is_traced_[k] && continues_one[k] == is_closed)
          trace_from(k, follows_any[k] || is_at_wall(segments_[k].edge.from));
      }
    }
    return std::move(found_);
  }

 private:
  static constexpr double kJoined = 1e-6;  // cells
  // In radians. The chords of an arc turn by less.
  static constexpr double kLeastCorner = 0.25;

  // The same for a point and its periodic images.
  [[nodiscard]] Point wrapped(Point point) const {
    return in_first_period(point + std::numbers::sqrt3 * Point{kTileInset, kTileInset}, grid_);
  }
  [[nodiscard]] Point way(int segment) const { return segments_[segment].edge.to - segments_[segment].edge.from; }
  [[nodiscard]] double turn_after(int segment) const {
    const Point in = way(segment), out = way(*next_[segment]);
    return std::atan2(wedge(out, in), dot(out, in));
  }
  // Whether the surface goes on with no inner corner.
  [[nodiscard]] bool goes_on(int segment) const { return next_[segment] && turn_after(segment) > -kLeastCorner; }
  [[nodiscard]] bool is_at_wall(Point point) const {
    const auto is_at = [](const Axis& axis, double place) {
      const auto [low, high] = domain_in_cells(axis);
      return !axis.is_periodic() && ((axis.pml_low == 0 && place < low + 2 * kTileInset) ||
                                     (axis.pml_high == 0 && place > high - 2 * kTileInset));
    };
    return is_at(grid_.x, point.x) || is_at(grid_.y, point.y);
  }

  void trace_from(int first, bool has_start) {
    constexpr double kStraight = 1e-4;  // radians
    const Point start = segments_[first].edge.from;
    Protrusion protrusion{{start, start}, 0, segments_[first].material};
    Outline& vertices = protrusion.vertices;
    int last = first;
    for (;; last = *next_[last]) {
      is_traced_[last] = true;
      vertices.back() = vertices.back() + way(last);
      if (!goes_on(last)) break;
      protrusion.turn += turn_after(last);
      protrusion.has_corner |= turn_after(last) > kLeastCorner;
      if (std::abs(turn_after(last)) > kStraight) vertices.push_back(vertices.back());
      if (is_traced_[*next_[last]]) break;
    }
    if (goes_on(last) && next_[last] == first) {
      // A surface that closes with no net turn runs on from period to period.
      if (protrusion.turn < kPi) return;
      protrusion.is_closed = true;
      vertices.pop_back();
      const Outline lap(vertices.begin() + 1, vertices.end());
      vertices.insert(vertices.end(), lap.begin(), lap.end());
    }
    if (has_start && (next_[last] || is_at_wall(segments_[last].edge.to))) found_.push_back(std::move(protrusion));
  }

  const Grid& grid_;
  std::vector<MetalSegment> segments_;
  std::vector<std::optional<int>> next_;  // the segment that starts where each one ends
  std::vector<bool> is_traced_;
  std::vector<Protrusion> found_;
};

}  // namespace

std::vector<Protrusion> find_protrusions(const Grid& grid, const Drawing& drawing, const std::vector<bool>& is_metal) {
  return ProtrusionTracer(grid, metal_segments(grid, drawing, is_metal)).trace();
}

}  // namespace wavetile
