// Tests whether each small shape is an island of conductor, and measures its equivalent radius.
#include "solver/materials/wire_finding.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <set>

#include "solver/materials/open_parts.h"
#include "solver/model/conductors.h"

namespace wavetile {
namespace {

// The wire that is equivalent to the convex hull of `corners`. They are in metres from `origin`, which is in cells.
Wire wire_around(const Outline& corners, Point origin, const Grid& grid) {
  const Outline hull = convex_hull(corners);
  Wire wire;
  Point moment;
  for (Point last = hull.back(); const Point point : hull) {
    const double length = std::sqrt(dot(point - last, point - last));
    wire.perimeter += length;
    moment = moment + length / 2 * (point + std::exchange(last, point));
  }
  wire.centre = origin + (1 / wire.perimeter) * Point{moment.x / grid.x.step, moment.y / grid.y.step};
  // This empirical formula is exact for a circle, and for a flat strip, whose radius is a quarter of its width. For
  // rectangles, triangles and ellipses it is within 3%, and the radius enters only through its logarithm.
  const double roundness = 4 * kPi * area_of(hull) / (wire.perimeter * wire.perimeter);
  wire.radius = wire.perimeter / kTwoPi * std::lerp(kPi / 4, 1.0, std::pow(roundness, 0.55 + roundness));
  const Box bounds = Box::around(hull);
  wire.half_size = 0.5 * (bounds.high - bounds.low);
  return wire;
}

class WireFinder {
 public:
  WireFinder(const Model& model, const Grid& grid, const Drawing& drawing)
      : grid_(grid),
        drawing_(drawing),
        widest_(grid.polarization == Polarization::kEz ? kWidestEzWire : kWidestHzWire),
        makes_wires_(model.materials.size()),
        stops_fields_(model.materials.size()) {
    const Interval band = band_of_interest(model, grid);
    for (const int index : materials_in_use(model)) {
      const Material& material = model.materials[index];
      makes_wires_[index] = makes_thin_wires(model, index, band);
      stops_fields_[index] =
          material.is_pec || decay_constant(material, band.high).real() * std::min(grid.x.step, grid.y.step) > 1;
    }
  }

  [[nodiscard]] std::vector<Drawing::SmallShape> candidates() const {
    return drawing_.small_shapes(widest_, makes_wires_);
  }

  // The wire that a shape is part of, if their island is small enough. Most islands are the shape alone, so a tight
  // window is tried first.
  std::optional<Wire> wire_at(const Drawing::SmallShape& shape) {
    const auto [low, high] = shape.bounds;
    decompose_around(shape, 0);
    const auto metal_area = [&](const TrapezoidMap::Piece& piece) {
      return is_metal(shape, piece.material) ? piece.area() : 0;
    };
    const auto largest = std::ranges::max_element(trapezoids_.pieces(), {}, metal_area);
    if (largest == trapezoids_.pieces().end() || metal_area(*largest) == 0) return std::nullopt;
    const Point inside{(largest->bottom.middle() + largest->top.middle()) / 2, largest->y.middle()};
    const std::optional<Wire> alone = island_in(shape, inside, 0.02 * std::max(high.x - low.x, high.y - low.y));
    return alone ? alone : island_in(shape, inside, widest_);
  }

 private:
  static Point middle_of(const Drawing::SmallShape& shape) { return 0.5 * (shape.bounds.low + shape.bounds.high); }

  [[nodiscard]] bool is_metal(const Drawing::SmallShape& shape, int material) const {
    return material == shape.material || stops_fields_[material];
  }

  // Decomposes the shape's bounds, grown by `margin`, and returns that window. The window and the trapezoids are
  // measured from the shape's middle.
  Box decompose_around(const Drawing::SmallShape& shape, double margin) {
    const Box view = shape.bounds.moved(-1 * middle_of(shape)).grown(margin);
    trapezoids_.cut(drawing_.local_geometry(shape.bounds.grown(margin + 1e-3)), middle_of(shape), view);
    return view;
  }

  // The wire made of the conductor that is connected to the point `inside`, if that is small and lies wholly within
  // `margin` of the shape's bounds.
  std::optional<Wire> island_in(const Drawing::SmallShape& shape, Point inside, double margin) {
    const Box view = decompose_around(shape, margin);
    const std::span<const TrapezoidMap::Piece> pieces = trapezoids_.pieces();
    const auto held = std::ranges::find_if(pieces, [&](const TrapezoidMap::Piece& piece) {
      const double up = (inside.y - piece.y.low) / piece.y.length();
      return 0 <= up && up <= 1 && std::lerp(piece.bottom.low, piece.top.low, up) <= inside.x &&
             inside.x <= std::lerp(piece.bottom.high, piece.top.high, up);
    });
    if (held == pieces.end() || !is_metal(shape, held->material)) return std::nullopt;
    const std::vector<int> groups = connected_groups(trapezoids_, trapezoids_.find_borders(),
                                                     [&](int material) { return is_metal(shape, material); });
    const int group = groups[held - pieces.begin()];
    // The lowest piece is on the outside, where the current of a plated wire is.
    std::size_t lowest = group;
    for (std::size_t k = lowest; k < pieces.size(); ++k) {
      if (groups[k] == group && pieces[k].y.low < pieces[lowest].y.low) lowest = k;
    }
    if (!makes_wires_[pieces[lowest].material]) return std::nullopt;

    Outline corners;
    double area = 0;
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      if (groups[k] != group) continue;
      const auto& [material, y, bottom, top] = pieces[k];
      corners.insert(corners.end(), {{bottom.low, y.low}, {bottom.high, y.low}, {top.low, y.high}, {top.high, y.high}});
      area += pieces[k].area();
    }
    const auto [low, high] = Box::around(corners).grown(margin / 100);
    const bool is_whole = low.x > view.low.x && low.y > view.low.y && high.x < view.high.x && high.y < view.high.y;
    if (!is_whole || std::max(high.x - low.x, high.y - low.y) > widest_ + margin / 50 + kGeometryTolerance)
      return std::nullopt;

    for (Point& corner : corners) corner = {corner.x * grid_.x.step, corner.y * grid_.y.step};
    Wire wire = wire_around(corners, middle_of(shape), grid_);
    wire.material = pieces[lowest].material;
    wire.area = area * grid_.x.step * grid_.y.step;
    return wire;
  }

  const Grid& grid_;
  const Drawing& drawing_;
  double widest_;
  std::vector<bool> makes_wires_, stops_fields_;  // by material
  TrapezoidMap trapezoids_;
};

}  // namespace

std::vector<Wire> take_thin_wires(const Model& model, const Grid& grid, Drawing& drawing) {
  if (model.format == 1) return {};
  WireFinder finder(model, grid, drawing);
  std::vector<Wire> wires;
  std::vector<Drawing::SmallShape> taken;
  // A wire that is made of several shapes is found once for each, and is known again by its centre.
  std::set<std::pair<Index, Index>> centres;
  const auto rounded = [](double cells) { return std::llround(cells / (kPi * kGeometryTolerance)); };
  for (const Drawing::SmallShape& shape : finder.candidates()) {
    const std::optional<Wire> wire = finder.wire_at(shape);
    if (!wire) continue;
    taken.push_back(shape);
    if (centres.emplace(rounded(wire->centre.x), rounded(wire->centre.y)).second) wires.push_back(*wire);
  }
  drawing.erase(taken);
  std::ranges::stable_sort(wires, {}, wire_order);
  return wires;
}

}  // namespace wavetile
