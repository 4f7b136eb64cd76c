// The remaining change in a Fourier sum is extrapolated from its latest changes, as a geometric series.
#include "solver/monitors/frequency/convergence.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wavetile {
namespace {

constexpr Index kBlockFrequencies = 1024;
constexpr double kUnknown = std::numeric_limits<double>::infinity();

std::vector<Complex> difference(std::vector<Complex> later, const std::vector<Complex>& earlier) {
  for (std::size_t n = 0; n < later.size(); ++n) later[n] -= earlier[n];
  return later;
}

Complex mean_product(const std::vector<Complex>& a, const std::vector<Complex>& b) {
  Complex sum = 0;
  for (std::size_t n = 0; n < a.size(); ++n) sum += a[n] * std::conj(b[n]);
  return sum / static_cast<double>(a.size());
}

double rms(const std::vector<Complex>& values) { return std::sqrt(mean_product(values, values).real()); }

// With a single ringing mode, each change in a sum is the previous change times a ratio r. What remains to come is then
// r / (1 - r) times the later change. r is fitted by least squares over the signals.
double geometric_remainder(const std::vector<Complex>& earlier, const std::vector<Complex>& later) {
  if (rms(earlier) == 0) return 0;
  const Complex ratio = mean_product(later, earlier) / mean_product(earlier, earlier);
  return rms(later) * std::abs(ratio) / std::abs(1.0 - ratio);
}

// Each mark is a copy of the followed sums, so very many frequencies leave room for fewer signals.
Index thinning_of(Index signals, Index frequencies, int format) {
  constexpr Index kFewest = 16, kMost = 128, kMostSums = Index{1} << 16;
  return ceil_div(signals, format == 1 ? kMost : std::clamp(kMostSums / frequencies, kFewest, kMost));
}

// The change still to come at one frequency. `history` has the amplitudes at the marks, the latest first. The marks 0,
// 1 and `third` bound two spans of equal length.
double remainder_after(const std::vector<std::vector<Complex>>& history, std::size_t third) {
  const auto change = [&](std::size_t to, std::size_t from) { return difference(history[to], history[from]); };
  double remainder = geometric_remainder(change(1, third), change(0, 1));
  // Several modes beat, and follow no geometric series. The sums are then expected to wander about as far as they
  // lately did, scaled down by how much the signal has weakened since.
  double largest_change = 0;
  for (std::size_t mark = 1; mark < history.size(); ++mark) {
    largest_change = std::max(largest_change, rms(change(mark - 1, mark)));
    if (largest_change > 0) remainder = std::max(remainder, rms(change(0, mark)) * rms(change(0, 1)) / largest_change);
  }
  return remainder;
}

}  // namespace

Index Convergence::followed_of(Index signals, Index frequencies, int format) {
  return signals == 0 ? 0 : ceil_div(signals, thinning_of(signals, frequencies, format));
}

Convergence::Convergence(const SteadyState& steady, Device& device, const std::vector<double>& scales, int format,
                         std::vector<double> negligible, JudgedSize judged_size)
    : steady_(steady),
      thinning_(thinning_of(std::ssize(scales), steady.frequency_count(), format)),
      negligible_(std::move(negligible)),
      judged_size_(std::move(judged_size)),
      sums_(steady, device, ceil_div(std::ssize(scales), thinning_)) {
  for (Index signal = 0; signal < std::ssize(scales); signal += thinning_) scales_.push_back(scales[signal]);
  for (Mark& mark : marks_) mark.sums = Buffer<double>(device, sums_.dft().sums().size());
}

void Convergence::add(Samples samples) {
  samples.signal_pitch *= thinning_;
  for (Index done = 0; done < samples.count;) {
    const Index before = samples.first + done - 1;
    const Index mark = steady_.next_mark(before);
    const Index count = std::min(samples.count - done, mark - before);
    sums_.add(samples.part(done, count));
    if (sums_.last_sample() == mark) keep_mark();
    done += count;
  }
}

void Convergence::serialize(Archive& archive) {
  sums_.serialize(archive);
  for (Mark& mark : marks_) archive.serialize(mark.sample, mark.sums);
  archive.serialize(last_asked_);
}

void Convergence::keep_mark() {
  std::ranges::rotate(marks_, marks_.end() - 1);
  Mark& mark = marks_.front();
  mark.sample = sums_.last_sample();
  mark.sums.device().copy(mark.sums.data(), sums_.dft().sums().data(), mark.sums.size() * sizeof(double));
}

Convergence::Amplitudes Convergence::amplitudes(const Buffer<double>& sums, Index sample, Index first) const {
  const Index signals = std::ssize(scales_);
  Amplitudes amplitudes(std::min(kBlockFrequencies, steady_.frequency_count() - first), std::vector<Complex>(signals));
  const std::vector<double> values = sums.download(2 * first * signals, 2 * std::ssize(amplitudes) * signals);
  for (Index f = 0; f < std::ssize(amplitudes); ++f) {
    const Conversion convert = steady_.conversion(first + f, sample);
    for (Index s = 0; s < signals; ++s) {
      amplitudes[f][s] = scales_[s] * convert({values[2 * f * signals + s], values[(2 * f + 1) * signals + s]});
    }
  }
  return amplitudes;
}

double Convergence::size_of(Index frequency, const std::vector<Complex>& amplitudes) const {
  const double all = rms(amplitudes);
  return all > 0 ? judged_size_(frequency, amplitudes).value_or(all) : all;
}

// At a null of the spectrum a relative error means nothing, so a size is at least a share of the largest.
double Convergence::worst_share(const std::vector<double>& errors, const std::vector<double>& sizes) const {
  constexpr double kLeastShare = 1e-2;
  const double largest = std::ranges::max(sizes);
  if (!(largest > 0)) return kUnknown;
  double worst = 0;
  for (std::size_t f = 0; f < sizes.size(); ++f) {
    worst = std::max(worst, errors[f] / std::max({sizes[f], kLeastShare * largest, negligible_[f]}));
  }
  return worst;
}

double Convergence::change_since_last_asked() {
  const bool is_first = last_asked_.empty();
  last_asked_.resize(steady_.frequency_count());
  std::vector<double> changes, sizes;
  for (Index f = 0; f < steady_.frequency_count();) {
    for (std::vector<Complex>& now : amplitudes(sums_.dft().sums(), sums_.last_sample(), f)) {
      sizes.push_back(size_of(f, now));
      if (!is_first) changes.push_back(rms(difference(now, last_asked_[f])));
      last_asked_[f++] = std::move(now);
    }
  }
  return is_first ? kUnknown : worst_share(changes, sizes);
}

double Convergence::largest_amplitude() const {
  double largest = 0;
  for (Index f = 0; f < steady_.frequency_count();) {
    for (const auto& now : amplitudes(sums_.dft().sums(), sums_.last_sample(), f))
      largest = std::max(largest, size_of(f++, now));
  }
  return largest;
}

// In a resonance's dip the tail all but cancels the rest of the sum, so a size is at least the tail's.
double Convergence::branch_difference() const {
  std::vector<double> differences, sizes;
  for (Index first = 0; first < steady_.frequency_count(); first += kBlockFrequencies) {
    const Amplitudes plain = amplitudes(sums_.dft().sums(), sums_.last_sample(), first);
    const Amplitudes one = amplitudes(sums_.branch(0).sums(), sums_.last_sample(), first);
    const Amplitudes other = amplitudes(sums_.branch(1).sums(), sums_.last_sample(), first);
    for (std::size_t f = 0; f < one.size(); ++f) {
      sizes.push_back(std::max(size_of(std::ssize(sizes), one[f]), rms(difference(one[f], plain[f]))));
      differences.push_back(rms(difference(one[f], other[f])));
      if (!std::isfinite(differences.back())) return kUnknown;
    }
  }
  return worst_share(differences, sizes);
}

double Convergence::likely_error() const {
  const auto is_kept = [&](const Mark& mark) { return mark.sample > steady_.first_sample(); };
  const auto kept = static_cast<std::size_t>(std::ranges::count_if(marks_, is_kept));
  if (kept < 3) return kUnknown;
  // Just after the spacing of the marks has doubled, it takes the fourth mark to make two equal spans.
  const bool is_even = marks_[0].sample - marks_[1].sample == marks_[1].sample - marks_[2].sample;
  const std::size_t third = is_even || kept == 3 ? 2 : 3;
  std::vector<double> remainders, sizes;
  for (Index first = 0; first < steady_.frequency_count(); first += kBlockFrequencies) {
    std::vector<Amplitudes> at_marks(kept);
    for (std::size_t n = 0; n < kept; ++n) at_marks[n] = amplitudes(marks_[n].sums, marks_[n].sample, first);
    for (std::size_t f = 0; f < at_marks[0].size(); ++f) {
      std::vector<std::vector<Complex>> history(kept);
      for (std::size_t n = 0; n < kept; ++n) history[n] = std::move(at_marks[n][f]);
      sizes.push_back(size_of(std::ssize(sizes), history[0]));
      remainders.push_back(remainder_after(history, third));
    }
  }
  return worst_share(remainders, sizes);
}

}  // namespace wavetile
