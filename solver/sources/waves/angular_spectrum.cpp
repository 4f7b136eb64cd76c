// Convolves and sums an angular spectrum by FFT, so that the time is nearly linear in the waves and in the cells.
#include "solver/sources/waves/angular_spectrum.h"

#include <array>
#include <bit>
#include <cmath>

#include "solver/sources/signals/short_fft.h"

namespace wavetile {
namespace {

// A power of two, so that a beam needs few plans.
Index transform_length(Index at_least) { return static_cast<Index>(std::bit_ceil(static_cast<std::size_t>(at_least))); }

// The FFTs of the waves' z and of their flow, with the wave `origin` at index 0.
std::array<std::vector<Complex>, 2> transformed(const std::vector<IncidentField>& waves, Index origin, Index length) {
  std::vector<Complex> z(length), flow(length);
  for (Index n = 0; n < std::ssize(waves); ++n) {
    z[floor_mod(n - origin, length)] = waves[n].z;
    flow[floor_mod(n - origin, length)] = waves[n].flow;
  }
  return {short_fft(std::move(z), FftSign::kPlus), short_fft(std::move(flow), FftSign::kPlus)};
}

// The sum is a carrier times an envelope, which is interpolated between samples at 8 times its Nyquist rate.
struct SampledBeam {
  static constexpr int kOversampling = 8, kNodes = 8;

  std::vector<std::array<float, 4>> envelope;  // z and the flow; the first cell is at sample kNodes / 2 - 1
  double samples_a_cell = 0, carrier_phase = 0;

  IncidentField operator()(Index cell) const {
    const double at = samples_a_cell * static_cast<double>(cell);
    const auto first = static_cast<Index>(at);
    const double x = at - static_cast<double>(first) + (kNodes / 2.0 - 1);
    // Lagrange's weights, from the products over the nodes before and after each.
    constexpr std::array<double, kNodes> kScales{-1. / 5040, 1. / 720, -1. / 240, 1. / 144,
                                                 -1. / 144,  1. / 240, -1. / 720, 1. / 5040};
    std::array<double, kNodes> before{1};
    for (int n = 1; n < kNodes; ++n) before[n] = before[n - 1] * (x - (n - 1));
    std::array<float, 4> sum{};
    double after = 1;
    for (int n = kNodes - 1; n >= 0; --n) {
      const auto weight = static_cast<float>(kScales[n] * before[n] * after);
      for (int k = 0; k < 4; ++k) sum[k] += weight * envelope[first + n][k];
      after *= x - n;
    }
    const IncidentField field{{sum[0], sum[1]}, {sum[2], sum[3]}};
    return field.times(std::polar(1.0, carrier_phase * static_cast<double>(cell)));
  }
};

}  // namespace

// The truncation convolves the spectrum with the Dirichlet kernel.
std::vector<IncidentField> AngularSpectrum::clipped_to(Index cells) const {
  const Index count = std::ssize(waves), length = transform_length(2 * count);
  const auto width = static_cast<double>(cells);
  const double scale = phase_spacing / kTwoPi / static_cast<double>(length);
  std::vector<Complex> kernel(length);
  kernel[0] = scale * width;
  for (Index n = 1; n < count; ++n) {
    const double half = phase_spacing * static_cast<double>(n) / 2;
    kernel[length - n] = scale * std::sin(half * width) / std::sin(half) * std::polar(1.0, half * (width - 1));
    kernel[n] = std::conj(kernel[length - n]);
  }
  kernel = short_fft(std::move(kernel), FftSign::kPlus);
  auto fields = transformed(waves, 0, length);
  for (std::vector<Complex>& values : fields) {
    for (Index n = 0; n < length; ++n) values[n] *= kernel[n];
    values = short_fft(std::move(values), FftSign::kMinus);
  }
  std::vector<IncidentField> clipped(count);
  for (Index n = 0; n < count; ++n) clipped[n] = {fields[0][n], fields[1][n]};
  return clipped;
}

IncidentResponse AngularSpectrum::sum_in(Index cells) const {
  if (waves.empty()) return [](Index /*cell*/) { return IncidentField{}; };
  const Index middle = std::ssize(waves) / 2, length = transform_length(SampledBeam::kOversampling * std::ssize(waves));
  const auto [z, flow] = transformed(waves, middle, length);
  SampledBeam beam{.samples_a_cell = phase_spacing * static_cast<double>(length) / kTwoPi,
                   .carrier_phase = first_phase + static_cast<double>(middle) * phase_spacing};
  beam.envelope.resize(static_cast<Index>(beam.samples_a_cell * static_cast<double>(cells)) + SampledBeam::kNodes);
  for (Index n = 0; n < std::ssize(beam.envelope); ++n) {
    const Index k = floor_mod(n - (SampledBeam::kNodes / 2 - 1), length);
    const std::complex<float> own_z(z[k]), own_flow(flow[k]);
    beam.envelope[n] = {own_z.real(), own_z.imag(), own_flow.real(), own_flow.imag()};
  }
  return beam;
}

}  // namespace wavetile
