// List scheduling of the tiles on the host: each goes to the block with the least work so far.
#include "kernels/tiling/tile_schedule.h"

#include <algorithm>
#include <functional>
#include <numeric>
#include <queue>

namespace wavetile {

std::vector<std::int32_t> share_tiles(std::span<Tile> tiles, int first, std::span<Index> loads, bool is_driven) {
  // Loading and storing a tile take time too, and a driven one waits for its drive in each step.
  constexpr int kTransferCost = 300;
  const auto cost_of = [&](int n) {
    const bool waits = is_driven && (tiles[n].features & kDrive) != 0;
    return (waits ? 2 : 1) * tiles[n].cost + kTransferCost;
  };
  // Taking the costliest first balances best. But in a long list neighbours must step at about the same time, so that
  // one finds in L2 the halo that the other has loaded.
  std::vector<int> order(tiles.size());
  std::iota(order.begin(), order.end(), 0);
  if (std::ssize(tiles) <= kFewWaves * std::ssize(loads)) std::ranges::stable_sort(order, std::greater(), cost_of);

  using Load = std::pair<Index, int>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (int block = 0; block < std::ssize(loads); ++block) lightest.emplace(loads[block], block);
  std::vector<int> blocks(tiles.size());
  for (const int n : order) {
    blocks[n] = lightest.top().second;
    lightest.pop();
    lightest.emplace(loads[blocks[n]] += cost_of(n), blocks[n]);
  }
  std::ranges::sort(loads);

  std::vector<std::int32_t> firsts(loads.size(), kNoTile);
  for (int n = static_cast<int>(tiles.size()) - 1; n >= 0; --n)
    tiles[n].next = std::exchange(firsts[blocks[n]], first + n);
  std::erase(firsts, kNoTile);
  return firsts;
}

TileSchedule::TileSchedule(Device& device, const TileLists& all, const Frame& frame, int multiprocessors)
    : device_(device),
      multiprocessors_(multiprocessors),
      lists_(all),
      frame_{0, 0, frame.width, frame.height},
      all_(all.count),
      tiles_(device, all.count),
      first_tiles_(device, Index{kTileKernels} * multiprocessors) {
  device.download(all_.data(), all.tiles, all_.size() * sizeof(Tile));
  lists_.tiles = tiles_.data();
}

bool TileSchedule::cover(const Rect& active, bool is_driven) {
  // Where each tile has a multiprocessor to itself there is nothing to gain.
  const bool is_one_wave = std::ssize(all_) <= multiprocessors_;
  const Index slack = std::max<Index>(2 * kPageSide, std::max(frame_.width(), frame_.height()) / 64);
  const Rect needed = is_one_wave ? frame_ : active.clipped(frame_);
  const auto holds = [](const Rect& outer, const Rect& inner) { return inner.empty() || outer.joined(inner) == outer; };
  const bool suits =
      holds(covered_, needed) && holds(needed.grown(4 * slack), covered_) && (is_one_wave || is_driven == is_driven_);
  if (std::exchange(is_made_, true) && suits) return false;
  covered_ = needed.empty() ? Rect{} : needed.grown(slack).clipped(frame_);
  is_driven_ = is_driven;
  choose_tiles();
  return true;
}

// A kernel's blocks start on the multiprocessors in the order in which the kernels before it leave them.
void TileSchedule::choose_tiles() {
  std::vector<Tile> tiles;
  std::ranges::fill(lists_.class_ends, 0);
  for (const Tile& tile : all_) {
    if (covered_.clipped({tile.x0, tile.y0, tile.x1, tile.y1}).empty()) continue;
    tiles.push_back(tile);
    lists_.class_ends[tile.tile_class] = static_cast<int>(tiles.size());
  }
  std::vector<Index> loads(multiprocessors_);
  std::vector<std::int32_t> first_tiles;
  for (int kernel = 0; kernel < kTileKernels; ++kernel) {
    const auto kernel_of = [](const Tile& tile) { return static_cast<int>(kGpuClasses[tile.tile_class].kernel); };
    const auto own = std::ranges::equal_range(tiles, kernel, {}, kernel_of);
    const std::vector<std::int32_t> firsts =
        share_tiles(own, static_cast<int>(own.begin() - tiles.begin()), loads, is_driven_);
    blocks_[kernel] = {first_tiles_.data() + first_tiles.size(), static_cast<int>(firsts.size())};
    first_tiles.insert(first_tiles.end(), firsts.begin(), firsts.end());
  }
  tiles_.upload(tiles);
  first_tiles_.upload(first_tiles);
  lists_.count = std::ssize(tiles);
}

}  // namespace wavetile
