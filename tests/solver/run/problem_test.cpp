// A problem that is solved again, or rewritten, gives the bits of a fresh one.
#include <gmock/gmock.h>

#include <random>

#include "solver/model/errors.h"
#include "solver/model/interruption.h"
#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/monitors/frequency/mode_monitor.h"
#include "solver/monitors/time/probe.h"
#include "solver/study/run_series.h"
#include "tests/support/devices.h"
#include "tests/support/polarizations.h"
#include "tests/support/radio_scenes.h"
#include "tests/support/trials.h"

namespace wavetile {
namespace {

constexpr int kLens = 2, kPlasmaBall = 3, kClod = 4;

// 200 × 120 cells, with each kind of term at the left, and room for more at the right.
Model ground_with(Polarization polarization, Point antenna) {
  return {
      .polarization = polarization,
      .domain = {.x = {0, 2}, .y = {0, 1.2}, .cell = 0.01},
      .boundaries = {.pml_cells = 12},
      .materials = {{.name = "vacuum"},
                    {.name = "pec", .is_pec = true},
                    {.name = "glass", .permittivity = 3},
                    {.name = "plasma", .drude = {{1.5e9, 1e8}}},
                    {.name = "soil", .permittivity = 2, .conductivity = 1e-2}},
      .geometry = {{Circle{{0.3, 0.3}, 0.08}, kLens},
                   {Circle{{0.3, 0.6}, 0.09}, kPlasmaBall},
                   {Circle{{0.3, 0.9}, 0.07}, kClod}},
      .sources = {{.kind = CurrentSpec{}, .place = at(antenna.x, antenna.y), .waveform = WaveformSpec{Ricker{5e8}}}},
      .monitors = {{"trace", ProbeSpec{}, at(antenna.x + 0.1, antenna.y)}, {"field", DftSpec{{5e8}}, {}}},
      .run = {.steps = 500}};
}

void expect_monitors_of_fresh_run(const MemorySink& results, const Model& model, Device& device) {
  const MemorySink fresh = simulate(model, device);
  int compared = 0;
  for (const DatasetLayout& layout : fresh.layouts()) {
    if (!layout.path.starts_with("/monitors")) continue;
    EXPECT_TRUE(std::ranges::equal(bytes_in(results.values(layout.path)), bytes_in(fresh.values(layout.path))))
        << layout.path;
    ++compared;
  }
  EXPECT_GE(compared, 4);
}

using Problems = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(Problems);

TEST_P(Problems, ServeEveryTraceOfABScan) {
  for (const Polarization polarization : kBothPolarizations) {
    RunSeries series(device(), {});
    for (const double x : {0.7, 0.7, 1.13, 1.6}) {
      const Model model = ground_with(polarization, {x, 0.5});
      MemorySink results;
      series.solve(wavetile::Run(model, {}, series.discretization()), results);
      expect_monitors_of_fresh_run(results, model, device());
      EXPECT_EQ(results.real("/grid/permittivity"), simulate(model, device()).real("/grid/permittivity"));
    }
    EXPECT_EQ(series.problems_made(), 1);
  }
}

// The grid has two bands of pages, and the antenna and a lens are where they meet.
TEST_P(Problems, AreTheSameIfSomeOrAllOfTheMediumIsSampledAhead) {
  Model model = ground_with(Polarization::kHz, {0.5, 8.75});
  model.domain = {.x = {0, 11}, .y = {0, 10}, .cell = 0.01};
  model.geometry.push_back({Circle{{0.7, 8.8}, 0.15}, kLens});
  model.run.steps = 100;
  const std::vector<double> permittivity = simulate(model, device()).real("/grid/permittivity");
  for (const bool is_waiting : {false, true}) {
    wavetile::Run run(model);
    run.sample_ahead(2, [=] { return is_waiting; });
    MemorySink results;
    simulate(std::move(run), device(), results);
    expect_monitors_of_fresh_run(results, model, device());
    EXPECT_TRUE(results.real("/grid/permittivity") == permittivity);
  }
}

TEST_P(Problems, AreMadeAnewWhenAnythingInTheirCoefficientsWouldDiffer) {
  const std::vector<void (*)(Model&)> changes{
      [](Model& model) { std::get<Circle>(model.geometry[0].shape).radius += 1e-4; },
      [](Model& model) { model.materials[kPlasmaBall].drude[0].damping *= 2; },
      [](Model& model) { model.boundaries.pml_cells = 14; },
      [](Model& model) { model.run.courant = 0.9; },
      [](Model& model) { model.sources[0].delay = 1e-9; },             // through the PML's shift
      [](Model& model) { model.monitors[1].kind = DftSpec{{6e8}}; }};  // through the dispersion correction
  RunSeries series(device(), {});
  Model model = ground_with(Polarization::kEz, {0.7, 0.5});
  DiscardingSink nowhere;
  series.solve(wavetile::Run(model, {}, series.discretization()), nowhere);
  for (Index made = 1; const auto change : changes) {
    change(model);
    MemorySink results;
    series.solve(wavetile::Run(model, {}, series.discretization()), results);
    EXPECT_EQ(series.problems_made(), ++made);
    expect_monitors_of_fresh_run(results, model, device());
  }
}

TEST_P(Problems, TakeAnotherExcitationWithinTheirBandAndSurviveARunThatThrows) {
  const Model first = ground_with(Polarization::kHz, {0.7, 0.5}), second = ground_with(Polarization::kHz, {1.2, 0.8});
  DiscardingSink nowhere;
  wavetile::Run run(first);
  Problem problem(run, device(), nowhere);
  const auto give_up = [](const Progress& progress) { return progress.step < 200 ? true : throw RunError("given up"); };
  EXPECT_THROW(problem.solve(std::move(run), nowhere, {give_up}), RunError);

  Excitation excitation{second.sources, second.monitors, second.run};
  MemorySink results;
  problem.solve({problem.discretization(), excitation}, results);
  expect_monitors_of_fresh_run(results, second, device());
  excitation.monitors[1].kind = DftSpec{{3e9}};
  EXPECT_THROW(wavetile::Run(problem.discretization(), excitation), InputError);
  EXPECT_THROW(problem.solve(wavetile::Run(second), nowhere), std::logic_error);
}

// Each object replaces the one before, so terms both appear in pages that lacked them and vanish from others.
TEST_P(Problems, GiveTheBitsOfAFreshOneAfterEachRewriteOfARegion) {
  for (const unsigned seed : trial_seeds(4)) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
    Model model = ground_with(kBothPolarizations[seed % 2], {0.6, 0.5});
    const bool is_periodic = seed % 4 >= 2;
    if (is_periodic) model.boundaries.y_min = model.boundaries.y_max = Boundary::kPeriodic;
    DiscardingSink nowhere;
    wavetile::Run first(model);
    Problem problem(first, device(), nowhere);
    problem.solve(std::move(first), nowhere);
    for (const int material : {kLens, kPlasmaBall, kClod, kPlasmaBall, kVacuum}) {
      const Point centre{between(1.1, 1.6), is_periodic ? between(0, 1.2) : between(0.35, 0.85)};
      model.geometry.resize(3);
      model.geometry.push_back({Circle{centre, between(0.1, 0.15)}, material});
      wavetile::Run next(model);
      problem.update(next, {Interval{0.95, 1.75}, is_periodic ? Interval{0, 1.2} : Interval{0.2, 1}});
      MemorySink results;
      problem.solve(std::move(next), results);
      expect_monitors_of_fresh_run(results, model, device());
    }
  }
}

TEST(ProblemUpdate, TouchesOnlyItsRegionUnlessThePolesChange) {
  const Model before = ground_with(Polarization::kEz, {0.6, 0.5});
  const Place region = box_of(1.4, 1.6, 0.5, 0.7);
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  DiscardingSink nowhere;
  Problem problem(wavetile::Run(before), *cpu, nowhere);
  const auto solved_after_update = [&](const Model& model) {
    wavetile::Run run(model);
    problem.update(run, region);
    MemorySink results;
    problem.solve(std::move(run), results);
    return results;
  };
  Model after = before;
  std::get<Circle>(after.geometry[0].shape).radius = 0.05;
  expect_monitors_of_fresh_run(solved_after_update(after), before, *cpu);
  after.materials[kPlasmaBall].drude[0].damping *= 2;
  expect_monitors_of_fresh_run(solved_after_update(after), after, *cpu);
}

TEST(ProblemSetUp, CanBeInterruptedAtEveryCheck) {
  const Model model = ground_with(Polarization::kHz, {0.7, 0.5});
  const auto run_until = [&](int& checks_left) {
    const InterruptionScope scope([&] { return --checks_left == 0; });
    simulate(model);
  };
  int uncounted = 0;
  run_until(uncounted);
  ASSERT_LT(uncounted, -40);  // the grid has more pages than that
  for (const int check : {1, 2, 3, 20, -uncounted - 1, -uncounted}) {
    int left = check;
    EXPECT_THROW(run_until(left), Interrupted) << check;
  }
}

TEST(Discretization, SolvesAPortsModesOnceForAllItsRuns) {
  Model model{.domain = {.x = {0, 2}, .y = {-1, 1}}};
  add_object(model, Rectangle{{.y = Interval{-0.1, 0.1}}}, {.permittivity = 6});
  model.sources = {{.kind = ModeSourceSpec{}, .place = line_at_x(0.4)}};
  model.monitors = {{"out", ModeMonitorSpec{{2.9e8, 3.1e8}}, line_at_x(1.5)}};
  const wavetile::Run first(model);
  // Each solve first checks for an interruption, and so does each source.
  const auto checks_to_make = [](const auto& make) {
    int checks = 0;
    const InterruptionScope scope([&] { return ++checks < 0; });
    make();
    return checks;
  };
  const int fresh = checks_to_make([&] { return wavetile::Run(model); });
  const int shared = checks_to_make([&] { return wavetile::Run(model, {}, first.discretization()); });
  EXPECT_GT(fresh, 10);
  EXPECT_LE(shared, 4);
}

}  // namespace
}  // namespace wavetile
