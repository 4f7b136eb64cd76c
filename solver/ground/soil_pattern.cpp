// Quantises fractal noise to levels, and weights each pixel by the area that it shares with a window.
#include "solver/ground/soil_pattern.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

constexpr double kMostPixelsAlongACell = 32;
// A soil's range of water reaches this many standard deviations to either side of its middle.
constexpr double kDeviationsToWettest = 3;

NoiseAxis soil_axis(const Axis& axis, double weight) {
  return {weight, axis.is_periodic() ? std::optional(axis.domain) : std::nullopt};
}

// The centre of a pixel. Along a periodic axis it is taken in the first period, so that all periods get the same bits.
double pixel_centre(const SampleLattice& pixels, const Axis& axis, Index pixel) {
  if (axis.is_periodic()) pixel = floor_mod(pixel, std::llround(axis.domain.length() / pixels.pitch));
  return pixels.position(static_cast<double>(pixel) + 0.5);
}

}  // namespace

// The pixels under the windows of consecutive cells along one axis.
struct SoilPattern::Windows {
  struct Share {
    std::size_t pixel = 0;  // in `centres`
    double weight = 0;
  };

  Windows(const SampleLattice& pixels, const Axis& axis, Index first, Index end, double shift) {
    constexpr double kThinnest = 1e-4;  // in pixels
    const double lowest = pixels.index_at(axis.domain.low), highest = pixels.index_at(axis.domain.high);
    for (Index i = first, last_pixel = 0; i < end; ++i) {
      const double middle = axis.centre(axis.wrap(i)) + shift * axis.step;
      Interval window{pixels.index_at(middle - axis.step / 2), pixels.index_at(middle + axis.step / 2)};
      if (!axis.is_periodic()) {
        const double least = std::min(kThinnest, window.length() / 2);
        window = {std::clamp(window.low, lowest, highest - least), std::clamp(window.high, lowest + least, highest)};
      }
      for (auto pixel = static_cast<Index>(std::floor(window.low)); static_cast<double>(pixel) < window.high; ++pixel) {
        if (centres.empty() || pixel != last_pixel) centres.push_back(pixel_centre(pixels, axis, pixel));
        last_pixel = pixel;
        const auto start = static_cast<double>(pixel);
        shares.push_back(
            {centres.size() - 1, (std::min(window.high, start + 1) - std::max(window.low, start)) / window.length()});
      }
      ends.push_back(shares.size());
    }
  }

  [[nodiscard]] std::span<const Share> of_cell(Index n) const {
    return std::span(shares).first(ends[n + 1]).subspan(ends[n]);
  }

  std::vector<double> centres;
  std::vector<Share> shares;
  std::vector<std::size_t> ends{0};  // in `shares`
};

SoilPattern::SoilPattern(const Soil& soil, const Grid& grid, const std::string& key)
    : grid_(grid),
      levels_(soil.levels),
      axes_{soil_axis(grid.x, soil.weights[0]), soil_axis(grid.y, soil.weights[1])},
      columns_(soil.fractal, axes_[0]),
      rows_(soil.fractal, axes_[1]),
      noise_(soil.fractal, 2, 0, axes_) {
  const double pixels = std::max(grid.x.step / columns_.pitch, grid.y.step / rows_.pitch);
  if (pixels <= kMostPixelsAlongACell) return;
  throw InputError(key + ".scales",
                   fmt::format("the shortest scale is too far under the cell to matter, and would only cost time; "
                               "raise it to {} or more",
                               with_si_prefix(1.1 * soil.fractal.scales.low * pixels / kMostPixelsAlongACell, "m", 2)));
}

int SoilPattern::level_of(double noise) const {
  const double share = 0.5 + noise * (0.5 / kDeviationsToWettest);
  return std::clamp(static_cast<int>(share * levels_), 0, levels_ - 1);
}

int SoilPattern::level_at(Point point) const {
  const auto centre = [](const SampleLattice& pixels, const Axis& axis, double position) {
    return std::array{pixel_centre(pixels, axis, static_cast<Index>(std::floor(pixels.index_at(position))))};
  };
  return level_of(noise_.values(centre(columns_, grid_.x, point.x), centre(rows_, grid_.y, point.y))[0]);
}

std::vector<SoilPattern::Values> SoilPattern::means(std::span<const Values> of_levels, const Rect& cells,
                                                    Point shift) const {
  constexpr Index kPixelsAtOnce = 1 << 16;
  std::vector<Values> means(cells.area());
  const Windows across(columns_, grid_.x, cells.x0, cells.x1, shift.x);
  const std::size_t width = across.centres.size();
  const double pixels_in_row = static_cast<double>(width) * (1 + grid_.y.step / rows_.pitch);
  const auto band = static_cast<Index>(1 + kPixelsAtOnce / pixels_in_row);
  for (Index first = cells.y0; first < cells.y1; first += band) {
    const Index end = std::min(first + band, cells.y1);
    const Windows up(rows_, grid_.y, first, end, shift.y);
    const std::vector<double> noise = noise_.values(across.centres, up.centres);
    std::vector<int> levels(noise.size());
    std::ranges::transform(noise, levels.begin(), [&](double value) { return level_of(value); });
    const auto mean_of = [&](Index i, Index j) {
      Values sum{};
      for (const Windows::Share& row : up.of_cell(j - first)) {
        for (const Windows::Share& column : across.of_cell(i - cells.x0)) {
          const Values& values = of_levels[levels[row.pixel * width + column.pixel]];
          for (std::size_t k = 0; k < sum.size(); ++k) sum[k] += row.weight * column.weight * values[k];
        }
      }
      return sum;
    };
    for (Index j = first; j < end; ++j) {
      for (Index i = cells.x0; i < cells.x1; ++i) means[cells.offset(i, j)] = mean_of(i, j);
    }
  }
  return means;
}

}  // namespace wavetile
