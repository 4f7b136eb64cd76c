// Tabulates the weights on the host, in arithmetic that has the same bits on every processor.
#include "solver/monitors/frequency/tail_window.h"

#include <algorithm>
#include <cmath>

#include "kernels/with_fma.h"

namespace wavetile {
namespace {

// Writes a weight for each gap between two taps. `angle` is the phase that the frequency gains over one gap.
WAVETILE_WITH_FMA void weigh_gaps(const std::vector<double>& taps, Turns angle, std::span<Phasor> weights) {
  const Phasor turn = phasor_of(angle);
  Phasor phase{1, 0}, sum{0, 0};
  for (Index m = std::ssize(weights); m >= 0; --m) {
    sum = {std::fma(taps[m], phase.cos, sum.cos), std::fma(taps[m], phase.sin, sum.sin)};
    if (m > 0) weights[m - 1] = sum;
    phase = phase * turn;
  }
  const double norm = std::fma(sum.cos, sum.cos, sum.sin * sum.sin);
  const Phasor inverse{sum.cos / norm, -sum.sin / norm};
  for (Phasor& weight : weights) weight = weight * inverse;
}

}  // namespace

TailWindow::TailWindow(const TailFilter& filter, const SteadyState& steady, Device& device) {
  constexpr Index kWeightsAtOnce = Index{1} << 16;
  const Index gaps = std::ssize(filter.taps) - 1;
  const Index gap = filter.spacing / steady.stride();
  weights_ = Buffer<Phasor>(device, steady.frequency_count() * gaps);
  const Index rows = std::min(ceil_div(kWeightsAtOnce, gaps), steady.frequency_count());
  std::vector<Phasor> piece(rows * gaps);
  for (Index first = 0; first < steady.frequency_count(); first += rows) {
    const Index count = std::min(rows, steady.frequency_count() - first);
    for (Index f = 0; f < count; ++f) {
      weigh_gaps(filter.taps, steady.angles()[first + f] * static_cast<Turns>(gap),
                 std::span(piece).subspan(f * gaps, gaps));
    }
    weights_.upload(std::span(piece).first(count * gaps), first * gaps);
  }
  fade_ = {.first = filter.first_step / steady.stride(),
           .end = filter.last_step() / steady.stride(),
           .stairs = weights_.data(),
           .stair_count = gaps,
           .stair_samples = gap};
}

}  // namespace wavetile
