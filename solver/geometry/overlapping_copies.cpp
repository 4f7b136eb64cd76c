// Sweeps an outline along an axis, and counts the copies that meet in a cell.
#include "solver/geometry/overlapping_copies.h"

#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <utility>

#include "solver/geometry/chain.h"
#include "solver/geometry/continuation.h"
#include "solver/geometry/scan_lines.h"
#include "solver/model/errors.h"

namespace wavetile {
namespace {

constexpr double kMostOverlappingCopies = 10'000;
constexpr int kMostOutlinesInACell = 128;
// Notches between copies may be filled in if their mean depth, in cells and over both sides together, is under this.
// The manual says 0.01, which leaves room for the error of the estimate.
constexpr double kShallowNotches = 0.008;

void transpose(Outline& outline) {
  for (Point& point : outline) std::swap(point.x, point.y);
}

// The heights of the vertices, and further heights that approach each geometrically, since chords are shortest there.
std::vector<double> heights_about_vertices(const Outline& outline) {
  std::vector<double> corners;
  for (const Point point : outline) corners.push_back(point.y);
  std::ranges::sort(corners);
  std::vector<double> heights{corners[0]};
  for (std::size_t k = 1; k < corners.size(); ++k) {
    for (int halvings = 0; std::ldexp(kShallowNotches / 16, halvings) < (corners[k] - corners[k - 1]) / 2; ++halvings) {
      const double distance = std::ldexp(kShallowNotches / 16, halvings);
      heights.insert(heights.end(), {corners[k - 1] + distance, corners[k] - distance});
    }
    if (corners[k] > corners[k - 1]) heights.push_back(corners[k]);
  }
  std::ranges::sort(heights);
  return heights;
}

// Sweeps the outline by `distance` along x. Returns false, and changes nothing, if copies `step` apart would leave
// gaps: on a line along x, a chord of length c leaves the share 1 - c / step open. The sweep moves the edges at which
// such a line leaves the shape. That is right only if the winding number has one sign throughout.
bool drag_along_x(Outline& outline, double step, double distance) {
  double notches = 0, run = 0;
  std::array<double, 2> areas{};  // of each sign
  for_each_chord(outline, heights_about_vertices(outline), [&](const Chord& chord, double spacing) {
    areas[chord.winding > 0 ? 0 : 1] += chord.length * spacing;
    run += chord.length;
    if (chord.ends_outside) notches += std::max(0.0, 1 - std::exchange(run, 0) / step) * spacing;
  });
  if (notches > kShallowNotches || std::min(areas[0], areas[1]) > kContactTolerance * kContactTolerance) return false;
  Outline dragged;
  for (std::size_t k = 0; k < outline.size(); ++k) {
    const Point from = outline[k], to = outline[(k + 1) % outline.size()];
    if (from.y == to.y) continue;
    const bool is_on_right = (to.y > from.y) == (areas[0] > areas[1]);
    const Point shift{is_on_right ? std::max(distance, 0.0) : std::min(distance, 0.0), 0};
    if (dragged.empty() || dragged.back() != from + shift) dragged.push_back(from + shift);
    dragged.push_back(to + shift);
  }
  if (dragged.size() < 3) return false;
  outline = std::move(dragged);
  return true;
}

std::span<const double> offsets_within(const std::vector<double>& offsets, double low, double high) {
  const auto first = std::ranges::lower_bound(offsets, low);
  return {first, std::upper_bound(first, offsets.end(), high)};
}

// The most copies that lie on one cell along an axis.
double depth_along(const std::vector<double>& offsets, double size) {
  std::size_t most = 0;
  for (std::size_t first = 0, last = 0; last < offsets.size(); ++last) {
    while (offsets[last] - offsets[first] > size + 1) ++first;
    most = std::max(most, last - first + 1);
  }
  return static_cast<double>(most);
}

// The number of copies whose edges pass through the cell around `centre`. The count stops at one past the limit.
int outlines_in_cell(const Outline& outline, const Box& bounds, const CopyOffsets& lattice, Point centre) {
  const Box cell = Box{centre, centre}.grown(0.5);
  int count = 0;
  for (const double y : offsets_within(lattice[1], cell.low.y - bounds.high.y, cell.high.y - bounds.low.y)) {
    for (const double x : offsets_within(lattice[0], cell.low.x - bounds.high.x, cell.high.x - bounds.low.x)) {
      const Box seen = cell.moved({-x, -y});
      Point last = outline.back();
      const auto meets = [&](Point point) { return Edge{std::exchange(last, point), point}.meets(seen); };
      if (std::ranges::any_of(outline, meets) && ++count > kMostOutlinesInACell) return count;
    }
  }
  return count;
}

}  // namespace

void merge_close_copies(Outline& outline, Repeat& repeat, const Grid& grid) {
  constexpr double kFewCopies = 4;  // on one spot, which are drawn as they are
  for (const int n : {0, 1}) {
    if (repeat.count[n] == 1) continue;
    const Axis& axis = n == 0 ? grid.x : grid.y;
    const double step = (n == 0 ? repeat.step.x : repeat.step.y) / axis.step;
    double distance = step * static_cast<double>(repeat.count[n] - 1);
    if (const double period = domain_in_cells(axis).length(); axis.is_periodic()) {
      distance = std::clamp(distance, -period, period);
    }
    const auto [low, high] = Box::around(outline);
    const double size = n == 0 ? high.x - low.x : high.y - low.y;
    if (step == 0 || std::abs(step) * kFewCopies > size) continue;
    if (n == 1) transpose(outline);
    if (drag_along_x(outline, std::abs(step), distance)) repeat.count[n] = 1;
    if (n == 1) transpose(outline);
  }
}

// It counts edges at a few places along the outline of the middle copy.
void refuse_dense_overlap(const Outline& outline, CopyOffsets lattice, const std::string& key) {
  constexpr std::size_t kPlaces = 16;
  for (std::vector<double>& offsets : lattice) std::ranges::sort(offsets);
  const Box bounds = Box::around(outline);
  const Point size = bounds.high - bounds.low;
  const double depth = depth_along(lattice[0], size.x) * depth_along(lattice[1], size.y);
  if (depth <= kMostOutlinesInACell) return;
  if (depth > kMostOverlappingCopies) {
    throw InputError(key, fmt::format("{:.3g} copies of this shape lie on one cell, and the limit is {}; check the "
                                      "units of the shape and of its repeat",
                                      depth, kMostOverlappingCopies));
  }
  const Point middle{lattice[0][lattice[0].size() / 2], lattice[1][lattice[1].size() / 2]};
  const auto is_tangled = [&](Point place) {
    return outlines_in_cell(outline, bounds, lattice, place + middle) > kMostOutlinesInACell;
  };
  for (std::size_t k = 0; k < outline.size(); k += outline.size() / kPlaces + 1) {
    if (!is_tangled(outline[k]) && !is_tangled(0.5 * (outline[k] + outline[(k + 1) % outline.size()]))) continue;
    throw InputError(key, fmt::format("the edges of more than {} copies of this shape, the limit, pass through one "
                                      "cell; check the units of its repeat, or draw their union as one shape",
                                      kMostOutlinesInACell));
  }
}

}  // namespace wavetile
