// Compares a projection's place with `from` and the walls, and chooses its default spacing.
#include "solver/monitors/radiation/projection_place.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

// A tenth of a wavelength apart, within bounds on their number. A line's power is a sum over its points, so a line
// always resolves its fringes. The number is even, which puts a point in the middle.
double default_intervals(double length, bool is_area, double wavelength, double fringe) {
  constexpr double kFewest = 50, kMostOfAnArea = 500, kMostOfASmoothLine = 2000, kMostOfALine = 200'000;
  const double most = is_area ? kMostOfAnArea : std::clamp(8 * length / fringe, kMostOfASmoothLine, kMostOfALine);
  return 2 * std::round(std::clamp(10 * length / wavelength, kFewest, most) / 2);
}

}  // namespace

void require_place_beyond(const Place& place, const Place& from, const Model& model, const std::string& key) {
  const Domain& domain = model.domain;
  const double slack = 1e-9 * std::max(domain.x.length(), domain.y.length());
  const auto overlaps = [&](Interval span, Interval other) {
    return span.low < other.high - slack && other.low + slack < span.high;
  };
  for (const bool is_x : {true, false}) {
    const char* const name = is_x ? "x" : "y";
    const Interval span = is_x ? extent_x(place, domain) : extent_y(place, domain);
    if (!(span.length() >= 0)) throw InputError(key + "." + name, "a range is written [low, high]");
    const Interval ends = is_x ? domain.x : domain.y;
    const Boundaries& edges = model.boundaries;
    const auto is_wall = [](Boundary edge) { return edge == Boundary::kPec || edge == Boundary::kPmc; };
    const bool is_under = is_wall(is_x ? edges.x_min : edges.y_min) && span.low < ends.low - slack;
    if (is_under || (is_wall(is_x ? edges.x_max : edges.y_max) && span.high > ends.high + slack)) {
      throw InputError(key + "." + name,
                       fmt::format("this reaches behind the wall at {} = {}; keep it on the domain's side", name,
                                   length_text(model, is_under ? ends.low : ends.high)));
    }
    if (!(is_x ? from.fixes_x() : from.fixes_y())) continue;
    const Interval line = is_x ? *from.x : *from.y;
    if (overlaps(span, line) || std::abs(span.middle() - line.low) <= slack) {
      throw InputError(key + "." + name,
                       fmt::format("the place must lie to one side of the line `from`, at {} = {}; give {} a number or "
                                   "a range on the side that the waves go to",
                                   name, length_text(model, line.low), name));
    }
  }
  if (from.is_area() && overlaps(extent_x(place, domain), extent_x(from, domain)) &&
      overlaps(extent_y(place, domain), extent_y(from, domain))) {
    throw InputError(key,
                     "the place reaches into the box `from`, and a projection gives only the fields outside it; "
                     "move the place out of the box, or use a dft monitor");
  }
}

// Two waves that meet at an angle θ make fringes a wavelength / θ apart.
double finest_fringe(const Projector& projector, const Place& from, const Grid& grid, double frequency) {
  const auto with_image = [&](bool is_on_x) {
    const Interval span = is_on_x ? span_of(grid.x, from.x) : span_of(grid.y, from.y);
    const std::optional<Mirror>& wall = projector.surroundings().mirror(is_on_x);
    return wall ? 2 * std::max(span.high - wall->position, wall->position - span.low) : span.length();
  };
  const double size = std::hypot(with_image(true), with_image(false));
  const double spread = projector.is_periodic() || size > 2 * projector.gap() ? 2 : size / projector.gap();
  return kTwoPi / std::abs(projector.wavenumber(frequency)) / spread;
}

SamplePoints projection_points(Interval x, Interval y, std::span<const double> spacing, double wavelength,
                               double fringe, const std::string& key) {
  constexpr double kMostWavelengths = 1e11, kMostPoints = 2e7;
  const double farthest = std::max({-x.low, x.high, -y.low, y.high});
  if (!(farthest <= kMostWavelengths * wavelength)) {
    throw InputError(key, fmt::format("this lies over {:g} wavelengths away, where its phase would be lost in "
                                      "rounding; use a far_field monitor",
                                      kMostWavelengths));
  }
  const auto intervals = [&](Interval span, bool is_x) {
    if (span.is_number()) return 0.0;
    if (spacing.empty()) return default_intervals(span.length(), !x.is_number() && !y.is_number(), wavelength, fringe);
    return std::ceil(span.length() / (is_x ? spacing.front() : spacing.back()) * (1 - 1e-9));
  };
  const double count = (intervals(x, true) + 1) * (intervals(y, false) + 1);
  if (!(count <= kMostPoints)) {
    throw InputError(key + ".spacing", fmt::format("this makes {:.3g} points, and the most is {:g}; widen the spacing",
                                                   count, kMostPoints));
  }
  const auto points_of = [&](Interval span, bool is_x) {
    const double steps = intervals(span, is_x);
    std::vector<double> points{span.low};
    for (Index n = 1; n <= static_cast<Index>(steps); ++n) points.push_back(std::lerp(span.low, span.high, n / steps));
    return points;
  };
  return {points_of(x, true), points_of(y, false)};
}

}  // namespace wavetile
