// The greedy cut into tiles, and the rules that suit each device.
#include "kernels/tiling/cut.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <tuple>
#include <utility>

#include "kernels/tiling/cpu_limits.h"
#include "kernels/tiling/gpu_classes.h"

namespace wavetile {
namespace {

constexpr int kBandRows = 4;

// The features in one column of tiles and its halo, for each band of kBandRows rows from `bottom` up.
struct ColumnBands {
  Index bottom;
  std::span<const Features> features;

  // The row at which a tile of `kind` that begins at y0 would have too many features; y1 if there is none before it. It
  // is y0 if no feature below that row calls for the class.
  [[nodiscard]] Index limit_of(const TileClass& kind, Index y0, Index y1) const {
    Features found = 0;
    for (Index band = (y0 - bottom) / kBandRows; band * kBandRows + bottom < y1; ++band) {
      if ((features[band] & ~found) == 0) continue;
      if (!kind.admits(found | features[band])) return kind.is_called_for(found) ? band * kBandRows + bottom : y0;
      found |= features[band];
    }
    return kind.is_called_for(found) ? y1 : y0;
  }
};

Index rows_stepped(const Tile& tile, const CutRule& rule) {
  return halo_top(tile.y1, rule.depth, rule.live) - halo_bottom(tile.y0, rule.depth, rule.live);
}

// The cost of a tile if it were of this class.
Index tile_cost(const Tile& tile, const TileClass& kind, const CutRule& rule) {
  constexpr int kFixedCost = 200;
  return kind.cost * round_up(rows_stepped(tile, rule), kind.grain) + kFixedCost;
}

void cut_column(const Rect& column, const ColumnBands& bands, const CutRule& rule, std::vector<Tile>& tiles) {
  for (Index y = column.y0; y < column.y1; y = tiles.back().y1) {
    Tile tile{.x0 = static_cast<int>(column.x0), .y0 = static_cast<int>(y), .x1 = static_cast<int>(column.x1)};
    Tile best;
    double best_yield = 0;
    for (const TileClass& kind : rule.classes) {
      const Index most_top = halo_bottom(y, rule.depth, rule.live) + kind.height + 2 * rule.depth;
      const Index end = halo_top(column.y1, rule.depth, rule.live) <= most_top ? column.y1 : most_top - rule.depth;
      tile.y1 = static_cast<int>(bands.limit_of(kind, y - rule.depth, end + rule.depth) - rule.depth);
      if (tile.y1 > y) {
        const Index cost = tile_cost(tile, kind, rule) * ceil_div(column.width(), kind.width);
        if (const double yield = static_cast<double>(tile.y1 - y) / static_cast<double>(cost); yield >= best_yield) {
          best_yield = yield;
          best = tile;
        }
      }
      ++tile.tile_class;
    }
    const Index pieces = ceil_div(column.width(), rule.classes[best.tile_class].width);
    const Index width = round_up(ceil_div(column.width(), pieces), kQuad);
    for (; best.x0 < column.x1; best.x0 = best.x1) {
      best.x1 = static_cast<int>(std::min(best.x0 + width, column.x1));
      tiles.push_back(best);
    }
  }
}

// Finds each tile's own features, which may be fewer than its column's, and gives it the cheapest class that has them.
// A tile records only its own cells, so probes in its halo do not count. Returns the cost of all the tiles.
Index settle_classes(Device& device, const RectIndex& features, const CutRule& rule, std::vector<Tile>& tiles) {
  std::vector<Rect> queries;
  for (const Tile& tile : tiles) {
    const Rect owned{tile.x0, tile.y0, tile.x1, tile.y1};
    queries.insert(queries.end(), {owned, owned.grown(rule.depth)});
  }
  const std::vector<Features> found = search_tags(device, features, queries);
  Index total = 0;
  for (std::size_t n = 0; n < tiles.size(); ++n) {
    Tile& tile = tiles[n];
    tile.features = (found[2 * n] | (found[2 * n + 1] & ~kProbes)) & rule.classes.front().features;
    Index least = tile_cost(tile, rule.classes[tile.tile_class], rule);
    for (int number = 0; number < std::ssize(rule.classes); ++number) {
      const TileClass& kind = rule.classes[number];
      const bool fits = tile.x1 - tile.x0 <= kind.width && rows_stepped(tile, rule) <= kind.height + 2 * rule.depth;
      if (!fits || !kind.admits(tile.features) || !kind.is_called_for(tile.features) ||
          tile_cost(tile, kind, rule) > least)
        continue;
      least = tile_cost(tile, kind, rule);
      tile.tile_class = number;
    }
    tile.cost = static_cast<int>(least);
    total += least;
  }
  return total;
}

// Stores are faster if tiles do not share sectors of a cache line. The first column is narrowed to that end, unless few
// columns would become one more.
Index first_column_end(const Rect& own, int width, const CutRule& rule) {
  constexpr Index kManyColumns = 16;
  const Index aligned = round_down(own.x0 + width, std::gcd(width, rule.alignment));
  const Index columns = ceil_div(own.width(), width);
  const bool is_free = aligned + (columns - 1) * width >= own.x1;
  return aligned > own.x0 && (is_free || columns >= kManyColumns) ? aligned : own.x0 + width;
}

std::vector<Tile> cut_columns(Device& device, const RectIndex& features, const Rect& own, const CutRule& rule,
                              int width) {
  const Index bottom = own.y0 - rule.depth;
  const Index band_count = ceil_div(own.y1 + rule.depth - bottom, kBandRows);
  std::vector<Rect> columns;
  std::vector<Rect> queries;
  for (Index x = own.x0, end = first_column_end(own, width, rule); x < own.x1; x = std::exchange(end, end + width)) {
    const Rect& column = columns.emplace_back(Rect{x, own.y0, std::min(end, own.x1), own.y1});
    for (Index band = 0; band < band_count; ++band) {
      const Index y = bottom + band * kBandRows;
      queries.push_back({column.x0 - rule.depth, y, column.x1 + rule.depth, y + kBandRows});
    }
  }
  std::vector<Features> found = search_tags(device, features, queries);
  for (Features& of_band : found) of_band &= rule.classes.front().features;

  std::vector<Tile> tiles;
  for (Index n = 0; n < std::ssize(columns); ++n) {
    cut_column(columns[n], {bottom, std::span(found).subspan(n * band_count, band_count)}, rule, tiles);
  }
  return tiles;
}

}  // namespace

std::vector<Tile> cut_into_tiles(Device& device, const RectIndex& features, const Rect& own, const CutRule& rule) {
  std::vector<Tile> best;
  Index least = std::numeric_limits<Index>::max();
  for (const int width : rule.widths) {
    std::vector<Tile> tiles = cut_columns(device, features, own, rule, width);
    const auto shares_column = [&](const Tile& tile) { return rule.classes[tile.tile_class].width < width; };
    const bool may_gain = std::ranges::count_if(tiles, shares_column) > std::ssize(tiles) / 8;
    if (const Index cost = settle_classes(device, features, rule, tiles); cost < least) {
      least = cost;
      best = std::move(tiles);
    }
    if (!may_gain) break;
  }
  std::ranges::sort(best, {}, [](const Tile& tile) { return std::tuple(tile.tile_class, tile.y0, tile.x0); });
  return best;
}

CutRule gpu_cut_rule(int depth, int budget, int shared_rows, bool is_resident) {
  constexpr int kSchedulers = 4;  // warp schedulers in a multiprocessor
  const auto own_columns = [&](int lanes) { return lanes * kQuad - 2 * gpu_halo_x(depth); };
  CutRule rule{.depth = depth,
               .widths = {own_columns(kLanes), 2 * own_columns(kLanes / 2)},
               .alignment = kPageSide,
               .is_resident = is_resident};
  for (const GpuClass& listed : kGpuClasses) {
    const bool stays = is_resident && listed.resident_rows > 0;
    const GpuClass shape = stays ? listed.resident() : listed;
    const int grain = kSchedulers * shape.warp_rows();
    const int fewest = static_cast<int>(ceil_div(3 * depth, grain));
    const int warps_each =
        std::min(std::max(budget / (shape.rows * shape.operations), fewest), kGpuWarps / kSchedulers);
    // If one tile cannot be resident then none is, so such a class is the last resort.
    const int cost = (is_resident && !stays ? 1000 : 1) * shape.operations * shape.lanes / kLanes;
    const int rows = shape.shared_rows() <= shared_rows ? warps_each * grain : 0;
    // A tile with no pole or in-plane term can do without a second kernel.
    const bool is_special = shape.kernel != TileKernel::kRegister && !rule.classes.empty();
    rule.classes.push_back({shape.features | kPoleMarks, rows - 2 * depth, cost, grain, own_columns(shape.lanes),
                            shape.poles, is_special ? shape.features & (kInPlaneTerms | kZPoles) : ~Features{0}});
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
          .widths = {static_cast<int>(round_up(ceil_div(own.width(), columns), kQuad))},
          .classes = {{.height = static_cast<int>(ceil_div(own.height(), rows))}}};
}

}  // namespace wavetile
