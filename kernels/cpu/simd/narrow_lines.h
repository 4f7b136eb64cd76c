// The lines of a narrow grid (../narrow_pass.cpp), as the vector code sees them.
//
// A plane holds its lines one after another. Each part has a ghost line on either side, and each line at least one
// spare cell at its end. These are zero beyond a wall. Across a periodic edge they take the values that a stage reads.
#pragma once

#include "kernels/cpu/simd/ring_row.h"
#include "kernels/narrow/cell_elements.h"
#include "kernels/narrow/narrow_cell.h"

namespace wavetile::cpu {

// Offsets in a plane: of a line's first cell, and of that cell's neighbours along x and y.
struct NarrowLine {
  Index cell = 0;
  Index high[2] = {}, low[2] = {};
};

// Where a plane of the problem's n-th pole is. The plane for y follows that for x.
template <class Plane>
WAVETILE_INLINE constexpr int narrow_pole_plane(int n, Plane plane) {
  return NarrowPlanes::kPlanes + pole_plane_index(n, plane, 2);
}

// Neighbouring chunks of all the lines, which need the same features and poles.
struct NarrowSpan {
  int begin = 0, end = 0;  // positions
  Features features = 0;
  ListRange poles[2];  // for each PoleSide, in NarrowLines::poles
};

// A cell that has a slot in the drive or the record.
struct SlottedCell {
  Index cell = 0, slot = 0;  // offsets in a plane, and in one step's slots
};

// Such cells in the order of their positions.
struct SlottedCells {
  const SlottedCell* cells = nullptr;
  const int* first_of_chunk = nullptr;  // for each chunk, and for one more
  Index floats_a_step = 0;
};

// A cell's elements, and their state in the cell's part.
struct LineElements {
  CellElements elements;
  float* state = nullptr;
};

struct NarrowLines {
  const GridTables* tables = nullptr;
  NarrowGrid grid;
  // By their index in NarrowPlanes. In a grid with no in-plane terms, the fields' planes are those of the fluxes.
  float* const* planes = nullptr;
  Index pitch = 0, part_size = 0;  // from line to line, and from part to part
  const NarrowLine* lines = nullptr;
  int line_count = 0;  // of all parts
  int length = 0;      // the positions, rounded up to chunks
  int window = 0;      // how many of them fit in the cache
  const NarrowSpan* spans = nullptr;
  const int* span_of_chunk = nullptr;
  const int* poles = nullptr;
  const LineElements* elements = nullptr;  // laid out as a plane, in a grid that has any
  SlottedCells driven, probed;

  // The offset in a plane of a line's first cell.
  [[nodiscard]] WAVETILE_INLINE Index start_of(int line, int part) const {
    return part * part_size + (line + 1) * pitch;
  }
  // Without a phase, the lines at a periodic edge are simply each other's neighbours.
  [[nodiscard]] WAVETILE_INLINE bool fills_ghost_lines() const {
    return grid.across.phase.cosine != 1 || grid.across.phase.sine != 0;
  }
};

}  // namespace wavetile::cpu
