// Lays out the octaves, and sums their splines. The random numbers come from whole-number arithmetic alone.
#include "solver/ground/fractal_noise.h"

#include <algorithm>
#include <cmath>

namespace wavetile {
namespace {

// The output function of the SplitMix64 generator, applied to its state after `count` steps from `key`.
std::uint64_t split_mix(std::uint64_t key, Index count) {
  std::uint64_t bits = key + static_cast<std::uint64_t>(count) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

// The sum of a hash's four 16-bit parts, with a mean of 0 and a variance of 1/3.
double bell_shaped(std::uint64_t bits) {
  const auto sum = static_cast<int>((bits & 0xFFFF) + (bits >> 16 & 0xFFFF) + (bits >> 32 & 0xFFFF) + (bits >> 48));
  return (sum - 2 * 0xFFFF) * 0x1p-16;
}

// The variance of a cubic B-spline whose coefficients have a variance of 1 and repeat every `period` nodes, as a mean
// over position. It is the sum of the B-spline's autocorrelation at the multiples of the period.
double spline_variance(Index period) {
  constexpr std::array<double, 4> kAutocorrelation{2416, 1191, 120, 1};
  double sum = kAutocorrelation[0];
  for (Index lag = period; 0 < lag && lag < 4; lag += period) sum += 2 * kAutocorrelation.at(lag);
  return sum / 5040;
}

// The nearest whole number of steps in a period.
double steps_in_period(Interval period, double pitch) { return std::max(1.0, std::round(period.length() / pitch)); }

}  // namespace

SampleLattice::SampleLattice(const Fractal& fractal, const NoiseAxis& axis)
    : pitch(kPitchInWavelengths * fractal.scales.low * axis.stretch) {
  if (!axis.period) return;
  origin = axis.period->low;
  pitch = axis.period->length() / steps_in_period(*axis.period, pitch);
}

// An octave of wavelength λ has a variance in proportion to λ^2H, where H is the Hurst exponent. The dimension is then
// 2 - H, and the power spectrum falls as k^-(2H + dimensions). An octave at either end counts for the share of its band
// that lies within the scales.
FractalNoise::FractalNoise(const Fractal& fractal, int dimensions, int stream, const std::array<NoiseAxis, 2>& axes) {
  const double hurst = fractal.exponent ? (*fractal.exponent - dimensions) / 2
                                        : 2 - fractal.dimension.value_or(Fractal::kDefaultDimension);
  const double finest = std::log2(kPitchInWavelengths * fractal.scales.low);
  const double coarsest = std::log2(kPitchInWavelengths * fractal.scales.high);
  const std::uint64_t key = split_mix(split_mix(1, fractal.seed), stream);
  double total = 0;
  for (auto power = static_cast<int>(std::lround(finest)); power - 0.5 < coarsest; ++power) {
    const double share = std::min(power + 0.5, coarsest) - std::max(power - 0.5, finest);
    const double variance = share * std::exp2(2 * hurst * (power - coarsest));
    total += variance;
    Octave& octave = octaves_.emplace_back(split_mix(key, power), 3 * variance);
    for (const int axis : {0, 1}) {
      Nodes& nodes = octave.nodes.at(axis);
      nodes.pitch = std::ldexp(axes.at(axis).stretch, power);
      if (const std::optional<Interval>& period = axes.at(axis).period) {
        nodes.period = static_cast<Index>(steps_in_period(*period, nodes.pitch));
        nodes.pitch = period->length() / static_cast<double>(nodes.period);
      }
      // A random shift keeps the octaves' nodes from lining up.
      nodes.origin = nodes.pitch * 0x1p-32 * static_cast<double>(split_mix(~octave.key, axis) >> 32);
      octave.amplitude /= spline_variance(nodes.period);
    }
  }
  for (Octave& octave : octaves_) octave.amplitude = std::sqrt(octave.amplitude / total);
}

// For each of some places along an axis, the four nodes that it needs and their weights.
struct FractalNoise::SplineTaps {
  struct Tap {
    std::size_t first = 0;  // in `needed`
    std::array<double, 4> weights{};

    [[nodiscard]] double sum_of(const double* values, std::size_t stride) const {
      return weights[0] * values[0] + weights[1] * values[stride] + weights[2] * values[2 * stride] +
             weights[3] * values[3 * stride];
    }
  };

  // Places that follow each other closely share their nodes.
  void assign(const Nodes& nodes, std::span<const double> places) {
    needed.clear();
    taps.clear();
    for (const double place : places) {
      const double at = (place - nodes.origin) / nodes.pitch, whole = std::floor(at), t = at - whole, s = 1 - t;
      const Index last = static_cast<Index>(whole) + 2;
      const bool follows = !needed.empty() && needed.back() <= last && last <= needed.back() + 4;
      for (Index node = follows ? needed.back() + 1 : last - 3; node <= last; ++node) needed.push_back(node);
      constexpr double kSixth = 1.0 / 6;
      taps.push_back({needed.size() - 4,
                      {kSixth * s * s * s, 4 * kSixth - t * t * (1 - t / 2), 4 * kSixth - s * s * (1 - s / 2),
                       kSixth * t * t * t}});
    }
    if (nodes.period == 0) return;
    for (Index& node : needed) node = floor_mod(node, nodes.period);
  }

  std::vector<Index> needed;
  std::vector<Tap> taps;
};

std::vector<double> FractalNoise::values(std::span<const double> xs, std::span<const double> ys) const {
  const std::size_t width = xs.size();
  std::vector<double> sums(width * ys.size()), coefficients, rows;
  SplineTaps across, up;
  for (const Octave& octave : octaves_) {
    across.assign(octave.nodes[0], xs);
    up.assign(octave.nodes[1], ys);
    // The spline is taken along each row of nodes, and then between those rows.
    coefficients.resize(across.needed.size());
    rows.resize(width * up.needed.size());
    for (std::size_t j = 0; j < up.needed.size(); ++j) {
      const std::uint64_t key = split_mix(octave.key, up.needed[j]);
      std::ranges::transform(across.needed, coefficients.begin(),
                             [&](Index node) { return octave.amplitude * bell_shaped(split_mix(key, node)); });
      for (std::size_t i = 0; i < width; ++i)
        rows[j * width + i] = across.taps[i].sum_of(&coefficients[across.taps[i].first], 1);
    }
    for (std::size_t j = 0; j < ys.size(); ++j) {
      const SplineTaps::Tap tap = up.taps[j];
#pragma omp simd
      for (std::size_t i = 0; i < width; ++i) sums[j * width + i] += tap.sum_of(&rows[tap.first * width + i], width);
    }
  }
  return sums;
}

}  // namespace wavetile
