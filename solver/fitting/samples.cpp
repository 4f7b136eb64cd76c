// Chooses the frequencies of a fit, and the errors that are allowed at each.
#include "solver/fitting/samples.h"

#include <algorithm>
#include <cmath>

namespace wavetile {
namespace {

constexpr double kLeastLossTangent = 1e-7;

double strongest_loss(const PermittivitySamples& samples) {
  double strongest = 0;
  for (const Complex value : samples.values) strongest = std::max(strongest, value.imag() / std::abs(value));
  return strongest;
}

// Sorts the frequencies and bands, and joins into bands those that are too dense to be fitted one by one.
std::vector<Interval> joined_where_dense(std::vector<Interval> asked, Interval band) {
  constexpr double kMostApart = 120;
  const double least_ratio = std::pow(band.high / band.low, 1 / kMostApart);
  std::ranges::sort(asked, {}, &Interval::low);
  std::vector<Interval> joined;
  for (const Interval one : asked) {
    if (joined.empty() || one.low > joined.back().high * least_ratio) joined.push_back(one);
    joined.back().high = std::max(joined.back().high, one.high);
  }
  return joined;
}

// The logarithm of the ratio of the two frequencies that lie around this one.
double gap_around(const std::vector<double>& frequencies, double frequency) {
  if (frequencies.size() < 2) return 0;
  const auto above = std::upper_bound(frequencies.begin() + 1, frequencies.end() - 1, frequency);
  return std::log(*above / *(above - 1));
}

// The rms share by which the best constant ε misses the samples.
double dispersion_of(const PermittivitySamples& samples) {
  double weights = 0, sum = 0, squares = 0;
  for (const Complex value : samples.values) {
    weights += 1 / std::norm(value);
    sum += value.real() / std::norm(value);
  }
  for (const Complex value : samples.values) squares += std::norm(sum / weights / value - 1.0);
  return std::sqrt(squares / static_cast<double>(samples.values.size()));
}

// A sample with the errors that it is allowed at a frequency that is asked for.
TargetSample asked_sample(Complex value, double dispersion, double negligible, std::optional<double> tolerance) {
  // An error of phase adds up where a wave gets far, so a clear medium is held closer than an opaque one. Over a narrow
  // band the error is a small share of what ε varies by, which keeps the group index.
  constexpr double kClear = 0.004, kOpaque = 0.02, kRoundingOfTables = 3e-4;
  const double usual = std::lerp(kClear, kOpaque, std::min(std::abs(std::arg(value)) / 0.5, 1.0));
  const double error = tolerance ? 3 * *tolerance : std::clamp(dispersion / 20, kRoundingOfTables, usual);
  // Loss acts exponentially along a path through a clear medium, and only in proportion at a metal's surface.
  double loss_share = value.real() > 0 ? 0.02 : 0.05;
  if (tolerance) loss_share = std::max(10 * *tolerance, loss_share * std::min(error / usual, 1.0));
  const double size = std::abs(value);
  return {.value = value,
          .real_error = error * size,
          .loss_error = std::min(error * size, loss_share * value.imag() + negligible * size)};
}

// Estimates the error of linear interpolation between two rows, from the curvature at the rows on either side.
Complex interpolation_error(const DataSet& set, double frequency) {
  const std::vector<double>& rows = set.rows;
  if (rows.size() < 3 || frequency < rows.front() || frequency > rows.back()) return 0;
  const auto above = std::upper_bound(rows.begin() + 1, rows.end() - 1, frequency);
  const auto slope = [&](auto to) { return (set.permittivity(*to) - set.permittivity(*(to - 1))) / (*to - *(to - 1)); };
  double real = 0, imaginary = 0;
  for (const auto middle : {above - 1, above}) {
    if (middle == rows.begin() || middle + 1 == rows.end()) continue;
    if (*(middle - 1) < set.band.low || *(middle + 1) > set.band.high) continue;
    const Complex bend = (slope(middle + 1) - slope(middle)) / (*(middle + 1) - *(middle - 1));
    real = std::max(real, std::abs(bend.real()));
    imaginary = std::max(imaginary, std::abs(bend.imag()));
  }
  return Complex(real, imaginary) * std::abs((frequency - *(above - 1)) * (*above - frequency));
}

// A table's loss may drop to zero from one row to the next, which no passive medium's can. So a weak loss next to a
// strong one is allowed the strong one's error, fading with distance.
void spread_loss_errors(std::vector<TargetSample>& samples) {
  constexpr double kWidestFade = 0.01;
  const auto spread = [&](auto first, const auto& last) {
    for (auto before = first++; first != last; before = first++) {
      const double distance = std::abs(std::log(first->frequency / before->frequency));
      const double fade = std::min(first->least_width / 2, kWidestFade);
      if (fade > 0) first->loss_error = std::max(first->loss_error, before->loss_error * std::exp(-distance / fade));
    }
  };
  spread(samples.begin(), samples.end());
  spread(samples.rbegin(), samples.rend());
}

}  // namespace

// The points between rows are only interpolated, so a row has a larger share than those beside it.
PermittivitySamples samples_of(const DataSet& set, Interval band, std::size_t most_rows) {
  constexpr double kFewestGaps = 30;
  constexpr double kMostGaps = 150;
  constexpr double kMostExtraShare = 10;
  const auto first = std::ranges::upper_bound(set.rows, band.low);
  const auto count = static_cast<std::size_t>(std::max(first, std::ranges::lower_bound(set.rows, band.high)) - first);
  std::vector<double> ends;
  for (std::size_t i = 0; i < count; i += count / most_rows + 1) ends.push_back(first[static_cast<std::ptrdiff_t>(i)]);
  ends.push_back(band.high);

  const double span = std::log(band.high / band.low);
  const double widest_gap = span / std::clamp(kFewestGaps * span, kFewestGaps, kMostGaps);
  std::vector<double> frequencies{band.low};
  std::vector<double> shares{1};
  for (const double end : ends) {
    const double start = frequencies.back();
    if (!(end > start * (1 + 1e-9))) continue;
    const int gaps = static_cast<int>(std::ceil(std::log(end / start) / widest_gap - 1e-6));
    for (int i = 1; i < gaps; ++i) frequencies.push_back(start * std::pow(end / start, static_cast<double>(i) / gaps));
    frequencies.push_back(end);
    const double extra = set.rows.empty() ? 0 : std::min(2.0 * (gaps - 1), kMostExtraShare);
    shares.back() += extra;
    shares.resize(frequencies.size(), 1);
    shares.back() += extra;
  }
  PermittivitySamples samples{.frequencies = frequencies, .shares = shares};
  for (const double frequency : frequencies) samples.values.push_back(set.permittivity(frequency));
  return samples;
}

double negligible_loss(const PermittivitySamples& samples) {
  return kLeastLossTangent + 3e-7 * strongest_loss(samples);
}

bool has_loss(const PermittivitySamples& samples) { return strongest_loss(samples) > 2 * kLeastLossTangent; }

FitTarget target_for(const DataSet& set, const PermittivitySamples& samples, const Demand& demand) {
  constexpr double kNarrowestUnseen = 0.03;
  constexpr int kFewFrequencies = 25;
  constexpr double kMostWidening = 4;  // or the fit could swing freely between the rows
  const Interval band{samples.frequencies.front(), samples.frequencies.back()};
  const std::vector<Interval> asked = joined_where_dense(demand.asked, band);
  std::vector<double> frequencies = samples.frequencies;
  for (const Interval one : asked) frequencies.insert(frequencies.end(), {one.low, one.high});
  std::ranges::sort(frequencies);
  frequencies.erase(std::ranges::unique(frequencies).begin(), frequencies.end());

  const double dispersion = dispersion_of(samples), negligible = negligible_loss(samples);
  FitTarget target{.tolerance = demand.tolerance};
  for (const double frequency : frequencies) {
    TargetSample sample = asked_sample(set.permittivity(frequency), dispersion, negligible, demand.tolerance);
    sample.frequency = frequency;
    sample.least_width = std::max(2 * gap_around(samples.frequencies, frequency),
                                  std::min(gap_around(set.rows, frequency), kNarrowestUnseen));
    target.samples.push_back(sample);
  }
  spread_loss_errors(target.samples);
  const auto is_asked = [&](double frequency) {
    const auto next = std::ranges::lower_bound(asked, frequency, {}, &Interval::high);
    return next != asked.end() && next->low <= frequency;
  };
  // Smooth poles can meet a table's straight lines at a few frequencies, but not all along.
  const bool are_few = std::ranges::count_if(frequencies, is_asked) <= kFewFrequencies;
  for (TargetSample& sample : target.samples) {
    if (are_few && is_asked(sample.frequency)) continue;
    const Complex unknown = interpolation_error(set, sample.frequency);
    sample.real_error = std::hypot(sample.real_error, std::min(unknown.real(), kMostWidening * sample.real_error));
    sample.loss_error = std::hypot(sample.loss_error, std::min(unknown.imag(), kMostWidening * sample.loss_error));
    // Im ε = 2nk, so where n is small, as in a metal, its rounding scatters the loss from row to row.
    sample.loss_error = std::max(sample.loss_error, 2 * set.n_rounding * std::sqrt(sample.value).imag());
    if (is_asked(sample.frequency)) continue;
    sample.loss_error = std::min(sample.loss_error * demand.leeway * demand.leeway, sample.real_error * demand.leeway);
    sample.real_error *= demand.leeway;
  }
  return target;
}

}  // namespace wavetile
