// A TailFilter's weighted mean of partial sums, as a weight on each sample of one running sum.
#pragma once

#include "solver/monitors/frequency/steady_state.h"
#include "solver/monitors/tail_filter.h"

namespace wavetile {

// A sample between the taps m - 1 and m is in the partial sums from m on, so its weight is their share of Σ g.
class TailWindow {
 public:
  TailWindow(const TailFilter& filter, const SteadyState& steady, Device& device);

  // It is valid while this object exists.
  [[nodiscard]] Fade fade() const { return fade_; }

  static double bytes(Index order, Index frequencies) {
    return static_cast<double>(order * frequencies) * sizeof(Phasor);
  }

 private:
  Buffer<Phasor> weights_;
  Fade fade_;
};

}  // namespace wavetile
