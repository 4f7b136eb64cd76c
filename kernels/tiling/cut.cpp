// The greedy cut into tiles, and the rules that suit each device.
#include "kernels/tiling/cut.h"

#include <algorithm>
#include <span>
#include <tuple>

#include "kernels/tiling/cpu_limits.h"
#include "kernels/tiling/gpu_classes.h"

namespace wavetile {
namespace {

constexpr int kBandRows = 4;
// The fixed cost of any tile, in the units of TileClass::cost.
constexpr int kTileCost = 200;

// The features in one column of tiles and its halo, for each band of kBandRows rows from `bottom` up.
struct ColumnBands {
  Index bottom;
  std::span<const Features> features;

  [[nodiscard]] Features between(Index y0, Index y1) const {
    Features found = 0;
    for (Index band = (y0 - bottom) / kBandRows; band * kBandRows + bottom < y1; ++band) found |= features[band];
    return found;
  }
  // The row at which the first band that `kind` cannot step begins, searching up from y0; y1 if there is none before
  // it.
  [[nodiscard]] Index limit_of(const TileClass& kind, Index y0, Index y1) const {
    for (Index band = (y0 - bottom) / kBandRows; band * kBandRows + bottom < y1; ++band) {
      if ((features[band] & ~kind.features) != 0) return band * kBandRows + bottom;
    }
    return y1;
  }
};

void cut_column(const Rect& column, const ColumnBands& bands, const CutRule& rule, std::vector<Tile>& tiles) {
  for (Index y = column.y0; y < column.y1; y = tiles.back().y1) {
    Tile best{.x0 = static_cast<int>(column.x0), .y0 = static_cast<int>(y), .x1 = static_cast<int>(column.x1)};
    double best_yield = 0;
    for (int number = 0; number < std::ssize(rule.classes); ++number) {
      const TileClass& kind = rule.classes[number];
      const Index bottom = halo_bottom(y, rule.depth, rule.live);
      const Index most_top = bottom + kind.height + 2 * rule.depth;
      const Index end = halo_top(column.y1, rule.depth, rule.live) <= most_top ? column.y1 : most_top - rule.depth;
      const Index reach = end + rule.depth;
      const Index top = bands.limit_of(kind, y - rule.depth, reach) - rule.depth;
      if (top <= y) continue;
      const Index cost = kind.cost * round_up(halo_top(top, rule.depth, rule.live) - bottom, kind.grain) + kTileCost;
      if (const double yield = static_cast<double>(top - y) / static_cast<double>(cost); yield >= best_yield) {
        best_yield = yield;
        best.y1 = static_cast<int>(top);
        best.tile_class = number;
      }
    }
    best.features = bands.between(y - rule.depth, best.y1 + rule.depth);
    tiles.push_back(best);
  }
}

// Adds kProbes after the cut, because a tile records only its own cells, and probes in its halo do not count.
void add_probes(Device& device, const RectIndex& features, const CutRule& rule, std::vector<Tile>& tiles) {
  std::vector<Rect> owned;
  owned.reserve(tiles.size());
  for (const Tile& tile : tiles) owned.push_back({tile.x0, tile.y0, tile.x1, tile.y1});
  const std::vector<Features> found = search_tags(device, features, owned);
  for (std::size_t n = 0; n < tiles.size(); ++n) {
    tiles[n].features |= found[n] & kProbes;
    while ((tiles[n].features & ~rule.classes[tiles[n].tile_class].features) != 0) --tiles[n].tile_class;
  }
}

}  // namespace

std::vector<Tile> cut_into_tiles(Device& device, const RectIndex& features, const Rect& own, const CutRule& rule) {
  const Index bottom = own.y0 - rule.depth;
  const Index band_count = ceil_div(own.y1 + rule.depth - bottom, kBandRows);
  std::vector<Rect> columns;
  std::vector<Rect> queries;
  for (Index x = own.x0; x < own.x1; x += rule.width) {
    const Rect& column = columns.emplace_back(Rect{x, own.y0, std::min(x + rule.width, own.x1), own.y1});
    for (Index band = 0; band < band_count; ++band) {
      const Index y = bottom + band * kBandRows;
      queries.push_back({column.x0 - rule.depth, y, column.x1 + rule.depth, y + kBandRows});
    }
  }
  std::vector<Features> found = search_tags(device, features, queries);
  for (Features& of_band : found) of_band &= rule.classes.front().features & ~kProbes;

  std::vector<Tile> tiles;
  for (Index n = 0; n < std::ssize(columns); ++n) {
    cut_column(columns[n], {bottom, std::span(found).subspan(n * band_count, band_count)}, rule, tiles);
  }
  add_probes(device, features, rule, tiles);
  std::ranges::sort(tiles, {}, [](const Tile& tile) { return std::tuple(tile.tile_class, tile.y0, tile.x0); });
  return tiles;
}

CutRule gpu_cut_rule(int depth, int budget, bool is_resident) {
  constexpr int kSchedulers = 4;  // warp schedulers in a multiprocessor
  CutRule rule{.depth = depth, .width = kGpuTileWidth - 2 * gpu_halo_x(depth), .is_resident = is_resident};
  for (const GpuClass& shape : kGpuClasses) {
    const int rows = is_resident && shape.resident_rows > 0 ? shape.resident_rows : shape.rows;
    const int warp_cost = rows * shape.operations;
    const int fewest = static_cast<int>(ceil_div(3 * depth, kSchedulers * rows));
    const int warps_each = std::min(std::max(budget / warp_cost, fewest), kGpuWarps / kSchedulers);
    const int grain = kSchedulers * rows;
    // If one tile cannot be resident then none is, so such a class is the last resort.
    const int cost = is_resident && shape.resident_rows == 0 ? 1000 * shape.operations : shape.operations;
    rule.classes.push_back({shape.features, warps_each * grain - 2 * depth, cost, grain});
  }
  return rule;
}

// The limit on threads arises because each thread of a resident block polls the barrier of one other tile.
bool can_be_resident(std::span<const Tile> tiles, int multiprocessors) {
  return std::ssize(tiles) <= std::min(multiprocessors, kGpuWarps * kLanes) &&
         std::ranges::all_of(tiles, [](const Tile& tile) { return kGpuClasses[tile.tile_class].resident_rows > 0; });
}

CutRule cpu_cut_rule(int depth, const Rect& own, int threads, double planes) {
  // At this width, most of a band of plain rows and of the rows next to it stays in L1. With many planes it cannot, and
  // longer rows then stream better from memory.
  constexpr Index kCachedWidth = 352;
  constexpr double kManyPlanes = 5.5;
  const Index columns = ceil_div(own.width(), planes > kManyPlanes ? kMostCpuTileWidth : kCachedWidth);

  // A thread needs enough work to pay for waking it, and tiles that are tall enough to pay for their halos.
  constexpr Index kFewestCells = 6000;
  const Index busy = std::clamp<Index>(own.area() / kFewestCells, 1, threads);
  const Index tiles_each = busy == 1 ? 1 : std::clamp<Index>(own.height() * columns / (busy * 16 * depth), 1, 8);
  const Index rows = ceil_div(busy * tiles_each, columns);
  return {.depth = depth,
          .width = static_cast<int>(round_up(ceil_div(own.width(), columns), kQuad)),
          .classes = {{.height = static_cast<int>(ceil_div(own.height(), rows))}}};
}

}  // namespace wavetile
