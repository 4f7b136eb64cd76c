// The z field's energy on a CPU, which adds in the same order as a GPU, but a whole row at a time.
#include "kernels/fields/z_energy.h"

#include <algorithm>

#include "kernels/fields/for_each_cell.h"
#include "kernels/with_fma.h"

namespace wavetile {
namespace {

WAVETILE_WITH_FMA void add_row_energies(const float* updates, const float* fields, Index count, double* sums) {
#pragma omp simd
  for (Index n = 0; n < count; ++n) sums[n] += SumZEnergy::energy_of(updates[n], fields[n]);
}

}  // namespace

void sum_z_energy(Device& device, const SumZEnergy& job) {
  const Rect& cells = job.cells;
  const Index bands = ceil_div(cells.height(), job.band_rows);
  if (device.is_gpu()) {
    for_each_cell(device, cells.width(), bands, job);
    return;
  }
  const GridTables& tables = job.reader.tables;
  parallel_stretches(device.threads_for(4 * cells.area()), bands, [&](Index first, Index end) {
    const FlushDenormals flush;
    for (Index band = first; band < end; ++band) std::fill_n(job.values + band * job.pitch, cells.width(), 0.0);
    for (Index row = first * job.band_rows; row < std::min(end * job.band_rows, cells.height()); ++row) {
      const int x = static_cast<int>(cells.x0), y = static_cast<int>(cells.y0 + row);
      for (int part = 0; part < tables.parts; ++part) {
        add_row_energies(tables.update + tables.frame.cell(x, y), &job.reader.dense(kPlaneZ, part, x, y), cells.width(),
                         job.values + row / job.band_rows * job.pitch);
      }
    }
  });
}

}  // namespace wavetile
