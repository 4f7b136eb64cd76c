// Finds the blocks of cells in which a field is not zero, by which a run follows the front of its waves.
#pragma once

#include <cstdint>

#include "kernels/storage/grid_tables.h"

namespace wavetile {

// A job for for_each_cell over a rectangle of blocks. It marks those in which any u, v or z is other than zero.
struct MarkNonzeroBlocks {
  // A block's row is one cache line.
  static constexpr int kWidth = 16, kHeight = 8;

  const float* state;
  Frame frame;
  int parts;
  Index part_size;
  Rect cells;    // whole blocks of the frame
  Rect skipped;  // the blocks that begin in these cells are not read, and get no mark
  std::uint8_t* marks;

  WAVETILE_INLINE void operator()(Index column, Index row) const {
    const Index x = cells.x0 + column * kWidth, y = cells.y0 + row * kHeight;
    int is_nonzero = 0;
    for (int part = 0; part < parts && !skipped.contains(x, y); ++part) {
      for (int plane = 0; plane < kDensePlanes; ++plane)
        is_nonzero |= any_nonzero(state + part * part_size + plane * frame.plane_size() + y * frame.width + x);
    }
    marks[row * (cells.width() / kWidth) + column] = static_cast<std::uint8_t>(is_nonzero);
  }

 private:
  // A GPU loads it with one instruction.
  struct alignas(16) AlignedQuad {
    float values[kQuad];
  };

  [[nodiscard]] WAVETILE_INLINE int any_nonzero(const float* block) const {
    int is_nonzero = 0;
    WAVETILE_UNROLL
    for (Index row = 0; row < kHeight; ++row) {
      for (int n = 0; n < kWidth / kQuad; ++n) {
        const AlignedQuad quad = reinterpret_cast<const AlignedQuad*>(block + row * frame.width)[n];
        for (const float value : quad.values) is_nonzero |= static_cast<int>(value != 0);
      }
    }
    return is_nonzero;
  }
};

}  // namespace wavetile
