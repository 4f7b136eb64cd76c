// Steps back from a port's line, and slides the new lines sideways as far as the guide's walls have moved.
#include "solver/modes/port_lines.h"

#include <algorithm>
#include <cmath>

#include "solver/modes/layering.h"

namespace wavetile {
namespace {

// How far the interfaces on `from` move along it for each metre across it, on the way to the parallel line `to`.
// Interfaces that have no like within the steepest usable tilt do not count.
double slope_of_walls(const Scene& scene, const Line& from, const Line& to) {
  constexpr double kSteepestSlope = 4;
  const double distance = to.position - from.position, reach = kSteepestSlope * std::abs(distance);
  const Layering here = Layering(scene, from).within({from.span.low - reach, from.span.high + reach});
  const Layering there(scene, to);
  double sum = 0, count = 0;
  for (std::size_t n = 0; n < here.interfaces.size(); ++n) {
    double shift = reach;
    for (Index m = there.layer_at(here.interfaces[n] - reach); m < there.layer_at(here.interfaces[n] + reach); ++m) {
      const bool is_alike = there.materials[m] == here.materials[n] && there.materials[m + 1] == here.materials[n + 1];
      const double moved = there.interfaces[m] - here.interfaces[n];
      if (is_alike && std::abs(moved) < std::abs(shift)) shift = moved;
    }
    if (shift == reach) continue;
    sum += shift;
    ++count;
  }
  return count > 0 && distance != 0 ? sum / count / distance : 0;
}

// An end on the domain's edge stays there.
Interval slid_span(Interval span, double shift, Interval domain) {
  const auto slid = [&](double end) {
    return end <= domain.low || end >= domain.high ? end : std::clamp(end + shift, domain.low, domain.high);
  };
  return {slid(span.low), slid(span.high)};
}

}  // namespace

PortLines port_lines(const Scene& scene, const Place& port, Direction direction) {
  // In cells. A source is spread over less than kSpacing, and so is the smoothing of a surface.
  constexpr double kSpacing = 3, kEdgeRoom = 1;
  const Line line = line_of(scene.grid, port);
  const Axis& across = line.across(scene.grid);
  const int sign = sign_of(direction);
  const double room = std::abs(line.position - (sign > 0 ? across.domain.low : across.domain.high)) / across.step;
  const double back = std::min(kSpacing, room - kSpacing - kEdgeRoom);
  const auto behind = [&](double cells) {
    const double position = line.position - sign * cells * across.step;
    return Line{line.is_vertical, std::clamp(position, across.domain.low, across.domain.high), line.span};
  };
  PortLines lines{.source = behind(back + kSpacing), .monitor = behind(back)};
  const double slope = slope_of_walls(scene, lines.monitor, lines.source);
  for (Line* moved : {&lines.source, &lines.monitor}) {
    moved->span = slid_span(line.span, slope * (moved->position - line.position), line.along(scene.grid).domain);
  }
  return lines;
}

}  // namespace wavetile
