// A convergence study: one job at ever finer cells, and its results extrapolated to zero cell size.
#pragma once

#include <deque>
#include <optional>

#include "solver/converge/level.h"
#include "solver/study/job.h"

namespace wavetile {

struct ConvergenceAim {
  // Refine until every error is at most this share of its result's natural size.
  std::optional<double> tolerance;
  int max_refinement = 8;  // at least 4
};

struct ConvergenceSummary {
  RunSummary run;  // of the config's own cell, but with the seconds of all levels, and interrupted if any was
  std::vector<Outcome> outcomes;
  std::optional<std::string> shortfall;  // that the tolerance was not met, and why
};

// Is called before each level runs. The level's factor is its model's domain.refinement.
using LevelStart = std::function<RunControl(const RunDescription&)>;

class ConvergenceStudy {
 public:
  // Validates the levels that every study needs, quickly. The model must not have been resolved, or the study
  // could not tell a default from a choice. Throws InputError.
  ConvergenceStudy(const Model& model, const ConvergenceAim& aim);

  // The first and the last of the levels that are planned so far.
  [[nodiscard]] const RunDescription& coarsest() const { return planned_.front(); }
  [[nodiscard]] const RunDescription& finest() const { return planned_.back(); }
  // The coarsest, but with the memory and the output of the whole study, and as many steps as would take as long.
  [[nodiscard]] RunDescription whole() const;

  // Writes what the job writes, with /grid, probes and snapshots from the config's own cell, and also each
  // DATASET_error and /converge. If it is interrupted after the first level's set-up, it writes what the finished
  // levels give. Throws as Job::solve() does.
  ConvergenceSummary run(Device& device, ResultSink& sink, const Schedule& schedule = {}, const LevelStart& start = {},
                         const std::optional<SideBySide>& side_by_side = {}) &&;

 private:
  using SolveLevel = std::function<RunSummary(Job, const RunDescription&, ResultSink&)>;

  [[nodiscard]] Job make_level(double refinement) const;
  void plan(Job level);
  // `sink` has the probes and snapshots, which figures may read.
  [[nodiscard]] std::vector<MonitorLimits> limits(ResultSink& sink) const;
  RunSummary run_next_level(ResultSink& sink, const SolveLevel& solve);
  // Plans a finer level if that could help, or else says why not.
  std::optional<std::string> plan_another_level(const std::vector<MonitorLimits>& limits, const Device& device);
  void write(const std::vector<MonitorLimits>& limits, ResultSink& sink) const;

  ConvergenceAim aim_;
  std::vector<DatasetLayout> datasets_;  // of the first level
  std::vector<std::string> groups_;      // of the results that have a limit, such as /monitors/reflected
  std::vector<double> refinements_;
  std::deque<RunDescription> planned_;
  std::deque<Job> waiting_;    // the planned levels that have not begun
  std::vector<Level> levels_;  // those that have finished
};

}  // namespace wavetile
