// Compares the places of the sources with a monitor's sides, and the field at a line's ends with its peak.
#include "solver/monitors/radiation/coverage.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "solver/model/constants.h"
#include "solver/model/errors.h"
#include "solver/monitors/frequency/clearance.h"

namespace wavetile {
namespace {

// Whether `inner` is a cell or more inside `outer`, except where `outer` ends on a wall or a periodic edge.
bool holds_with_room(const Grid& grid, const Place& outer, const Place& inner) {
  const auto holds_on = [](const Axis& axis, Interval out, Interval in) {
    const bool is_closed_below = axis.low_edge != Boundary::kPml && out.low < axis.centre(axis.first());
    const bool is_closed_above = axis.high_edge != Boundary::kPml && out.high > axis.centre(axis.end() - 1);
    return (is_closed_below || out.low + axis.step <= in.low) && (is_closed_above || in.high <= out.high - axis.step);
  };
  return holds_on(grid.x, span_of(grid.x, outer.x), span_of(grid.x, inner.x)) &&
         holds_on(grid.y, span_of(grid.y, outer.y), span_of(grid.y, inner.y));
}

bool are_apart(const Grid& grid, const Place& one, const Place& other) {
  const auto are_apart_on = [](Interval a, Interval b) { return a.high < b.low || b.high < a.low; };
  return are_apart_on(span_of(grid.x, one.x), span_of(grid.x, other.x)) ||
         are_apart_on(span_of(grid.y, one.y), span_of(grid.y, other.y));
}

bool lies_ahead_of(const Grid& grid, const FluxLine& side, const Place& place) {
  const Interval span = span_of(side.line.across(grid), side.line.is_vertical ? place.x : place.y);
  return side.sign > 0 ? span.low > side.line.position : span.high < side.line.position;
}

}  // namespace

// Sides that cross the edge of a plane wave's box would have the total field on one part and the scattered field on the
// rest.
void require_sources_to_suit(const Scene& scene, const Sources& sources, const Surroundings& surroundings,
                             const Place& place, bool may_be_lit, const std::string& key) {
  const Grid& grid = scene.grid;
  const bool is_line = surroundings.is_line();
  for (std::size_t index = 0; index < scene.model.sources.size(); ++index) {
    const SourceSpec& source = scene.model.sources[index];
    if (!std::holds_alternative<PlaneWaveSpec>(source.kind) || !source.place.is_area()) continue;
    if ((is_line || may_be_lit) && holds_with_room(grid, source.place, place)) continue;
    if (is_line ? are_apart(grid, place, source.place) : holds_with_room(grid, place, source.place)) continue;
    throw InputError(key, is_line ? fmt::format("this line crosses the box of {}; move it outside that box for the "
                                                "scattered field, or inside for the total field",
                                                source_key(index))
                                  : fmt::format("this box must enclose the box of {}, a cell or more clear of it on "
                                                "every side; make it larger",
                                                source_key(index)));
  }
  require_clear_of_sources(scene, sources, surroundings.sides(), key);

  if (!is_line) return;
  const FluxLine& line = surroundings.sides().front();
  const auto is_ahead = [&](const SourceSpec& source) { return lies_ahead_of(grid, line, source.place); };
  if (!std::ranges::all_of(scene.model.sources, is_ahead) || !surroundings.is_empty_behind()) return;
  throw InputError(key, fmt::format("no wave crosses this line toward {}{}, since no source or object lies behind it; "
                                    "look to its other side, or move it past the sources",
                                    line.sign > 0 ? '+' : '-', line.line.is_vertical ? 'x' : 'y'));
}

void report_uncounted(const Scene& scene, const Surroundings& surroundings, const std::string& key,
                      std::vector<std::string>& warnings) {
  for (std::size_t index = 0; index < scene.model.sources.size(); ++index) {
    const SourceSpec& source = scene.model.sources[index];
    const auto faces_it = [&](const FluxLine& side) { return lies_ahead_of(scene.grid, side, source.place); };
    if (!std::holds_alternative<CurrentSpec>(source.kind) || std::ranges::none_of(surroundings.sides(), faces_it))
      continue;
    warnings.push_back(fmt::format("{}: {} lies {}, so its own field is not counted, only what is scattered from it",
                                   key, source_key(index),
                                   surroundings.is_line() ? "ahead of the line" : "outside the box"));
    break;
  }
  if (const std::optional<Point> object = surroundings.object_outside()) {
    warnings.push_back(fmt::format("{}: the object near {} lies outside the box, so what it scatters is not counted",
                                   key, point_text(scene.model, *object)));
  }
}

void report_missing_incident_wave(const Scene& scene, const Surroundings& surroundings, const Place& place,
                                  const std::string& key, std::vector<std::string>& warnings) {
  if (!surroundings.is_line()) return;
  const FluxLine& line = surroundings.sides().front();
  for (std::size_t index = 0; index < scene.model.sources.size(); ++index) {
    const SourceSpec& source = scene.model.sources[index];
    const auto* wave = std::get_if<PlaneWaveSpec>(&source.kind);
    if (wave == nullptr || !source.place.is_area() || !are_apart(scene.grid, place, source.place)) continue;
    const double angle = wave->angle.value_or(0) * kPi / 180;
    constexpr double kGrazing = 1e-9;
    if (line.sign * (line.line.is_vertical ? std::cos(angle) : std::sin(angle)) < kGrazing) continue;
    warnings.push_back(
        fmt::format("{}: its line lies outside the box of {}, so this is the scattered field alone, without the "
                    "wave that goes straight on; to find a lens's focus, light it with a gaussian_beam",
                    key, source_key(index)));
  }
}

double share_at_ends(const Grid& grid, const Surroundings& surroundings, std::span<const Complex> amplitudes) {
  if (!surroundings.is_line()) return 0;
  const FluxLine& line = surroundings.sides().front();
  const Axis& along = line.line.along(grid);
  const std::span<const Complex> z = fields_of(surroundings.sides(), amplitudes).front().z;
  double peak = 0;
  for (const Complex value : z) peak = std::max(peak, std::norm(value));
  // Only a wall or a periodic edge leaves no cells beyond the line.
  const double low = line.first_cell > 0 ? std::norm(z.front()) : 0;
  const double high = line.first_cell + line.cells() < along.cells ? std::norm(z.back()) : 0;
  return peak > 0 ? std::max(low, high) / peak : 0;
}

void warn_of_cut_ends(std::span<const double> shares, const std::string& key) {
  constexpr double kWorthAWarning = 0.01;
  const double share = std::ranges::max(shares);
  if (share <= kWorthAWarning) return;
  spdlog::warn(
      "{}: at an end of the line the intensity is still {:.0f}% of its peak, so the line cuts the wave off as a slit "
      "would; lengthen it, or bring it nearer to what radiates",
      key, 100 * share);
}

}  // namespace wavetile
