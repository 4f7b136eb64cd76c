// Filters the list of tiles on the host, which keeps its order and so the balance among the blocks that share it.
#include "kernels/tiling/active_tiles.h"

#include <algorithm>

namespace wavetile {

ActiveTiles::ActiveTiles(Device& device, const TileLists& all, const Frame& frame)
    : device_(device), all_(all), lists_(all), frame_{0, 0, frame.width, frame.height}, covered_(frame_) {}

bool ActiveTiles::cover(const Rect& active) {
  const Index slack = std::max<Index>(2 * kPageSide, std::max(frame_.width(), frame_.height()) / 64);
  const Rect needed = active.clipped(frame_);
  const auto holds = [](const Rect& outer, const Rect& inner) { return inner.empty() || outer.joined(inner) == outer; };
  if (holds(covered_, needed) && holds(needed.grown(4 * slack), covered_)) return false;
  covered_ = needed.empty() ? Rect{} : needed.grown(slack).clipped(frame_);
  lists_ = all_;
  if (covered_ == frame_) return true;

  if (on_host_.empty()) {
    on_host_.resize(all_.count);
    device_.download(on_host_.data(), all_.tiles, on_host_.size() * sizeof(Tile));
    chosen_ = Buffer<Tile>(device_, all_.count);
  }
  std::vector<Tile> tiles;
  std::ranges::fill(lists_.class_ends, 0);
  for (const Tile& tile : on_host_) {
    if (covered_.clipped({tile.x0, tile.y0, tile.x1, tile.y1}).empty()) continue;
    tiles.push_back(tile);
    lists_.class_ends[tile.tile_class] = static_cast<int>(tiles.size());
  }
  chosen_.upload(tiles);
  lists_.tiles = chosen_.data();
  lists_.count = std::ssize(tiles);
  return true;
}

}  // namespace wavetile
