// Chooses a monitor's sampling stride and marks, and computes the factors that turn its sums into amplitudes.
#include "solver/monitors/frequency/steady_state.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>

#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/model/fixed_angle.h"
#include "solver/monitors/stride.h"

namespace wavetile {
namespace {

// A sine is fitted over each of this many spans at the end of the run, and the last fit is the result.
constexpr Index kFittedSpans = 3;
// For a pulse, a run has about this many spans between marks.
constexpr Index kSpansInARun = 32;

Complex unit_phasor(Turns angle) {
  const Phasor phasor = phasor_of(angle);
  return {phasor.cos, phasor.sin};
}

// The first source, whose waveform all the others must have.
const SourceSpec& reference_source(const Model& model, const MonitorSpec& spec) {
  if (model.sources.empty()) throw InputError(spec.key(), "results at a frequency need a source; add one");
  for (std::size_t index = 1; index < model.sources.size(); ++index) {
    if (model.sources[index].waveform == model.sources.front().waveform) continue;
    throw InputError(source_key(index) + ".waveform",
                     fmt::format("this differs from the waveform of sources.0, so the monitor \"{}\" has no one "
                                 "spectrum to divide by; give all sources the same waveform (`amplitude` and `delay` "
                                 "may differ), or record with a probe",
                                 spec.name));
  }
  return model.sources.front();
}

// The terms that do not depend on the sources' spectrum. Other monitors at a frequency share the sources' band, so they
// are likely to have this one's lowpass stride.
SamplingTerms sampling_terms_of(const MonitorContext& context, double sample_cost, const Waveform& pulse) {
  const Model& model = context.scene.model;
  const Grid& grid = context.scene.grid;
  if (model.format == 1) return {};
  constexpr Index kFewestSamples = 8;  // enough to judge convergence from
  const Index longest = context.expected_steps / kFewestSamples;
  if (sample_cost > 0) {
    const auto has_frequencies = [](const MonitorSpec& monitor) { return monitor.traits().frequencies.has_value(); };
    return {.longest_stride = longest,
            .sample_cost = sample_cost,
            .others_stop = std::ranges::count_if(model.monitors, has_frequencies) > 1};
  }
  // Points cost only their stop, which on a GPU takes as long as millions of cells take for a step. They leave stops
  // out only in a run that is set to last far longer than the pulse, so that the last sample's place hardly matters.
  constexpr double kCellsInAStop = 8e6;
  constexpr Index kFewestPulses = 8;
  if (fixed_steps(model.run, grid).value_or(0) < kFewestPulses * grid.steps_to(pulse.end_time())) return {};
  return {.longest_stride = longest,
          .sample_cost = kCellsInAStop / static_cast<double>(grid.all_cells().area()),
          .others_stop = true,
          .are_points = true};
}

}  // namespace

SteadyState::SteadyState(const MonitorSpec& spec, const MonitorContext& context, double sample_cost)
    : dt_(context.scene.grid.dt), head_start_(head_start_of(context.sources)), frequencies_(frequencies_of(spec)) {
  if (frequencies_.empty()) throw std::logic_error("a spectral monitor must give its frequencies in its traits()");
  if (fixed_angle_of(context.scene.model)) {
    plan_given();
    return;
  }
  const SourceSpec& source = reference_source(context.scene.model, spec);
  const WaveformSpec& shape = source.waveform.value();
  std::optional<Index> steps = fixed_steps(context.scene.model.run, context.scene.grid);
  if (steps) *steps += head_start_;
  const std::string key = spec.key() + ".frequencies";
  delay_ = source.delay;
  auto waveform = std::make_unique<Waveform>(shape, delay_, dt_, source_key(0) + ".waveform");
  const auto* sine = std::get_if<Sine>(&shape.shape);
  if (sine != nullptr) {
    plan_sine(*sine, steps.value_or(0), key);
    sine_ = std::move(waveform);
  } else {
    plan_pulse(*waveform, steps, key, sampling_terms_of(context, sample_cost, *waveform),
               spec.traits().reads_self_field);
  }
  expected_samples_ = std::max<Index>(context.expected_steps / stride_ - first_sample() + 1, 0);
  // Only the default cap gets a taper. A cap that the user gave may come while the pulse itself is still passing.
  const Model& model = context.scene.model;
  if (!steps && !model.run.max_steps && model.format > 1) {
    constexpr Index kPartsOfARun = 8;
    const Index last = context.max_steps / stride_;
    fade_ = {last - last / kPartsOfARun, last};
  }
  for (const double frequency : frequencies_) {
    angles_.push_back(to_turns((sine != nullptr ? sine->frequency : frequency) * dt_) * static_cast<Turns>(stride_));
  }
}

void SteadyState::plan_given() {
  const std::vector<double> rising = rising_frequencies(frequencies_);
  given_frequencies_.resize(rising.size());
  for (Index f = 0; f < frequency_count(); ++f) {
    given_frequencies_[std::ranges::lower_bound(rising, frequencies_[f]) - rising.begin()].push_back(f);
  }
  angles_.resize(frequencies_.size());
  stride_ = kGivenStride;
  expected_samples_ = 2 * std::ssize(rising);
}

void SteadyState::plan_pulse(const Waveform& waveform, std::optional<Index> steps, const std::string& key,
                             SamplingTerms terms, bool must_oversample) {
  constexpr double kLeastShare = 1e-4;
  const double peak = waveform.peak_spectrum();
  const double shift = static_cast<double>(head_start_) * dt_ - delay_;
  double weakest = 1;
  for (const double frequency : frequencies_) {
    spectrum_.push_back(waveform.spectrum(frequency) * std::polar(1.0, kTwoPi * frequency * shift));
    const double share = std::abs(spectrum_.back()) / peak;
    if (!(share >= kLeastShare)) {
      const Interval band = waveform.band_above(100 * kLeastShare);
      throw InputError(key, fmt::format("the sources have next to no power at {:.6g} Hz ({:.1e} of their peak "
                                        "spectrum, where 1e-4 is needed); they cover {:.3g} to {:.3g} Hz. Widen "
                                        "their waveform, or leave it out to get a pulse that covers the monitors",
                                        frequency, share, band.low, band.high));
    }
    weakest = std::min(weakest, share);
  }
  // At the sampling rate r, what the sources emit at r - f aliases onto f.
  constexpr double kAliasShare = 1e-5;
  constexpr double kSpectrumFloor = 1e-7;  // a float's rounding
  const Interval emitted = waveform.band_above(std::max(kAliasShare * weakest, kSpectrumFloor));
  terms.emitted = {emitted.low * dt_, emitted.high * dt_};
  for (const double frequency : frequencies_) terms.wanted.push_back(frequency * dt_);
  terms.lowpass_stride = stride_of_whole_passes(1 / ((emitted.high + std::ranges::max(frequencies_)) * dt_));
  // A dipole's own field may be 1e5 times the part of it that does work, so its aliases must be smaller still.
  stride_ = must_oversample ? shared_stride(static_cast<double>(terms.lowpass_stride) / 2) : bandpass_stride(terms);
  if (!steps) return;
  const Index last = *steps / stride_;
  mark_spacing_ = std::max<Index>(last / kSpansInARun, 1);
  first_mark_ = last - (kKeptMarks - 1) * mark_spacing_;
}

void SteadyState::plan_sine(const Sine& sine, Index steps, const std::string& key) {
  constexpr double kSameFrequency = 1e-4;  // so that a wavelength may be quoted as a rounded frequency
  for (const double frequency : frequencies_) {
    if (std::abs(frequency / sine.frequency - 1) <= kSameFrequency) continue;
    throw InputError(key, fmt::format("the sources have no power at {:.6g} Hz: they are a sine of {:.6g} Hz. Ask for "
                                      "that frequency alone, or use a pulse",
                                      frequency, sine.frequency));
  }
  constexpr double kLeastSamplesInAPeriod = 4;
  constexpr double kMostPeriods = 16;
  const double period = 1 / (sine.frequency * dt_);
  const double ramp_steps = (delay_ + sine.ramp.value_or(0)) / dt_;
  const double ramp_end = static_cast<double>(head_start_) + ramp_steps;
  const double periods =
      std::clamp(std::floor((static_cast<double>(steps) - ramp_end) / period / 16), 1.0, kMostPeriods);
  stride_ = shared_stride(period / kLeastSamplesInAPeriod);
  mark_spacing_ = std::lround(periods * period / static_cast<double>(stride_));
  first_mark_ = steps / stride_ - kFittedSpans * mark_spacing_;
  if (first_mark_ < 1 || static_cast<double>(first_mark_ * stride_) < ramp_end) {
    throw InputError("run", fmt::format("a sine is analysed over its last periods, and this run is too short for "
                                        "that; run for {:.3g} s or more",
                                        (ramp_steps + (kFittedSpans + 1) * period) * dt_));
  }
}

Index SteadyState::next_mark(Index sample) const {
  if (mark_spacing_ > 0) return first_mark_ + std::max<Index>(next_multiple(sample - first_mark_, mark_spacing_), 0);
  const auto spacing = std::bit_floor(static_cast<std::size_t>(std::max<Index>(sample / kSpansInARun, 2)));
  return next_multiple(sample, static_cast<Index>(spacing));
}

Index SteadyState::window_start(Index sample) const {
  return is_sine() ? first_mark_ + round_down(sample - 1 - first_mark_, mark_spacing_) : 0;
}

Conversion SteadyState::conversion(Index frequency, Index sample) const {
  if (is_given()) {
    const bool is_known = sample > 0 && frequencies_[frequency] <= frequencies_[frequencies_given_by(sample).front()];
    return {is_known ? 1 : std::nan(""), 0};
  }
  const Turns angle = angles_[frequency];
  if (is_sine() && (sample <= first_mark_ || sample - window_start(sample) < 2)) return {std::nan(""), 0};
  if (!is_sine()) return {static_cast<double>(stride_) * dt_ / ((1.0 - unit_phasor(angle)) * spectrum_[frequency]), 0};

  // M samples of Re(A exp(-inθ)) sum to S = (M A + G conj A) / 2, with G = Σ exp(2inθ). So A is in
  // proportion to M S - G conj S, whether or not a period is a whole number of samples.
  const Index start = window_start(sample);
  const auto count = static_cast<double>(sample - start);
  const auto source_at = [&](Index n) { return sine_->at(2 * (n * stride_ - head_start_)); };
  Complex overlap = 0;
  Complex source_sum = 0;
  for (Index n = start + 1; n <= sample; ++n) {
    const Complex phasor = unit_phasor(angle * static_cast<Turns>(n));
    overlap += phasor * phasor;
    source_sum += (source_at(n) - source_at(n - 1)) * phasor;
  }
  const Complex scale = std::polar(1.0, kTwoPi * frequencies_[frequency] * delay_) /
                        (count * source_sum - overlap * std::conj(source_sum));
  return {count * scale, -overlap * scale};
}

Complex SteadyState::in_plane_factor(Index frequency) const {
  return is_given() ? 1 : std::polar(1.0, -kPi * frequencies_[frequency] * dt_);
}

}  // namespace wavetile
