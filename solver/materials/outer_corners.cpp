// Traces the visible outline of the metal near each cell in which it turns sharply.
#include "solver/materials/outer_corners.h"

#include "solver/geometry/point_index.h"
#include "solver/materials/block_geometry.h"
#include "solver/materials/open_parts.h"

namespace wavetile {
namespace {

// In radians. The chords of an arc turn by less, and so little current crowds at such a bend that the cells suffice.
constexpr double kLeastCornerTurn = 0.25;
// In cells.
constexpr double kShortestArm = 0.7;

// The surface of the metal within a window, as segments that have the metal on their right.
class MetalOutline {
 public:
  // A stretch of the outline that leads away from a vertex with no sharp turn.
  struct Side {
    double length = 0;         // in cells, up to OuterCorner::kWidestEnd
    Edge last;                 // its last segment, as far as the side goes, in the direction of the outline
    std::optional<int> sharp;  // the segment that ends at the sharp turn that ends the side, if one does
  };

  MetalOutline(const MaterialTable& table, const Grid& grid) : table_(table), grid_(grid) {}

  void trace(const LocalGeometry& local, Point origin, const Box& window) {
    trapezoids_.cut(local, origin, window);
    segments_.clear();
    for (const auto& [first, second, edge] : trapezoids_.find_borders()) {
      const bool on_left = table_[trapezoids_.pieces()[first].material].is_pec;
      const bool on_right = table_[trapezoids_.pieces()[second].material].is_pec;
      if (on_left != on_right) segments_.push_back(on_right ? edge : Edge{edge.to, edge.from});
    }
    starts_ = PointIndex(segments_, [](const Edge& edge) { return edge.from; });
    ends_ = PointIndex(segments_, [](const Edge& edge) { return edge.to; });
  }

  // The segments that end within a window, in a sharp turn to the right.
  [[nodiscard]] std::vector<int> convex_vertices(const Box& window) const {
    std::vector<int> found;
    for (int k = 0; k < std::ssize(segments_); ++k) {
      if (window.touches({vertex(k), vertex(k)}) && turn_after(k) > kLeastCornerTurn) found.push_back(k);
    }
    return found;
  }

  [[nodiscard]] Point vertex(int segment) const { return segments_[segment].to; }

  // In radians, to the right. It is zero where the outline leaves the window.
  [[nodiscard]] double turn_after(int segment) const {
    const std::optional<int> next = neighbour(segment, true);
    return next ? std::arg(heading(segment) / heading(*next)) : 0;
  }

  // The side that goes forward or backward from the end of a segment.
  [[nodiscard]] Side side_from(int segment, bool is_forward) const {
    Side side;
    std::optional<int> current = is_forward ? neighbour(segment, true) : segment;
    for (std::size_t count = 0; current && !side.sharp && count < segments_.size(); ++count) {
      side.last = segments_[*current];
      const Point along = side.last.to - side.last.from;
      const double length = std::sqrt(dot(along, along)), left = OuterCorner::kWidestEnd - side.length;
      if (length >= left) {
        side.last = is_forward ? Edge{side.last.from, side.last.from + left / length * along}
                               : Edge{side.last.to - left / length * along, side.last.to};
        side.length = OuterCorner::kWidestEnd;
        break;
      }
      side.length += length;
      const std::optional<int> next = neighbour(*current, is_forward), joint = is_forward ? current : next;
      if (joint && std::abs(turn_after(*joint)) > kLeastCornerTurn) side.sharp = joint;
      current = next;
    }
    return side;
  }

 private:
  [[nodiscard]] Complex heading(int segment) const {
    return in_space(segments_[segment].to - segments_[segment].from, grid_);
  }

  // The segment that follows this one, or that comes before it. Where two pieces of metal touch at a point there are
  // two. The one that turns to the left is taken, since it joins the pieces, as the current does.
  [[nodiscard]] std::optional<int> neighbour(int segment, bool is_forward) const {
    constexpr double kSameGap = 1e-3 * kGeometryTolerance;
    std::optional<int> nearest;
    double least = kGeometryTolerance;
    const Point joint = is_forward ? vertex(segment) : segments_[segment].from;
    const auto turn_with = [&](int k) { return (is_forward ? 1 : -1) * std::arg(heading(segment) / heading(k)); };
    (is_forward ? starts_ : ends_).for_each_candidate(joint, kGeometryTolerance, [&](int k) {
      const Point offset = (is_forward ? segments_[k].from : vertex(k)) - joint;
      const double gap = std::hypot(offset.x, offset.y);
      const bool is_tie = nearest && std::abs(gap - least) < kSameGap;
      if (k == segment || (is_tie ? turn_with(k) >= turn_with(*nearest) : gap >= least)) return;
      least = gap;
      nearest = k;
    });
    return nearest;
  }

  const MaterialTable& table_;
  const Grid& grid_;
  TrapezoidMap trapezoids_;
  std::vector<Edge> segments_;
  PointIndex starts_, ends_;  // of the segments
};

// Whether a side joins two convex vertices into one corner. `arm` is the other side of the vertex that it starts from.
bool is_end_face(const MetalOutline& outline, const MetalOutline::Side& side, const MetalOutline::Side& arm,
                 bool is_forward) {
  return side.sharp && outline.turn_after(*side.sharp) > 0 &&
         side.length + kGeometryTolerance < std::min(arm.length, outline.side_from(*side.sharp, is_forward).length);
}

// The corner whose first vertex is the end of a segment. `origin` is where the outline is measured from.
std::optional<OuterCorner> corner_from(const MetalOutline& outline, int segment, Point origin,
                                       const SurfaceImpedance& impedance, const Grid& grid) {
  const MetalOutline::Side before = outline.side_from(segment, false);
  MetalOutline::Side after = outline.side_from(segment, true);
  if (is_end_face(outline, before, after, false)) return std::nullopt;
  OuterCorner corner{.end = {outline.vertex(segment), outline.vertex(segment)}};
  if (after.sharp && is_end_face(outline, after, before, true)) {
    corner.end.to = outline.vertex(*after.sharp);
    after = outline.side_from(*after.sharp, true);
  }
  corner.arm_length = std::min(before.length, after.length);
  if (corner.arm_length < kShortestArm - kGeometryTolerance) return std::nullopt;
  corner.incoming = corner.end.from - before.last.from;
  corner.outgoing = after.last.to - corner.end.to;
  for (const auto& [from, to] : {before.last, after.last}) {
    const Complex inward = std::polar(1.0, std::arg(in_space(to - from, grid)) - kPi / 2);
    const Point middle = origin + 0.5 * (from + to), normal{inward.real(), inward.imag()};
    add_scaled(corner.depth, 0.5, impedance.depth_behind(middle, normal));
    corner.stopping_distance += 0.5 * impedance.stopping_distance(middle, normal);
  }
  return corner;
}

}  // namespace

std::vector<OuterCorner> find_outer_corners(const Drawing& drawing, const MaterialTable& table,
                                            const SurfaceImpedance& impedance, const Grid& grid, const Rect& cells) {
  // Vertices often lie on the faces of cells, where rounding could give one to both cells or to neither.
  constexpr Point kOffFaces{0.01 * std::numbers::sqrt2, 0.01 * std::numbers::sqrt3};
  constexpr double kCloseView = 0.55, kWideView = kCloseView + 2 * OuterCorner::kWidestEnd;
  const Box own = kCellWindow.moved(kOffFaces);
  const BlockGeometry geometry(drawing, grid, cells, kCloseView);
  MetalOutline outline(table, grid);
  std::vector<OuterCorner> corners;
  for_each_cell(cells, [&](Index i, Index j) {
    if (geometry.local_geometry(i, j).is_uniform()) return;
    const Point centre = geometry.centre(i, j);
    outline.trace(geometry.local_geometry(i, j), centre, Box{}.grown(kCloseView));
    // The wide view is costly on a rough surface, most of whose vertices the close one already rules out.
    const auto is_roughness = [&](int segment) {
      const MetalOutline::Side before = outline.side_from(segment, false);
      return before.sharp && before.length < kShortestArm - kGeometryTolerance;
    };
    if (std::ranges::all_of(outline.convex_vertices(own), is_roughness)) return;
    outline.trace(drawing.local_geometry(Box{centre, centre}.grown(kWideView + 1e-3)), centre, Box{}.grown(kWideView));
    for (const int segment : outline.convex_vertices(own)) {
      std::optional<OuterCorner> corner = corner_from(outline, segment, centre, impedance, grid);
      if (!corner) continue;
      corner->i = i;
      corner->j = j;
      corners.push_back(std::move(*corner));
    }
  });
  return corners;
}

}  // namespace wavetile
