// Fits every sub-band of several segments of a signal twice, keeps the poles that both fits find, and drops duplicates.
#include "solver/monitors/time/harmonic/pole_search.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <tuple>

#include "kernels/device/threads.h"

namespace wavetile {
namespace {

// Two fits agree on an amplitude within this share.
constexpr double kAmplitudeAgreement = 0.1;
// The error of omega is never stated as less than this divided by the segment's length.
constexpr double kLeastError = 2e-5;
// A pole is seen best in a segment of about so many decay times.
constexpr double kBestDecayTimes = 10;
constexpr double kAnyDecay = -std::numeric_limits<double>::infinity();

// The segments to analyse: the whole signal; its second half, which is free of the echoes in the first; and ever
// longer beginnings, for the modes that die quickly. The beginnings do not depend on the signal's length, so neither do
// the modes found in them.
std::vector<SignalSegment> segments_of(Index length, Interval band) {
  constexpr double kFewestPeriods = 5;
  std::vector<SignalSegment> segments{{0, length, kAnyDecay}, {length / 2, length - length / 2, kAnyDecay}};
  for (auto part = static_cast<Index>(kFewestPeriods / band.high); part < length; part *= 2) {
    segments.push_back({0, part, 2 / static_cast<double>(part)});
  }
  std::erase_if(segments, [](const SignalSegment& segment) { return segment.length < SubBands::kShortestSegment; });
  return segments;
}

bool agree(const Pole& pole, const Pole& other, double width) {
  return std::abs(pole.omega - other.omega) <= kPoleAgreement * width &&
         std::abs(pole.amplitude - other.amplitude) <= kAmplitudeAgreement * std::abs(pole.amplitude);
}

// The distance to the nearest other pole that is strong enough to disturb this one's fit.
double clearance_of(const Pole& pole, const std::vector<Pole>& poles) {
  double clearance = std::numeric_limits<double>::infinity();
  for (const Pole& other : poles) {
    if (&other != &pole && std::abs(other.amplitude) > std::abs(pole.amplitude) / 100) {
      clearance = std::min(clearance, std::abs(other.omega - pole.omega));
    }
  }
  return clearance;
}

// Poles that are too close to be told apart.
struct Cluster {
  std::vector<Pole> poles;

  [[nodiscard]] Complex sum(auto term) const {
    return std::transform_reduce(poles.begin(), poles.end(), Complex(), std::plus<>(), term);
  }
  [[nodiscard]] bool cancels() const {
    return std::abs(sum(std::mem_fn(&Pole::amplitude))) <
           sum([](const Pole& p) { return std::abs(p.amplitude); }).real() / 2;
  }
  // The cluster as one pole, and the spread of its poles about that one. Their mean, weighted by complex amplitude, is
  // the pole that a fit with one term finds. Where the amplitudes cancel, that mean lies outside the cluster, and
  // `by_size` weights by their magnitudes instead.
  [[nodiscard]] std::pair<Pole, double> blend(bool by_size) const {
    const auto weight = [&](const Pole& p) { return by_size ? std::abs(p.amplitude) : p.amplitude; };
    const Complex mean = sum([&](const Pole& p) { return weight(p) * p.omega; }) / sum(weight);
    const Complex square = sum([&](const Pole& p) { return weight(p) * (p.omega - mean) * (p.omega - mean); });
    return {{mean, sum(std::mem_fn(&Pole::amplitude))}, std::sqrt(std::abs(square / sum(weight)))};
  }
};

Cluster take_cluster(std::vector<Pole>& poles, Complex centre, double radius) {
  const auto near = std::ranges::partition(poles, [&](const Pole& p) { return std::abs(p.omega - centre) > radius; });
  Cluster cluster{{near.begin(), near.end()}};
  poles.erase(near.begin(), near.end());
  return cluster;
}

// The poles that both fits find. A pole that only fits noise, an echo or a non-exponential tail moves from one fit to
// the other. Two barely resolved poles move as well, but their blend stays, and is returned in their place.
std::vector<FoundPole> confirmed_poles(SubBands::Fits fits, const SignalSegment& segment) {
  std::vector<FoundPole> confirmed;
  std::vector<Pole> doubtful;
  for (const Pole& pole : fits.whole) {
    const auto twin = std::ranges::min_element(fits.middle, {},
                                               [&](const Pole& other) { return std::abs(other.omega - pole.omega); });
    if (twin != fits.middle.end() &&
        agree(pole, *twin, std::min(width_of(pole, segment), clearance_of(pole, fits.whole)))) {
      confirmed.push_back({.pole = pole, .error = 2 * std::abs(twin->omega - pole.omega)});
      fits.middle.erase(twin);
    } else {
      doubtful.push_back(pole);
    }
  }
  while (!doubtful.empty()) {
    const Pole strongest = std::ranges::max(doubtful, {}, [](const Pole& pole) { return std::abs(pole.amplitude); });
    const double radius = width_of(strongest, segment) / 2;
    const Cluster cluster = take_cluster(doubtful, strongest.omega, radius);
    const Cluster twins = take_cluster(fits.middle, strongest.omega, radius);
    if (twins.poles.empty()) continue;
    const bool by_size = cluster.cancels() && twins.cancels();
    const auto [blend, spread] = cluster.blend(by_size);
    const Pole twin = twins.blend(by_size).first;
    if (agree(blend, twin, width_of(blend, segment))) {
      confirmed.push_back(
          {.pole = blend, .error = 2 * (spread + std::abs(twin.omega - blend.omega)), .is_blend = true});
    }
  }
  return confirmed;
}

// Rejects a pole that dies within a period, and one that grows quickly, which is an echo that is still arriving. Very
// slow growth is allowed, since a bound mode can grow where its tail reaches into a PML.
bool can_be_a_mode(const FoundPole& candidate) {
  constexpr double kMostGrowthPerRadian = 2e-3;
  const Pole& pole = candidate.pole;
  const double most_growth = std::max({3 * candidate.error, kMostGrowthPerRadian * pole.omega.real(),
                                       kPoleAgreement / static_cast<double>(candidate.segment.length)});
  return pole.decay() >= std::max(-most_growth, candidate.segment.least_decay) &&
         pole.omega.real() > 2 * width_of(pole, candidate.segment);
}

// The centres of the sub-bands that cover `band`.
std::vector<double> centres_over(Interval band, const SubBands& bands) {
  const double count = std::ceil(kTwoPi * band.length() / (2 * bands.half_width()));
  const double width = kTwoPi * band.length() / count;
  std::vector<double> centres(static_cast<Index>(count));
  for (Index n = 0; n < std::ssize(centres); ++n)
    centres[n] = kTwoPi * band.low + (static_cast<double>(n) + 0.5) * width;
  return centres;
}

void add_candidates(std::span<const std::complex<float>> signal, const SignalSegment& segment, Interval band,
                    double peak, std::vector<FoundPole>& candidates) {
  const SubBands bands(signal.subspan(segment.first, segment.length));
  for (const double centre : centres_over(band, bands)) {
    const int fit = static_cast<int>(candidates.size());
    for (FoundPole candidate : confirmed_poles(bands.fit(centre, kRoundingNoise * peak), segment)) {
      candidate.error = std::max(candidate.error, kLeastError / static_cast<double>(segment.length));
      candidate.segment = segment;
      candidate.peak = peak;
      candidate.centre = centre;
      candidate.time = static_cast<double>(segment.first) + bands.first_time();
      candidate.carrier = bands.carrier(centre);
      candidate.fit = fit;
      const bool is_inside = std::abs(candidate.pole.omega.real() - centre) <= 1.05 * bands.half_width();
      if (is_inside && std::abs(candidate.pole.amplitude) >= kWeakestMode * peak && can_be_a_mode(candidate)) {
        candidates.push_back(candidate);
      }
    }
  }
}

bool are_one_mode(const FoundPole& first, const FoundPole& second) {
  const double distance = std::abs(first.pole.omega - second.pole.omega);
  if (first.fit == second.fit) return distance <= std::max(first.error, second.error);
  return distance <= std::max(width_of(first.pole, first.segment), width_of(second.pole, second.segment)) / 2;
}

// Each mode once, from the segment that sees it best.
std::vector<FoundPole> distinct_modes(std::vector<FoundPole> candidates, Index signal_length) {
  std::ranges::stable_sort(candidates, {}, [&](const FoundPole& candidate) {
    const double decay_times =
        width_of(candidate.pole, {.length = signal_length}) * static_cast<double>(candidate.segment.length);
    return std::tuple(candidate.segment.first, candidate.is_blend, std::abs(std::log(decay_times / kBestDecayTimes)));
  });
  std::vector<FoundPole> modes;
  for (const FoundPole& candidate : candidates) {
    const auto is_same = [&](const FoundPole& mode) { return are_one_mode(mode, candidate); };
    if (std::ranges::none_of(modes, is_same)) modes.push_back(candidate);
  }
  return modes;
}

}  // namespace

double peak_of(std::span<const std::complex<float>> signal) {
  double peak = 0;
  for (const Complex value : signal) peak = std::max(peak, std::norm(value));
  return std::sqrt(peak);
}

std::vector<FoundPole> search_poles(std::span<const std::complex<float>> signal, Interval band, double scale,
                                    int threads) {
  const std::vector<SignalSegment> segments = segments_of(std::ssize(signal), band);
  std::vector<std::vector<FoundPole>> by_segment(segments.size());
  parallel_for(threads, std::ssize(segments), 1, [&](Index n) {
    const SignalSegment& segment = segments[n];
    const double peak = std::max(peak_of(signal.subspan(segment.first, segment.length)), scale / 100);
    add_candidates(signal, segment, band, peak, by_segment[n]);
  });
  std::vector<FoundPole> candidates;
  for (const std::vector<FoundPole>& found : by_segment) {
    const int earlier = static_cast<int>(candidates.size());
    for (const FoundPole& candidate : found) candidates.emplace_back(candidate).fit += earlier;
  }
  return distinct_modes(std::move(candidates), std::ssize(signal));
}

bool has_other_poles(std::span<const std::complex<float>> signal, Interval band, std::span<const Complex> omegas) {
  const SignalSegment whole{0, std::ssize(signal)};
  const SubBands bands(signal);
  const double peak = peak_of(signal);
  for (const double centre : centres_over(band, bands)) {
    for (const Pole& pole : bands.fit(centre, kRoundingNoise * peak).whole) {
      const double frequency = pole.omega.real() / kTwoPi;
      const bool is_inside = std::abs(pole.omega.real() - centre) <= 1.05 * bands.half_width() &&
                             band.low <= frequency && frequency <= band.high;
      const auto is_same = [&](Complex omega) {
        return std::abs(omega - pole.omega) <= kPoleAgreement * width_of(pole, whole);
      };
      // A pole that only fits noise at one end of the signal is faint in its middle.
      const double size = std::abs(pole.amplitude) *
                          std::exp(-pole.decay() * (static_cast<double>(whole.length) / 2 - bands.first_time()));
      if (is_inside && size >= kWeakestMode * peak && std::ranges::none_of(omegas, is_same)) return true;
    }
  }
  return false;
}

std::vector<FoundPole> search_segment(std::span<const std::complex<float>> signal, Interval band, double peak) {
  std::vector<FoundPole> candidates;
  add_candidates(signal, {0, std::ssize(signal), kAnyDecay}, band, peak, candidates);
  return distinct_modes(std::move(candidates), std::ssize(signal));
}

}  // namespace wavetile
