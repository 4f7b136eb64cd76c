// Clips the edges to a window, and sweeps them from bottom to top into rows of trapezoids.
#include "solver/geometry/trapezoid_map.h"

#include <algorithm>
#include <limits>
#include <optional>
#include <utility>

#include "solver/geometry/window_halving.h"

namespace wavetile {
namespace {

Edge pointing_up(const Edge& edge) { return edge.from.y <= edge.to.y ? edge : Edge{edge.to, edge.from}; }

// A side of a piece that lies on a line.
struct SideOnLine {
  Interval span;  // along the line
  int piece = 0;
};

// The sides of the pieces from `first` to `end` that lie on a line, in their order along it.
std::vector<SideOnLine> sides_on(const HalfPlane& line, std::span<const TrapezoidMap::Piece> pieces, int first,
                                 int end) {
  std::vector<SideOnLine> sides;
  for (int k = first; k < end; ++k) {
    const auto& [material, y, bottom, top] = pieces[k];
    Interval span{std::numeric_limits<double>::infinity(), -std::numeric_limits<double>::infinity()};
    for (const Point corner : {Point{bottom.low, y.low}, {bottom.high, y.low}, {top.high, y.high}, {top.low, y.high}}) {
      if (std::abs(line.depth(corner)) > 2 * kSliver) continue;
      span = {std::min(span.low, dot(corner, line.along())), std::max(span.high, dot(corner, line.along()))};
    }
    if (span.length() > kSliver) sides.push_back({span, k});
  }
  std::ranges::sort(sides, {}, [](const SideOnLine& side) { return std::pair(side.span.low, side.piece); });
  return sides;
}

}  // namespace

void TrapezoidMap::cut(const LocalGeometry& local, Point origin, const Box& window) {
  box_window_.assign(window);
  cut(local, origin, box_window_);
}

void TrapezoidMap::cut(const LocalGeometry& local, Point origin, const ConvexWindow& window) {
  pieces_.clear();
  seams_.clear();
  part_ends_.clear();
  if (parts_.empty()) parts_.emplace_back();
  parts_[0].assign_part(local, Box::around(window.corners()).moved(origin));
  cut_part(0, origin, window);
}

// parts_[level] is the geometry of the window.
void TrapezoidMap::cut_part(std::size_t level, Point origin, const ConvexWindow& window) {
  constexpr std::size_t kMostInAWindow = 32, kMostInAHalf = 10, kMostLevels = 100;
  clip_edges(parts_[level], origin, window);
  const bool is_crowded = edges_.size() > (level == 0 ? kMostInAWindow : kMostInAHalf) && level < kMostLevels;
  const std::optional<HalfPlane> line = is_crowded ? halving_line(window, edges_) : std::nullopt;
  if (!line) {
    add_rows(parts_[level], origin, window);
    return;
  }
  if (parts_.size() == level + 1) parts_.emplace_back();
  const auto cut_half = [&](const HalfPlane& side) {
    const ConvexWindow half = window.part_in(side);
    parts_[level + 1].assign_part(parts_[level], half, origin);
    cut_part(level + 1, origin, half);
    return static_cast<int>(pieces_.size());
  };
  const auto first = static_cast<int>(pieces_.size());
  const int middle = cut_half(*line), end = cut_half(line->opposite());
  seams_.push_back({*line, first, middle, end});
}

void TrapezoidMap::clip_edges(const LocalGeometry& part, Point origin, const ConvexWindow& window) {
  edges_.clear();
  for (const LocalGeometry::KeptChain& kept : part.chains()) {
    for (int k = 0; k < kept.chain.size; ++k) {
      const auto [from, to] = kept.chain.edge(k);
      if (const auto inside = window.clipped(pointing_up({from - origin, to - origin}))) edges_.push_back(*inside);
    }
  }
}

void TrapezoidMap::add_rows(const LocalGeometry& part, Point origin, const ConvexWindow& window) {
  levels_.clear();
  for (const Raster& raster : part.rasters()) {
    const auto [low, high] = Box::around(window.corners());
    for (const double x : raster.x_lines()) {
      if (const auto inside = window.clipped({{x - origin.x, low.y}, {x - origin.x, high.y}}))
        edges_.push_back(*inside);
    }
    for (const double y : raster.y_lines()) levels_.push_back(std::clamp(y - origin.y, low.y, high.y));
  }
  for (const auto& [from, to] : edges_) {
    levels_.push_back(from.y);
    levels_.push_back(to.y);
  }
  add_crossings();
  Point last = window.corners().back();
  for (const Point corner : window.corners()) {
    if (corner.y != last.y) {
      edges_.push_back(pointing_up({last, corner}));
      levels_.push_back(corner.y);
    }
    last = corner;
  }
  std::ranges::sort(levels_);
  for (std::size_t k = 1; k < levels_.size(); ++k) {
    if (levels_[k] - levels_[k - 1] > kSliver) add_row(part, {levels_[k - 1], levels_[k]}, origin);
  }
  part_ends_.push_back(static_cast<int>(pieces_.size()));
}

// Adds the height of each crossing of two edges to levels_, so that no edges cross within a row.
void TrapezoidMap::add_crossings() {
  for (std::size_t k = 1; k < edges_.size(); ++k) {
    const auto [from, to] = edges_[k];
    for (const Edge& other : std::span(edges_).first(k)) {
      if (other.to.y <= from.y || to.y <= other.from.y) continue;
      const Point along = other.to - other.from;
      const double before = wedge(along, from - other.from), after = wedge(along, to - other.from);
      if (before * after >= 0) continue;
      const double level = from.y + before / (before - after) * (to.y - from.y);
      if (other.from.y < level && level < other.to.y) levels_.push_back(level);
    }
  }
}

void TrapezoidMap::add_row(const LocalGeometry& part, Interval y, Point origin) {
  cuts_.clear();
  for (const auto& [from, to] : edges_) {
    if (from.y > y.middle() || to.y < y.middle()) continue;
    const double slope = (to.x - from.x) / (to.y - from.y);
    cuts_.push_back({from.x + slope * (y.low - from.y), from.x + slope * (y.high - from.y)});
  }
  std::ranges::sort(cuts_, {}, [](const Interval& cut) { return cut.low + cut.high; });
  const std::size_t row_start = pieces_.size();
  for (std::size_t k = 1; k < cuts_.size(); ++k) {
    const Interval left = cuts_[k - 1], right = cuts_[k];
    if (right.middle() - left.middle() <= kSliver) continue;
    const int material = part.material_at(origin + Point{(left.middle() + right.middle()) / 2, y.middle()});
    if (pieces_.size() > row_start && pieces_.back().material == material) {
      pieces_.back().bottom.high = right.low;
      pieces_.back().top.high = right.high;
    } else {
      pieces_.push_back({material, y, {left.low, right.low}, {left.high, right.high}});
    }
  }
}

std::span<const TrapezoidMap::Border> TrapezoidMap::find_borders() {
  borders_.clear();
  for (int first = 0; const int end : part_ends_) add_borders_of_rows(std::exchange(first, end), end);
  for (const Seam& seam : seams_) add_borders_of(seam);
  return borders_;
}

void TrapezoidMap::add_borders_of_rows(int first, int end) {
  int first_below = first, row = first;
  for (int k = first + 1; k < end; ++k) {
    const Piece& piece = pieces_[k];
    if (piece.y == pieces_[row].y) {
      borders_.push_back({k - 1, k, {{piece.bottom.low, piece.y.low}, {piece.top.low, piece.y.high}}});
    } else {
      first_below = row;
      row = k;
    }
    while (first_below < row && pieces_[first_below].top.high < piece.bottom.low) ++first_below;
    for (int below = first_below; below < row && pieces_[below].top.low < piece.bottom.high; ++below) {
      const double low = std::max(piece.bottom.low, pieces_[below].top.low);
      const double high = std::min(piece.bottom.high, pieces_[below].top.high);
      if (high - low > kSliver) borders_.push_back({k, below, {{low, piece.y.low}, {high, piece.y.low}}});
    }
  }
}

void TrapezoidMap::add_borders_of(const Seam& seam) {
  const std::vector<SideOnLine> lefts = sides_on(seam.line, pieces_, seam.first, seam.middle);
  const std::vector<SideOnLine> rights = sides_on(seam.line, pieces_, seam.middle, seam.end);
  const auto at = [&](double place) { return seam.line.level * seam.line.normal + place * seam.line.along(); };
  for (auto left = lefts.begin(), right = rights.begin(); left != lefts.end() && right != rights.end();) {
    const double low = std::max(left->span.low, right->span.low), high = std::min(left->span.high, right->span.high);
    if (high - low > kSliver) borders_.push_back({left->piece, right->piece, {at(low), at(high)}});
    ++(left->span.high < right->span.high ? left : right);
  }
}

}  // namespace wavetile
