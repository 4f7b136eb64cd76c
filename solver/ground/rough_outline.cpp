// Samples each side's noise, scales it to the heights asked for, and joins the four sides at their corners.
#include "solver/ground/rough_outline.h"

#include <algorithm>
#include <cmath>
#include <iterator>

#include "solver/ground/fractal_noise.h"

namespace wavetile {
namespace {

// A broken line y(x), whose vertices have rising x. It is level past its ends.
using BrokenLine = std::vector<Point>;

double height_on(const BrokenLine& line, double x) {
  const auto next = std::ranges::upper_bound(line, x, {}, &Point::x);
  if (next == line.begin()) return next->y;
  const Point last = *std::prev(next);
  return next == line.end() ? last.y : std::lerp(last.y, next->y, (x - last.x) / (next->x - last.x));
}

// The part of a line between two places, with a vertex at each.
BrokenLine cut_to(const BrokenLine& line, Interval range) {
  BrokenLine part{{range.low, height_on(line, range.low)}};
  std::ranges::copy_if(line, std::back_inserter(part), [&](Point at) { return range.low < at.x && at.x < range.high; });
  part.push_back({range.high, height_on(line, range.high)});
  return part;
}

SideExtent extent_of_side(const RoughRectangle& rectangle, int side, const Grid& grid) {
  const Axis& axis = runs_along_x(side) ? grid.x : grid.y;
  return {runs_along_x(side) ? rectangle.place.x : rectangle.place.y, axis.domain, axis.is_periodic()};
}

// A whole side, whose straight line is at `level`. A rough part that ends within the side steps back to that line.
BrokenLine whole_side(const RoughRectangle& rectangle, int side, double level, const Grid& grid) {
  if (!rectangle.sides.at(side)) return {{0, level}};
  BrokenLine line = rough_profile(rectangle, side, grid);
  const Interval whole = extent_of_side(rectangle, side, grid).whole;
  const double step_width = 1e-4 * rectangle.sides.at(side)->fractal.scales.low;
  if (line.front().x > whole.low + step_width) line.insert(line.begin(), {line.front().x - step_width, 0});
  if (line.back().x < whole.high - step_width) line.push_back({line.back().x + step_width, 0});
  for (Point& vertex : line) vertex.y += level;
  return line;
}

// Keeps `high` from passing below `low`. A straight side, which has one vertex, stays straight. Two rough ones get the
// same places for their vertices, so that they coincide exactly where they meet.
void pinch_sides(BrokenLine& low, BrokenLine& high) {
  if (high.size() == 1) {
    for (Point& vertex : low) vertex.y = std::min(vertex.y, high[0].y);
    return;
  }
  if (low.size() > 1) {
    BrokenLine places;
    std::ranges::set_union(low, high, std::back_inserter(places), {}, &Point::x, &Point::x);
    for (BrokenLine* line : {&low, &high}) {
      for (Point& vertex : places) vertex.y = height_on(*line, vertex.x);
      *line = places;
    }
  }
  for (Point& vertex : high) vertex.y = std::max(vertex.y, height_on(low, vertex.x));
}

// Where a side x(y) meets a side y(x), by fixed-point iteration from the straight rectangle's corner.
Point corner_of_sides(const BrokenLine& upright, const BrokenLine& level, Point corner) {
  constexpr int kRounds = 16;
  for (int round = 0; round < kRounds; ++round) {
    corner.x = height_on(upright, corner.y);
    corner.y = height_on(level, corner.x);
  }
  return corner;
}

}  // namespace

SideExtent::SideExtent(const std::optional<Interval>& range, Interval domain, bool is_periodic)
    : is_period(is_periodic && (!range || range->length() >= domain.length())),
      whole(is_period ? domain : range.value_or(domain)) {}

Interval SideExtent::part(const Roughness& roughness) const {
  const Interval along = roughness.along.value_or(whole);
  return {std::max(along.low, whole.low), std::min(along.high, whole.high)};
}

std::vector<Point> rough_profile(const RoughRectangle& rectangle, int side, const Grid& grid) {
  const Roughness& roughness = *rectangle.sides.at(side);
  const SideExtent extent = extent_of_side(rectangle, side, grid);
  const Interval part = extent.part(roughness);
  Fractal fractal = roughness.fractal;
  NoiseAxis axis;
  if (extent.is_period) {
    // A wave longer than the period could only raise or lower the whole side.
    fractal.scales.high = std::min(fractal.scales.high, extent.whole.length());
    axis.period = extent.whole;
  }

  const SampleLattice lattice(fractal, axis);
  std::vector<double> places;
  const auto first = static_cast<Index>(std::floor(lattice.index_at(part.low)));
  const auto last = static_cast<Index>(std::ceil(lattice.index_at(part.high)));
  for (Index k = first; k <= last; ++k) places.push_back(lattice.position(static_cast<double>(k)));
  const std::vector<double> noise = FractalNoise(fractal, 1, 1 + side, {axis, {}}).values(places, std::array{0.0});
  BrokenLine line;
  for (std::size_t k = 0; k < places.size(); ++k) line.push_back({places[k], noise[k]});
  line = cut_to(line, part);
  if (extent.is_period && part == extent.whole) line.back().y = line.front().y;

  const auto [lowest, highest] = std::ranges::minmax(line, {}, &Point::y);
  for (Point& vertex : line) {
    vertex.y = roughness.range ? std::lerp(roughness.range->low, roughness.range->high,
                                           (vertex.y - lowest.y) / (highest.y - lowest.y))
                               : *roughness.rms * vertex.y;
  }
  return line;
}

std::vector<Point> rough_outline(const RoughRectangle& rectangle, const std::array<Interval, 2>& straight,
                                 const Grid& grid) {
  const auto [x, y] = straight;
  BrokenLine left = whole_side(rectangle, 0, x.low, grid), right = whole_side(rectangle, 1, x.high, grid);
  BrokenLine bottom = whole_side(rectangle, 2, y.low, grid), top = whole_side(rectangle, 3, y.high, grid);
  pinch_sides(left, right);
  pinch_sides(bottom, top);
  const std::array corners{corner_of_sides(left, bottom, {x.low, y.low}),
                           corner_of_sides(right, bottom, {x.high, y.low}),
                           corner_of_sides(right, top, {x.high, y.high}), corner_of_sides(left, top, {x.low, y.high})};

  std::vector<Point> outline;
  const std::array sides{&bottom, &right, &top, &left};
  for (std::size_t k = 0; k < corners.size(); ++k) {
    outline.push_back(corners.at(k));
    if (sides.at(k)->size() == 1) continue;
    const bool is_level = k % 2 == 0;
    const auto along = is_level ? &Point::x : &Point::y;
    const auto [from, to] = std::minmax(corners.at(k).*along, corners.at((k + 1) % 4).*along);
    const auto start = std::ssize(outline);
    for (const Point vertex : *sides.at(k)) {
      if (from < vertex.x && vertex.x < to) outline.push_back(is_level ? vertex : Point{vertex.y, vertex.x});
    }
    if (k >= 2) std::reverse(outline.begin() + start, outline.end());
  }
  return outline;
}

}  // namespace wavetile
