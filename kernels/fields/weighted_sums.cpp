// Runs the weighted sums as a job of for_each_cell.
#include "kernels/fields/weighted_sums.h"

#include "kernels/fields/for_each_cell.h"

namespace wavetile {

void add_up(Device& device, const WeightedSums& sums) {
  for_each_cell(device, sums.count, ceil_div(sums.signals.length, WeightedSums::kSamplesInAJob), sums);
}

}  // namespace wavetile
