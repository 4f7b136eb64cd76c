// The signals of incident waves, which are made from coarse samples in time and space, against direct evaluation.
#include "solver/sources/waves/incident_channels.h"

#include <gtest/gtest.h>

#include <random>

#include "solver/sources/waves/angular_spectrum.h"
#include "tests/solver/sources/runs.h"
#include "tests/support/devices.h"

namespace wavetile {
namespace {

using IncidentWave = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(IncidentWave);

constexpr double kFineStep = kPeriod / 150;
constexpr Index kDelayedSites = 7;

Index delay_of_site(Index site) { return site * 5 % kDelayedSites * 211; }

// Each site has the waveform some whole steps late, and a flow of twice its z.
IncidentSignals delayed_signals(const Waveform& waveform) {
  IncidentSites sites{.response_at = [](double frequency) -> IncidentResponse {
    return [=](Index site) {
      const Complex z = std::polar(1.0, kTwoPi * frequency * kFineStep * static_cast<double>(delay_of_site(site)));
      return IncidentField{z, 2.0 * z};
    };
  }};
  for (Index site = 0; site < kDelayedSites; ++site) {
    sites.arrivals.push_back(static_cast<double>(delay_of_site(site)) * kFineStep);
  }
  return {waveform, kFineStep, kOneMetre, sites, SpectralTolerance{{kOneMetre, kOneMetre}, 1e-5}};
}

std::vector<float> played(const IncidentSignals& signals, Device& device, Index first, Index steps, Index block) {
  Buffer<float> values(device, 2 * kDelayedSites * steps);
  IncidentChannels channels(signals, device);
  for (Index done = 0; done < steps; done += block) {
    channels.fill(first + done, {values.data() + done, 2 * kDelayedSites, std::min(block, steps - done), steps});
  }
  return values.download();
}

TEST_P(IncidentWave, IsTheWaveformAtEveryStepHoweverItIsSplit) {
  constexpr Index kSteps = 48000, kSkipped = 1517;
  for (const WaveformSpec& spec : {pulse_over(0.7, 1.3), WaveformSpec{Ricker{kOneMetre}},
                                   WaveformSpec{Burst{kOneMetre, 300}}, WaveformSpec{Sine{kOneMetre, 10 * kPeriod}}}) {
    SCOPED_TRACE(spec.shape.index());
    const Waveform waveform(spec, 0.37 * kPeriod, kFineStep, "waveform");
    const IncidentSignals signals = delayed_signals(waveform);
    EXPECT_GE(signals.stride(), 4);
    const std::vector<float> values = played(signals, device(), 0, kSteps, 480);
    double error = 0;
    for (Index n = 0; n < std::ssize(values); ++n) {
      const Index channel = n / kSteps, is_flow = channel % 2;
      const double expected = waveform.at(2 * (n % kSteps - delay_of_site(channel / 2)) + is_flow);
      error = std::max(error, std::abs(values[n] / (is_flow == 1 ? 2.0 : 1.0) - expected));
    }
    // The weakest bins are dropped, which rounds the corners of a sine's ramp.
    EXPECT_LT(error, waveform.tone() ? 1e-5 : 2e-6);

    const std::vector<float> resumed = played(signals, *Device::cpu(2), kSkipped, kSteps - kSkipped, 77);
    for (Index n = 0; n < std::ssize(resumed); ++n) {
      ASSERT_EQ(resumed[n], values[n + (n / (kSteps - kSkipped) + 1) * kSkipped]) << n;
    }
  }
}

TEST(AngularSpectrum, AgreesWithItsWavesSummedOneByOne) {
  constexpr Index kCells = 300, kWaves = 61;
  std::minstd_rand random;
  std::normal_distribution<double> normal;
  AngularSpectrum spectrum{.first_phase = -0.11, .phase_spacing = 0.009};
  for (Index n = 0; n < kWaves; ++n) {
    const IncidentField wave{{normal(random), normal(random)}, {normal(random), normal(random)}};
    spectrum.waves.push_back(wave.times(std::exp(-std::pow(static_cast<double>(n - 30) / 15, 2)) / 8));
  }
  const IncidentResponse sum = spectrum.sum_in(kCells);
  std::vector<Complex> clipped_flow(kWaves);
  for (Index cell = 0; cell < kCells; ++cell) {
    const auto phase_of = [&](Index n) {
      const double phase = spectrum.first_phase + static_cast<double>(n) * spectrum.phase_spacing;
      return std::polar(1.0, phase * static_cast<double>(cell));
    };
    IncidentField direct;
    for (Index n = 0; n < kWaves; ++n) {
      direct = {direct.z + spectrum.waves[n].z * phase_of(n), direct.flow + spectrum.waves[n].flow * phase_of(n)};
    }
    EXPECT_LT(std::abs(sum(cell).z - direct.z) + std::abs(sum(cell).flow - direct.flow), 1e-6) << cell;
    for (Index n = 0; n < kWaves; ++n) clipped_flow[n] += direct.flow / phase_of(n) * spectrum.phase_spacing / kTwoPi;
  }
  const std::vector<IncidentField> clipped = spectrum.clipped_to(kCells);
  for (Index n = 0; n < kWaves; ++n) EXPECT_LT(std::abs(clipped[n].flow - clipped_flow[n]), 1e-12) << n;
}

// The grid's dispersion lengthens the pulse a little on its way along the line.
TEST(TiltedBeam, TakesMemoryNearlyInProportionToItsLine) {
  const auto bytes_with = [](double waist) {
    Model model = open_space(Polarization::kEz, {-0.2, 0.2}, {-4 * waist, 4 * waist}, 0.05);
    model.sources = {
        {.kind = GaussianBeamSpec{.waist = waist, .angle = 30}, .place = at_x(0), .waveform = pulse_over(0.7, 1.3)}};
    return describe(model).forecast.memory.on_device;
  };
  EXPECT_LT(bytes_with(400), 12 * bytes_with(40));
}

}  // namespace
}  // namespace wavetile
