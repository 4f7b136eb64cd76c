// What a run will write, in the terms that a sink's own memory and disk depend on.
#pragma once

#include <vector>

#include "kernels/portable.h"

namespace wavetile {

struct GrowingDatasets {
  Index count = 0, rows = 0, row_bytes = 0;
};

// The fields over an area, at each of some times or frequencies.
struct FrameSeries {
  Index frames = 0, fields = 0, cells = 0;
  bool is_complex = false;
  bool grows = true;  // as frames are written, so that a field does not lie in one piece
};

struct OutputSize {
  double bytes = 0;  // of the values alone
  std::vector<GrowingDatasets> growing;
  std::vector<FrameSeries> series;
};

}  // namespace wavetile
