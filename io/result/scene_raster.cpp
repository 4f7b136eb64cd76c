// A typical feature's size is the median length of a run of one material, along the rows or the columns of pixels.
#include "io/result/scene_raster.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/device/host_cores.h"
#include "kernels/device/threads.h"

namespace wavetile {
namespace {

double pixel_centre(Interval span, Index pixel, Index pixels) {
  return span.low + span.length() * (static_cast<double>(pixel) + 0.5) / static_cast<double>(pixels);
}

// In pixels, of the runs that reach neither end of their line. Pixel n of line m is body[m * across + n * along].
double median_pixel_run(const std::vector<Index>& body, Index lines, Index across, Index length, Index along) {
  std::vector<Index> runs;
  for (Index line = 0; line < lines; ++line) {
    Index start = 0;
    for (Index n = 1; n < length; ++n) {
      if (body[line * across + n * along] == body[line * across + (n - 1) * along]) continue;
      if (start > 0) runs.push_back(n - start);
      start = n;
    }
  }
  if (runs.empty()) return std::numeric_limits<double>::infinity();
  const auto middle = runs.begin() + std::ssize(runs) / 2;
  std::ranges::nth_element(runs, middle);
  return static_cast<double>(*middle);
}

// Of the pixels at which an outline turns, the one nearest to their centroid. Flat layers have none.
std::optional<Point> central_turn(const SceneRaster& raster, const std::vector<Index>& body) {
  std::vector<Point> turns;
  Point sum;
  for (Index row = 1; row < raster.height; ++row) {
    for (Index column = 1; column < raster.width; ++column) {
      const Index n = row * raster.width + column;
      if (body[n] == body[n - 1] || body[n] == body[n - raster.width]) continue;
      turns.push_back({pixel_centre(raster.x, column, raster.width), pixel_centre(raster.y, row, raster.height)});
      sum = {sum.x + turns.back().x, sum.y + turns.back().y};
    }
  }
  if (turns.empty()) return std::nullopt;
  const auto count = static_cast<double>(turns.size());
  return std::ranges::min(turns, {}, [&](Point p) { return std::hypot(p.x - sum.x / count, p.y - sum.y / count); });
}

Interval window_within(Interval span, double centre, double length) {
  if (length >= span.length()) return span;
  const double low = std::clamp(centre - length / 2, span.low, span.high - length);
  return {low, low + length};
}

}  // namespace

SceneRaster raster_of(const Medium& medium, Interval x, Interval y, double most_pixels) {
  const auto pixels = [&](Interval span) {
    return static_cast<Index>(most_pixels * std::max(0.25, span.length() / std::max(x.length(), y.length())));
  };
  const Index width = pixels(x), height = pixels(y);
  std::vector<Index> materials(width * height);
  parallel_for(default_threads(), std::ssize(materials), 4096, [&](Index n) {
    materials[n] = medium.material_at({pixel_centre(x, n % width, width), pixel_centre(y, n / width, height)});
  });
  return {x, y, width, height, std::move(materials)};
}

std::optional<Place> close_up_of(const SceneRaster& whole, const std::vector<Material>& materials, double narrowest) {
  constexpr double kFeaturesAcross = 40, kLargestShare = 0.4, kHeightOverWidth = 0.25;
  std::vector<Index> body = whole.materials;
  for (Index& material : body) material = materials[material].is_map_level ? -1 : material;
  const double feature = std::min(median_pixel_run(body, whole.height, whole.width, whole.width, 1) * whole.x.length() /
                                      static_cast<double>(whole.width),
                                  median_pixel_run(body, whole.width, 1, whole.height, whole.width) * whole.y.length() /
                                      static_cast<double>(whole.height));
  const double width = std::max(kFeaturesAcross * feature, narrowest);
  if (width > kLargestShare * whole.x.length()) return std::nullopt;
  const std::optional<Point> centre = central_turn(whole, body);
  if (!centre) return std::nullopt;
  return Place{window_within(whole.x, centre->x, width), window_within(whole.y, centre->y, kHeightOverWidth * width)};
}

}  // namespace wavetile
