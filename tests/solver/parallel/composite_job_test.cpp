// A job of several runs gives the results of those runs alone, however it is scheduled, stopped and resumed.
#include <gmock/gmock.h>

#include "io/config/config.h"
#include "solver/model/interruption.h"
#include "solver/study/job.h"
#include "tests/solver/parallel/memory_store.h"
#include "tests/solver/parallel/thread_ranks.h"
#include "tests/support/devices.h"
#include "tests/support/simulate.h"

namespace wavetile {
namespace {

Model antenna_model() {
  return Config::parse(R"(
domain: {x: [0, 0.4], y: [0, 0.9], cell: 0.01}
sources: [{type: current, x: 0.1, y: 0.2}]
monitors:
  trace: {type: probe, x: 0.3, y: 0.7}
  line: {type: dft, x: 0.2, frequencies: [1 GHz, 2 GHz]}
  movie: {type: snapshot, x: [0.2, 0.25], every: 35 steps}
run: {steps: 700}
)",
                       "antenna", {})
      .model();
}

// Runs the model itself, with its trace going straight to the result. Then it moves the source to four other places,
// with an amplitude that depends on the first run.
class MovedAntenna final : public Composite {
 public:
  static constexpr int kRuns = 5;

  explicit MovedAntenna(double last_x = 0.3) : last_x_(last_x) {}

  static Model moved(double x, double amplitude) {
    Model model = antenna_model();
    model.sources[0].place = at(x, 0.2);
    model.sources[0].amplitude = amplitude;
    return model;
  }
  static double amplitude_from(const MemorySink& first) { return std::abs(first.complex("/monitors/line/Ez")[0]); }

  [[nodiscard]] Model representative() const override { return antenna_model(); }
  Model resolve(const wavetile::Run& representative) override { return representative.description().model; }

  std::vector<PlannedRun> next_round(std::span<const FinishedRun> finished) override {
    const auto plan = [](const std::string& name, const Model& model) {
      return PlannedRun{name, Excitation{model.sources, model.monitors, model.run}};
    };
    std::vector<PlannedRun> round;
    if (finished.empty()) round.emplace_back(plan("first", antenna_model())).direct_monitors = {"trace"};
    if (finished.size() != 1) return round;
    for (const double x : {0.15, 0.2, 0.25, last_x_}) {
      round.push_back(plan("moved", moved(x, amplitude_from(finished[0].results))));
    }
    return round;
  }

  std::vector<std::string> combine(std::span<const FinishedRun> finished, ResultSink& sink) override {
    for (std::size_t n = 0; n < finished.size(); ++n) {
      const MemorySink& results = finished[n].results;
      for (const DatasetLayout& layout : results.layouts()) {
        sink.put("/" + std::to_string(n) + layout.path, layout.extents, layout.units, results.values(layout.path));
      }
    }
    return {"combined"};
  }

  [[nodiscard]] std::vector<DatasetLayout> datasets() const override { return {}; }
  [[nodiscard]] Index expected_later_runs() const override { return kRuns - 1; }
  [[nodiscard]] std::string in_users_terms(const std::string& /*run*/, std::string text) const override {
    return text.starts_with("sources.0") ? "antenna" : text;
  }

 private:
  double last_x_;
};

struct JobLeg {
  int ranks = 1, at_once = 1;
  CheckpointStore* store = nullptr;
  std::function<bool(const Progress&)> keep_going;  // of the last rank
};

RunSummary solve_leg(const Device& like, ResultSink& sink, const JobLeg& leg) {
  RunSummary summary;
  const auto solve = [&](const Communicator& comm) {
    const std::unique_ptr<Device> device = like.is_gpu() ? Device::cuda(0, 1) : Device::cpu(1);
    Job job(std::make_unique<MovedAntenna>(), leg.ranks > 1 ? comm : Communicator());
    const RunControl control{comm.rank() + 1 == comm.size() ? leg.keep_going : nullptr,
                             comm.is_root() ? leg.store : nullptr};
    const RunSummary own = std::move(job).solve(*device, sink, {}, control, SideBySide{.jobs = leg.at_once});
    if (comm.is_root()) summary = own;
  };
  EXPECT_THAT(on_thread_ranks(leg.ranks, solve), testing::Each(""));
  return summary;
}

using CompositeJobs = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(CompositeJobs);

TEST_P(CompositeJobs, GiveWhatTheirRunsGiveAloneOnAnyWorkersAndRanks) {
  MemorySink expected;
  const RunSummary summary = solve_leg(device(), expected, {});
  EXPECT_EQ(summary.steps, MovedAntenna::kRuns * 700);
  EXPECT_EQ(summary.end_reason, "steps");
  EXPECT_THAT(summary.notes, testing::ElementsAre("combined"));
  const MemorySink first = simulate(antenna_model(), device());
  const MemorySink last = simulate(MovedAntenna::moved(0.3, MovedAntenna::amplitude_from(first)), device());
  EXPECT_EQ(expected.real("/grid/permittivity"), first.real("/grid/permittivity"));
  EXPECT_EQ(expected.real("/monitors/trace/Ez"), first.real("/monitors/trace/Ez"));
  EXPECT_FALSE(expected.contains("/0/monitors/trace/Ez"));
  EXPECT_EQ(expected.real("/4/monitors/trace/Ez"), last.real("/monitors/trace/Ez"));
  EXPECT_EQ(expected.complex("/4/monitors/line/Ez"), last.complex("/monitors/line/Ez"));
  for (const JobLeg& leg : {JobLeg{.at_once = 3}, JobLeg{.ranks = 2}}) {
    MemorySink results;
    solve_leg(device(), results, leg);
    expect_same(results, expected, 0);
  }
}

// The legs take each kind of checkpoint to each kind of schedule.
TEST_P(CompositeJobs, ResumeOnOtherWorkersAndRanksWithoutRepeatingAStep) {
  MemorySink expected;
  solve_leg(device(), expected, {});
  MemoryStore store;
  Index reached = 0;
  for (const auto& [ranks, at_once] : {std::pair(1, 1), {2, 1}, {1, 1}, {1, 3}, {1, 2}, {2, 1}, {1, 3}, {1, 1}}) {
    const Index before = std::exchange(reached, reached + 290);
    const auto keep_going = [&, has_all_steps = ranks == 1](const Progress& now) {
      EXPECT_TRUE(!has_all_steps || now.step > before) << now.step;
      return now.step < reached;
    };
    ASSERT_TRUE(solve_leg(device(), store.results, {ranks, at_once, &store, keep_going}).interrupted());
  }
  EXPECT_EQ(solve_leg(device(), store.results, {1, 2, &store}).steps, MovedAntenna::kRuns * 700);
  expect_same(store.results, expected, 0);
}

// An exception leaves no checkpoint of its own, as a kill does not.
TEST(CompositeJob, ResumesAfterAKillFromTheCheckpointsOfRunsSideBySide) {
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  MemorySink expected;
  solve_leg(*cpu, expected, {});
  MemoryStore store;
  const auto kill = [](const Progress& now) { return now.step < 2500 ? true : throw std::domain_error("killed"); };
  EXPECT_THROW(
      Job(std::make_unique<MovedAntenna>()).solve(*cpu, store.results, {}, {kill, &store}, SideBySide{.jobs = 2}),
      std::domain_error);
  const auto expect_second_round = [](const Progress& now) {
    EXPECT_GT(now.step, 700);
    return true;
  };
  solve_leg(*cpu, store.results, {1, 1, &store, expect_second_round});
  expect_same(store.results, expected, 0);
}

TEST(CompositeJob, KeepsItsFinishedRunsWhenTheSetUpOfTheNextIsInterrupted) {
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  MemoryStore store;
  Index step = 0;
  const auto follow = [&](const Progress& now) { return (step = now.step) > 0; };
  {
    const InterruptionScope scope([&] { return step == 1400; });
    EXPECT_THROW(Job(std::make_unique<MovedAntenna>()).solve(*cpu, store.results, {}, {follow, &store}), Interrupted);
  }
  const auto expect_third_run = [](const Progress& now) {
    EXPECT_GT(now.step, 1400);
    return true;
  };
  EXPECT_EQ(solve_leg(*cpu, store.results, {1, 1, &store, expect_third_run}).steps, MovedAntenna::kRuns * 700);
}

// By then something has run, so it no longer counts as bad input.
TEST(CompositeJob, FailsInTheUsersTermsIfALaterRunIsRefused) {
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  MemorySink results;
  EXPECT_THAT([&] { Job(std::make_unique<MovedAntenna>(9)).solve(*cpu, results, {}, {}, SideBySide{.jobs = 4}); },
              testing::ThrowsMessage<RunError>(testing::StartsWith("antenna: ")));
}

}  // namespace
}  // namespace wavetile
