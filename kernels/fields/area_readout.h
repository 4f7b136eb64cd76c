// Reads a field at the centres of an area's cells, between passes.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/device/device.h"
#include "kernels/fields/readout.h"
#include "kernels/lattice.h"

namespace wavetile {

// One field at the centres of a lattice's cells, times `scale`, row-major. A GPU runs it as a job of for_each_cell.
struct ReadArea {
  // A thread reads this many rows, so that it has several loads in flight.
  static constexpr int kBandRows = 4;

  FieldReader reader;
  Lattice lattice;
  int plane, part;
  float scale;
  float* values;
  Index pitch;  // from one row of the values to the next

  // Interpolates an in-plane field from four faces in a line to the centre between the middle two: by a cubic, but
  // linearly beside a wall or a cell whose z field is held at zero. `updates` are the z field's update coefficients in
  // the three cells between the faces, which are zero in such a cell.
  [[nodiscard]] static WAVETILE_INLINE float centred(const float (&faces)[4], const float (&updates)[3]) {
    const float least_beside = std::min(std::fabs(updates[0]), std::fabs(updates[2]));
    const float least = std::min(least_beside, std::fabs(updates[1]));
    const float outer = least == 0 ? 0 : 1;
    return ((8 + outer) * (faces[1] + faces[2]) - outer * (faces[0] + faces[3])) / 16;
  }

  // Adding zero turns -0, which depends on the terms that a tile dropped, into +0.
  [[nodiscard]] WAVETILE_INLINE float scaled(float field) const { return scale * field + 0.0F; }

  WAVETILE_INLINE void operator()(Index column, Index band) const {
    const int x = static_cast<int>(lattice.x(column));
    const auto y_of = [&](int n) { return static_cast<int>(lattice.y(band * kBandRows + n)); };
    float* const first = values + band * kBandRows * pitch + column;
    if (plane != kPlaneZ) {
      for (int n = 0; n < kBandRows && y_of(n) < lattice.cells.y1; ++n) first[n * pitch] = scaled(in_plane(x, y_of(n)));
      return;
    }
    float fields[kBandRows];
    WAVETILE_UNROLL
    for (int n = 0; n < kBandRows; ++n)
      fields[n] = y_of(n) < lattice.cells.y1 ? reader.dense(plane, part, x, y_of(n)) : 0;
    WAVETILE_UNROLL
    for (int n = 0; n < kBandRows; ++n) {
      if (y_of(n) < lattice.cells.y1) first[n * pitch] = scaled(fields[n]);
    }
  }

 private:
  [[nodiscard]] WAVETILE_INLINE float in_plane(int x, int y) const {
    const int dx = plane == kPlaneV ? 1 : 0;
    const int dy = 1 - dx;
    const auto face = [&](int n) { return reader.local_field(plane, part, x + n * dx, y + n * dy); };
    const auto update = [&](int n) { return reader.tables.update[reader.tables.frame.cell(x + n * dx, y + n * dy)]; };
    return centred({face(-2), face(-1), face(0), face(1)}, {update(-1), update(0), update(1)});
  }
};

void read_area(Device& device, const ReadArea& area);

}  // namespace wavetile
