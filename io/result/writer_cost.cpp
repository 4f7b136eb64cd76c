// Adds up the values of a result and HDF5's overhead for each of its objects.
#include "io/result/writer_cost.h"

#include <algorithm>

#include "io/hdf5/file_sink.h"
#include "io/result/views.h"
#include "solver/results/output_queue.h"

namespace wavetile {
namespace {

// The bytes of memory and of disk that HDF5's metadata and the XDMF text add for each object, measured with HDF5 1.10.
constexpr WriterCost kOfFile{2e6, 20e3};
constexpr WriterCost kOfMonitor{10e3, 2e3};
constexpr WriterCost kOfGrowingDataset{25e3, 2.5e3};
constexpr WriterCost kOfFrame{200, 1600};
constexpr WriterCost kOfViewArray{150, 850};

}  // namespace

WriterCost writer_cost(const OutputSize& output, Index monitors) {
  WriterCost cost{0, output.bytes};
  const auto add = [&](const WriterCost& each, double count) {
    cost.memory_bytes += count * each.memory_bytes;
    cost.disk_bytes += count * each.disk_bytes;
  };
  add(kOfFile, 1);
  add(kOfMonitor, static_cast<double>(monitors));
  // The output queue is seldom full, so only a typical share of its limit is counted.
  add({0.4 * std::min<double>(output.bytes, OutputQueue::kMostBytes), 0}, 1);
  for (const auto& [count, rows, row_bytes] : output.growing) {
    const Index unfilled_rows = round_up(rows, hdf5::rows_in_chunk(row_bytes, rows)) - rows;
    const double buffered = std::min<double>(static_cast<double>(rows) * static_cast<double>(row_bytes),
                                             hdf5::FileSink::kMostBufferedBytes);
    add(kOfGrowingDataset, static_cast<double>(count));
    add({buffered, static_cast<double>(unfilled_rows * row_bytes)}, static_cast<double>(count));
  }
  for (const FrameSeries& series : output.series) {
    add(kOfFrame, static_cast<double>(series.frames));
    const double values = static_cast<double>(series.frames) * static_cast<double>(series.cells);
    if (!series.grows && is_shown_in_place(values, output.bytes)) continue;
    // Any other complex frame is stored again as a real part, an imaginary part and a magnitude.
    const double arrays =
        static_cast<double>(series.frames) * static_cast<double>(series.fields) * (series.is_complex ? 3 : 1);
    add(kOfViewArray, arrays);
    if (series.is_complex) add({0, static_cast<double>(series.cells) * sizeof(float)}, arrays);
  }
  return cost;
}

}  // namespace wavetile
