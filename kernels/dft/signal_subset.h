// Some of the signals of a DFT over an area: those of the cells that a wave has reached.
#pragma once

#include <algorithm>

#include "kernels/rect.h"

namespace wavetile {

// The signals are row-major images of `columns` × `rows`, one after another. The subset is the same `window` of each.
// With no columns, as by default, it is all the signals. Its members are numbered from 0 in the signals' order.
struct SignalSubset {
  Index columns = 0, rows = 0;
  Rect window;

  [[nodiscard]] WAVETILE_INLINE Index size(Index signals) const {
    return columns == 0 ? signals : signals / (columns * rows) * window.area();
  }
  [[nodiscard]] WAVETILE_INLINE Index signal(Index member) const {
    if (columns == 0) return member;
    const Index line = member / window.width(), image = line / window.height();
    return (image * rows + window.y0 + line % window.height()) * columns + window.x0 + member % window.width();
  }
  // How many members from `first` on, and before `end`, are consecutive signals.
  [[nodiscard]] Index run_length(Index first, Index end) const {
    if (columns == 0) return end - first;
    const Index whole_run = window.width() == columns ? window.area() : window.width();
    return std::min(end - first, whole_run - first % whole_run);
  }
};

}  // namespace wavetile
