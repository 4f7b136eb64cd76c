// Tests the bounding box of each entry's copies against the domain.
#include "solver/geometry/stray_shapes.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <set>

#include "solver/geometry/continuation.h"

namespace wavetile {
namespace {

// `span` is in cells, and `step` in metres.
bool has_copy_in_domain(Interval span, Index count, double step, const Axis& axis, const std::string& key) {
  if (axis.is_periodic()) return true;
  const Interval domain = domain_in_cells(axis);
  return std::ranges::any_of(copy_offsets(span, count, step / axis.step, axis, key), [&](double offset) {
    return span.high + offset > domain.low + kContactTolerance && span.low + offset < domain.high - kContactTolerance;
  });
}

}  // namespace

void report_stray_shapes(const Model& model, const Grid& grid, std::vector<std::string>& warnings) {
  std::vector<std::string> strays;
  std::set<std::string> seen, inside;  // the copies of a shape that varies with i or j share its key
  for (std::size_t index = 0; index < model.geometry.size(); ++index) {
    const GeometryEntry& entry = model.geometry[index];
    const PixelMap* map = map_in(entry.shape);
    const Outline outline = map != nullptr ? outline_of(Rectangle{map->place}, grid) : outline_of(entry.shape, grid);
    if (outline.empty()) continue;
    const auto [low, high] = Box::around(outline);
    const std::string key = geometry_key(model, index);
    if (has_copy_in_domain({low.x, high.x}, entry.repeat.count[0], entry.repeat.step.x, grid.x, key) &&
        has_copy_in_domain({low.y, high.y}, entry.repeat.count[1], entry.repeat.step.y, grid.y, key)) {
      inside.insert(key);
    } else if (seen.insert(key).second) {
      strays.push_back(key);
    }
  }
  for (const std::string& key : strays) {
    if (inside.contains(key)) continue;
    warnings.push_back(
        fmt::format("The shape in {} lies outside the domain, and draws nothing; check its place and units.", key));
  }
}

}  // namespace wavetile
