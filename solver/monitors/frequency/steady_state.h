// How a monitor gets from the transient that a run computes to the fields that continuous sources of the same
// amplitudes would give. For a pulse, the field's Fourier transform is divided by the waveform's. For a sine, a
// sinusoid is fitted to the last periods of the run. Sample n is taken after n × stride() steps.
#pragma once

#include <memory>
#include <vector>

#include "kernels/dft/dft.h"
#include "solver/monitors/frequency/bandpass_stride.h"
#include "solver/monitors/monitor.h"
#include "solver/sources/waveform.h"

namespace wavetile {

// Turns a RunningDft's sum into the steady-state amplitude of its signal.
struct Conversion {
  Complex direct, mirrored;
  Complex operator()(Complex sum) const { return direct * sum + mirrored * std::conj(sum); }
};

class SteadyState {
 public:
  // How many of the latest marks are kept (see next_mark()).
  static constexpr Index kKeptMarks = 12;
  // The stride of a steady state that is given. Any will do at which points are read as a point set.
  static constexpr Index kGivenStride = 48;

  // Throws InputError if the sources cannot give the steady state at the monitor's frequencies. A monitor whose samples
  // are costly gives the time that one takes, in steps of the whole grid.
  SteadyState(const MonitorSpec& spec, const MonitorContext& context, double sample_cost = 0);

  [[nodiscard]] const std::vector<double>& frequencies() const { return frequencies_; }
  [[nodiscard]] Index frequency_count() const { return std::ssize(frequencies_); }
  // The phase that each frequency gains from one sample to the next.
  [[nodiscard]] const std::vector<Turns>& angles() const { return angles_; }

  // Whether the run finds the steady state directly, as it does at a fixed angle, and has no transient. The samples
  // 2n + 1 and 2n + 2 are then the real and the imaginary part of the amplitude at the n-th lowest frequency.
  [[nodiscard]] bool is_given() const { return !given_frequencies_.empty(); }
  // The indices of the frequencies that such a sample belongs to. A monitor may name one twice.
  [[nodiscard]] const std::vector<Index>& frequencies_given_by(Index sample) const {
    return given_frequencies_[(sample - 1) / 2];
  }

  // The steps between samples. Nothing that the sources emit aliases onto one of the frequencies.
  [[nodiscard]] Index stride() const { return stride_; }
  // The steps before t = 0.
  [[nodiscard]] Index head_start() const { return head_start_; }
  // Earlier samples are not needed.
  [[nodiscard]] Index first_sample() const { return is_sine() ? first_mark_ : 1; }
  // About how many samples the run will take.
  [[nodiscard]] Index expected_samples() const { return expected_samples_; }

  // The taper at the end of a run that reaches its default cap on steps. A mode that still rings then would put a
  // ripple on all other frequencies if its signal were cut off sharply. The sums that judge convergence are not
  // tapered.
  [[nodiscard]] Fade fade() const { return fade_; }

  // The first mark after `sample`. A mark is a sample at which the sums are copied, so that their later change shows
  // how far they have converged.
  [[nodiscard]] Index next_mark(Index sample) const;
  // The sample after which the sums that end at `sample` begin: 0 for a pulse, and the previous mark for a sine.
  [[nodiscard]] Index window_start(Index sample) const;

  // The conversion for sums that end at `sample`, of a signal that is sampled at the z field's times. It gives NaN for
  // a run that was interrupted before a sine could be fitted, or before that frequency was given.
  [[nodiscard]] Conversion conversion(Index frequency, Index sample) const;
  // The further factor for an in-plane field, which is sampled half a step earlier.
  [[nodiscard]] Complex in_plane_factor(Index frequency) const;

 private:
  [[nodiscard]] bool is_sine() const { return sine_ != nullptr; }
  void plan_given();
  void plan_pulse(const Waveform& waveform, std::optional<Index> steps, const std::string& key, SamplingTerms terms,
                  bool must_oversample);
  void plan_sine(const Sine& sine, Index steps, const std::string& key);

  double dt_;
  Index head_start_;
  double delay_ = 0;  // of the source whose waveform is the reference
  std::vector<double> frequencies_;
  std::vector<Turns> angles_;
  Index stride_ = 1;
  Index expected_samples_ = 0;
  Fade fade_;
  Index first_mark_ = 0, mark_spacing_ = 0;  // in a run of fixed length
  std::vector<Complex> spectrum_;            // of a pulse, at each frequency
  std::unique_ptr<Waveform> sine_;
  std::vector<std::vector<Index>> given_frequencies_;
};

}  // namespace wavetile
