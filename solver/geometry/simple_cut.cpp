// Clips the outline to the window, checks that it is the graph of a function of x or of y, and sums the area on its
// left.
#include "solver/geometry/simple_cut.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "solver/geometry/outline.h"

namespace wavetile {
namespace {

// Areas and widths under this are too near to slivers, whose rules are TrapezoidMap's.
constexpr double kDoubtful = 100 * kSliver;

bool lies_along_a_side(const Edge& edge, const ConvexWindow& window) {
  return std::ranges::any_of(window.sides(), [&](const HalfPlane& side) {
    return std::max(side.depth(edge.from), side.depth(edge.to)) <= kSliver;
  });
}

// A point of a window's border.
struct BorderPlace {
  Point inward;      // the normal of its side
  double swept = 0;  // ∫ p × dp along the border, from the first corner to here
};

std::optional<BorderPlace> place_on_border(Point point, const ConvexWindow& window) {
  const std::span<const Point> corners = window.corners();
  double swept = 0;
  for (std::size_t k = 0; k < corners.size(); ++k) {
    if (k > 0) swept += wedge(corners[k - 1], corners[k]);
    const HalfPlane& side = window.sides()[k];
    if (side.depth(point) <= kSliver) return BorderPlace{side.normal, swept + wedge(corners[k], point)};
  }
  return std::nullopt;
}

// Follows the edges from one to the next, and notes along which axes they are the graph of a function. A graph cannot
// cross itself, and has one winding number all along each of its two sides.
class GraphWalk {
 public:
  void step(Point along) {
    least_ = {std::min(least_.x, along.x), std::min(least_.y, along.y)};
    most_ = {std::max(most_.x, along.x), std::max(most_.y, along.y)};
  }
  void follow(Point along) {
    step(along);
    if (dot(along, along) < kDoubtful * kDoubtful) return;
    if (dot(last_, along) < 0) {
      is_over_x_ &= std::abs(last_.x + along.x) > kDoubtful;
      is_over_y_ &= std::abs(last_.y + along.y) > kDoubtful;
    }
    last_ = along;
  }
  // A graph over x that leaves at the top must come back from the top, and so on.
  void leave_and_return(const BorderPlace& exit, const BorderPlace& entry) {
    is_over_x_ &= exit.inward.y * entry.inward.y > 0;
    is_over_y_ &= exit.inward.x * entry.inward.x > 0;
  }
  [[nodiscard]] bool is_graph() const {
    return (is_over_x_ && (least_.x == 0 || most_.x == 0)) || (is_over_y_ && (least_.y == 0 || most_.y == 0));
  }

 private:
  Point least_, most_, last_;
  bool is_over_x_ = true, is_over_y_ = true;
};

// Twice the area on the left of the edges, up to a multiple of twice the window's. It is ∮ p × dp along each stretch of
// edges, and back along the border.
std::optional<double> twice_left_area(std::span<const Edge> edges, const ConvexWindow& window) {
  GraphWalk walk;
  double sum = 0;
  std::optional<BorderPlace> exit;
  for (std::size_t k = 0; k < edges.size();) {
    const std::optional<BorderPlace> entry = place_on_border(edges[k].from, window);
    if (!entry) return std::nullopt;
    if (exit) {
      walk.step(edges[k].from - edges[k - 1].to);
      walk.leave_and_return(*exit, *entry);
    }
    do {
      sum += wedge(edges[k].from, edges[k].to);
      walk.follow(edges[k].to - edges[k].from);
    } while (++k < edges.size() && edges[k].from == edges[k - 1].to);
    exit = place_on_border(edges[k - 1].to, window);
    if (!exit) return std::nullopt;
    sum += entry->swept - exit->swept;
  }
  return walk.is_graph() ? std::optional(sum) : std::nullopt;
}

}  // namespace

void SimpleCut::add_edges(const Chain& chain, Point origin, const ConvexWindow& window) {
  if (chain.size == 0) return;
  Point from = chain.vertex(0) - origin;
  bool was_inside = window.holds(from, kSliver);
  for (int k = 1; k <= chain.size; ++k) {
    const Point to = chain.vertex(k) - origin;
    const bool is_inside = window.holds(to, kSliver);
    if (was_inside && is_inside) {
      if (from != to) edges_.emplace_back(from, to);
    } else if (const std::optional<Edge> edge = window.clipped({from, to})) {
      if (was_inside || is_inside || !lies_along_a_side(*edge, window)) edges_.emplace_back(edge->from, edge->to);
    }
    from = to;
    was_inside = is_inside;
  }
}

[[gnu::flatten]] bool SimpleCut::cut(const LocalGeometry& local, Point origin, const ConvexWindow& window,
                                     const Box& bounds) {
  edges_.clear();
  for (const LocalGeometry::KeptChain& kept : local.chains())
    add_edges(kept.chain.meeting(bounds.moved(origin)), origin, window);
  if (edges_.empty()) return true;
  if (edges_.back().to == edges_.front().from) {
    // The outline's first vertex is in the window, so its last edges belong in front.
    const auto gap = std::ranges::adjacent_find(edges_, [](const Edge& a, const Edge& b) { return a.to != b.from; });
    if (gap != edges_.end()) std::ranges::rotate(edges_, gap + 1);
  }
  const std::optional<double> twice = twice_left_area(edges_, window);
  if (!twice) return false;
  const double whole = area_of(window.corners()), share = *twice / (2 * whole);
  left_share_ = share - static_cast<double>(static_cast<Index>(share)) + (share < 0 ? 1 : 0);
  return std::min(left_share_, 1 - left_share_) * whole > kDoubtful;
}

std::array<int, 2> SimpleCut::find_materials(const LocalGeometry& local, Point origin) const {
  const auto extent = [](const Edge& edge) {
    return std::abs(edge.to.x - edge.from.x) + std::abs(edge.to.y - edge.from.y);
  };
  const Edge longest = std::ranges::max(edges_, {}, extent);
  const Point aside = kSliver / extent(longest) * Point{longest.from.y - longest.to.y, longest.to.x - longest.from.x};
  return local.materials_beside(origin + 0.5 * (longest.from + longest.to) + aside, true);
}

}  // namespace wavetile
