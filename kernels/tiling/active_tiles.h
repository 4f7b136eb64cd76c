// The tiles of a cut that the wave has reached, for a device that steps every tile of a list.
#pragma once

#include <vector>

#include "kernels/device/buffer.h"
#include "kernels/tiling/tile.h"

namespace wavetile {

class ActiveTiles {
 public:
  // The memory that `all` points to must outlive it.
  ActiveTiles(Device& device, const TileLists& all, const Frame& frame);

  // Makes lists() hold at least the tiles that own cells of `active`, and returns whether it changed. Each change costs
  // an upload, so it takes some more tiles than it needs.
  bool cover(const Rect& active);
  [[nodiscard]] const TileLists& lists() const { return lists_; }

 private:
  Device& device_;
  TileLists all_, lists_;
  Rect frame_, covered_;
  std::vector<Tile> on_host_;  // all the tiles, once some have been left out
  Buffer<Tile> chosen_;
};

}  // namespace wavetile
