// Running Fourier sums on the device, and the buffer that gathers samples for them.
#pragma once

#include <mutex>
#include <optional>
#include <vector>

#include "kernels/dft/amplitudes.h"
#include "kernels/dft/dft.h"
#include "solver/monitors/frequency/steady_state.h"

namespace wavetile {

// Accumulates the DFT of some real signals, and converts the sums to steady-state amplitudes.
class PhasorSums {
 public:
  PhasorSums(const SteadyState& steady, Device& device, Index signals, Fade fade = {})
      : steady_(steady), device_(device), dft_(device, signals, steady.angles()), fade_(fade) {}

  // The samples must directly follow those of the previous call. Those of a given steady state must be SampleRows.
  void add(const Samples& samples);

  // A branch is a copy of the sums, which takes the samples that follow under a fade of its own, up to the fade's end.
  void add_branch(Fade fade);
  [[nodiscard]] const RunningDft& branch(std::size_t index) const { return branches_[index].dft; }
  void drop_branches() { branches_.clear(); }
  // Replaces the sums by those of the first branch.
  void adopt_branch();

  // For signals that are the same on every rank. Before a load, the same branches must have been added.
  void serialize(Archive& archive);
  // For signals that make up `arrays` arrays, each of which is distributed over the ranks.
  void serialize_distributed(Archive& archive, Index arrays);

  [[nodiscard]] Index last_sample() const { return last_sample_; }
  [[nodiscard]] const RunningDft& dft() const { return dft_; }

  // The amplitudes of `count` signals from index `first`, at the frequency with that index. In a Bloch run each value's
  // imaginary part is a second signal, `imaginary_offset` further on. It waits for the device.
  [[nodiscard]] std::vector<Complex> amplitudes(Index frequency, Index first, Index count,
                                                std::optional<Index> imaginary_offset) const;
  // The same, times `factor`, in single precision. The device writes them to `pairs`, in its own memory.
  void write_amplitudes(Index frequency, Index first, Index count, std::optional<Index> imaginary_offset,
                        Complex factor, float* pairs) const;

 private:
  // The sums of some frequencies on the host. Waiting for the device at each frequency would take longer than the copy.
  struct HostSums {
    Index first_frequency, last_sample;
    Fetched<double> values;
  };

  struct Branch {
    RunningDft dft;
    Fade fade;
  };

  void store_given(const Samples& samples);
  [[nodiscard]] HostSums host_sums_with(Index frequency) const;
  // `sums` is where the first signal's sum at that frequency is.
  [[nodiscard]] SumsToAmplitudes conversion_of(const double* sums, Index frequency,
                                               std::optional<Index> imaginary_offset, Complex factor) const;

  const SteadyState& steady_;
  Device& device_;
  RunningDft dft_;
  Fade fade_;
  Index last_sample_ = 0;
  std::vector<Branch> branches_;
  mutable std::mutex host_mutex_;
  mutable std::optional<HostSums> host_sums_;
};

// Collects samples in rows, one row of all signals for each time, so that one kernel launch adds many to the sums.
class SampleRows {
 public:
  SampleRows(Device& device, Index signals, Index rows) : signals_(signals), rows_(device, signals * rows) {}
  SampleRows(Device& device, Index signals, const SteadyState& steady)
      : SampleRows(device, signals, capacity(signals, steady)) {}

  // Returns the row to fill for that sample, which must directly follow the previous one.
  [[nodiscard]] float* append(Index sample);
  [[nodiscard]] bool is_full() const { return count_ * signals_ == rows_.size(); }
  // Empties the buffer and returns its samples, which stay valid until the next append().
  [[nodiscard]] Samples take() { return {rows_.data(), 1, signals_, first_, std::exchange(count_, 0)}; }

  // The number of rows.
  static Index capacity(Index signals, const SteadyState& steady);

 private:
  Index signals_;
  Buffer<float> rows_;
  Index first_ = 0, count_ = 0;
};

}  // namespace wavetile
