// How a spectrum gets the part of its Fourier sum that lies beyond the end of the run.
//
// Once the sources are over, the field at every point is a sum of the same damped exponentials λⁿ. With z = exp(iθ), a
// partial sum S(n) then differs from the endless one by a sum of terms c (λz)ⁿ. Let a filter with taps a[m], D steps
// apart, cancel each λ. Then those terms cancel in
//
//   Σ g[m] S(first + m D) / Σ g[m],   with g[m] = a[m] z^(-m D),
//
// whatever their coefficients c. So one filter completes the sums of all points at all frequencies.
#pragma once

#include <array>
#include <vector>

#include "solver/checkpoint/archive.h"
#include "solver/materials/scene.h"

namespace wavetile {

struct TailFilter {
  Index first_step = 0, spacing = 0;
  std::vector<double> taps;

  [[nodiscard]] Index last_step() const { return first_step + (std::ssize(taps) - 1) * spacing; }
  void serialize(Archive& archive) { archive.serialize(first_step, spacing, taps); }
};

// Two filters that begin at the same step. The first gives the result. The second is shorter and was fitted to earlier
// fields, so its result differs by more than the first one's error.
using TailFilters = std::array<TailFilter, 2>;

// The side of a monitor that can apply such filters. Each call needs the traces consumed up to the present step.
class TailSummer {
 public:
  virtual ~TailSummer() = default;

  // A filter's steps must be multiples of this.
  [[nodiscard]] virtual Index sample_stride() const = 0;
  // The longest filter that it has room for, or 0 if it has none for a second copy of its sums.
  [[nodiscard]] virtual Index most_tail_order() const = 0;

  // The rms over the monitor's points of the amplitudes so far, in V/m, at the frequency where it is largest. It waits
  // for the device.
  virtual double largest_amplitude() = 0;

  // Call it at the filters' first step. The plain sums go on beside the completed ones.
  virtual void begin_tail(const TailFilters& filters) = 0;
  // Call it at the first filter's last step. How far the two results differ, relative to the amplitudes at the worst
  // frequency. It waits for the device.
  virtual double tail_disagreement() = 0;
  virtual void drop_tail() = 0;
  // Makes the completed sums the result. Only Monitor::finish() may follow.
  virtual void adopt_tail() = 0;
};

inline constexpr Index kMostTailOrder = 1024;

// Whether the run may end by completing its spectra. A monitor in time needs the steps themselves, and in a lossless
// scene the endless sums have no limit.
bool may_sum_tails(const Scene& scene);

}  // namespace wavetile
