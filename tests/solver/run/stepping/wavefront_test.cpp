// Skipping the cells that no wave has reached changes no bit, and the bounds stay close to the waves.
#include <gmock/gmock.h>

#include <algorithm>

#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/monitors/time/probe.h"
#include "solver/monitors/time/snapshot.h"
#include "solver/run/stepping/fields.h"
#include "solver/validation/resolve.h"
#include "tests/support/devices.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

using Wavefronts = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(Wavefronts);

SourceSpec burst_at(double x, double y, double delay = 0) {
  SourceSpec source{.kind = CurrentSpec{}, .place = at(x, y), .waveform = WaveformSpec{Burst{1e9, 3}}};
  source.delay = delay;
  return source;
}

// Slow ground, with a source in a hollow near one corner. A GPU follows the front only on a large grid.
Model hollow_in_slow_ground(Polarization polarization, const Device& device) {
  const double side = device.is_gpu() ? 14 : 4.4;
  Model model{.polarization = polarization,
              .domain = {.x = {0, side}, .y = {0, side}, .cell = 0.01},
              .materials = {{.name = "vacuum"}, {.name = "pec", .is_pec = true}, {.permittivity = 9}},
              .sources = {burst_at(0.403, 0.507)},
              .run = {.steps = 400}};
  model.domain.background = 2;
  model.geometry = {{Circle{{0.4, 0.5}, 0.1}, kVacuum}};
  return model;
}

// Poles, a conductor's surface and an oblique dielectric, which the front meets one after another.
Model with_obstacles_and_monitors(Model model) {
  add_object(model, Circle{{0.8, 0.5}, 0.15}, {.permittivity = 6, .conductivity = 0.01, .debye = {{2, 1e-9}}});
  add_object(model, Ellipse{{1.3, 1.1}, {0.6, 0.08}, 40}, {.conductivity = 1e5});
  add_object(model, Ellipse{{0.3, 1.3}, {0.5, 0.1}, 70}, {.permittivity = 2, .drude = {{3e9, 1e8}}});
  add_object(model, Circle{{1.7, 0.1}, 0.3}, {.permittivity = 4});
  const std::vector<Field> fields{field_of(model.polarization, Component::kX),
                                  field_of(model.polarization, Component::kY),
                                  field_of(model.polarization, Component::kZ)};
  model.monitors = {{"movie", SnapshotSpec{fields, Index{199}}},
                    {"area", DftSpec{{1e9}, fields}, box_of(0.25, 4, 0.15, 3)},
                    {"sparse", DftSpec{{0.8e9, 0.9e9, 1e9, 1.1e9, 1.2e9}, fields, 3}, box_of(1.3, 4.2, 0, 4.3)},
                    {"never_reached", DftSpec{{1e9}, fields}, box_of(4, 4.3, 4, 4.3)},
                    {"line", ProbeSpec{fields, Index{9}}, line_at_y(0.9)},
                    {"far", ProbeSpec{fields}, at(4.2, 4.1)}};
  return model;
}

void expect_same_datasets(const MemorySink& results, const MemorySink& expected) {
  for (const DatasetLayout& layout : expected.layouts()) {
    if (!layout.path.starts_with("/monitors")) continue;
    EXPECT_TRUE(std::ranges::equal(bytes_in(results.values(layout.path)), bytes_in(expected.values(layout.path))))
        << layout.path;
  }
}

void expect_same_as_with_all_cells(const Model& model, Device& device) {
  expect_same_datasets(simulate(model, device, {.depth = 8}),
                       simulate(model, device, {.depth = 8, .steps_all_cells = true}));
}

TEST_P(Wavefronts, ChangeNoBitAmongPolesSurfacesAndThePml) {
  for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
    expect_same_as_with_all_cells(with_obstacles_and_monitors(hollow_in_slow_ground(polarization, device())), device());
  }
}

TEST_P(Wavefronts, ChangeNoBitAcrossAPeriodicEdge) {
  Model model = with_obstacles_and_monitors(hollow_in_slow_ground(Polarization::kEz, device()));
  model.boundaries = {.x_min = Boundary::kPeriodic, .x_max = Boundary::kPeriodic, .y_min = Boundary::kPec};
  expect_same_as_with_all_cells(model, device());
  model.boundaries = {.y_min = Boundary::kPeriodic, .y_max = Boundary::kPeriodic, .bloch = {0, 0.2}};
  expect_same_as_with_all_cells(model, device());
}

// The second run's sources are far from the first's, and one of them starts late.
TEST_P(Wavefronts, StartAfreshForEachRunOnAProblem) {
  const Model model = with_obstacles_and_monitors(hollow_in_slow_ground(Polarization::kEz, device()));
  const Excitation second{{burst_at(3.903, 2.007), burst_at(3.003, 3.507, 5e-9)}, model.monitors, model.run};
  const auto solve_both = [&](const Schedule& schedule) {
    MemorySink grid, first_results, results;
    wavetile::Run first(model);
    Problem problem(first, device(), grid, schedule);
    problem.solve(std::move(first), first_results);
    problem.solve(wavetile::Run(problem.discretization(), second), results);
    return results;
  };
  expect_same_datasets(solve_both({}), solve_both({.steps_all_cells = true}));
}

// The cells of the frame in which any u, v or z is not zero.
Rect bounds_of_fields(Stepper& stepper) {
  const Frame frame = stepper.plan().tables().frame;
  std::vector<float> planes(kDensePlanes * frame.plane_size());
  stepper.plan().device().download(planes.data(), stepper.state(), planes.size() * sizeof(float));
  Rect bounds;
  for (Index n = 0; n < std::ssize(planes); ++n) {
    const Index x = n % frame.width, y = n / frame.width % frame.height;
    if (planes[n] != 0) bounds = bounds.joined({x, y, x + 1, y + 1});
  }
  return bounds;
}

TEST_P(Wavefronts, KeepToThePaceOfASlowWave) {
  Model model = hollow_in_slow_ground(Polarization::kEz, device());
  resolve(model);
  const Grid grid = make_grid(model);
  const Medium medium(model, grid);
  const Scene scene{model, grid, medium};
  Sources sources = make_sources(scene, PortCache(scene));
  Plan plan(scene, pml_shift_for(scene, sources), Patch(grid, grid.all_cells()), device(),
            [](const Rect&, const std::vector<float>&) {});
  Stepper stepper(plan, {.depth = 8}, {});
  const Index steps = device().is_gpu() ? 1536 : 512;
  Fields fields(stepper, sources, [&](FieldAccess&) { return Workload{steps, 32}; });
  while (fields.step() < steps) fields.advance_toward(round_down(fields.step(), 32) + 32);

  // The bounds lead by the steps since the last scan that was taken in, the margin, and the rounding to blocks.
  const Index most_lead = (device().is_gpu() ? 3 * 128 : 64) + kPageSide + 2 * 16;
  const Rect bounds = bounds_of_fields(stepper), reached = stepper.reached();
  EXPECT_THAT(reached.x1 - bounds.x1, testing::AllOf(testing::Ge(kPageSide), testing::Le(most_lead)));
  EXPECT_THAT(reached.y1 - bounds.y1, testing::AllOf(testing::Ge(kPageSide), testing::Le(most_lead)));
  EXPECT_LT(reached.x1, steps);

  // The sums of the energy are zero beyond the bounds, whatever was there before.
  const Rect cells = fields.own_cells();
  Buffer<double> sums(device(), std::vector<double>(cells.width() * ceil_div(cells.height(), kPageSide), 1));
  fields.sum_z_energy(cells, kPageSide, sums.data());
  const std::vector<double> within_bounds = sums.download();
  stepper.adopt_state();
  fields.sum_z_energy(cells, kPageSide, sums.data());
  EXPECT_TRUE(within_bounds == sums.download());
}

}  // namespace
}  // namespace wavetile
