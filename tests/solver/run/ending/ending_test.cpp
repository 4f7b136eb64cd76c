// Tests that a run ends neither too early nor much too late.
#include <algorithm>
#include <string>

#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/time/probe.h"
#include "solver/monitors/time/resonances.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

std::string end_reason_of(const MemorySink& results) {
  return std::get<std::string>(results.attribute("/", "end_reason"));
}
Index steps_of(const MemorySink& results) { return std::get<Index>(results.attribute("/", "steps")); }

Model pulse_in_the_open() {
  Model model = radiating_square();
  model.sources[0].waveform = WaveformSpec{Ricker{1e9}};
  return model;
}

TEST(Ending, KeepsToAFixedLength) {
  Model model = pulse_in_the_open();
  model.run.steps = 101;
  const MemorySink by_steps = simulate(model);
  EXPECT_EQ(steps_of(by_steps), 101);
  EXPECT_EQ(end_reason_of(by_steps), "steps");
  model.run = {.time = 76.5 * std::get<double>(by_steps.attribute("/", "dt"))};
  const MemorySink by_time = simulate(model);
  EXPECT_EQ(steps_of(by_time), 77);
  EXPECT_EQ(end_reason_of(by_time), "time");
}

TEST(Ending, ComesSoonAfterThePulseHasLeft) {
  const MemorySink results = simulate(pulse_in_the_open());
  EXPECT_EQ(end_reason_of(results), "decay");
  EXPECT_LT(steps_of(results), 600);
}

TEST(Ending, WaitsForADelayedSource) {
  Model model = pulse_in_the_open();
  model.sources.push_back(model.sources[0]);
  model.sources[1].delay = 50e-9;
  const MemorySink results = simulate(model);
  EXPECT_GT(static_cast<double>(steps_of(results)) * std::get<double>(results.attribute("/", "dt")), 54e-9);
}

TEST(Ending, WaitsForAPulseThatArrivesLateAndFarWeakerThanTheDecayAskedFor) {
  Model model = lit_strip(0.02);
  model.domain.x = {-0.5, 12};
  model.sources[0].kind = CurrentSpec{};
  const Material soil{.name = "soil", .conductivity = 0.004};
  add_object(model, Rectangle{}, soil);
  model.run.decay = 1e-4;
  model.monitors = {{"far", DftSpec{{1e9}}, at(11.697, 0.01)}};
  const Complex index = std::sqrt(soil.permittivity_at(1e9));
  const double expected =
      kVacuumImpedance / 2 / std::abs(index) * std::exp(-kTwoPi * 1e9 / kLightSpeed * index.imag() * 12);
  EXPECT_NEAR(std::abs(simulate(model).complex("/monitors/far/Ez")[0]) / expected, 1, 0.05);
}

TEST(Ending, WaitsForALateEchoThoughTheSpectrumHasBeenStill) {
  Model model = lit_strip(0.02);
  model.domain.x = {-0.5, 15};
  model.boundaries.x_max = Boundary::kPec;
  model.sources[0].kind = CurrentSpec{};
  model.monitors = {{"ahead", FluxSpec{kRadioTones}, line_at_x(0)}};
  // A sheet of 1 A/m sends Z / 8 each way, and the mirror returns it all.
  for (const double power : simulate(model).real("/monitors/ahead/power")) {
    EXPECT_NEAR(power / (0.02 * kVacuumImpedance / 8), 0, 1e-3);
  }
}

TEST(Ending, IsNotHeldUpByTheStaticChargeOfAPulseWithADcPart) {
  Model model = radiating_square(Polarization::kHz);
  model.sources[0].kind = CurrentSpec{Field::kEy};
  model.sources[0].waveform = WaveformSpec{Burst{.frequency = 0.25e9, .cycles = 0.5}};
  const MemorySink results = simulate(model);
  EXPECT_EQ(end_reason_of(results), "decay");
  EXPECT_LT(steps_of(results), 2000);
}

Model closed_cavity() {
  Model model = pulse_in_the_open();
  model.domain = {.x = {-0.1, 0.1}, .y = {-0.12, 0.12}, .cell = 0.01};
  model.boundaries = {Boundary::kPec, Boundary::kPec, Boundary::kPec, Boundary::kPec};
  return model;
}

TEST(Ending, CapsAClosedLosslessCavityAndOwnsUpToItsSpectrum) {
  Model model = closed_cavity();
  model.monitors = {{"inside", DftSpec{kRadioTones}, at(0.03, 0.04)}};
  const MemorySink results = simulate(model);
  EXPECT_EQ(end_reason_of(results), "cap");
  EXPECT_GT(likely_error_of(results, "inside"), 0.1);
  model.run.max_steps = 777;
  const MemorySink capped = simulate(model);
  EXPECT_EQ(steps_of(capped), 777);
  EXPECT_GT(likely_error_of(capped, "inside"), 0.1);
}

TEST(Ending, ComesOnceTheSpectraHaveSettledThoughEnergyIsTrappedElsewhere) {
  Model model = pulse_in_the_open();
  model.geometry = {{.shape = Ring{{-0.15, 0}, {0.09, 0.13}}, .material = kPec}};
  model.sources[0].place = at(0.1, 0);
  model.sources.push_back(model.sources[0]);
  model.sources[1].place = at(-0.14, 0.01);
  model.monitors = {{"outside", DftSpec{kRadioTones}, at(0.2, 0.1)}};
  const MemorySink results = simulate(model);
  EXPECT_EQ(end_reason_of(results), "settled");
  EXPECT_LT(likely_error_of(results, "outside"), 1e-4);
}

TEST(Ending, WaitsForNoCrossingOfAWideDomainUnlessAProbeListens) {
  Model model = lit_strip(12);
  model.domain.x = {-0.4, 0};
  model.monitors = {{"ahead", FluxSpec{kRadioTones}, line_at_x(-0.1)}};
  const MemorySink results = simulate(model);
  EXPECT_EQ(end_reason_of(results), "decay");
  for (const double fraction : results.real("/monitors/ahead/fraction")) EXPECT_NEAR(fraction, 1, 1e-4);
  model.monitors.push_back({"trace", ProbeSpec{}, at(-0.1, 1)});
  EXPECT_GT(steps_of(simulate(model)), 3 * steps_of(results) / 2);
}

// The wave reaches the monitor 90 dB down, and a wall sends back an echo that is hardly weaker.
TEST(Ending, WaitsForTheEchoOfAFaintSignal) {
  Model model = lit_strip(0.02);
  model.domain.x = {-0.5, 26};
  model.boundaries.x_max = Boundary::kPec;
  add_object(model, Rectangle{Place{Interval{0, 20}}}, {.name = "haze", .conductivity = 2.75e-3});
  model.monitors = {{"behind", DftSpec{kRadioTones}, at(21, 0.01)}};
  const MemorySink results = simulate(model);
  model.run.steps = 30'000;
  EXPECT_LT(largest_difference(results.complex("/monitors/behind/Ez"), simulate(model).complex("/monitors/behind/Ez")),
            2e-3);
}

TEST(Ending, ComesOnceTheBandsAccountForTheRinging) {
  Model model{.domain = {.x = {-0.125, 0.125}, .y = {-0.125, 0.125}, .cell = 0.01},
              .boundaries = {Boundary::kPeriodic, Boundary::kPeriodic, Boundary::kPeriodic, Boundary::kPeriodic},
              .sources = {{.kind = CurrentSpec{}, .place = at(0.0775, 0.03)}},
              .monitors = {{"bands", ResonancesSpec{{60e6, 800e6}}, at(-0.035, 0.0675)}}};
  model.boundaries.bloch = {0.25, 0};
  add_object(model, Circle{{0, 0}, 0.05}, {.name = "rod", .permittivity = 8.9});
  const MemorySink results = simulate(model);
  EXPECT_EQ(end_reason_of(results), "settled");
  EXPECT_LT(steps_of(results), 2000);
  model.run.steps = 8000;
  EXPECT_LT(
      largest_difference(results.real("/monitors/bands/frequency"), simulate(model).real("/monitors/bands/frequency")),
      1e-6);
}

// Cavities of half a wave at 1 GHz, between mirrors of `layers` quarter-wave layers. Several cavities share their modes
// through mirrors that are twice as thick.
Model bragg_cavities(int cavities, int layers) {
  Model model = lit_strip(0.02);
  double x = 0;
  for (int mirror = 0; mirror <= cavities; ++mirror, x += 0.075) {
    for (int n = 0; n < (mirror % cavities == 0 ? layers : 2 * layers); ++n, x += 0.1) {
      add_object(model, Rectangle{Place{Interval{x, x + 0.025}}}, {.name = std::to_string(x), .permittivity = 9});
    }
  }
  model.domain.x.high = x + 0.1;
  std::vector<double> frequencies(401);
  for (int n = 0; n < std::ssize(frequencies); ++n) frequencies[n] = 0.96e9 + 0.2e6 * n;
  model.monitors = {{"through", FluxSpec{frequencies}, line_at_x(x)},
                    {"inside", DftSpec{{0.99e9, 1e9}}, box_of(0, x, 0, 0.02)}};
  return model;
}

TEST(Ending, SumsTheTailOfAResonanceAndOfAPairThatBeats) {
  for (const int cavities : {1, 2}) {
    SCOPED_TRACE(cavities);
    Model model = bragg_cavities(cavities, 3);
    const MemorySink results = simulate(model);
    EXPECT_EQ(end_reason_of(results), "extrapolation");
    EXPECT_LT(steps_of(results), 40'000);
    EXPECT_LT(likely_error_of(results, "through"), 1e-3);
    model.run.steps = 200'000;
    const MemorySink endless = simulate(model);
    EXPECT_GT(std::ranges::max(endless.real("/monitors/through/fraction")), 0.9);
    for (const char* path : {"/monitors/through/fraction", "/monitors/inside/Ez"}) {
      EXPECT_LT(largest_difference(results.complex(path), endless.complex(path)), 1e-3) << path;
    }
  }
}

TEST(Ending, SumsNoTailWhileAProbeListensOrBeyondWhatRoundingAllows) {
  Model model = bragg_cavities(1, 3);
  model.run.max_steps = 40'000;
  Model exacting = model;
  exacting.run.decay = 1e-20;
  EXPECT_EQ(end_reason_of(simulate(exacting)), "cap");
  model.monitors.push_back({"trace", ProbeSpec{}, at(0.3, 0.01)});
  EXPECT_EQ(end_reason_of(simulate(model)), "cap");
}

// A slab on a mirror delays the pulse, and then sends ever fainter echoes.
TEST(Ending, TakesNoPauseBetweenEchoesForTheEnd) {
  Model model = lit_strip(0.02);
  model.domain.x = {-0.5, 8};
  model.boundaries.x_max = Boundary::kPec;
  add_object(model, Rectangle{Place{Interval{0, 8}}}, {.name = "slab", .permittivity = 4});
  model.monitors = {{"back", FluxSpec{{0.4e9, 0.45e9, 0.5e9}, Direction::kMinusX}, line_at_x(-0.4)}};
  for (const double fraction : simulate(model).real("/monitors/back/fraction")) EXPECT_NEAR(fraction, 1, 2e-3);
}

TEST(Ending, ForeseesItsStepFromTheFallOfTheEnergy) {
  Model model = bragg_cavities(1, 2);
  model.monitors = {{"trace", ProbeSpec{}, at(0.3, 0.01)}};
  model.sources[0].waveform = WaveformSpec{Pulse{{0.9e9, 1.1e9}}};
  std::vector<Progress> reports;
  const auto keep = [&](const Progress& now) { return reports.push_back(now), true; };
  MemorySink results;
  simulate(wavetile::Run(model), *Device::cpu(1), results, {}, {keep});
  const auto steps = static_cast<double>(reports.back().step);
  EXPECT_GT(steps, 4.0 * static_cast<double>(reports.front().expected_steps));
  const Progress& halfway = reports[reports.size() / 2];
  EXPECT_NEAR(static_cast<double>(halfway.expected_steps) / steps, 1, 0.1);
  for (const Progress& report : reports) EXPECT_GT(report.expected_steps, report.step);
}

}  // namespace
}  // namespace wavetile
