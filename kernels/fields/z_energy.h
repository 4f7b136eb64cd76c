// The energy of the z field, by which a run notices that its fields have decayed or are growing.
#pragma once

#include "kernels/device/device.h"
#include "kernels/fields/readout.h"

namespace wavetile {

// Sums ε |z|² (μ |z|² for Hz), up to a constant factor, in each column of each band of rows. A GPU runs it
// as a job of for_each_cell.
struct SumZEnergy {
  FieldReader reader;
  Rect cells;
  Index band_rows;
  double* values;
  Index pitch;  // from one band's values to the next

  // The update coefficient is proportional to 1 / ε or 1 / μ, and is zero where the field is held at zero.
  [[nodiscard]] static WAVETILE_INLINE double energy_of(float update, double field) {
    const float held = update > 0 ? 0 : 1;
    return (1 - held) / (update + held) * field * field;
  }

  WAVETILE_INLINE void operator()(Index column, Index band) const {
    const int x = static_cast<int>(cells.x0 + column);
    const Index first = cells.y0 + band * band_rows, end = std::min(first + band_rows, cells.y1);
    double sum = 0;
    for (int y = static_cast<int>(first); y < end; ++y) {
      const float update = reader.tables.update[reader.tables.frame.cell(x, y)];
      for (int part = 0; part < reader.tables.parts; ++part)
        sum += energy_of(update, reader.dense(kPlaneZ, part, x, y));
    }
    values[band * pitch + column] = sum;
  }
};

void sum_z_energy(Device& device, const SumZEnergy& job);

}  // namespace wavetile
