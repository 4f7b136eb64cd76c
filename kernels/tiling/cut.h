// Cutting a grid into tiles, and giving each its class.
#pragma once

#include <bit>
#include <limits>
#include <span>
#include <vector>

#include "kernels/mbr_search/mbr_search.h"
#include "kernels/storage/grid_tables.h"
#include "kernels/tiling/tile.h"

namespace wavetile {

// What the cutter needs to know of a class of tiles.
struct TileClass {
  Features features = kEveryFeature;  // that the class can step, with the marks of hints.h that it allows
  int height = 0;  // the most rows that a tile owns; beside a wall it may also own the rows that its halo does not need
  int cost = 1;    // of stepping one row, be it the tile's own or its halo's
  int grain = 1;   // the number of rows is rounded up to a multiple of this before it is costed
  int width = std::numeric_limits<int>::max();  // the most columns that a tile owns; a multiple of kQuad
  int poles = kAnyPoles;                        // the most that it can step
  Features reasons = ~Features{0};  // unless all bits are set, a tile must have one of these to take the class

  [[nodiscard]] bool admits(Features wanted) const {
    return (wanted & ~features) == 0 && std::popcount(wanted & kPoleMarks) <= poles;
  }
  [[nodiscard]] bool is_called_for(Features wanted) const { return ~reasons == 0 || (wanted & reasons) != 0; }
};

struct CutRule {
  int depth = 1;                                // the most steps in a pass, and so the width of the halo
  Rect live{0, -kPageSide, 0, Index{1} << 40};  // outside its rows the fields stay zero
  // The widths to try for the columns of tiles; multiples of kQuad. Tiles of a narrower class share a column.
  std::vector<int> widths;
  int alignment = kQuad;  // columns should begin at multiples of this, as far as their width allows
  // Tile::tile_class is an index into this list. The first class must have every feature, and marks that it lacks are
  // ignored.
  std::vector<TileClass> classes;
  bool is_resident = false;  // whether the heights are those of a GPU's resident tiles
};

// Covers `own`, whose left and right edges are multiples of kQuad, with columns of tiles. Each column is cut greedily
// from the bottom: a tile gets the class that covers the most rows for its cost, among those that can step all the
// features in it and its halo. The tiles are sorted by class and then by row.
std::vector<Tile> cut_into_tiles(Device& device, const RectIndex& features, const Rect& own, const CutRule& rule);

// The rule for the GPU's classes. A small grid needs many short tiles to fill the GPU, so tiles are shortened until a
// warp scheduler has at most `budget` instructions for each step and column of a thread, if that leaves them any rows.
// `shared_rows` is from shared_scratch_rows().
CutRule gpu_cut_rule(int depth, int budget, int shared_rows, bool is_resident = false);

// Whether tiles that a resident rule has cut can each stay in one of that many multiprocessors.
bool can_be_resident(std::span<const Tile> tiles, int multiprocessors);

// The rule for `threads` cores that share `own`, whose cells use `planes` planes on average.
CutRule cpu_cut_rule(int depth, const Rect& own, int threads, double planes);

}  // namespace wavetile
