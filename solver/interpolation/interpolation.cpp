// Builds each stencil as a product of weights along x and along y, with care at walls, conductors and surfaces.
#include "solver/interpolation/interpolation.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace wavetile {
namespace {

using AxisWeights = std::vector<AxisWeight>;

// A position this near to a grid point, in cells, is on it.
constexpr double kOnPoint = 1e-9;

// The points of one component along one axis.
struct Row {
  const Axis& axis;
  bool is_on_faces = false;
  bool is_odd_at_pec = false, is_odd_at_pmc = false;  // whether the field changes sign in that wall's mirror

  [[nodiscard]] double index_at(double position) const { return axis.index_at(position) - (is_on_faces ? 0.5 : 0); }
  [[nodiscard]] double position(Index i) const { return is_on_faces ? axis.face(i) : axis.centre(i); }
  [[nodiscard]] bool is_odd_at(Boundary wall) const {
    if (wall == Boundary::kPml) return is_on_faces;
    return wall == Boundary::kPec ? is_odd_at_pec : is_odd_at_pmc;
  }
};

// The points of `component` along the axis that `own` points along. Tangential E and normal H vanish on `pec`.
Row row_of(const Grid& grid, Component component, Component own) {
  const bool vanishes_on_pec = is_electric(field_of(grid.polarization, component)) != (component == own);
  return {own == Component::kX ? grid.x : grid.y, component != own && component != Component::kZ, vanishes_on_pec,
          !vanishes_on_pec};
}

// Sorts by index, sums repeats and drops zeros.
AxisWeights merged(AxisWeights weights) {
  std::ranges::stable_sort(weights, {}, &AxisWeight::index);
  AxisWeights sums;
  for (const AxisWeight& term : weights) {
    if (sums.empty() || sums.back().index != term.index) sums.push_back({term.index, 0});
    sums.back().weight += term.weight;
  }
  std::erase_if(sums, [](const AxisWeight& term) { return term.weight == 0; });
  return sums;
}

// Moves a term that lies past a wall to its mirror image. On a wall an odd field is zero. The z field
// is even about the wall behind the PML.
AxisWeight mirrored(const Row& row, AxisWeight term) {
  const Axis& axis = row.axis;
  while (true) {
    const Index half_cells = 2 * term.index + (row.is_on_faces ? 2 : 1);  // from the low edge
    if (half_cells > 0 && half_cells < 2 * axis.cells) return term;
    const Boundary edge = half_cells <= 0 ? axis.low_edge : axis.high_edge;
    const Index wall = half_cells <= 0 ? 0 : 2 * axis.cells;
    if (half_cells == wall) return row.is_odd_at(edge) ? AxisWeight{} : term;
    term = {term.index + wall - half_cells, row.is_odd_at(edge) ? -term.weight : term.weight};
  }
}

// Mirrors the terms that lie past a wall, and merges them with the rest.
AxisWeights folded(const Row& row, AxisWeights weights) {
  if (!row.axis.is_periodic()) {
    for (AxisWeight& term : weights) term = mirrored(row, term);
  }
  return merged(std::move(weights));
}

Index index_below(double at) { return static_cast<Index>(std::floor(at)); }
bool is_on_point(double at) { return std::abs(at - std::round(at)) < kOnPoint; }

AxisWeights centred_weights(double at, Index count) {
  if (is_on_point(at)) return {{std::llround(at), 1}};
  return lagrange_weights(at, index_below(at) + 1 - count / 2, count);
}

// The cubic interpolant's integral, by two-point Gauss quadrature between each pair of points.
AxisWeights integrated_weights(const Row& row, Interval span) {
  const Axis& axis = row.axis;
  AxisWeights weights;
  if (axis.is_periodic() && span.length() > axis.domain.length() - kOnPoint * axis.step) {
    for (Index i = 0; i < axis.cells; ++i) weights.push_back({i, axis.step});
    return weights;
  }
  const double from = row.index_at(span.low);
  const double to = row.index_at(span.high);
  for (Index i = index_below(from); static_cast<double>(i) < to; ++i) {
    const Interval piece{std::max(from, static_cast<double>(i)), std::min(to, static_cast<double>(i + 1))};
    const double offset = piece.length() / (2 * std::numbers::sqrt3);
    for (const double at : {piece.middle() - offset, piece.middle() + offset}) {
      for (const AxisWeight& term : lagrange_weights(at, i - 1, 4)) {
        weights.push_back({term.index, term.weight * piece.length() / 2 * axis.step});
      }
    }
  }
  return folded(row, std::move(weights));
}

// The materials along one axis through a point.
class Ray {
 public:
  Ray(const Scene& scene, Point through, bool is_along_x) : scene_(scene), through_(through), is_along_x_(is_along_x) {}

  [[nodiscard]] const Material& material(double position) const {
    return scene_.model.materials[scene_.medium.material_at(point(position))];
  }
  [[nodiscard]] bool is_pec(double position) const { return scene_.medium.is_impenetrable_at(point(position)); }
  [[nodiscard]] double origin() const { return is_along_x_ ? through_.x : through_.y; }

 private:
  [[nodiscard]] Point point(double position) const {
    return is_along_x_ ? Point{position, through_.y} : Point{through_.x, position};
  }

  const Scene& scene_;
  Point through_;
  bool is_along_x_;
};

// Whether there is pec anywhere among the four points that a cubic would use.
bool cubic_meets_pec(const Row& row, const Ray& ray) {
  constexpr int kSamplesPerCell = 4;
  const double first = row.position(index_below(row.index_at(ray.origin())) - 1);
  for (int look = 0; look <= 3 * kSamplesPerCell; ++look) {
    if (ray.is_pec(first + look * row.axis.step / kSamplesPerCell)) return true;
  }
  return false;
}

// Interpolates linearly. A field that does not fall to zero at the surface is instead taken from the neighbour outside
// the metal.
AxisWeights weights_beside_pec(const Row& row, const Ray& ray) {
  AxisWeights weights = centred_weights(row.index_at(ray.origin()), 2);
  if (row.is_odd_at_pec || weights.size() < 2) return weights;
  const bool low_is_pec = ray.is_pec(row.position(weights[0].index));
  const bool high_is_pec = ray.is_pec(row.position(weights[1].index));
  if (low_is_pec == high_is_pec) return weights;
  return {{weights[low_is_pec ? 1 : 0].index, 1}};
}

// Whether the in-plane field along the normal jumps between two materials.
bool field_jumps(Polarization polarization, const Material& a, const Material& b) {
  if (&a == &b || (a.part_of && a.part_of == b.part_of)) return false;
  if (polarization == Polarization::kEz) return a.permeability != b.permeability;
  return a.permittivity != b.permittivity || a.is_dispersive() || b.is_dispersive();
}

// Interpolates a component along its own axis, across which it may jump. Only the nearest points whose cells lie wholly
// on this side of any surface are used. Returns nothing if the layer is too thin to hold such a point.
std::optional<AxisWeights> one_sided_weights(Polarization polarization, const Row& row, const Ray& ray) {
  const Material& here = ray.material(ray.origin());
  const double at = row.index_at(ray.origin());
  const Index below = index_below(at);
  const auto is_clear = [&](Index i) {
    return std::ranges::none_of(std::array{-0.49, 0.0, 0.49}, [&](double offset) {
      return field_jumps(polarization, here, ray.material(row.position(i) + offset * row.axis.step));
    });
  };
  const bool low_is_clear = is_clear(below);
  const bool high_is_clear = is_clear(below + 1);
  if (!low_is_clear && !high_is_clear) {
    // The point is in a cut cell, and only the neighbour beyond that cell can be on its side.
    const Index way = at - static_cast<double>(below) < 0.5 ? -1 : 1;
    const Index next = way < 0 ? below - 1 : below + 2;
    if (!is_clear(next)) return std::nullopt;
    return is_clear(next + way) ? lagrange_weights(at, std::min(next, next + way), 2) : AxisWeights{{next, 1}};
  }
  const Index first = !low_is_clear ? below + 1 : below - (is_clear(below - 1) ? 1 : 0);
  const Index last = !high_is_clear ? below : below + (is_clear(below + 2) ? 2 : 1);
  return lagrange_weights(at, first, last - first + 1);
}

// The share that is not pec of the cell-long stretch of a ray around a grid point. It is 1 for a point in the metal.
double open_share_around(const Row& row, const Ray& ray, Index index) {
  constexpr int kBisections = 16;
  constexpr double kHalf = 0.4999;
  const auto is_pec = [&](double cells) { return ray.is_pec(row.position(index) + cells * row.axis.step); };
  double share = 1;
  for (const double way : {-1.0, 1.0}) {
    if (!is_pec(way * kHalf) || is_pec(0)) continue;
    Interval surface{0, kHalf};
    for (int n = 0; n < kBisections; ++n)
      (is_pec(way * surface.middle()) ? surface.high : surface.low) = surface.middle();
    share -= 0.5 - surface.middle();
  }
  return share;
}

AxisWeights unfolded_point_weights(const Scene& scene, const Row& row, const Ray& ray, bool is_own_axis) {
  const double at = row.index_at(ray.origin());
  if (!is_on_point(at) && !scene.model.geometry.empty()) {
    if (cubic_meets_pec(row, ray)) return weights_beside_pec(row, ray);
    if (is_own_axis) {
      if (auto weights = one_sided_weights(scene.grid.polarization, row, ray)) return std::move(*weights);
    }
  }
  return centred_weights(at, 4);
}

AxisWeights point_weights(const Scene& scene, Component component, Component own, Point point) {
  const Row row = row_of(scene.grid, component, own);
  const Ray ray(scene, point, own == Component::kX);
  AxisWeights weights = folded(row, unfolded_point_weights(scene, row, ray, component == own));
  // On a face that pec cuts, the grid steps E times the face's open share.
  const bool may_be_cut = scene.grid.polarization == Polarization::kHz && !scene.model.geometry.empty();
  if (component == own && may_be_cut && scene.model.format > 1) {
    for (auto& [index, weight] : weights) weight /= open_share_around(row, ray, index);
  }
  return weights;
}

void add_product(Stencil& stencil, Component component, const AxisWeights& x, const AxisWeights& y) {
  for (const AxisWeight& row : y) {
    for (const AxisWeight& column : x) {
      stencil.push_back({{component, column.index, row.index}, column.weight * row.weight});
    }
  }
}

// A widened link stores more than the field that is there (see MediumBlock), so its weight is lowered to match.
void undo_widening(Stencil& stencil, const Medium& medium, Component component) {
  if (component == Component::kZ || !medium.may_widen_links()) return;
  Rect cells;
  for (const auto& [point, weight] : stencil) cells = cells.joined({point.i, point.j, point.i + 1, point.j + 1});
  const MediumBlock block = medium.sample(cells);
  const std::vector<float>& widening = component == Component::kX ? block.x_widening : block.y_widening;
  if (widening.empty()) return;
  for (auto& [point, weight] : stencil) weight /= 1 + widening[cells.offset(point.i, point.j)];
}

std::array<Index, 2> centres_in(const Axis& axis, Interval span) {
  const Index first = std::max(axis.first(), static_cast<Index>(std::ceil(axis.index_at(span.low) - kOnPoint)));
  const Index end = std::min(axis.end(), index_below(axis.index_at(span.high) + kOnPoint) + 1);
  if (first < end) return {first, end};
  const Index nearest = std::clamp<Index>(std::llround(axis.index_at(span.middle())), axis.first(), axis.end() - 1);
  return {nearest, nearest + 1};
}

}  // namespace

std::vector<AxisWeight> lagrange_weights(double at, Index first, Index count) {
  AxisWeights weights;
  for (Index i = first; i < first + count; ++i) {
    double weight = 1;
    for (Index other = first; other < first + count; ++other) {
      if (other != i) weight *= (at - static_cast<double>(other)) / static_cast<double>(i - other);
    }
    weights.push_back({i, weight});
  }
  return weights;
}

Line line_of(const Grid& grid, const Place& place) {
  const Interval x = span_of(grid.x, place.x);
  const Interval y = span_of(grid.y, place.y);
  return place.fixes_x() ? Line{true, x.low, y} : Line{false, y.low, x};
}

Stencil point_stencil(const Scene& scene, Component component, Point point) {
  return integral_stencil(scene, component, {point.x, point.x}, {point.y, point.y});
}

std::vector<double> sample_positions(const Axis& axis, Interval span) {
  if (span.is_number()) return {span.low};
  const Index gaps = std::max<Index>(1, static_cast<Index>(std::ceil(span.length() / axis.step - 1e-6)));
  std::vector<double> positions;
  for (Index i = 0; i <= gaps; ++i) {
    positions.push_back(std::lerp(span.low, span.high, static_cast<double>(i) / static_cast<double>(gaps)));
  }
  return positions;
}

Rect cells_in(const Grid& grid, const Place& area) {
  const auto [x0, x1] = centres_in(grid.x, span_of(grid.x, area.x));
  const auto [y0, y1] = centres_in(grid.y, span_of(grid.y, area.y));
  return {x0, y0, x1, y1};
}

std::vector<AxisWeight> integral_weights(const Axis& axis, Interval span) {
  return integrated_weights(Row{axis}, span);
}

Stencil integral_stencil(const Scene& scene, Component component, Interval x, Interval y) {
  const Row along_x = row_of(scene.grid, component, Component::kX);
  const Row along_y = row_of(scene.grid, component, Component::kY);
  Stencil stencil;
  if (!x.is_number() && !y.is_number()) {
    add_product(stencil, component, integrated_weights(along_x, x), integrated_weights(along_y, y));
  } else if (!y.is_number()) {
    for (const AxisWeight& row : integrated_weights(along_y, y)) {
      const Point point{x.low, along_y.position(row.index)};
      add_product(stencil, component, point_weights(scene, component, Component::kX, point), {row});
    }
  } else {
    const AxisWeights columns =
        x.is_number() ? point_weights(scene, component, Component::kX, {x.low, y.low}) : integrated_weights(along_x, x);
    for (const AxisWeight& column : columns) {
      const Point point{along_x.position(column.index), y.low};
      add_product(stencil, component, {column}, point_weights(scene, component, Component::kY, point));
    }
  }
  undo_widening(stencil, scene.medium, component);
  return stencil;
}

}  // namespace wavetile
