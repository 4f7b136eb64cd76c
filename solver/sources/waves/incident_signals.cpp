// Sizes the FFT window by trials at a few sites, and filters the pieces of the waveform.
#include "solver/sources/waves/incident_signals.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "kernels/device/threads.h"
#include "kernels/fft/fft.h"
#include "solver/model/set_up_threads.h"
#include "solver/sources/signals/short_fft.h"
#include "solver/sources/signals/upsampling.h"

namespace wavetile {
namespace {

// Thresholds relative to a peak: for dropping a bin of a spectrum, and for taking a signal to be over.
constexpr double kLeastBin = 1e-7;
constexpr double kQuiet = 2e-6;
constexpr double kLeastPrecursor = 2e-5;  // of the peak

// The waveform may be weak at a wanted frequency, and its own stride then promises little there.
Index sample_stride(const Waveform& waveform, double dt, double highest_wanted) {
  Index stride = std::max<Index>(waveform.widest_stride() / 2, 1);
  while (stride > 1 && static_cast<double>(stride) * dt * highest_wanted > kMostCyclesASample) stride /= 2;
  return stride;
}

double size_of(Complex pair) { return std::max(std::abs(pair.real()), std::abs(pair.imag())); }

// From 0 to 1 over -1/2 <= x <= 1/2, to within 1e-8, with a Gaussian's short spectrum.
double fade_in(double x) { return std::erfc(-8 * x) / 2; }

// The phase factor at sample n that shifts all the bins of an FFT up by half a bin (see frequency_of()).
Complex half_bin_twiddle(Index n, Index length) {
  return std::polar(1.0, -kPi * static_cast<double>(n) / static_cast<double>(length));
}

std::vector<Complex> half_bin_twiddles(Index length) {
  std::vector<Complex> twiddles(length);
  for (Index n = 0; n < length; ++n) twiddles[n] = half_bin_twiddle(n, length);
  return twiddles;
}

// A few sites that stand for all: the strongest, the last to be reached, and some that are evenly spread.
std::vector<Index> test_sites_among(const IncidentSites& sites, double frequency) {
  constexpr Index kSpread = 14;
  const Index count = std::ssize(sites.arrivals);
  const IncidentResponse response = sites.response_at(frequency);
  std::vector<Index> all(count);
  std::iota(all.begin(), all.end(), 0);
  if (count <= kSpread) return all;
  std::vector<Index> test_sites{std::ranges::max(all, {}, [&](Index site) { return std::norm(response(site).z); }),
                                std::ranges::max_element(sites.arrivals) - sites.arrivals.begin()};
  for (Index k = 0; k < kSpread; ++k) test_sites.push_back(k * (count - 1) / (kSpread - 1));
  return test_sites;
}

}  // namespace

IncidentSignals::IncidentSignals(Waveform waveform, double dt, double frequency, IncidentSites sites,
                                 std::optional<SpectralTolerance> tolerance)
    : waveform_(std::move(waveform)),
      dt_(dt),
      sites_(std::move(sites)),
      tolerance_(tolerance),
      stride_(tolerance ? sample_stride(waveform_, dt, tolerance->wanted.high) : 1),
      spacing_(static_cast<double>(stride_) * dt),
      first_sample_(static_cast<Index>(waveform_.start_time() / spacing_)) {
  // Pieces are many periods long, so that fading them in and out barely widens their spectrum.
  constexpr double kPeriodsInAPiece = 64;
  const double piece =
      std::clamp(kPeriodsInAPiece / (frequency * spacing_), 1024.0 / static_cast<double>(stride_), 262144.0);
  const double samples = std::ceil(waveform_.end_time() / spacing_) - static_cast<double>(first_sample_);
  if (samples <= 4 * piece) {
    piece_length_ = static_cast<Index>(samples) + 1;
  } else {
    piece_length_ = static_cast<Index>(piece);
    fade_ = round_up(piece_length_ / 4, 2);
    pieces_ = waveform_.tone() ? std::numeric_limits<Index>::max() : static_cast<Index>(samples) / piece_length_ + 1;
  }
  lead_ = least_lead();

  const std::vector<Index> test_sites = test_sites_among(sites_, frequency);
  extent_ = measure_extent(0, test_sites);
  std::vector<Index> tested_pieces{0};
  if (pieces_ > 1 && !waveform_.tone()) {
    for (const Index later : {pieces_ / 2, pieces_ - 1}) {
      const Extent other = measure_extent(later, test_sites);
      extent_.length = std::max(extent_.length, other.length);
      extent_.peak = std::max(extent_.peak, other.peak);
      extent_.is_quiet = extent_.is_quiet && other.is_quiet;
      extent_.has_precursor = extent_.has_precursor || other.has_precursor;
      tested_pieces.push_back(later);
    }
  }
  if (tolerance_ && extent_.has_precursor) {
    fit_two_sided_window(tested_pieces, test_sites);
  } else {
    fit_causal_window();
  }
  twiddles_ = half_bin_twiddles(length_);
}

Index IncidentSignals::least_lead() const { return std::max<Index>(32 / stride_, 2) + piece_length_ / 8; }

Index IncidentSignals::pieces() const {
  return waveform_.tone() ? ceil_div(steady_start(0) - window_start(0, 0), piece_length_) : pieces_;
}

Index IncidentSignals::window_start(Index site, Index piece) const {
  return first_sample_ + piece * piece_length_ - fade_ / 2 + static_cast<Index>(sites_.arrivals[site] / spacing_) -
         lead_;
}

Index IncidentSignals::steady_start(Index site) const {
  const Index ramp = std::max<Index>(waveform_.tone().value().first / (2 * stride_) - first_sample_, 0);
  return window_start(site, 0) + extent_.length + (ramp > piece_length_ - fade_ ? ramp : 0);
}

double IncidentSignals::end_time() const {
  if (waveform_.tone()) return waveform_.end_time();
  const Index latest = std::ranges::max_element(sites_.arrivals) - sites_.arrivals.begin();
  return static_cast<double>(window_start(latest, pieces_ - 1) + (extent_.is_quiet ? extent_.length : length_)) *
         spacing_;
}

// Conductors and plasmas have no response at DC, so the bins lie halfway between the usual ones.
double IncidentSignals::frequency_of(Index bin, Index length) const {
  return (static_cast<double>(bin) + 0.5) / (static_cast<double>(length) * spacing_);
}

// The spectrum of one piece. With a tolerance the waveform is sampled twice as finely, so that this agrees with
// Waveform::spectrum(), by which the monitors divide their results.
IncidentSignals::Spectrum IncidentSignals::spectrum_of(Index piece, Index length) const {
  const Index first = first_sample_ + piece * piece_length_ - fade_ / 2;
  const int oversampling = tolerance_ ? 2 : 1;
  const Index samples = oversampling * length;
  std::vector<Complex> values(samples);
  for (Index n = 0; n < oversampling * (piece_length_ + fade_); ++n) {
    const double time = static_cast<double>(n) / oversampling;
    const auto faded_in = [&](Index from) { return fade_in((time - static_cast<double>(from)) / fade_ - 0.5); };
    const double share = (piece > 0 ? faded_in(0) : 1) - (piece + 1 < pieces_ ? faded_in(piece_length_) : 0);
    values[n] =
        share * waveform_.at(stride_ * (2 * first + 2 * n / oversampling)) * std::conj(half_bin_twiddle(n, samples));
  }
  values = short_fft(std::move(values), FftSign::kPlus);
  const double peak = std::norm(std::ranges::max(values, {}, [](Complex value) { return std::norm(value); }));
  Spectrum spectrum;
  for (Index bin = 0; bin < length / 2; ++bin) {
    if (std::norm(values[bin]) > kLeastBin * kLeastBin * peak) {
      spectrum.emplace_back(bin, values[bin] / static_cast<double>(samples));
    }
  }
  return spectrum;
}

// Filters a piece for some sites. Returns a row for each site, as long as `twiddles`, which begins at that site's
// window_start(). One complex FFT gives both z and the flow, as its real and imaginary parts.
std::vector<Complex> IncidentSignals::windows(std::span<const Index> sites, const Spectrum& spectrum,
                                              std::span<const Complex> twiddles, int threads,
                                              const std::function<IncidentResponse(Index bin)>& response) const {
  const Index length = std::ssize(twiddles);
  std::vector<Complex> values(sites.size() * length);
  const Rows<Complex> rows{values.data(), std::ssize(sites), length};
  parallel_for(threads, std::ssize(spectrum), 1, [&](Index n) {
    const auto [bin, size] = spectrum[n];
    const IncidentResponse fields = response(bin);
    const Complex later_size = size * std::polar(1.0, -kPi * frequency_of(bin, length) * dt_);
    for (Index r = 0; r < rows.count; ++r) {
      const IncidentField field = fields(sites[r]);
      const Complex z = size * field.z;
      const Complex flow = later_size * field.flow;
      if (!std::isfinite(std::norm(z) + std::norm(flow))) continue;  // a bin right on a lossless pole
      rows.row(r)[bin] = {z.real() - flow.imag(), z.imag() + flow.real()};
      rows.row(r)[length - 1 - bin] = {z.real() + flow.imag(), flow.real() - z.imag()};
    }
  });
  short_fft(rows, FftSign::kMinus);
  for (Index r = 0; r < rows.count; ++r) {
    const Index start = window_start(sites[r], 0) - (first_sample_ - fade_ / 2);
    std::rotate(rows.row(r), rows.row(r) + floor_mod(start, length), rows.row(r) + length);
    const Complex first_twiddle = half_bin_twiddle(start, length);
    for (Index n = 0; n < length; ++n) rows.row(r)[n] *= first_twiddle * twiddles[n];
  }
  return values;
}

// The time that a piece takes to pass a site.
Index IncidentSignals::span_length() const {
  return piece_length_ + fade_ + static_cast<Index>(sites_.spread / spacing_);
}

Index IncidentSignals::longest_window() const {
  constexpr Index kMostSamples = 1 << 25;  // over all sites
  const Index shortest = fast_fft_length(2 * (least_lead() + span_length()));
  return std::clamp<Index>(kMostSamples / stride_ / std::ssize(sites_.arrivals), 2 * shortest, 64 * shortest);
}

std::vector<Complex> IncidentSignals::trial_windows(Index piece, std::span<const Index> test_sites,
                                                    Index length) const {
  return windows(test_sites, spectrum_of(piece, length), half_bin_twiddles(length), set_up_threads(),
                 [&](Index bin) { return sites_.response_at(frequency_of(bin, length)); });
}

// Doubles the window until the signals are quiet in its later half. The last quarter is ignored, because a precursor
// wraps round into it. A tail that falls only as a power of time, as one from a cut-off does, stops the doubling at
// longest_window(), and is then faded out.
IncidentSignals::Extent IncidentSignals::measure_extent(Index piece, std::span<const Index> test_sites) const {
  for (Index length = fast_fft_length(2 * (lead_ + span_length()));; length *= 2) {
    const std::vector<Complex> values = trial_windows(piece, test_sites, length);
    double before = 0;  // the largest value before the piece arrives
    double late = 0;    // the largest in the third quarter, which bounds any tail that wraps round
    Extent extent{.peak = size_of(std::ranges::max(values, {}, size_of))};
    for (Index n = 0; n < std::ssize(values); ++n) {
      const bool is_loud = size_of(values[n]) > kQuiet * extent.peak && n % length < length * 3 / 4;
      if (is_loud) extent.length = std::max(extent.length, n % length + 1);
      const bool is_early = window_start(test_sites[n / length], piece) + n % length < 0;
      if (is_early) extent.early = std::max(extent.early, std::abs(values[n].real()));
      if (n % length < lead_) before = std::max(before, size_of(values[n]));
      if (4 * (n % length) / length == 2) late = std::max(late, size_of(values[n]));
    }
    extent.has_precursor = before > std::max(kLeastPrecursor * extent.peak, late);
    extent.is_quiet = extent.length <= length / 2;
    if (tolerance_ && extent.has_precursor) return extent;
    if (extent.is_quiet || 2 * length > longest_window()) return extent;
  }
}

// Sizes the window for signals with no precursor, and tapers its last fifth.
void IncidentSignals::fit_causal_window() {
  length_ = fast_fft_length(std::max(extent_.length, lead_ + piece_length_ + fade_) * 5 / 4);
  taper_.assign(length_, 1);
  const Index ending = length_ / 5;
  for (Index k = 0; k < ending; ++k) taper_[length_ - 1 - k] = static_cast<double>(k) / static_cast<double>(ending);
}

// Sizes the window for signals with a precursor. Precursors and tails fall only as a power of time, but they vary
// slowly. Fading them in and out over a margin therefore changes only the low frequencies. The margin grows until that
// change is within the tolerance.
void IncidentSignals::fit_two_sided_window(std::span<const Index> pieces, std::span<const Index> test_sites) {
  Index first_loud = 0;
  for (bool fits = false; !fits;) {
    lead_ += lead_ / 2;
    length_ = fast_fft_length(2 * lead_ + span_length());
    taper_.resize(length_);
    for (Index n = 0; n < length_; ++n) {
      taper_[n] = fade_in(static_cast<double>(std::min(n, length_ - 1 - n)) / static_cast<double>(lead_) - 0.5);
    }
    // Longer than the window, so that a late echo does not wrap round into it unseen.
    const Index length = fast_fft_length(length_ * 3 / 2);
    first_loud = lead_;
    extent_.length = lead_ + piece_length_ + fade_;
    fits = true;
    for (const Index piece : pieces) {
      std::vector<Complex> values = trial_windows(piece, test_sites, length);
      for (Index n = 0; n < std::ssize(values); ++n) {
        if (n % length >= length_ || taper_[n % length] * size_of(values[n]) <= kQuiet * extent_.peak) continue;
        first_loud = std::min(first_loud, n % length - 1);
        extent_.length = std::max(extent_.length, n % length + 1);
      }
      fits = fits && taper_keeps(std::move(values), length);
    }
    fits = fits || 2 * length > longest_window();
  }
  extent_.is_quiet = true;
  const Index earliest = std::ranges::min_element(sites_.arrivals) - sites_.arrivals.begin();
  head_start_ = std::max<Index>(-(window_start(earliest, 0) + first_loud), 0);
}

// Whether the part of these rows that the taper removes is negligible, both in time and in frequency.
bool IncidentSignals::taper_keeps(std::vector<Complex> values, Index length) const {
  constexpr double kMostLost = 3e-4;  // of the peak
  const std::vector<Complex> twiddles = half_bin_twiddles(length);
  std::vector<Complex> lost(values.size());
  for (Index n = 0; n < std::ssize(values); ++n) {
    const double lost_share = n % length < length_ ? 1 - taper_[n % length] : 1;
    if (lost_share * size_of(values[n]) > kMostLost * extent_.peak) return false;
    values[n] *= std::conj(twiddles[n % length]);
    lost[n] = lost_share * values[n];
  }
  for (std::vector<Complex>* rows : {&values, &lost}) {
    short_fft(Rows<Complex>{rows->data(), std::ssize(values) / length, length}, FftSign::kPlus);
  }
  const double allowed = tolerance_->share * size_of(std::ranges::max(values, {}, size_of));
  for (Index n = 0; n < std::ssize(lost); ++n) {
    const Index bin = std::min(n % length, length - 1 - n % length);
    if (frequency_of(bin + 1, length) > tolerance_->wanted.low && size_of(lost[n]) > allowed) return false;
  }
  return true;
}

std::vector<Complex> IncidentSignals::filtered(std::span<const Index> sites, const Spectrum& spectrum,
                                               std::span<const IncidentResponse> responses) const {
  std::vector<Complex> values =
      windows(sites, spectrum, twiddles_, 1, [&](Index bin) { return std::cref(responses[bin]); });
  for (Index first = 0; first < std::ssize(values); first += length_) {
    for (Index n = 0; n < length_; ++n) values[first + n] *= taper_[n];
  }
  return values;
}

}  // namespace wavetile
