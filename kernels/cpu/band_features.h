// Which features each band of a tile's rows needs in each chunk.
#pragma once

#include <span>
#include <vector>

#include "kernels/cpu/simd/ring_row.h"

namespace wavetile::cpu {

class BandFeatures {
 public:
  // It covers the bands that begin in `cells`, whose sides are multiples of kChunk. `nearby` lists the rectangles of
  // `places` that those bands may overlap.
  BandFeatures(const Rect& cells, const Tile& tile, const GridTables& tables, const TileLists& lists,
               const FeaturePlaces& places, std::span<const Index> nearby);

  // Of the band that begins in row y. In a tile with media they include the marks kVaried.
  [[nodiscard]] Features at(Index y, Index chunk) const { return features_[(y - cells_.y0) * chunks_ + chunk]; }

 private:
  void mark(const Rect& cells, Features features);
  void mark_corners(const Rect& cells, const GridTables& tables, Features features);

  Rect cells_;
  Index chunks_;
  std::vector<Features> features_;
};

}  // namespace wavetile::cpu
