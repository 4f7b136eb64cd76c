// Estimates how far a monitor's running Fourier sums are from the values that an endless run would give.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "solver/monitors/frequency/phasor_sums.h"

namespace wavetile {

// Keeps separate sums for an evenly spaced subset of a monitor's signals, with copies of them at the latest marks (see
// SteadyState::next_mark()). Its estimates are relative to the size of the amplitudes, at the worst frequency.
class Convergence {
 public:
  // The size against which errors count, from a frequency's index and the subset's amplitudes there in V/m. If it gives
  // none, the size is their rms.
  using JudgedSize = std::function<std::optional<double>(Index, std::span<const Complex>)>;

  // `scales` convert each of the monitor's signals to V/m. `negligible` has an amplitude in V/m for each frequency; the
  // error of a smaller amplitude is taken relative to that one.
  Convergence(const SteadyState& steady, Device& device, const std::vector<double>& scales, int format,
              std::vector<double> negligible, JudgedSize judged_size);

  // The size of the subset, for a monitor with that many signals and frequencies.
  static Index followed_of(Index signals, Index frequencies, int format);

  // Takes samples of all the monitor's signals, and picks out the subset.
  void add(Samples samples);

  [[nodiscard]] PhasorSums& sums() { return sums_; }

  void serialize(Archive& archive);

  // The estimates wait for the device, and are infinite while every signal is zero.
  [[nodiscard]] double change_since_last_asked();
  // How much the amplitudes would still change if the run went on, extrapolated from the latest marks.
  [[nodiscard]] double likely_error() const;
  // The largest size of the amplitudes at any frequency, in V/m.
  [[nodiscard]] double largest_amplitude() const;
  // How far the first two branches of the sums differ.
  [[nodiscard]] double branch_difference() const;

 private:
  using Amplitudes = std::vector<std::vector<Complex>>;  // by frequency, then by signal
  struct Mark {
    Index sample = 0;
    Buffer<double> sums;
  };

  void keep_mark();
  // The amplitudes from sums that end at `sample`, for a block of frequencies that starts at index `first`.
  [[nodiscard]] Amplitudes amplitudes(const Buffer<double>& sums, Index sample, Index first) const;
  [[nodiscard]] double size_of(Index frequency, const std::vector<Complex>& amplitudes) const;
  // The largest ratio of an error to its size. Both vectors have an entry for each frequency.
  [[nodiscard]] double worst_share(const std::vector<double>& errors, const std::vector<double>& sizes) const;

  const SteadyState& steady_;
  Index thinning_;  // the subset is every thinning_-th signal
  std::vector<double> scales_, negligible_;
  JudgedSize judged_size_;

  PhasorSums sums_;
  std::array<Mark, SteadyState::kKeptMarks> marks_;  // the latest first
  Amplitudes last_asked_;
};

}  // namespace wavetile
