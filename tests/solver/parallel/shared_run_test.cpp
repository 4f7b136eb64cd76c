// A run gives the same results on any number of ranks, and however often it is stopped and resumed.
#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "io/config/config.h"
#include "solver/results/memory_sink.h"
#include "solver/run/problem.h"
#include "tests/solver/parallel/memory_store.h"
#include "tests/solver/parallel/scenes.h"
#include "tests/solver/parallel/thread_ranks.h"
#include "tests/support/devices.h"

namespace wavetile {
namespace {

using testing::Each;
using testing::HasSubstr;

Model scene_named(const std::string& name, const std::vector<std::string>& settings = {}) {
  return Config::parse(kSharedScenes.at(name), name, settings).model();
}

struct Leg {
  int ranks = 1;
  bool on_gpu = false;
  CheckpointStore* store = nullptr;
  Index stop_at = std::numeric_limits<Index>::max();  // where the last rank gets a signal
  bool uses_network = ranks > 1;
  Device* gpu_of_network = nullptr;
  Schedule schedule;
};

struct Outcome {
  RunSummary summary;
  std::vector<std::string> failures;
};

Outcome run_leg(const Model& model, ResultSink& sink, const Leg& leg) {
  Outcome outcome;
  const auto job = [&](const Communicator& all) {
    const std::unique_ptr<Device> device = leg.on_gpu ? Device::cuda(0, 1) : Device::cpu(1);
    Run run(model, leg.uses_network ? all : Communicator());
    const Communicator comm = run.description().comm;
    if (!comm.is_member()) return;
    const auto keep_going = [&](const Progress& now) {
      return comm.rank() + 1 < comm.size() || now.step < leg.stop_at;
    };
    const RunSummary summary =
        simulate(std::move(run), *device, sink, leg.schedule, {keep_going, comm.is_root() ? leg.store : nullptr});
    if (comm.is_root()) outcome.summary = summary;
  };
  outcome.failures = on_thread_ranks(leg.ranks, job, leg.gpu_of_network);
  return outcome;
}

double tolerance_for(const std::string& scene) { return scene == "bloch" ? 1e-5 : 0; }

using SharedRun = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(SharedRun);

TEST_P(SharedRun, GivesTheSameResultsOnOneToFourRanks) {
  for (const auto& [name, text] : kSharedScenes) {
    MemorySink expected;
    const Outcome alone = run_leg(scene_named(name), expected, {1, device().is_gpu()});
    ASSERT_THAT(alone.failures, Each("")) << name;
    for (int ranks = 2; ranks <= 4; ++ranks) {
      SCOPED_TRACE(name + " on " + std::to_string(ranks));
      MemorySink results;
      const Outcome shared = run_leg(scene_named(name), results, {ranks, device().is_gpu()});
      ASSERT_THAT(shared.failures, Each(""));
      EXPECT_EQ(shared.summary.steps, alone.summary.steps);
      expect_same(results, expected, tolerance_for(name));
    }
  }
}

// On a GPU the halos go once through the host's memory, and once straight from the card's.
TEST_P(SharedRun, GivesTheSameBitsWhenOneRankIsItsOwnNeighbour) {
  for (const std::string name : {"metal_grating", "short_period", "bloch"}) {
    SCOPED_TRACE(name);
    MemorySink expected;
    // Both runs have tiles of one depth, on which the rounding of a Bloch phase depends.
    const Leg alone{.on_gpu = device().is_gpu(), .schedule = {.depth = 8}};
    ASSERT_THAT(run_leg(scene_named(name), expected, alone).failures, Each(""));
    for (Device* gpu : std::set<Device*>{nullptr, device().is_gpu() ? &device() : nullptr}) {
      MemorySink results;
      const Leg leg{
          .on_gpu = device().is_gpu(), .uses_network = true, .gpu_of_network = gpu, .schedule = alone.schedule};
      ASSERT_THAT(run_leg(scene_named(name), results, leg).failures, Each(""));
      expect_same(results, expected, 0);
    }
  }
}

// With a GPU the legs of the run alternate between it and the CPU, and the last, with its FFTs, is on the GPU.
TEST_P(SharedRun, ResumesOnOtherRanksAndDevicesToTheSameResults) {
  for (const auto& [name, text] : kSharedScenes) {
    SCOPED_TRACE(name);
    const Model model = scene_named(name);
    MemorySink expected;
    const RunSummary unbroken = run_leg(model, expected, {1, device().is_gpu()}).summary;
    MemoryStore store;
    int leg = 0;
    for (const int ranks : {1, 3, 2, 4}) {
      const bool on_gpu = device().is_gpu() && leg % 2 == 0;
      const Outcome part = run_leg(model, store.results, {ranks, on_gpu, &store, unbroken.steps * ++leg / 5});
      ASSERT_THAT(part.failures, Each(""));
      ASSERT_TRUE(part.summary.interrupted());
    }
    const Outcome last = run_leg(model, store.results, {1, device().is_gpu(), &store});
    ASSERT_THAT(last.failures, Each(""));
    EXPECT_EQ(last.summary.steps, unbroken.steps);
    EXPECT_EQ(last.summary.end_reason, unbroken.end_reason);
    expect_same(store.results, expected, tolerance_for(name));
  }
}

TEST_P(SharedRun, SolvesAFixedAngleAlikeOnAnyThreadsAndRanksAndAcrossCheckpoints) {
  const Model model =
      scene_named("metal_grating", {"domain.cell=30 nm", "sources.0.angle=-62", "monitors.point=null",
                                    "monitors.orders.frequencies={from: 0.6 um, to: 1 um, count: 12}",
                                    "monitors.movie={type: dft, fields: [Hz, Ex], frequencies: [0.95 um, 0.62 um]}"});
  MemorySink expected, threaded;
  ASSERT_EQ(run_leg(model, expected, {}).summary.end_reason, "steady_state");
  simulate(wavetile::Run(model), *Device::cpu(3), threaded);
  expect_same(threaded, expected, 0);
  MemoryStore store;
  for (const auto& [ranks, stop_at] : {std::pair(1, 1), {3, 4}, {2, 9}}) {
    ASSERT_TRUE(run_leg(model, store.results, {ranks, device().is_gpu(), &store, stop_at}).summary.interrupted());
    EXPECT_TRUE(std::isnan(store.results.real("/monitors/orders/power")[1]));  // at 0.6 um, which comes last
  }
  ASSERT_THAT(run_leg(model, store.results, {4, device().is_gpu(), &store}).failures, Each(""));
  expect_same(store.results, expected, 0);
}

// The wave has yet to fill the grid at the end.
Model spreading_wave(const std::vector<std::string>& settings = {}) {
  return Config::parse(R"(
domain: {x: [0, 4], y: [0, 3], cell: 0.01}
sources: [{type: current, x: 0.3, y: 0.6, waveform: {shape: ricker, frequency: 1 GHz}}]
monitors:
  map: {type: dft, fields: [Ez, Hx], frequencies: [1 GHz]}
  movie: {type: snapshot, every: 100 steps}
run: {steps: 200}
)",
                       "front", settings)
      .model();
}

TEST(Resuming, AndRanksSkipOnlyCellsThatNoWaveHasReached) {
  const Model model = spreading_wave();
  MemorySink expected, shared;
  ASSERT_THAT(run_leg(model, expected, {.schedule = {.steps_all_cells = true}}).failures, Each(""));
  ASSERT_THAT(run_leg(model, shared, {3}).failures, Each(""));
  expect_same(shared, expected, 0);
  MemoryStore store;
  ASSERT_TRUE(run_leg(model, store.results, {1, false, &store, 120}).summary.interrupted());
  ASSERT_THAT(run_leg(model, store.results, {1, false, &store}).failures, Each(""));
  expect_same(store.results, expected, 0);
}

// The other run has the same tiles and a later wave, and it stops at the very step of the checkpoint.
TEST(Resuming, OnAProblemIgnoresWhereItsLastRunHadReached) {
  const Model model = spreading_wave(), other = spreading_wave({"sources.0.delay=2 ns"});
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  MemoryStore store;
  const Index saved_step = run_leg(model, store.results, {1, false, &store, 120}).summary.steps;
  MemorySink expected, grid, of_other;
  ASSERT_THAT(run_leg(model, expected, {}).failures, Each(""));

  const wavetile::Run first(model);
  Problem problem(first, *cpu, grid);
  const auto run_of = [&](const Model& excited) {
    return wavetile::Run(problem.discretization(), {excited.sources, excited.monitors, excited.run});
  };
  const auto keep_going = [&](const Progress& now) { return now.step < saved_step; };
  ASSERT_EQ(problem.solve(run_of(other), of_other, {keep_going}).steps, saved_step);
  problem.solve(run_of(model), store.results, {.checkpoints = &store});
  expect_same(store.results, expected, 0);
}

TEST_P(SharedRun, ResumesWhileTheTailsOfItsSpectraAreBeingSummed) {
  const Model model = Config::parse(R"(
domain: {x: [0, 0.04], y: [-0.8, 0.8], cell: 0.01}
boundaries: {x: periodic}
materials: {ceramic: {permittivity: 100}}
geometry: [{shape: rectangle, y: [-0.35, -0.32], material: ceramic, repeat: {count: [1, 3], step: [0, 0.33]}}]
sources: [{type: current, y: -0.7}]
monitors:
  through: {type: flux, y: 0.7, frequencies: {from: 0.2 GHz, to: 0.5 GHz, count: 31}}
  map: {type: dft, y: [-0.6, 0.6], frequencies: [0.3 GHz]}
)",
                                    "cavity", {})
                          .model();
  MemorySink expected;
  const RunSummary unbroken = run_leg(model, expected, {1, device().is_gpu()}).summary;
  ASSERT_EQ(unbroken.end_reason, "extrapolation");
  MemoryStore store;
  ASSERT_TRUE(run_leg(model, store.results, {1, false, &store, unbroken.steps - 3000}).summary.interrupted());
  ASSERT_TRUE(run_leg(model, store.results, {3, false, &store, unbroken.steps - 300}).summary.interrupted());
  const Outcome last = run_leg(model, store.results, {2, device().is_gpu(), &store});
  ASSERT_THAT(last.failures, Each(""));
  EXPECT_EQ(last.summary.steps, unbroken.steps);
  expect_same(store.results, expected, 0);
}

// Such a frame is made from readings on either side of the checkpoint.
TEST(Resuming, CompletesAFrameThatWasHalfTaken) {
  const Model model = scene_named(
      "bloch", {"monitors={m: {type: snapshot, fields: [Hz, Ex], y: [0, 0.2], every: 1 steps}}", "run.steps=12"});
  MemorySink expected;
  ASSERT_THAT(run_leg(model, expected, {}).failures, Each(""));
  MemoryStore store;
  for (const auto& [ranks, stop_at] : {std::pair(3, 3), {1, 10}, {1, 11}}) {
    ASSERT_TRUE(run_leg(model, store.results, {ranks, false, &store, stop_at}).summary.interrupted());
  }
  ASSERT_THAT(run_leg(model, store.results, {2, false, &store}).failures, Each(""));
  expect_same(store.results, expected, 0);
}

TEST(Ranks, EachNeedsItsShareOfTheMemory) {
  const Model model = scene_named("bloch", {"domain.cell=0.001", "domain.y=[0, 2]", "monitors.line.y=0.1"});
  const double whole = wavetile::Run(model).description().forecast.memory.total();
  const auto check = [&](const Communicator& comm) {
    EXPECT_LT(wavetile::Run(model, comm).description().forecast.memory.total(), 0.4 * whole);
  };
  EXPECT_THAT(on_thread_ranks(4, check), Each(""));
}

TEST(Ranks, AllEndWhenTheFieldsOverflowOnOne) {
  const Model model = scene_named("guide_between_walls",
                                  {"domain.y=[-14, 1]", "sources=[{type: current, x: 0, y: 0.9, amplitude: 1e30}]",
                                   "monitors.port={type: dft, x: 0, y: 0, frequencies: [1.3 um, 1.8 um]}"});
  MemorySink results;
  const Outcome outcome = run_leg(model, results, {3});
  EXPECT_THAT(outcome.failures, Each(HasSubstr("the fields diverged")));
  EXPECT_THAT(outcome.failures[0], HasSubstr("rank 2: "));
}

TEST(Ranks, AllEndWhenTheRootCannotWrite) {
  struct FullDisk final : DiscardingSink {
    void write(const std::string& path, const Extents& offset, const Extents& /*extents*/, Values /*values*/) override {
      if (path == "/monitors/movie/Hz" && offset[0] == 2) throw RunError("the disk is full");
    }
  } sink;
  EXPECT_THAT(run_leg(scene_named("metal_grating"), sink, {4}).failures, Each(HasSubstr("the disk is full")));
}

}  // namespace
}  // namespace wavetile
