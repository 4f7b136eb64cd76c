// The incident wave against time at each site of a TF/SF surface. A site is a face, or a set of faces with proportional
// fields. Its signal is the waveform, filtered by the site's frequency response.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "solver/sources/waveform.h"

namespace wavetile {

// The incident wave at a face, in the terms of modes/strip.h: `z` is u in the cell just inside, and `flow` is the
// inward V on the face.
struct IncidentField {
  Complex z, flow;

  [[nodiscard]] IncidentField times(Complex factor) const { return {factor * z, factor * flow}; }
};

// The fields at each site at one frequency, for the waveform exp(-iωt).
using IncidentResponse = std::function<IncidentField(Index site)>;

struct IncidentSites {
  std::vector<double> arrivals;  // for each site, the least delay of the wave, in s
  double spread = 0;             // about how much later than that most of the wave may come, in s
  // Several threads may call this at once, and likewise what it returns.
  std::function<IncidentResponse(double frequency)> response_at;
};

// The error from truncating the signals in time must stay under `share` of their peak spectrum, at all frequencies from
// the bottom of the `wanted` band up.
struct SpectralTolerance {
  Interval wanted;
  double share = 0;
};

// Filters by overlap-add. The waveform is cut into pieces that fade into each other. A piece is filtered for a site by
// an FFT over a window of time, which begins just before the piece arrives there.
//
// A time step is far shorter than a smooth waveform needs. So the signals are sampled only at every stride() steps, and
// all times here count those samples. A sample has z in its real part, and in its imaginary part the flow half a step
// later.
class IncidentSignals {
 public:
  // The bins of an FFT in which a piece of the waveform is not negligible.
  using Spectrum = std::vector<std::pair<Index, Complex>>;

  // `frequency` is one at which the waveform is strong. A response that is not causal, such as a mode's, has a
  // precursor ahead of the waveform. Without a tolerance, as in format 1, the precursor is cut off, corners in the
  // waveform alias, and every step is sampled.
  IncidentSignals(Waveform waveform, double dt, double frequency, IncidentSites sites,
                  std::optional<SpectralTolerance> tolerance);

  [[nodiscard]] double end_time() const;
  // As Source::head_start(), in steps.
  [[nodiscard]] Index head_start() const { return head_start_ * stride_; }
  // The largest |z| before t = 0, relative to the signals' peak.
  [[nodiscard]] double early_share() const { return extent_.early / extent_.peak; }
  [[nodiscard]] double peak() const { return extent_.peak; }

  [[nodiscard]] const Waveform& waveform() const { return waveform_; }
  [[nodiscard]] double dt() const { return dt_; }
  [[nodiscard]] const IncidentSites& sites() const { return sites_; }
  // A power of two.
  [[nodiscard]] Index stride() const { return stride_; }
  // The number of pieces that reach a site before its steady_start().
  [[nodiscard]] Index pieces() const;
  [[nodiscard]] Index piece_length() const { return piece_length_; }
  [[nodiscard]] Index window_length() const { return length_; }
  [[nodiscard]] Index window_start(Index site, Index piece) const;
  // The sample from which a sine's ramp has rung out at a site, so that its phasor alone gives the signal.
  [[nodiscard]] Index steady_start(Index site) const;

  [[nodiscard]] Spectrum spectrum_of(Index piece) const { return spectrum_of(piece, length_); }
  [[nodiscard]] IncidentResponse response_in(Index bin) const { return sites_.response_at(frequency_of(bin, length_)); }
  // Filters a piece for some sites, with response_in() each of its bins. Returns a window for each site.
  [[nodiscard]] std::vector<Complex> filtered(std::span<const Index> sites, const Spectrum& spectrum,
                                              std::span<const IncidentResponse> responses) const;

 private:
  // How long and how strong the filtered pieces are, as measured at a few test sites.
  struct Extent {
    Index length = 0;  // from the start of a site's window, after which the test sites are quiet
    double peak = 0;
    double early = 0;      // the largest z before t = 0
    bool is_quiet = true;  // false if the signals never became quiet within the longest window
    bool has_precursor = false;
  };

  [[nodiscard]] Index least_lead() const;
  [[nodiscard]] double frequency_of(Index bin, Index length) const;
  [[nodiscard]] Spectrum spectrum_of(Index piece, Index length) const;
  [[nodiscard]] std::vector<Complex> windows(std::span<const Index> sites, const Spectrum& spectrum,
                                             std::span<const Complex> twiddles, int threads,
                                             const std::function<IncidentResponse(Index bin)>& response) const;
  [[nodiscard]] Index span_length() const;
  [[nodiscard]] Index longest_window() const;
  [[nodiscard]] std::vector<Complex> trial_windows(Index piece, std::span<const Index> test_sites, Index length) const;
  [[nodiscard]] Extent measure_extent(Index piece, std::span<const Index> test_sites) const;
  void fit_causal_window();
  void fit_two_sided_window(std::span<const Index> pieces, std::span<const Index> test_sites);
  [[nodiscard]] bool taper_keeps(std::vector<Complex> values, Index length) const;

  Waveform waveform_;
  double dt_;
  IncidentSites sites_;
  std::optional<SpectralTolerance> tolerance_;
  Index stride_;
  double spacing_;  // of the samples, in s

  Index first_sample_ = 0;               // of the waveform
  Index pieces_ = 1, piece_length_ = 0;  // neighbouring pieces overlap by `fade_`
  Index fade_ = 0;
  Index lead_ = 0;  // by which a window starts before its piece arrives
  Extent extent_;
  Index length_ = 0;  // of a window, and of its FFT
  std::vector<Complex> twiddles_;
  std::vector<double> taper_;  // of a window
  Index head_start_ = 0;
};

}  // namespace wavetile
