// Linear prediction by the covariance method: the filter that best cancels several series at once.
#pragma once

#include <span>
#include <vector>

#include "kernels/portable.h"

namespace wavetile {

// Several real series of one length. A row holds the value of each at one time, and the latest row comes last.
struct SeriesRows {
  static constexpr Index kWidth = 48;

  std::span<const double> values;

  [[nodiscard]] Index length() const { return std::ssize(values) / kWidth; }
  [[nodiscard]] const double* row(Index time) const { return values.data() + time * kWidth; }
  [[nodiscard]] SeriesRows part(Index first, Index count) const {
    return {values.subspan(first * kWidth, count * kWidth)};
  }
};

// The taps a[0] … a[order], with a[order] = 1, that minimize filtered_power(). If the series are sums of the same few
// exponentials λⁿ, then Σ a[m] λᵐ is 0 for each. The result has the same bits on every processor. It is empty if the
// series are all zero.
std::vector<double> prediction_filter(SeriesRows series, Index order);

// The multiplications that prediction_filter() takes for series of that length.
double prediction_cost(Index order, Index length);

// (Σ taps[m] × x[n + m])², summed over the series x, as a mean over every n at which the filter lies within them.
double filtered_power(SeriesRows series, std::span<const double> taps);

}  // namespace wavetile
