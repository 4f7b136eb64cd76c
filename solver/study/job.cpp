// Sends a plain model straight to its Run and any other to a CompositeJob, and adds the figures to either.
#include "solver/study/job.h"

#include "solver/figures/figures.h"
#include "solver/resolution/cell_choice.h"
#include "solver/study/composite_kinds.h"
#include "solver/validation/resolve.h"

namespace wavetile {

Job::Job(Model model, const Communicator& ranks, std::shared_ptr<const Discretization> earlier) {
  if (std::unique_ptr<Composite> composite = composite_of(model)) {
    composite_ = std::make_unique<CompositeJob>(std::move(composite), ranks, earlier);
  } else {
    plain_.emplace(std::move(model), ranks, std::move(earlier));
  }
  take_on_figures();
}

Job::Job(std::unique_ptr<Composite> composite, const Communicator& ranks)
    : composite_(std::make_unique<CompositeJob>(std::move(composite), ranks, nullptr)) {
  take_on_figures();
}

void Job::take_on_figures() {
  const Model& model = description().model;
  if (model.figures.empty()) return;
  std::vector<DatasetLayout> declared = datasets();
  require_valid_figures(model, declared);
  if (!description().comm.is_root()) return;
  write_figures_ = [model, declared = std::move(declared)](ResultSink& sink) { write_figures(model, declared, sink); };
}

const RunDescription& Job::description() const { return plain_ ? plain_->description() : composite_->description(); }

const std::shared_ptr<const Discretization>& Job::discretization() const {
  return plain_ ? plain_->discretization() : composite_->discretization();
}

std::vector<DatasetLayout> Job::datasets() const { return plain_ ? plain_->datasets() : composite_->datasets(); }

void Job::sample_ahead(int threads, const std::function<bool()>& is_waiting) {
  const std::span<Run> runs = plain_ ? std::span(&*plain_, 1) : composite_->first_runs();
  if (!runs.empty()) runs.front().sample_ahead(threads, is_waiting);
}

RunSummary Job::with_figures(RunSummary summary, ResultSink& sink) const {
  if (write_figures_ && !summary.interrupted()) write_figures_(sink);
  return summary;
}

RunSummary Job::solve(Device& device, ResultSink& sink, const Schedule& schedule, const RunControl& control,
                      const std::optional<SideBySide>& side_by_side) && {
  // A series keeps a copy of /grid, which one run can do without.
  if (plain_) return with_figures(simulate(std::move(*plain_), device, sink, schedule, control), sink);
  RunSeries series(device, schedule);
  return std::move(*this).solve(series, sink, control, side_by_side);
}

RunSummary Job::solve(RunSeries& series, ResultSink& sink, const RunControl& control,
                      const std::optional<SideBySide>& side_by_side) && {
  return with_figures(
      plain_ ? series.solve(std::move(*plain_), sink, control) : composite_->solve(series, sink, control, side_by_side),
      sink);
}

Model resolved_model(Model model) {
  if (composite_of(model)) return Job(std::move(model)).description().model;
  resolve(model);
  choose_cell(model);
  return model;
}

}  // namespace wavetile
