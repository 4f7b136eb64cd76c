// Groups the facets around a z point into surfaces, films and corners, and finds the point's place on them. Positions
// are in cells, with the z point at the origin.
#include "solver/materials/point_shift.h"

#include <algorithm>
#include <cmath>

#include "solver/geometry/continuation.h"
#include "solver/geometry/point_index.h"

namespace wavetile {
namespace {

// Settles exact ties, such as a surface through the middle of a link, the same way for both its ends.
constexpr double kTieBreak = 1e-7;
// The least cosine between the two faces of a film.
constexpr double kParallel = 0.95;

double length_of(Point vector) { return std::sqrt(dot(vector, vector)); }

Point run_of(const Facet& facet) { return facet.edge.to - facet.edge.from; }

// Whether no facet's direction differs from the middle one's by an angle whose tangent is `slope` or more.
bool run_alike(std::span<const Facet> facets, double slope) {
  return std::ranges::all_of(facets, [&](const Facet& facet) {
    const Point middle = run_of(facets[facets.size() / 2]);
    return std::abs(wedge(middle, run_of(facet))) < slope * dot(middle, run_of(facet));
  });
}

// The facets of one surface: they lie between the same two materials, and run the same way.
class SurfacePatch {
 public:
  [[nodiscard]] bool takes(const Facet& facet) const {
    const Facet& first = facets_.front();
    return facet.left == first.left && facet.right == first.right && dot(chord_, facet.edge.to - facet.edge.from) > 0;
  }

  void add(const Facet& facet) {
    const Point along = facet.edge.to - facet.edge.from, point = facet.edge.nearest_to({});
    if (facets_.empty()) facets_.reserve(32);
    if (facets_.empty() || dot(point, point) < dot(nearest_, nearest_)) {
      nearest_ = point;
      along_nearest_ = along;
    }
    facets_.push_back(facet);
    chord_ = chord_ + along;
    length_ += length_of(along);
  }

  [[nodiscard]] Point nearest() const { return nearest_; }
  [[nodiscard]] Point tangent() const { return (1 / length_of(chord_)) * chord_; }

  // Whether the patch is nearly straight. It is not at a corner or a tight bend, nor if it is two surfaces side by
  // side.
  [[nodiscard]] bool is_smooth() const {
    constexpr double kLeastSpan = 0.95;
    double low = std::numeric_limits<double>::infinity(), high = -low;
    for (const Facet& facet : facets_) {
      low = std::min(low, dot(facet.edge.from, chord_));
      high = std::max(high, dot(facet.edge.to, chord_));
    }
    return std::min(high - low, dot(chord_, chord_)) > kLeastSpan * length_ * length_of(chord_);
  }

  // The nearest place at which the patch crosses one of the two axes, or infinity if it does not.
  [[nodiscard]] double crossing(double Point::* axis) const {
    double Point::* const across = axis == &Point::x ? &Point::y : &Point::x;
    double found = std::numeric_limits<double>::infinity();
    for (const Facet& facet : facets_) {
      const auto [from, to] = facet.edge;
      const auto [low, high] = std::minmax(from.*across, to.*across);
      if (low > kTieBreak || high < -kTieBreak || high - low < kTieBreak) continue;
      const double place =
          std::lerp(from.*axis, to.*axis, std::clamp(from.*across / (from.*across - to.*across), 0.0, 1.0));
      if (std::abs(place) < std::abs(found)) found = place;
    }
    return found;
  }

  // The move to the patch's nearest point. There is one only if the patch cuts a link nearer to the origin than to the
  // link's other end.
  [[nodiscard]] std::optional<Shift> shift() const {
    const double half = 0.5 + (wedge(nearest_, along_nearest_) > 0 ? kTieBreak : -kTieBreak);
    if (std::min(std::abs(crossing(&Point::x)), std::abs(crossing(&Point::y))) >= half) return {};
    return Shift{nearest_};
  }

  // As shift(), for a smooth patch. Chords of length L between points on a bend would cut off a band of mean width
  // curvature × L² / 12, so the point goes that far outside the surface.
  [[nodiscard]] std::optional<Shift> shift_keeping_area() const {
    std::optional<Shift> onto = shift();
    if (!onto) return onto;
    const Point start = std::ranges::min_element(facets_, {}, [&](const Facet& facet) {
                          return dot(facet.edge.from, chord_);
                        })->edge.from;
    double bulge = 0;  // the area between the face and its chord, which is curvature × length³ / 12
    for (const Facet& facet : facets_) bulge += wedge(facet.edge.from - start, facet.edge.to - start) / 2;
    const Point along = tangent();
    const double spacing = 1 / std::max(std::abs(along.x), std::abs(along.y));
    onto->by = onto->by + bulge * spacing * spacing / (length_ * length_ * length_) * Point{along.y, -along.x};
    return onto;
  }

 private:
  std::vector<Facet> facets_;
  Point chord_, nearest_, along_nearest_;
  double length_ = 0;
};

// The patches among the facets, the nearest first. The list is empty unless all of them are smooth.
std::vector<SurfacePatch> smooth_faces(std::span<const Facet> facets) {
  // In a tight bend the grouping depends on the order, which is therefore always from the bottom up.
  std::vector<Facet> sorted;
  if (!run_alike(facets, 1)) {
    sorted.assign(facets.begin(), facets.end());
    std::ranges::stable_sort(sorted, {},
                             [](const Facet& facet) { return std::min(facet.edge.from.y, facet.edge.to.y); });
    facets = sorted;
  }
  std::vector<SurfacePatch> faces;
  for (const Facet& facet : facets) {
    const auto face = std::ranges::find_if(faces, [&](const SurfacePatch& known) { return known.takes(facet); });
    (face == faces.end() ? faces.emplace_back() : *face).add(facet);
  }
  if (!std::ranges::all_of(faces, &SurfacePatch::is_smooth)) return {};
  std::ranges::sort(faces, {}, [](const SurfacePatch& face) { return length_of(face.nearest()); });
  return faces;
}

// The two ends of a link that crosses the middle of a thin film move to its two sides. The triangles
// between them then hold the same share of film all along it, and so carry its current evenly.
std::optional<Shift> shift_at_film(const SurfacePatch& near, const SurfacePatch& far) {
  constexpr double kThinnestFitted = 0.8;
  const Point tangent = near.tangent();
  const auto axis = std::abs(tangent.y) > std::abs(tangent.x) - kTieBreak ? &Point::x : &Point::y;
  const double first = near.crossing(axis), second = far.crossing(axis);
  const double thickness = std::abs(second - first), middle = (first + second) / 2 + kTieBreak;
  if (!(thickness < 1)) return near.shift();
  if (std::abs(middle) > 1) return {};
  const Point across = far.nearest() - near.nearest();
  Point outward{tangent.y, -tangent.x};
  if (outward.*axis * middle > 0) outward = -1 * outward;
  const Shift shift = thickness > kThinnestFitted
                          ? Shift{dot(across, outward) < 0 ? near.nearest() : far.nearest()}
                          : Shift{near.nearest() + 0.5 * across + std::abs(outward.*axis) / 2 * outward, false};
  // The move is limited, so that the point's triangles stay within its neighbours' windows.
  return length_of(shift.by) <= kWideWindow - 1 ? std::optional(shift) : std::nullopt;
}

bool are_sides_of_a_film(const std::vector<SurfacePatch>& faces) {
  return faces.size() == 2 && std::abs(dot(faces[0].tangent(), faces[1].tangent())) > kParallel;
}

Point direction_of(const Facet& facet) { return (1 / length_of(run_of(facet))) * run_of(facet); }

struct Corner {
  Point place;
  Point in, out;  // the directions of its two sides, which have the dielectric on their left

  [[nodiscard]] double cosine() const { return dot(in, out); }
};

// The places where two facets meet at more than about 30 degrees. Tiny facets are ignored: a drawing is clipped just
// short of a wall, which leaves one in a corner that lies on the wall.
std::vector<Corner> corners_among(std::span<const Facet> all) {
  constexpr double kGentlest = 0.87, kJoined = 4 * kContactTolerance;
  constexpr double kHalfAsSharp = 0.26;  // just under the tangent of half that angle
  if (run_alike(all, kHalfAsSharp)) return {};
  std::vector<Facet> facets(all.begin(), all.end());
  std::erase_if(facets, [](const Facet& facet) { return dot(run_of(facet), run_of(facet)) < kJoined * kJoined; });
  std::vector<Corner> corners;
  const auto try_corner = [&](const Facet& before, const Facet& after) {
    const Point gap = after.edge.from - before.edge.to, in = run_of(before), out = run_of(after);
    if (dot(gap, gap) > kJoined * kJoined || std::abs(wedge(in, out)) < kHalfAsSharp * dot(in, out)) return;
    const Corner corner{0.5 * (before.edge.to + after.edge.from), direction_of(before), direction_of(after)};
    if (corner.cosine() < kGentlest) corners.push_back(corner);
  };
  const PointIndex starts(facets, [](const Facet& facet) { return facet.edge.from; });
  for (const Facet& before : facets) {
    starts.for_each_candidate(before.edge.to, kJoined, [&](int after) { try_corner(before, facets[after]); });
  }
  return corners;
}

// Where the point goes if the corner is in its cell. A corner on a face of the cell belongs to the dielectric's side,
// as a surface does. A corner that points along that face is shared, to keep the symmetry: each of the two points goes
// to its own side, close to the tip.
std::optional<Point> place_at(const Corner& corner) {
  constexpr double kApart = 0.12, kFurthestBack = 0.5, kTie = kTieBreak / 10;
  const Point along = corner.in + corner.out;
  const Point nudged = corner.place + 10 * kTieBreak * Point{-along.y, along.x};
  const auto axis = std::abs(nudged.x) > std::abs(nudged.y) ? &Point::x : &Point::y;
  if (std::abs(nudged.*axis) > 0.5 + kTie) return {};
  if (std::abs(nudged.*axis) < 0.5 - kTie) return corner.place;
  const Point side = corner.out.*axis * nudged.*axis < 0 ? corner.out : -1 * corner.in;
  return corner.place + std::min(kApart / std::abs(side.*axis), kFurthestBack) * side;
}

// The place of the sharpest corner in the point's cell, or the mean place of several that are equally sharp.
std::optional<Point> place_at_own(std::vector<Corner> corners) {
  constexpr double kEqual = 1e-6;
  std::erase_if(corners, [](const Corner& corner) { return !place_at(corner); });
  if (corners.empty()) return {};
  const double sharpest = std::ranges::min(corners, {}, &Corner::cosine).cosine();
  std::erase_if(corners, [&](const Corner& corner) { return corner.cosine() > sharpest + kEqual; });
  Point sum;
  for (const Corner& corner : corners) sum = sum + *place_at(corner);
  return (1.0 / static_cast<double>(corners.size())) * sum;
}

// Whether the metal in the wide window, or the room between its parts, is too thin for triangles of its own. A wedge is
// fitted up to its tip, but a film needs a point on each face.
bool is_too_thin(const Mixture& mixture, std::span<const Facet> facets) {
  constexpr double kThinnestWedge = 0.2, kViewArea = 4 * kWideWindow * kWideWindow;
  double length = 0;
  for (const Facet& facet : facets) length += length_of(facet.edge.to - facet.edge.from);
  const double thickness = 2 * kViewArea * mixture.minor_share() / length;
  return thickness < (has_opposite_faces(facets) ? 1 : kThinnestWedge);
}

// Whether the corners all lie on corners of cells, as in a map with one pixel to a cell. The plain grid steps that as
// it is drawn.
bool is_staircase_of_cells(std::span<const Corner> corners) {
  const auto is_on_face = [](double place) { return std::abs(std::remainder(place - 0.5, 1)) < kTieBreak; };
  return corners.size() > 2 && std::ranges::all_of(corners, [&](const Corner& corner) {
           return is_on_face(corner.place.x) && is_on_face(corner.place.y);
         });
}

// Extends by one cell each surface that ends on pec, since a cell that pec cuts may have its z point inside the pec.
std::vector<Facet> continued_into_pec(std::vector<Facet> facets) {
  const std::vector<Facet> given = facets;
  const PointIndex starts(given, [](const Facet& facet) { return facet.edge.from; });
  const PointIndex ends(given, [](const Facet& facet) { return facet.edge.to; });
  const auto is_loose = [&](Point end, Point Edge::* other_end) {
    bool goes_on = std::max(std::abs(end.x), std::abs(end.y)) >= kWideWindow - kContactTolerance;
    (other_end == &Edge::from ? starts : ends).for_each_candidate(end, kContactTolerance, [&](int k) {
      goes_on |= length_of(given[k].edge.*other_end - end) < kContactTolerance;
    });
    return !goes_on;
  };
  for (Facet& facet : facets) {
    const Point along = direction_of(facet);
    if (is_loose(facet.edge.from, &Edge::to)) facet.edge.from = facet.edge.from - along;
    if (is_loose(facet.edge.to, &Edge::from)) facet.edge.to = facet.edge.to + along;
  }
  return facets;
}

// Moves a point onto the corner in its own cell, or else onto the nearest side. `mixture` holds the wide window.
std::optional<Shift> shift_near_corners(const Mixture& mixture, std::span<const Facet> facets,
                                        const std::vector<Corner>& corners) {
  if (is_too_thin(mixture, facets)) return {};
  if (const std::optional<Point> corner = place_at_own(corners)) return Shift{*corner};
  SurfacePatch all;
  for (const Facet& facet : facets) all.add(facet);
  return all.shift();
}

// The move of a point near a metal's surface. `mixture` holds the wide window. Surfaces between dielectrics are ignored
// here, since they can be averaged. Plain layers along an axis are left to metal_strips.h.
std::optional<Shift> shift_at_metal(Mixture& mixture) {
  const bool is_oblique = any_is_oblique(mixture.facets());
  const std::vector<Facet> facets =
      mixture.pec_share() > 0 ? continued_into_pec(mixture.metal_facets()) : mixture.metal_facets();
  const std::vector<Corner> corners = corners_among(facets);
  if (facets.empty() || (!is_oblique && (corners.empty() || is_staircase_of_cells(corners)))) return {};
  if (corners.empty()) {
    const std::vector<SurfacePatch> faces = smooth_faces(facets);
    if (faces.size() == 1) return faces[0].shift_keeping_area();
    if (are_sides_of_a_film(faces)) return shift_at_film(faces[0], faces[1]);
  }
  return shift_near_corners(mixture, facets, corners);
}

}  // namespace

std::optional<Shift> find_shift(Mixture& mixture, Index i, Index j, bool keeps_areas) {
  for (const double view : {kWideWindow, kNarrowWindow}) {
    mixture.set_window(i, j, Box{}.grown(view));
    if (!mixture.would_need_fitted_mesh()) return {};
    if (mixture.has_metal_surface() && view == kWideWindow) return shift_at_metal(mixture);
    const std::span<const Facet> facets = mixture.facets();
    if (!any_is_oblique(facets)) return {};
    if (mixture.pec_share() > 0) continue;
    if (keeps_areas && view == kWideWindow && mixture.parts().size() == 2) {
      const std::vector<Corner> corners = corners_among(facets);
      if (!corners.empty() && !is_too_thin(mixture, facets)) return shift_near_corners(mixture, facets, corners);
    }
    const std::vector<SurfacePatch> faces = smooth_faces(facets);
    if (faces.size() == 1) return keeps_areas ? faces[0].shift_keeping_area() : faces[0].shift();
    if (view == kWideWindow && are_sides_of_a_film(faces)) return shift_at_film(faces[0], faces[1]);
  }
  return {};
}

bool has_opposite_faces(std::span<const Facet> facets) {
  if (run_alike(facets, 1)) return false;
  std::vector<double> angles;
  for (const Facet& facet : facets) angles.push_back(std::atan2(run_of(facet).y, run_of(facet).x));
  std::ranges::sort(angles);
  const double leeway = std::acos(kParallel);
  return std::ranges::any_of(angles, [&](double angle) {
    const auto other = std::ranges::upper_bound(angles, angle + kPi - leeway);
    return other != angles.end() && *other < angle + kPi + leeway;
  });
}

}  // namespace wavetile
