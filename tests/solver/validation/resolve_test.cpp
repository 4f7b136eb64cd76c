// The defaults that resolve() fills in, the models that it refuses, and the report on their resolution.
#include "solver/validation/resolve.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>

#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/time/resonances.h"
#include "solver/monitors/time/snapshot.h"
#include "solver/resolution/report.h"
#include "tests/support/radio_scenes.h"
#include "tests/support/simulate.h"

namespace wavetile {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr double kGigahertzWave = kLightSpeed / 1e9;

// A square metre with a current and a monitor at 1 GHz.
Model small_job() {
  return {.domain = {{0, 1}, {0, 1}},
          .sources = {{.kind = CurrentSpec{}, .place = at(0.5, 0.5)}},
          .monitors = {{"tone", DftSpec{{1e9}}, at(0.2, 0.2)}}};
}

Model with_block_of(Material material) {
  Model model = small_job();
  material.name = "block";
  model.materials.push_back(material);
  model.geometry = {{Circle{{0.5, 0.5}, 0.1}, 2}};
  return model;
}

Model resolved(Model model) {
  resolve(model);
  return model;
}

ResolutionReport report_with_cell(Model model, double cell) {
  model.domain.cell = cell;
  resolve(model);
  return report_resolution(model, make_grid(model));
}

TEST(Resolve, GivesAPulseOverAllThatTheMonitorsAskFor) {
  Model model = small_job();
  EXPECT_EQ(resolved(model).sources[0].waveform, (WaveformSpec{Pulse{{0.9e9, 1.1e9}}}));
  model.monitors.push_back({"modes", ResonancesSpec{{2e9, 3e9}}, at(0.3, 0.3)});
  EXPECT_EQ(resolved(model).sources[0].waveform, (WaveformSpec{Pulse{{1e9, 3e9}}}));
}

TEST(Resolve, FillsInFieldsDirectionsAndRamps) {
  Model model = small_job();
  model.polarization = Polarization::kHz;
  model.run.steps = 10;
  model.sources.push_back(
      {.kind = GaussianBeamSpec{.waist = 0.3}, .place = line_at_x(0.1, Interval{0.5, 9}), .waveform = {{Sine{1e9}}}});
  model.monitors.push_back({"box", FluxSpec{{1e9}}, {Interval{0.1, 0.9}, Interval{0.1, 0.9}}});
  model.monitors.push_back({"row", FluxSpec{{1e9}}, {.y = Interval{0.3, 0.3}}});
  resolve(model);
  EXPECT_EQ(std::get<CurrentSpec>(model.sources[0].kind).component, Field::kHz);
  EXPECT_EQ(std::get<GaussianBeamSpec>(model.sources[1].kind).direction, Direction::kPlusX);
  EXPECT_EQ(std::get<GaussianBeamSpec>(model.sources[1].kind).focus, (Point{0.1, 0.75}));
  EXPECT_EQ(model.sources[1].place.y, (Interval{0.5, 1}));
  EXPECT_EQ(std::get<Sine>(model.sources[1].waveform->shape).ramp, 5e-9);
  EXPECT_THAT(model.monitors[0].kind.as<DftSpec>().fields, ElementsAre(Field::kHz));
  EXPECT_EQ(model.monitors[1].kind.as<FluxSpec>().direction, Direction::kOut);
  EXPECT_EQ(model.monitors[2].kind.as<FluxSpec>().direction, Direction::kPlusY);
}

TEST(Resolve, AsksForTheSameBandOnceResolved) { EXPECT_EQ(asked_band(resolved(small_job())), (Interval{1e9, 1e9})); }

TEST(Resolve, TakesATwentiethOfTheShortestTravellingWaveForTheCell) {
  const auto index_behind_cell = [](const Material& material) {
    return kGigahertzWave / 20 / *resolved(with_block_of(material)).domain.cell;
  };
  EXPECT_DOUBLE_EQ(index_behind_cell({.permittivity = 4, .permeability = 2.25}), 3);
  EXPECT_DOUBLE_EQ(index_behind_cell({.conductivity = 5.8e7}), 1);
  EXPECT_DOUBLE_EQ(index_behind_cell({.permittivity = 5, .drude = {{2e10, 1e8}}}), 1);
  EXPECT_DOUBLE_EQ(index_behind_cell({.permittivity = 9, .lorentz = {{1, 1.0001e9, 0}}}), 3);
  EXPECT_DOUBLE_EQ(index_behind_cell({.lorentz = {{6, 2e9, 0}}}), 3);
  // Wet clay, with ε = 21 + 72i = (√48 + i√27)², is lossy but no good conductor.
  EXPECT_NEAR(index_behind_cell({.permittivity = 21, .conductivity = 72 * kTwoPi * 1e9 * kEps0}), std::sqrt(48), 1e-9);

  Model unused = with_block_of({.permittivity = 80});
  unused.geometry.clear();
  EXPECT_DOUBLE_EQ(*resolved(unused).domain.cell, kGigahertzWave / 20);
}

TEST(Resolve, FindsTheBandOfATabulatedRickerWavelet) {
  TimeTable table;
  for (int i = 0; i < 300; ++i) {
    table.time.push_back(1e-11 * (i + 0.3 * (i % 2)));
    const double u = kPi * 1e9 * table.time.back() - kPi * std::numbers::sqrt2;
    table.value.push_back((1 - 2 * u * u) * std::exp(-u * u));
  }
  const Interval exact = nominal_band({Ricker{1e9}});
  const Interval found = nominal_band({TabulatedWaveform{table}});
  EXPECT_NEAR(found.low, exact.low, 3e7);
  EXPECT_NEAR(found.high, exact.high, 3e7);
  EXPECT_EQ(nominal_band({Ricker{1e9}, BandFilter{{0, 1e9}}}), (Interval{exact.low, 1e9}));
}

TEST(Resolve, RefusesAnInconsistentModelByKey) {
  const std::vector<std::pair<const char*, std::function<void(Model&)>>> cases{
      {"domain.y", [](Model& m) { m.domain.y = {1, 1}; }},
      {"domain.cell", [](Model& m) { m = {.domain = m.domain}; }},
      {"boundaries.x_max", [](Model& m) { m.boundaries.x_max = Boundary::kPeriodic; }},
      {"boundaries.bloch", [](Model& m) { m.boundaries.bloch = {0, 0.1}; }},
      {"run.steps", [](Model& m) { m.run = {.time = 1e-9, .steps = 5}; }},
      {"materials.block.permittivity", [](Model& m) { m = with_block_of({.permittivity = -2}); }},
      {"materials.block.drude.0.damping", [](Model& m) { m = with_block_of({.drude = {{1e9, -1}}}); }},
      {"materials.block.lorentz.0.delta", [](Model& m) { m = with_block_of({.lorentz = {{-1, 1e9, 1}}}); }},
      {"geometry.0.x", [](Model& m) { m.geometry = {{Rectangle{line_at_x(0.5)}}}; }},
      {"geometry.0.vertices", [](Model& m) { m.geometry = {{Polygon{{{0, 0}, {1, 1}}}}}; }},
      {"geometry.0.repeat.step", [](Model& m) { m.geometry = {{Circle{{}, 1}, kPec, {{2, 2}, {1, 0}}}}; }},
      {"sources.0.y", [](Model& m) { m.sources[0].place = at(0.5, 1.001); }},
      {"sources.0.y", [](Model& m) { m.sources[0].place = line_at_x(0.5, Interval{1, 2}); }},
      {"sources.0.component", [](Model& m) { m.sources[0].kind = CurrentSpec{Field::kEx}; }},
      {"sources.0.waveform", [](Model& m) { m.monitors.clear(); }},
      {"sources.0.waveform", [](Model& m) { m.sources[0].waveform = {Sine{1e9}}; }},
      {"sources.0", [](Model& m) { m.sources[0].kind = ModeSourceSpec{}; }},
      {"sources.0", [](Model& m) { m.sources[0] = {PlaneWaveSpec{}, line_at_x(0.5)}; }},
      {"sources.0.angle",
       [](Model& m) {
         m.boundaries.y_min = m.boundaries.y_max = Boundary::kPeriodic;
         m.sources[0] = {PlaneWaveSpec{.angle = 95}, line_at_x(0.5)};
       }},
      {"sources.0.direction", [](Model& m) { m.sources[0] = {ModeSourceSpec{Direction::kPlusY}, line_at_x(0.5)}; }},
      {"monitors.tone.fields", [](Model& m) { m.monitors[0].kind = DftSpec{{1e9}, {Field::kHz}}; }},
      {"monitors.tone", [](Model& m) { m.monitors[0].kind = SnapshotSpec{}; }},
      {"monitors.tone.x",
       [](Model& m) { m.monitors[0] = {"tone", FluxSpec{{1e9}}, {Interval{-1, 0.5}, Interval{0.1, 0.2}}}; }},
      {"monitors.tone.y",
       [](Model& m) {
         m.boundaries.y_min = m.boundaries.y_max = Boundary::kPeriodic;
         m.monitors[0].place = line_at_x(0.5, Interval{0.5, 1.2});
       }},
      {"monitors.../up", [](Model& m) { m.monitors[0].name = "../up"; }},
      {"monitors.Grid", [](Model& m) { m.monitors[0].name = "Grid"; }},
      {"monitors.Tone", [](Model& m) { m.monitors.push_back({"Tone", SnapshotSpec{}}); }}};
  for (const auto& [key, damage] : cases) {
    Model model = small_job();
    damage(model);
    EXPECT_THAT([&] { resolve(model); }, testing::Throws<InputError>(testing::Property(&InputError::key, key)));
  }
}

TEST(Resolution, WarnsUnderTenCellsAndRefusesUnderFour) {
  Model model = with_block_of({.permittivity = 4});
  model.monitors[0].kind = DftSpec{{kLightSpeed / 0.2}};  // 0.1 m in the block
  EXPECT_THAT(report_with_cell(model, 0.01).notes.at(0), HasSubstr("10 cells to a wavelength of 0.1 m, in block"));
  EXPECT_THAT(report_with_cell(model, 0.01).warnings, IsEmpty());
  EXPECT_THAT(report_with_cell(model, 0.025).warnings, ElementsAre(HasSubstr("set domain.cell to 0.01 m or less")));
  EXPECT_THROW(report_with_cell(model, 0.026), InputError);
}

TEST(Resolution, StatesThePhaseErrorOfTheDispersionRelation) {
  // To second order the wave number is too large by (kh)² (1 - S²) / 24, with S = c dt / h.
  const double kh = kTwoPi / kGigahertzWave * 0.005;
  const double degrees = 360 / kGigahertzWave * kh * kh * (1 - 0.99 * 0.99 / 2) / 24;
  Model model = small_job();
  const auto stated = [&] {
    const std::string note = report_with_cell(model, 0.005).notes.at(1);
    return std::stod(note.substr(note.find_first_of("0123456789")));
  };
  // The correction leaves the difference between an axis and the mean over directions, 1/24 - 1/32.
  EXPECT_NEAR(stated(), 360 / kGigahertzWave * kh * kh / 96, 0.01 * degrees);
  model.domain.dispersion_correction = false;
  EXPECT_NEAR(stated(), degrees, 0.01 * degrees);
}

TEST(Resolution, AcceptsACoarseRadarModel) {
  Model model = with_block_of({.permittivity = 6});
  model.sources[0].waveform = {Ricker{1.5e9}};
  EXPECT_THAT(report_with_cell(model, 0.002).warnings, IsEmpty());
  model.materials[2].permittivity = 80;
  EXPECT_THAT(report_with_cell(model, 0.002).warnings, ElementsAre(HasSubstr("coarse")));
}

TEST(Resolution, OnlyWarnsOfAFrequencyBesideASharpLine) {
  const Model model = with_block_of({.lorentz = {{1, 1.0001e9, 0}}});
  EXPECT_THAT(report_with_cell(model, 0.01).warnings, ElementsAre(HasSubstr("in block at 1 GHz")));
}

TEST(Resolution, WarnsOfAJobWithNoSource) {
  EXPECT_THAT(report_with_cell({.domain = {{0, 1}, {0, 1}}}, 0.01).warnings, ElementsAre(HasSubstr("no source")));
}

TEST(Resolution, SuspectsAFrequencyWithoutItsUnit) {
  Model model = small_job();
  model.monitors[0].kind = DftSpec{{1.55}};
  EXPECT_THAT(report_with_cell(model, 0.01).warnings, ElementsAre(HasSubstr("a bare frequency is in Hz")));
}

}  // namespace
}  // namespace wavetile
