// Which terms a CPU must compute where in one tile. Each band of rows is divided into spans of chunks with the same
// features and poles, so that only the cells near a feature pay for it.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/simd/ring_row.h"
#include "kernels/cpu/tile_arrays.h"

namespace wavetile::cpu {

class TileSpans {
 public:
  // The cells that the ring may hold for a tile. Only the features that overlap them matter to the tile.
  static Rect cells_of(const Tile& tile, int depth, const GridTables& tables);

  // `nearby` lists the rectangles of `places` that overlap cells_of(). It adds the uniform media to `arrays`.
  TileSpans(const Tile& tile, const GridTables& tables, const TileLists& lists, const FeaturePlaces& places,
            std::span<const Index> nearby, TileArrays& arrays);

  [[nodiscard]] const Rect& cells() const { return cells_; }
  // The spans of the kBand rows from y up, which cover the ring's width.
  [[nodiscard]] Spans of_band(int y) const { return listed(rows_[y - cells_.y0].of_band); }
  // See Band::plain_below.
  [[nodiscard]] Spans plain_below(int y) const { return listed(rows_[y - cells_.y0].plain_below); }
  // What must be loaded for row y: the needs of all the bands that read it. Chunks with no features are left out.
  [[nodiscard]] Spans of_row(int y) const { return listed(rows_[y - cells_.y0].of_row); }

 private:
  struct Lists {
    ListRange of_band, plain_below, of_row;
  };

  [[nodiscard]] Spans listed(ListRange list) const {
    return {spans_.data() + list.first, spans_.data() + list.first + list.count};
  }
  // Each of `chunks` is a span whose columns are not set.
  ListRange add_list(std::span<const Span> chunks, bool keeps_plain, ListRange earlier);

  Rect cells_;
  std::vector<Lists> rows_;
  std::vector<Span> spans_;
};

}  // namespace wavetile::cpu
