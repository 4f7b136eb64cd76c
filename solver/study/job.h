// All that one model asks for: one run or several (solver/composite/composite.h), and the figures over their results.
//
//   Job job(model);  // throws InputError
//   const RunSummary summary = std::move(job).solve(device, sink);
#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "solver/composite/composite.h"
#include "solver/study/composite_job.h"
#include "solver/study/run_series.h"

namespace wavetile {

// As with a Run, the constructors validate the job, use no device, and throw InputError or Interrupted.
class Job {
 public:
  // The arguments are those of a Run.
  explicit Job(Model model, const Communicator& ranks = {}, std::shared_ptr<const Discretization> earlier = nullptr);
  // For a kind of composite that no model names.
  explicit Job(std::unique_ptr<Composite> composite, const Communicator& ranks = {});

  // The model is the user's, and the forecast is for all runs, one at a time.
  [[nodiscard]] const RunDescription& description() const;
  [[nodiscard]] const std::shared_ptr<const Discretization>& discretization() const;
  // What it will write, apart from /grid and /figures.
  [[nodiscard]] std::vector<DatasetLayout> datasets() const;

  // As Run::sample_ahead().
  void sample_ahead(int threads, const std::function<bool()>& is_waiting);
  // For a caller that computes the figures itself.
  void leave_out_figures() { write_figures_ = nullptr; }

  // These do for a job what simulate() and RunSeries::solve() do for a run. The control's steps are those of all runs,
  // and one checkpoint holds them all. Without `side_by_side`, or with several ranks, the runs go one at a time; the
  // result is the same either way. If the model has figures, the root's sink must be one that can be read.
  RunSummary solve(Device& device, ResultSink& sink, const Schedule& schedule = {}, const RunControl& control = {},
                   const std::optional<SideBySide>& side_by_side = {}) &&;
  RunSummary solve(RunSeries& series, ResultSink& sink, const RunControl& control = {},
                   const std::optional<SideBySide>& side_by_side = {}) &&;

 private:
  void take_on_figures();
  RunSummary with_figures(RunSummary summary, ResultSink& sink) const;

  // One of these two is set.
  std::optional<Run> plain_;
  std::unique_ptr<CompositeJob> composite_;
  std::function<void(ResultSink&)> write_figures_;  // on the root, if the model has figures
};

// The model as a Job's description has it. For a plain one that takes less work, and makes fewer checks.
// Throws InputError.
Model resolved_model(Model model);

}  // namespace wavetile
