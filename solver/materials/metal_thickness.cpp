// Casts a ray along the normal from evenly spread points of the outlines, and takes quantiles, by length of surface, of
// the depth of metal that the rays cross.
#include "solver/materials/metal_thickness.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "solver/geometry/continuation.h"
#include "solver/geometry/trapezoid_map.h"
#include "solver/model/conductors.h"
#include "solver/model/wavelength.h"

namespace wavetile {
namespace {

constexpr double kBulk = std::numeric_limits<double>::infinity();
// How far a ray goes each way, in cells.
constexpr double kRayReach = kDrawnMargin - 1;

// A stretch of a ray within one material.
struct RayLayer {
  int material = 0;
  double thickness = 0;  // infinite if it goes on past the ray's end
  double taper = 0;      // the tangent of the angle between its far side and the surface that the ray starts on
};

// The layers on both sides of a point of an outline, along the normal.
class NormalRay {
 public:
  NormalRay(const Drawing& drawing, const Grid& grid, Point point, Point along)
      : point_(point), cell_(std::min(grid.x.step, grid.y.step)), reach_(kRayReach * cell_) {
    const auto in_metres = [&](Point cells) { return Point{cells.x * grid.x.step, cells.y * grid.y.step}; };
    const Point tangent = in_metres(along);
    const Point normal = 1 / std::hypot(tangent.x, tangent.y) * Point{-tangent.y, tangent.x};
    way_ = {normal.x / grid.x.step, normal.y / grid.y.step};
    const Box box = Box::around(std::array{point - reach_ * way_, point + reach_ * way_}).grown(1e-3);
    local_ = drawing.local_geometry(box);
    const auto cross = [&](Point from, Point to) {
      const Point start = in_metres(from - point), end = in_metres(to - point), side = end - start;
      if ((wedge(normal, start) > 0) == (wedge(normal, end) > 0)) return;
      const double slant = wedge(normal, side), distance = wedge(start, side) / slant;
      if (std::abs(distance) > reach_) return;
      crossings_[distance > 0 ? 1 : 0].emplace_back(std::abs(distance), std::abs(dot(normal, side) / slant));
    };
    for (const auto& [from, to] : local_.edges()) cross(from, to);
    for (const Raster& raster : local_.rasters()) {
      for (const double x : raster.x_lines()) cross({x, box.low.y}, {x, box.high.y});
      for (const double y : raster.y_lines()) cross({box.low.x, y}, {box.high.x, y});
    }
    for (auto& crossings : crossings_) {
      crossings.emplace_back(reach_, 0);
      std::ranges::sort(crossings);
    }
  }

  // The layers on side 0 or 1, outward from the point, up to and with the first that is not of a metal.
  [[nodiscard]] std::vector<RayLayer> layers(int side, const std::vector<bool>& is_metal) const {
    constexpr int kMostLookups = 64;
    std::vector<RayLayer> found;
    double start = 0;
    int lookups = 0;
    for (const auto& [end, taper] : crossings_[side]) {
      if (end - start <= kSliver * cell_ && end < reach_) continue;
      const int material = local_.material_at(point_ + (side - 0.5) * (start + end) * way_);
      if (found.empty() || found.back().material != material) found.push_back({material});
      found.back().thickness += end < reach_ ? end - start : kBulk;
      found.back().taper = taper;
      start = end;
      if (!is_metal[material] || ++lookups == kMostLookups) break;
    }
    return found;
  }

  // The step in cells for each metre toward side 1.
  [[nodiscard]] Point way() const { return way_; }

 private:
  Point point_, way_;
  double cell_, reach_;
  LocalGeometry local_;
  std::array<std::vector<std::pair<double, double>>, 2> crossings_;  // on each side, the distances and tapers of edges
};

// A thickness, and the length of surface in cells that has it.
struct WeightedThickness {
  double thickness = 0, length = 0;
};

// The least thickness that `length` of the surface does not exceed.
double thickness_quantile(std::vector<WeightedThickness> samples, double length) {
  std::ranges::sort(samples, {}, &WeightedThickness::thickness);
  for (const WeightedThickness& sample : samples) {
    length -= sample.length;
    if (length <= 0) return sample.thickness;
  }
  return kBulk;
}

class ThicknessMeter {
 public:
  ThicknessMeter(const Model& model, const Grid& grid, const Drawing& drawing, Interval band)
      : grid_(grid),
        drawing_(drawing),
        cell_(std::min(grid.x.step, grid.y.step)),
        is_metal_(model.materials.size()),
        is_shut_(is_metal_),
        decay_(model.materials.size()),
        surfaces_(model.materials.size()) {
    for (const int index : materials_in_use(model)) {
      const Material& material = model.materials[index];
      is_shut_[index] = material.is_pec || has_surface_impedance(model, grid, index, band, kBulk);
      is_metal_[index] = is_shut_[index] || blocks_waves(model, index, band);
      decay_[index] = material.is_pec ? kBulk : std::abs(decay_constant(material, band.middle()));
    }
  }

  // Whether the material is a metal other than pec.
  [[nodiscard]] bool measures(int material) const { return is_metal_[material] && decay_[material] < kBulk; }

  void add(const Drawing::OutlinePoint& sample) {
    // Points further apart than this, in cells, could miss a part of a shape that matters.
    constexpr double kDenseSpacing = 0.5;
    // A ray crosses a convex shape in at most three times its thickness, so a longer one has gone on into other metal.
    constexpr double kJoined = 4;
    Surface& own = surfaces_[sample.material];
    own.is_densely_sampled = sample.spacing <= kDenseSpacing;
    if (!holds(grid_.x, sample.point.x) || !holds(grid_.y, sample.point.y)) return;
    const double joined = kJoined * sample.thickness * std::max(grid_.x.step, grid_.y.step);
    if (joined > kRayReach * cell_) own.thinnest_shape = std::min(own.thinnest_shape, sample.thickness * cell_);

    const NormalRay ray(drawing_, grid_, sample.point, sample.along);
    const std::array sides{ray.layers(0, is_metal_), ray.layers(1, is_metal_)};
    if (sides[0].front().material == sides[1].front().material) return;
    for (const int side : {0, 1}) {
      const auto [metal, thickness, taper] = sides[side].front();
      if (!measures(metal)) continue;
      Surface& surface = surfaces_[metal];
      const double barrier = barrier_of(metal, sides[0]) + barrier_of(metal, sides[1]);
      surface.length += sample.spacing;
      surface.stacks.push_back({stack_of(metal, sides[0]) + stack_of(metal, sides[1]), sample.spacing});
      if (metal == sample.material && barrier <= joined)
        surface.thinnest_shape = std::min(surface.thinnest_shape, sample.thickness * cell_);
      if (barrier == kBulk || !is_film(thickness, taper)) continue;
      surface.films.push_back({barrier, sample.spacing});
      if (thickness < cell_) note_sheet(surface, sample, (2 * side - 1) * thickness * ray.way());
    }
  }

  [[nodiscard]] MetalThickness result(int metal) const {
    // Shares of a metal's surface. Films that make up less than the first are slivers of a thick body. The second
    // leaves out a film's ends and corners, from which a ray runs along it.
    constexpr double kLeastFilm = 0.1, kNearlyAll = 0.98;
    constexpr double kLongFilm = 8;  // in cells, over both its faces
    const Surface& surface = surfaces_[metal];
    double film = thickness_quantile(surface.films, kLeastFilm * surface.length);
    // So thin a film may be the rounding of two edges that were meant to coincide, unless it is most of the surface.
    if (film < kContactTolerance * cell_) film = thickness_quantile(surface.films, surface.length / 2);
    const double shape = surface.is_densely_sampled
                             ? std::min(surface.thinnest_shape, drawing_.finest_pixel(metal) * cell_)
                             : drawing_.thinnest(metal) * cell_;
    MetalThickness found{.thinnest = std::min(film, shape), .any_film = thickness_quantile(surface.films, kLongFilm)};
    if (film == kBulk) return found;
    if (drawing_.finest_pixel(metal) == kBulk)
      found.thickest = thickness_quantile(surface.stacks, kNearlyAll * surface.length);
    found.flat_films = surface.flat_films;
    if (surface.oblique_length > kLeastFilm * surface.length)
      found.oblique_film = thickness_quantile(surface.oblique_films, surface.oblique_length / 2);
    return found;
  }

 private:
  // What the rays have found of one metal. Lengths along the surface are in cells.
  struct Surface {
    double length = 0, oblique_length = 0;
    std::vector<WeightedThickness> films, stacks;  // from barrier_of() and stack_of()
    std::vector<WeightedThickness> oblique_films;
    std::vector<FlatFilm> flat_films;
    double thinnest_shape = kBulk;  // as written, of those that are neither hidden nor part of thicker metal
    bool is_densely_sampled = false;
  };

  // Whether a position lies in the domain. The period is shifted a little, so that a surface on its edge counts once.
  static bool holds(const Axis& axis, double index) {
    constexpr double kShift = 2 * kContactTolerance;
    const auto [low, high] = domain_in_cells(axis);
    return low + kShift < index && index < high + (axis.is_periodic() ? kShift : -kShift);
  }

  // A film keeps its thickness, within a factor of two, over ten times that thickness and over two cells. The tip of a
  // wedge and the cusp between two circles do not.
  [[nodiscard]] bool is_film(double thickness, double taper) const {
    return taper * std::max(10 * thickness, 2 * cell_) <= thickness;
  }

  // The thickness of `metal` that stops the field at most as well as the first of the layers that are good conductors.
  // A thick layer counts in proportion to its decay constant κ, and a thin one to its conductance, which goes as κ².
  [[nodiscard]] double barrier_of(int metal, std::span<const RayLayer> layers) const {
    double sum = 0;
    for (const RayLayer& layer : layers) {
      if (layer.material != metal && !is_shut_[layer.material]) break;
      const double ratio = decay_[layer.material] / decay_[metal];
      sum += layer.thickness * std::min(ratio, ratio * ratio);
    }
    return sum;
  }

  // The thickness of `metal` that is as many skin depths as the first of the layers that conduct about as well or
  // better.
  [[nodiscard]] double stack_of(int metal, std::span<const RayLayer> layers) const {
    constexpr double kLeastRatio = 0.1;
    double sum = 0;
    for (const RayLayer& layer : layers) {
      const double ratio = decay_[layer.material] / decay_[metal];
      if (!is_metal_[layer.material] || ratio < kLeastRatio) break;
      sum += layer.thickness * ratio;
    }
    return sum;
  }

  // `across` leads from the sample to the film's other side, in cells.
  void note_sheet(Surface& surface, const Drawing::OutlinePoint& sample, Point across) const {
    constexpr double kShortestFlat = 4;  // in cells; a shorter edge along an axis may be a chord of a curve
    constexpr std::size_t kMostFlatFilms = 100;
    const bool is_across_x = std::abs(sample.along.x) < std::abs(sample.along.y);
    const auto normal = is_across_x ? &Point::x : &Point::y, tangent = is_across_x ? &Point::y : &Point::x;
    const Axis &axis = is_across_x ? grid_.x : grid_.y, &other = is_across_x ? grid_.y : grid_.x;
    if (std::abs(sample.along.*normal) > kContactTolerance) {
      surface.oblique_length += sample.spacing;
      surface.oblique_films.push_back({std::hypot(across.x * grid_.x.step, across.y * grid_.y.step), sample.spacing});
      return;
    }
    if (std::abs(sample.along.*tangent) < std::min(kShortestFlat, domain_in_cells(other).length() / 2)) return;
    const double near = axis.centre(0) + sample.point.*normal * axis.step, far = near + across.*normal * axis.step;
    const FlatFilm film{is_across_x, {std::min(near, far), std::max(near, far)}};
    if (surface.flat_films.size() < kMostFlatFilms &&
        std::ranges::none_of(surface.flat_films, [&](const FlatFilm& known) { return known.overlaps(film); })) {
      surface.flat_films.push_back(film);
    }
  }

  const Grid& grid_;
  const Drawing& drawing_;
  double cell_;
  // These are by material. A shut one keeps the fields out if it is thick enough.
  std::vector<bool> is_metal_, is_shut_;
  std::vector<double> decay_;  // |κ| in the middle of the band
  std::vector<Surface> surfaces_;
};

}  // namespace

std::vector<MetalThickness> measure_thicknesses(const Model& model, const Grid& grid, const Drawing& drawing,
                                                Interval band) {
  std::vector<MetalThickness> found(model.materials.size());
  for (int index = 0; index < std::ssize(found); ++index) {
    found[index].thinnest = drawing.thinnest(index) * std::min(grid.x.step, grid.y.step);
  }
  if (model.format == 1) return found;
  ThicknessMeter meter(model, grid, drawing, band);
  std::vector<int> metals = materials_in_use(model);
  std::erase_if(metals, [&](int material) { return !meter.measures(material); });
  if (metals.empty()) return found;
  drawing.sample_outlines([&](const Drawing::OutlinePoint& sample) { meter.add(sample); });
  for (const int metal : metals) found[metal] = meter.result(metal);
  return found;
}

// A surface impedance that is accurate on the unrefined grid stays at every level of a convergence study. A rough one
// gives way to finer cells.
bool has_surface_impedance(const Model& model, const Grid& grid, int material, Interval band, double thinnest) {
  const double cell = std::min(grid.x.step, grid.y.step);
  return model.format > 1 &&
         (is_treated_by_impedance(model, material, band, cell, thinnest) ||
          is_accurate_by_impedance(model, material, band, model.domain.cell.value_or(cell), thinnest));
}

}  // namespace wavetile
