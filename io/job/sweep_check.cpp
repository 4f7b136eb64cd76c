// Visits a sweep's points in parallel, and collects their resolved config, inputs, costs and warnings.
#include "io/job/sweep_check.h"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "io/config/resolved_sweep.h"
#include "io/files/input_files.h"
#include "io/job/costs.h"
#include "io/job/provenance.h"
#include "kernels/device/threads.h"
#include "solver/model/errors.h"
#include "solver/model/interruption.h"
#include "solver/model/si_prefix.h"
#include "solver/results/warning_scope.h"
#include "solver/results/warning_summary.h"
#include "solver/run/stopwatch.h"
#include "solver/s_matrix/inputs.h"

namespace wavetile {
namespace {

// Calls visit(n) for each n below `count`. If calls throw, it rethrows the exception of the lowest n, so that the
// message does not depend on the threads' timing.
void for_each_in_parallel(Index count, int threads, const std::function<void(Index)>& visit) {
  std::atomic<Index> first_failed = count;
  std::exception_ptr failure;
  std::mutex mutex;
  parallel_for(threads, count, 1, [&](Index n) {
    try {
      if (n < first_failed) visit(n);
    } catch (...) {
      const std::scoped_lock lock(mutex);
      if (n < first_failed) {
        first_failed = n;
        failure = std::current_exception();
      }
    }
  });
  if (failure) std::rethrow_exception(failure);
}

class SweepChecker {
 public:
  SweepChecker(const Sweep& sweep, const ConfigRequest& request, const std::optional<ConvergenceAim>& aim)
      : sweep_(sweep), request_(request), aim_(aim), resolved_(sweep) {}

  void visit(Index point, bool will_run) {
    const WarningScope unlogged(WarningScope::Echo::kNone);
    throw_if_interrupted();
    const Config config = sweep_.point(point);
    locating_errors(config, [&] {
      if (aim_) {
        const ConvergenceStudy study(config.model(), *aim_);
        note_job(point, study.coarsest(), study.whole());
      } else if (will_run) {
        const Job job(config.model(), {}, latest_discretization());
        note_job(point, job.description(), job.description());
        const std::scoped_lock lock(mutex_);
        latest_ = job.discretization();
      } else {
        note_model(point, resolved_model(config.model()));
      }
    });
  }

  CheckedSweep finish() {
    require_same_ports();
    checked_.config = resolved_.to_yaml();
    for (const auto& [file, version] : inputs_) checked_.inputs.emplace_back(file);
    std::ranges::sort(checked_.inputs);
    checked_.input_record = record_of(checked_.inputs, inputs_);
    checked_.format = sweep_.document_at(0).format();
    std::string identity = identity_of_run(checked_.config, checked_.input_record, checked_.format);
    checked_.is_for_converge = aim_.has_value();
    if (aim_) identity += fmt::format("converge: {} {}", aim_->tolerance.value_or(0), aim_->max_refinement);
    checked_.fingerprint = checksum_of(std::as_bytes(std::span(identity)));
    checked_.inputs.emplace_back(request_.file);
    if (!checked_.costs.empty()) describe();
    return std::move(checked_);
  }

 private:
  [[nodiscard]] std::shared_ptr<const Discretization> latest_discretization() {
    const std::scoped_lock lock(mutex_);
    return latest_;
  }

  void note_model(Index point, const Model& model) {
    resolved_.add(point, model);
    if (point == 0) checked_.first_model = model;
    const std::scoped_lock lock(mutex_);
    inputs_.insert(model.input_versions.begin(), model.input_versions.end());
    if (!model.s_matrix || model.run.modes_only.value_or(false)) return;
    const std::string labels = fmt::format("{}", fmt::join(labels_of(inputs_of(*model.s_matrix)), ", "));
    Index& first = first_with_labels_.try_emplace(labels, point).first->second;
    first = std::min(first, point);
  }

  // A row of the S-matrix must mean the same at every point.
  void require_same_ports() const {
    if (first_with_labels_.size() < 2) return;
    std::map<Index, std::string> by_point;
    for (const auto& [labels, point] : first_with_labels_) by_point[point] = labels;
    const auto first = by_point.begin(), other = std::next(first);
    locating_errors(sweep_.point(other->first), [&] {
      throw InputError("s_matrix",
                       fmt::format("the inputs here are {}, but at {} they are {}, so a row of S would change its "
                                   "meaning; give `ports` that suit every point, or split the sweep",
                                   other->second, sweep_.name_of(first->first), first->second));
    });
  }

  // `own` is the job that the point's config describes, and `run` has the costs of all that is done for the point.
  void note_job(Index point, const RunDescription& own, const RunDescription& run) {
    note_model(point, own.model);
    const Forecast& forecast = run.forecast;
    const bool has_own_file = forecast.output.bytes > kMostSmallPointBytes;
    const double disk_bytes = has_own_file ? writer_cost_of(run).disk_bytes : forecast.output.bytes;
    const std::scoped_lock lock(mutex_);
    checked_.costs[point] = {run.grid.cells(), forecast.steps, memory_need(run).total(), disk_bytes, cpu_work_of(run)};
    if (checked_.costs.begin()->first == point) first_forecast_ = describe_forecast(own);
    for (const std::string& warning : forecast.warnings) WarningScope::current().add(warning);
    if (auto warnings = WarningScope::current().warnings(); !warnings.empty()) warnings_[point] = std::move(warnings);
  }

  void describe() {
    double work = 0, memory = 0, output = 0;
    for (const auto& [point, cost] : checked_.costs) {
      work += static_cast<double>(cost.cells) * static_cast<double>(cost.steps);
      memory = std::max(memory, cost.memory_bytes);
      output += cost.output_bytes;
    }
    const Index own = std::ssize(checked_.costs);
    checked_.description = {
        fmt::format(
            "sweep: {} point{}{}; about {} in all, up to {} of memory a point, and {} of disk until they are merged",
            fmt::join(sweep_.extents(), " x "), sweep_.size() == 1 ? "" : "s",
            own < sweep_.size() ? fmt::format(", {} in this shard", own) : "", with_si_prefix(work, "cell-steps"),
            with_si_prefix(memory, "B"), with_si_prefix(output, "B")),
        fmt::format("at {}:", sweep_.name_of(checked_.costs.begin()->first))};
    checked_.description.insert(checked_.description.end(), first_forecast_.begin(), first_forecast_.end());
    checked_.warnings = summarise_warnings(warnings_, std::bind_front(&Sweep::name_of, &sweep_));
  }

  const Sweep& sweep_;
  const ConfigRequest& request_;
  std::optional<ConvergenceAim> aim_;
  ResolvedSweep resolved_;
  std::mutex mutex_;
  CheckedSweep checked_;
  std::shared_ptr<const Discretization> latest_;  // which the next point may share
  InputVersions inputs_;
  std::map<std::string, Index> first_with_labels_;  // the first point whose S-matrix has those inputs
  std::vector<std::string> first_forecast_;
  WarningsByRun warnings_;
};

}  // namespace

CheckedSweep check_sweep(const Sweep& sweep, const ConfigRequest& request, const std::optional<Shard>& shard,
                         int threads, const std::optional<ConvergenceAim>& aim) {
  const Stopwatch stopwatch;
  SweepChecker checker(sweep, request, aim);
  for_each_in_parallel(sweep.size(), Device::cpu(threads)->threads(),
                       [&](Index point) { checker.visit(point, shard && shard->has(point)); });
  CheckedSweep checked = checker.finish();
  checked.seconds = stopwatch.seconds();
  return checked;
}

}  // namespace wavetile
