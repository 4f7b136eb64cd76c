// A ring buffer of a tile's rows, small enough to stay in a core's cache. This is wavefront temporal blocking: the tile
// is swept once from bottom to top, and each band of rows that enters the ring lets every step of the pass advance by a
// band, each step one row behind the step before.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/simd/row_code.h"
#include "kernels/cpu/tile_arrays.h"
#include "kernels/cpu/tile_elements.h"
#include "kernels/cpu/tile_spans.h"
#include "kernels/device/buffer.h"

namespace wavetile::cpu {

// All that is worked out for a tile before its first pass. It holds copies of coefficients, so it must be made anew
// when those change.
struct TileProgram {
  // `nearby` is as for TileSpans.
  TileProgram(const Tile& tile, const GridTables& tables, const TileLists& lists, const FeaturePlaces& places,
              std::span<const Index> nearby)
      : arrays(tile, tables, lists),
        spans(tile, tables, lists, places, nearby, arrays),
        elements(tile, tables, lists, spans.cells(), arrays.row_size()) {}

  TileArrays arrays;
  TileSpans spans;
  TileElements elements;
};

// One thread's ring, reused for each of its tiles.
class alignas(64) RowRing {
 public:
  RowRing(Device& cpu, const GridTables& tables, const TileLists& lists, RowCode code);

  // Takes a tile through a pass. It may also be a rectangle within the program's tile.
  void sweep(const Tile& tile, const TileProgram& program, const Pass& pass);

 private:
  void begin_tile(const Tile& tile, const TileProgram& program, const Pass& pass);
  void store(const RingRow& row) const;
  void list_prefetches(int front);
  void list_paged_prefetches(int y, bool is_load);
  void step_levels(int front, const RingRow* rows) const;

  const GridTables& tables_;
  RowCode code_;
  Buffer<float> memory_;
  std::vector<float> element_states_;
  int size_;  // in rows
  // Lists the ring twice over, so that neighbouring rows are neighbours here too, wherever the ring wraps.
  std::vector<RingRow> rows_;

  // The rest describe the tile that is being swept.
  TileWork work_;
  const TileSpans* spans_ = nullptr;
  int begin_ = 0, end_ = 0;  // the columns that this pass needs, from the ring's left edge
  std::vector<const float*> prefetch_rows_, prefetch_blocks_;
};

}  // namespace wavetile::cpu
