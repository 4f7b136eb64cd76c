// Validates the runs of a Composite, and solves them round by round. Callers reach it through a Job (job.h).
#pragma once

#include <memory>
#include <optional>
#include <set>

#include "solver/composite/composite.h"
#include "solver/run/stopwatch.h"
#include "solver/study/workers.h"

namespace wavetile {

class RunLedger;

class CompositeJob {
 public:
  CompositeJob(std::unique_ptr<Composite> composite, const Communicator& ranks,
               const std::shared_ptr<const Discretization>& earlier);

  [[nodiscard]] const RunDescription& description() const { return description_; }
  [[nodiscard]] const std::shared_ptr<const Discretization>& discretization() const {
    return representative_.discretization();
  }
  [[nodiscard]] std::vector<DatasetLayout> datasets() const { return composite_->datasets(); }
  [[nodiscard]] std::span<Run> first_runs() { return first_runs_; }

  // As Job::solve(). It may be called once.
  RunSummary solve(RunSeries& series, ResultSink& sink, const RunControl& control,
                   const std::optional<SideBySide>& side_by_side);

 private:
  [[nodiscard]] Run make_run(const PlannedRun& plan) const;
  void forecast_costs();
  void forecast_remarks();
  // A run's warnings in the user's terms, without those that the forecast has given.
  [[nodiscard]] std::vector<std::string> new_warnings(const std::string& run,
                                                      const std::vector<std::string>& warnings) const;

  // Returns whether all runs of the ledger have finished.
  bool solve_round(RunLedger& ledger, RunSeries& series, const std::optional<SideBySide>& side_by_side);
  void solve_run(RunLedger& ledger, Index number, RunSeries& series, bool is_alone);
  void solve_rounds(RunLedger& ledger, RunSeries& series, const std::optional<SideBySide>& side_by_side);

  Stopwatch stopwatch_;
  std::unique_ptr<Composite> composite_;
  Run representative_;
  RunDescription description_;
  std::vector<PlannedRun> first_round_;
  std::vector<Run> first_runs_;
  MemoryNeed run_memory_;                  // of the largest of those
  std::set<std::string> forecast_warned_;  // the wording_of() each warning that the forecast has given
  double seconds_to_make_ = 0;
};

}  // namespace wavetile
