// A tile, and the lists that describe a whole cut of the grid into tiles.
#pragma once

#include <cstdint>

#include "kernels/rect.h"
#include "kernels/tiling/gpu_classes.h"

namespace wavetile {

// Consecutive items of a list.
struct ListRange {
  std::int32_t first = 0, count = 0;
};

// What a tile's surface elements need, besides their own list and that of their points.
struct SurfaceSize {
  std::int32_t most_poles = 0;  // of any one element
  std::int32_t states = 0;      // in floats
  std::int32_t first_weight = 0, weights = 0;
};

// A tile loads its own cells and a halo as deep as the pass, steps them, and stores its own cells in
// the other copy of the state. So no tile waits for another.
struct Tile {
  std::int32_t x0 = 0, y0 = 0, x1 = 0, y1 = 0;  // its own cells; x0 and x1 are multiples of kQuad
  std::int32_t part = 0;                        // of the state: real or imaginary
  std::int32_t tile_class = 0;                  // an index into CutRule::classes
  std::int32_t cost = 0;                        // in the units of TileClass::cost
  std::int32_t media_warps = 0;                 // on a GPU, a bit for each warp whose rows may have any of kSparseMedia
  Features features = 0;                        // of its own cells and its halo
  ListRange poles, elements, points;            // in the lists of TileLists
  std::int32_t z_poles = 0;  // this many of its poles come first and act on the z field; the rest are in-plane
  SurfaceSize surface;

  // The poles of one side, counted from the tile's first pole.
  [[nodiscard]] WAVETILE_INLINE int first_pole(PoleSide side) const { return side == PoleSide::kZ ? 0 : z_poles; }
  [[nodiscard]] WAVETILE_INLINE int end_pole(PoleSide side) const {
    return side == PoleSide::kZ ? z_poles : poles.count;
  }
  [[nodiscard]] WAVETILE_INLINE bool owns(int x, int y) const { return x0 <= x && x < x1 && y0 <= y && y < y1; }
};

// The bounds of the rows that a tile steps. Beyond a wall the fields stay zero, so one row of halo is enough there.
WAVETILE_INLINE constexpr Index halo_bottom(Index y0, int depth, const Rect& live) {
  return std::max(y0 - depth, live.y0 - 1);
}
WAVETILE_INLINE constexpr Index halo_top(Index y1, int depth, const Rect& live) {
  return std::min(y1 + depth, live.y1 + 1);
}

// A surface element that a tile steps.
struct TileElement {
  std::int32_t element = 0;  // an index into GridTables::elements
  std::int32_t state = 0;    // the offset of its state in the tile's copy of its elements' states
};

// A cut of the grid into tiles, in a device's memory. Tiles are sorted by class, and each tile's elements and points by
// row.
struct TileLists {
  const Tile* tiles = nullptr;
  Index count = 0;
  int class_ends[kGpuClassCount] = {};  // one past the last tile of each class, or 0 for a class with no tiles
  int depth = 0;
  bool is_resident = false;             // whether all the tiles can stay in a GPU's registers from pass to pass
  const std::int32_t* poles = nullptr;  // indices into GridTables::poles
  const TileElement* elements = nullptr;
  const SurfacePoint* points = nullptr;
  const ElementWeight* weights = nullptr;
  // The problem's first poles, by their marks, and then one that is nowhere: all its pages are absent.
  PoleArray marked_poles[kMarkedPoles + 1];
  // The most that any one tile has.
  int most_poles = 0;
  struct {
    int elements = 0, points = 0;
    SurfaceSize size;
  } most_surface;
};

}  // namespace wavetile
