// Extrapolates results at given frequencies, after bringing all levels to the same points.
#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <string_view>

#include "solver/converge/level.h"
#include "solver/interpolation/interpolation.h"

namespace wavetile {
namespace {

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

// A value at the position `at` among `count` evenly spaced points, as a weighted sum of theirs. `width` is the distance
// between the wanted values, in units of the points' spacing.
using AxisStencil = std::vector<AxisWeight> (*)(double at, double width, Index count);

// Cubic interpolation. A mode's profile runs through the PML, which is thinner at a finer level.
std::vector<AxisWeight> cubic_weights(double at, double width, Index count) {
  if (std::abs(at - std::clamp<double>(at, 0, count - 1)) > std::max(width, 2.0)) {
    return {{0, std::numeric_limits<double>::quiet_NaN()}};
  }
  const Index taps = std::min<Index>(4, count);
  return lagrange_weights(at, std::clamp<Index>(std::llround(std::floor(at)) - 1, 0, count - taps), taps);
}

// The mean over a cell, which keeps the integral of a density that jumps at surfaces.
std::vector<AxisWeight> cell_mean_weights(double at, double width, Index count) {
  std::vector<AxisWeight> weights;
  const double low = at - width / 2, high = at + width / 2;
  for (Index n = std::max<Index>(std::llround(low), 0); n <= std::min<Index>(std::llround(high), count - 1); ++n) {
    weights.push_back({n, (std::min(high, n + 0.5) - std::max(low, n - 0.5)) / width});
  }
  return weights;
}

// Moves values from the evenly spaced points `from` to the points `to`, along the axis whose stride is `inner`.
std::vector<Complex> moved_to(const std::vector<double>& to, const std::vector<double>& from, Index inner,
                              const std::vector<Complex>& values, AxisStencil weights_at) {
  const Index count = std::ssize(from);
  const Index outer = std::ssize(values) / (count * inner);
  const double per_metre = count > 1 ? (count - 1) / (from.back() - from.front()) : 0;
  const double width = count > 1 && to.size() > 1 ? (to[1] - to[0]) * per_metre : static_cast<double>(count);
  std::vector<Complex> moved(outer * to.size() * inner);
  for (Index n = 0; n < std::ssize(to); ++n) {
    for (const auto& [index, weight] : weights_at((to[n] - from.front()) * per_metre, width, count)) {
      for (Index k = 0; k < outer * inner; ++k) {
        const Index block = k / inner;
        moved[(block * std::ssize(to) + n) * inner + k % inner] +=
            weight * values[(block * count + index) * inner + k % inner];
      }
    }
  }
  return moved;
}

class SpectrumLimits {
 public:
  SpectrumLimits(std::string group, const Domain& domain, std::span<const Level> levels)
      : group_(std::move(group)), domain_(domain), levels_(levels) {}

  [[nodiscard]] MonitorLimits all() const {
    MonitorLimits limits;
    std::vector<DatasetLayout> layouts = levels_.front().results.layouts();
    std::ranges::sort(layouts, {}, &DatasetLayout::path);
    for (const DatasetLayout& layout : layouts) {
      const std::string& path = layout.path;
      if (!path.starts_with(group_ + "/")) continue;
      const std::string name = path.substr(group_.size() + 1);
      if (is_among(name, {"frequency", "x", "y", "order", "angle", "incidence_angle"}) ||
          layout.type == ValueType::kInteger) {
        limits.fixed.push_back({layout, levels_.front().results.complex(path)});
      } else if (is_among(name, {"reciprocity", "tilt"})) {  // a check, and a setting that was found
        limits.fixed.push_back({layout, finest().complex(path)});
      } else {
        limits.outcomes.push_back(outcome_of(name, layout));
      }
    }
    return limits;
  }

 private:
  [[nodiscard]] std::string path_of(const std::string& name) const { return group_ + "/" + name; }
  [[nodiscard]] const MemorySink& finest() const { return levels_.back().results; }
  [[nodiscard]] bool has(const std::string& name) const { return finest().contains(path_of(name)); }
  [[nodiscard]] double peak(const std::string& name) const { return largest_size(finest().complex(path_of(name))); }

  // The axes in space that a dataset has, from its last. A group may have both a map and sums over it.
  [[nodiscard]] std::vector<std::string> axes_of(const std::string& path) const {
    std::vector<std::string> axes;
    for (const char* const axis : {"x", "y"}) {
      const auto has_axis = [&](const Level& level) {
        const Extents& extents = level.results.extents(path);
        return extents.size() > axes.size() + 1 &&
               extents[extents.size() - 1 - axes.size()] == level.results.extents(path_of(axis))[0];
      };
      if (has(axis) && std::ranges::all_of(levels_, has_axis)) axes.push_back(path_of(axis));
    }
    return axes;
  }

  [[nodiscard]] std::vector<Complex> at_first_points(const Level& level, const std::string& name) const {
    std::vector<Complex> values = level.results.complex(path_of(name));
    Index inner = 1;
    for (const std::string& axis : axes_of(path_of(name))) {
      const std::vector<double> points = levels_.front().results.real(axis), own = level.results.real(axis);
      if (own != points)
        values = moved_to(points, own, inner, values, name == "density" ? cell_mean_weights : cubic_weights);
      inner *= std::ssize(points);
    }
    return values;
  }

  // A peak's place and width are judged against a wavelength or a radian, and a mode's loss against that of an index
  // whose imaginary part is a millionth.
  [[nodiscard]] double size_by_wavelength(const std::string& units) const {
    const double wavelength = kLightSpeed / peak("frequency");
    if (units == "dB/m") return 20 / std::numbers::ln10 * kTwoPi * 1e-6 / wavelength;
    return units == "m" ? wavelength : 180 / kPi;
  }

  // The size against which a dataset's errors are judged. A result may be zero but for rounding, as the power behind a
  // one-way source is, or the absorption of glass. So the size is that of the whole of which the result is a share, or
  // is taken from other datasets in the same units.
  [[nodiscard]] double natural_size(const std::string& name) const {
    constexpr double kLittle = 1e-3;
    const std::string& units = finest().layout(path_of(name)).units;
    if (units == "1") return std::max(peak(name), 1.0);
    if (name.starts_with("peak_") || name == "loss") return std::max(peak(name), size_by_wavelength(units));
    if (name == "width") {
      double size = std::max(peak(name), kLittle * std::max(domain_.x.length(), domain_.y.length()));
      for (const DatasetLayout& other : finest().layouts()) {
        const bool is_cross_section = other.path.ends_with("/width") && other.extents.size() == 1;
        if (is_cross_section) size = std::max(size, largest_size(finest().complex(other.path)));
      }
      return size;
    }
    // A projection's fields are faint because they are far away, so they are compared only with each other.
    const bool is_projected = has("intensity") && !has("angle") && name != "power";
    for (const char* const share : {"fraction", "width"}) {
      if (!is_projected && has(share) && peak(share) > 0) return peak(name) * natural_size(share) / peak(share);
    }
    double size = peak(name);
    for (const DatasetLayout& other : finest().layouts()) {
      if (is_projected && !other.path.starts_with(group_ + "/")) continue;
      if (other.units == units) size = std::max(size, kLittle * largest_size(finest().complex(other.path)));
    }
    return size;
  }

  // The share by which the fields are uncertain because the run was cut short. The mode solver's results are not.
  [[nodiscard]] double likely_error_of(const std::string& name) const {
    if (is_among(name, {"neff", "group_index", "loss"}) || name.starts_with("profile")) return 0;
    double error = 0;
    for (const auto& [path, key, value] : finest().attributes()) {
      if (path == group_ && key == "likely_error") error = std::get<double>(value);
    }
    return error;
  }

  // A power is the product of two fields.
  [[nodiscard]] std::vector<double> floors_of(const std::string& name, const std::vector<Complex>& values,
                                              bool is_power) const {
    const double cut_short = likely_error_of(name);
    const double size = natural_size(name);
    // What a device loses is the small difference of powers near 1.
    const double own_peak = name == "lost" ? 2 * size : name.starts_with("peak_") ? size : peak(name);
    std::vector<double> floors;
    floors.reserve(values.size());
    for (const Complex value : values) {
      floors.push_back(kRoundingShare * size +
                       cut_short * (is_power ? 2 * std::sqrt(std::abs(value) * own_peak) : own_peak));
    }
    return floors;
  }

  [[nodiscard]] Outcome outcome_of(const std::string& name, const DatasetLayout& layout) const {
    Outcome outcome{.layout = layout};
    for (const Level& level : levels_) outcome.levels.push_back(at_first_points(level, name));
    outcome.writes_levels = axes_of(layout.path).size() < 2;
    // These jump at surfaces, where their values at a point have no limit.
    outcome.is_judged = name != "density" && !name.starts_with("profile_");
    const bool is_power = !is_complex(layout.type) && name != "lost" && !name.starts_with("peak_");
    Series series = finest_series(levels_, outcome.levels);
    series.floors = floors_of(name, series.levels.back(), is_power);
    series.size = natural_size(name);
    series.row = count_of(layout.extents) / layout.extents.front();
    set_limit(outcome, series);

    const bool may_be_negative = !is_power || !(has("angle") || is_among(name, {"density", "intensity"}));
    for (Complex& value : outcome.limit.values) {
      if (!may_be_negative && value.real() < 0) value = 0;
    }
    return outcome;
  }

  std::string group_;
  Domain domain_;
  std::span<const Level> levels_;
};

}  // namespace

MonitorLimits spectrum_limits(const std::string& group, const Domain& domain, std::span<const Level> levels) {
  return SpectrumLimits(group, domain, levels).all();
}

}  // namespace wavetile
