// Which tiles a GPU's pass steps, and which block steps each. Tiles that the wave has not reached are left out, and the
// rest are shared so that all multiprocessors finish at about the same time.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/device/buffer.h"
#include "kernels/tiling/tile.h"

namespace wavetile {

// Gives each tile to one of `loads.size()` blocks, and adds its cost to that block's load. It links each block's tiles
// by Tile::next, in the order of the list, and returns the first of each block that has any. `tiles` are those from
// number `first` on. The loads must be sorted, and are again afterwards.
std::vector<std::int32_t> share_tiles(std::span<Tile> tiles, int first, std::span<Index> loads, bool is_driven);

class TileSchedule {
 public:
  // The first tile of each of a kernel's blocks, on the device.
  struct Blocks {
    const std::int32_t* first_tiles = nullptr;
    int count = 0;
  };

  // The memory that `all` points to must outlive it.
  TileSchedule(Device& device, const TileLists& all, const Frame& frame, int multiprocessors);

  // Makes lists() hold at least the tiles that own cells of `active`, and returns whether it changed. Each change costs
  // an upload, so it takes some more tiles than it needs. `is_driven` says whether the sources are still on.
  bool cover(const Rect& active, bool is_driven);
  [[nodiscard]] const TileLists& lists() const { return lists_; }
  [[nodiscard]] Blocks blocks_of(TileKernel kernel) const { return blocks_[static_cast<int>(kernel)]; }

 private:
  void choose_tiles();

  Device& device_;
  int multiprocessors_;
  TileLists lists_;
  Rect frame_, covered_;
  bool is_driven_ = false, is_made_ = false;
  std::vector<Tile> all_;
  Buffer<Tile> tiles_;
  Buffer<std::int32_t> first_tiles_;
  std::array<Blocks, kTileKernels> blocks_;
};

}  // namespace wavetile
