// A source's waveform as samples on the run's time axis, with its spectrum.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "solver/model/waveform_spec.h"
#include "solver/sources/signals/signal.h"

namespace wavetile {

// The delayed and filtered waveform w(t - delay), at every half step of a run. It is zero before t = 0.
class Waveform {
 public:
  // A sine's steady state: from the half step `first` on, it is Re(phasor × exp(-iωt)).
  struct Tone {
    double frequency = 0;
    Complex phasor;
    Index first = 0;
  };

  // `spec` must have been resolved. Errors name `key`, such as "sources.0.waveform".
  Waveform(const WaveformSpec& spec, double delay, double dt, const std::string& key);

  // The value at the time half_steps × dt / 2.
  [[nodiscard]] double at(Index half_steps) const;
  // It is zero before this time.
  [[nodiscard]] double start_time() const;
  // The time after which it is zero; infinite for a sine.
  [[nodiscard]] double end_time() const;
  [[nodiscard]] const std::optional<Tone>& tone() const;
  // ∫ w(t) exp(+iωt) dt, for a waveform that ends.
  [[nodiscard]] Complex spectrum(double frequency) const;
  // The largest size of that spectrum.
  [[nodiscard]] double peak_spectrum() const;
  // Outside this band the spectrum stays under `share` of its peak. A sine has its one frequency.
  [[nodiscard]] Interval band_above(double share) const;
  // The largest power of two such that a sample at every so many half steps gives back the rest, to a float's rounding,
  // through upsampling_weights().
  [[nodiscard]] Index widest_stride() const;

 private:
  struct Sampled;
  std::shared_ptr<const Sampled> sampled_;
};

}  // namespace wavetile
