// Moves one vector of a row's cells out of the pass's drive, or into its record. (x, y) is its place in the frame.
#pragma once

#include "kernels/cpu/simd/ring_row.h"

namespace wavetile::cpu {

template <class Vector>
WAVETILE_INLINE Vector drive_of_row(const TileWork& work, int step, YeeTerm::State plane, Index x, int y) {
  static constexpr float kZeros[kQuad] = {};
  const GridTables& tables = *work.tables;
  const std::int32_t* slots = tables.drive.at(tables.frame, static_cast<int>(x), y);
  const float* first =
      work.pass->drive + plane * kQuad + slot_offset(tables.drive, tables.parts, step, work.tile->part, 1);
  return Vector::load_quads([&](int quad) {
    if (slots[quad] == 0) return +kZeros;
    const float* values = first + Index{slots[quad] - 1} * kSlotFloats;
    // Slots are numbered up each column, so this is where the next band finds its drive.
    if (plane == YeeTerm::kZ) prefetch_line(values + kBand * kSlotFloats);
    return values;
  });
}

// It records only the quads that the tile owns.
template <class Vector>
[[gnu::noinline]] void record_row(const TileWork& work, int step, Index x, int y, Vector field_x, Vector field_y,
                                  Vector z) {
  const GridTables& tables = *work.tables;
  const std::int32_t* slots = tables.probes.at(tables.frame, static_cast<int>(x), y);
  for (int quad = 0; quad < Vector::kWidth / kQuad; ++quad) {
    if (slots[quad] == 0 || !work.tile->owns(static_cast<int>(x) + quad * kQuad, y)) continue;
    float* slot = work.pass->record + slot_offset(tables.probes, tables.parts, step, work.tile->part, slots[quad]);
    for (int n = 0; n < kQuad; ++n) {
      slot[kPlaneU * kQuad + n] = field_x.lanes[quad * kQuad + n];
      slot[kPlaneV * kQuad + n] = field_y.lanes[quad * kQuad + n];
      slot[kPlaneZ * kQuad + n] = z.lanes[quad * kQuad + n];
    }
  }
}

}  // namespace wavetile::cpu
