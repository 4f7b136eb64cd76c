// The paged arrays that one tile uses: where they are in the ring, and what their coefficients are in each chunk.
#pragma once

#include <vector>

#include "kernels/cpu/simd/ring_row.h"

namespace wavetile::cpu {

// The floats from one row of a ring to the next. An odd number of planes spreads the rows over the sets of the caches.
inline Index ring_row_size(int planes) { return Index{planes | 1} * kPitch; }
inline int ring_rows(int depth) { return depth + kBand + 1; }

class TileArrays {
 public:
  TileArrays(const Tile& tile, const GridTables& tables, const TileLists& lists);

  [[nodiscard]] Items<ArrayUse> uses() const { return {uses_.data(), uses_.data() + uses_.size()}; }
  [[nodiscard]] const PoleConstants* poles() const { return poles_.data(); }
  [[nodiscard]] Index row_size() const { return ring_row_size(planes_); }
  [[nodiscard]] const float* uniform_values() const { return uniform_values_.data(); }

  // Reads the coefficients of the chunk that begins at the frame's cell (x, y). Uniform chunks with equal coefficients
  // get equal media.
  SpanMedium medium_of_chunk(const GridTables& tables, int x, int y);

 private:
  [[nodiscard]] int place_of_values();

  std::vector<ArrayUse> uses_;
  std::vector<PoleConstants> poles_;
  int planes_ = TermList<YeeTerm>::kPlanes;
  std::vector<float> uniform_values_;
  std::vector<float> values_;  // of the latest chunk's first cell, by plane
};

}  // namespace wavetile::cpu
