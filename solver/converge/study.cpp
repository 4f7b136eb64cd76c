// Runs the levels of a convergence study, and adds finer ones until the tolerance is met.
#include "solver/converge/study.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <string_view>

#include "solver/converge/figure_limits.h"
#include "solver/converge/level_output.h"
#include "solver/converge/refinement.h"
#include "solver/model/errors.h"
#include "solver/model/interruption.h"
#include "solver/results/warning_scope.h"

namespace wavetile {
namespace {

// A run that ends at the energy share `decay` leaves its spectra wrong by about the square root of that.
Model with_decay_for(Model model, std::optional<double> tolerance) {
  constexpr double kLeastDecay = 1e-12;  // rounding keeps the energy from falling much further
  if (tolerance) model.run.decay = std::min(model.run.decay, std::max(std::pow(*tolerance / 20, 2), kLeastDecay));
  return model;
}

// The dispersion correction cancels the error of second order that the fit rests on, and leaves mostly scatter.
Model without_correction(Model model) {
  model.domain.dispersion_correction = model.domain.dispersion_correction.value_or(false);
  return model;
}

// The levels' results wait in memory, and are extrapolated as complex doubles. The coarser levels add as much again.
double kept_bytes(const RunDescription& run) {
  const double grid_bytes = static_cast<double>(run.grid.domain_cells().area()) * sizeof(float);
  return 6 * std::max(run.forecast.output.bytes - grid_bytes, 0.0);
}

void require_memory(const RunDescription& run, const Device& device) {
  MemoryNeed need = run.forecast.memory;
  need.on_host += kept_bytes(run);
  if (const auto lack = lack_of_memory(need, device)) {
    throw InputError("domain.cell",
                     fmt::format("a run with cells {:g} times finer {}", run.model.domain.refinement, *lack));
  }
}

// The first outcome that counts toward the tolerance and for which `is_it` holds, or null.
template <class Predicate>
const Outcome* find_outcome(const std::vector<MonitorLimits>& limits, Predicate is_it) {
  for (const MonitorLimits& monitor : limits) {
    for (const Outcome& outcome : monitor.outcomes) {
      if (outcome.is_judged && is_it(outcome)) return &outcome;
    }
  }
  return nullptr;
}

bool are_within(const std::vector<MonitorLimits>& limits, double tolerance) {
  return find_outcome(limits, [&](const Outcome& outcome) { return outcome.error_share > tolerance; }) == nullptr;
}

// A job may write more groups than its model has monitors, as an S-matrix does. Those with a `time` have no limit.
std::vector<std::string> groups_with_limit(const std::vector<DatasetLayout>& datasets) {
  constexpr std::string_view kMonitors = "/monitors/";
  std::vector<std::string> groups;
  std::set<std::string> known;
  for (const DatasetLayout& layout : datasets) {
    if (layout.path.ends_with("/time")) known.insert(layout.path.substr(0, layout.path.rfind('/')));
  }
  for (const DatasetLayout& layout : datasets) {
    const std::string& path = layout.path;
    std::string group = path.substr(0, path.find('/', path.starts_with(kMonitors) ? kMonitors.size() : 1));
    if (known.insert(group).second) groups.push_back(std::move(group));
  }
  return groups;
}

void warn_if_unconverged(const Outcome& outcome) {
  if (!outcome.is_judged || outcome.limit.unconverged == 0) return;
  spdlog::warn(
      "{}: {} of {} values do not converge; they are the finest run's, not extrapolated, and their errors are only a "
      "guide",
      outcome.layout.path, outcome.limit.unconverged, outcome.limit.values.size());
}

}  // namespace

ConvergenceStudy::ConvergenceStudy(const Model& model, const ConvergenceAim& aim) : aim_(aim) {
  plan(Job(with_decay_for(without_correction(model), aim.tolerance)));
  datasets_ = waiting_.front().datasets();
  groups_ = groups_with_limit(datasets_);
  if (groups_.empty()) {
    throw InputError("monitors",
                     "converge extrapolates results at a frequency, and there are none; add a monitor with "
                     "`frequencies`, such as a flux, or a resonances monitor");
  }
  require_room_for_errors(model.figures);
  refinements_ = refinements(coarsest().grid, aim.max_refinement);
  for (int level = 1; level < kFittedLevels; ++level) plan(make_level(refinements_.at(level)));
}

void ConvergenceStudy::plan(Job level) {
  level.leave_out_figures();
  planned_.push_back(level.description());
  waiting_.push_back(std::move(level));
}

RunDescription ConvergenceStudy::whole() const {
  RunDescription all = coarsest();
  double cell_steps = 0;
  for (const RunDescription& level : planned_) {
    cell_steps += static_cast<double>(level.grid.cells()) * static_cast<double>(level.forecast.steps);
  }
  constexpr double kMostSteps = 1e18;
  all.forecast.steps = std::llround(std::min(cell_steps / static_cast<double>(all.grid.cells()), kMostSteps));
  all.forecast.memory = {std::max(all.forecast.memory.on_device, finest().forecast.memory.on_device),
                         std::max(all.forecast.memory.on_host, finest().forecast.memory.on_host)};
  all.forecast.memory.on_host += kept_bytes(finest());
  all.forecast.output.bytes *= 2;  // for the errors and the levels
  return all;
}

Job ConvergenceStudy::make_level(double refinement) const {
  try {
    return Job(refined(coarsest().model, coarsest().grid, refinement));
  } catch (const InputError& error) {
    throw InputError(error.key(), fmt::format("with cells {:g} times finer, {}", refinement, error.what()));
  }
}

std::vector<MonitorLimits> ConvergenceStudy::limits(ResultSink& sink) const {
  if (levels_.empty()) return {};
  const Model& model = coarsest().model;
  std::vector<MonitorLimits> limits;
  limits.reserve(groups_.size() + 1);
  for (const std::string& group : groups_) {
    limits.push_back(levels_.back().results.contains(group + "/q") ? resonance_limits(group, levels_)
                                                                   : spectrum_limits(group, model.domain, levels_));
  }
  limits.push_back(figure_limits(model, {datasets_, limits, sink}, levels_));
  return limits;
}

RunSummary ConvergenceStudy::run_next_level(ResultSink& sink, const SolveLevel& solve) {
  const RunDescription& run = planned_[levels_.size()];
  Level level{.cell = relative_cell(run.grid, coarsest().grid)};
  LevelSink level_sink(groups_, level.results, levels_.empty() ? &sink : nullptr);
  Job next = std::move(waiting_.front());
  waiting_.pop_front();
  RunSummary summary = solve(std::move(next), run, level_sink);
  if (!summary.interrupted()) levels_.push_back(std::move(level));
  return summary;
}

std::optional<std::string> ConvergenceStudy::plan_another_level(const std::vector<MonitorLimits>& limits,
                                                                const Device& device) {
  const auto is_stuck = [&](const Outcome& outcome) { return outcome.floor_share > aim_.tolerance; };
  if (const Outcome* const stuck = find_outcome(limits, is_stuck)) {
    return fmt::format(
        "{} is uncertain by {:.2g} at any cell size, from rounding and from where the run ends; a "
        "longer run.time or a lower run.decay may help",
        stuck->layout.path, stuck->floor_share);
  }
  if (planned_.size() == refinements_.size()) {
    return fmt::format("the cells are {:g} times finer, and --max-refinement allows no more", refinements_.back());
  }
  try {
    Job next = make_level(refinements_[planned_.size()]);
    require_memory(next.description(), device);
    plan(std::move(next));
    return std::nullopt;
  } catch (const InputError& error) {
    return error.what();
  }
}

void ConvergenceStudy::write(const std::vector<MonitorLimits>& limits, ResultSink& sink) const {
  if (levels_.empty()) return;
  const Grid& grid = coarsest().grid;
  std::vector<double> cells;
  cells.reserve(levels_.size());
  for (const Level& level : levels_) cells.push_back(level.cell * std::sqrt(grid.x.step * grid.y.step));
  sink.put("/converge/cell", {std::ssize(cells)}, "m", std::span<const double>(cells));
  for (const MonitorLimits& monitor : limits) write_limits(monitor, sink);
  for (const auto& [path, name, value] : levels_.back().results.attributes()) sink.set_attribute(path, name, value);
}

ConvergenceSummary ConvergenceStudy::run(Device& device, ResultSink& sink, const Schedule& schedule,
                                         const LevelStart& start, const std::optional<SideBySide>& side_by_side) && {
  require_memory(finest(), device);
  const SolveLevel solve = [&](Job level, const RunDescription& description, ResultSink& own) {
    return std::move(level).solve(device, own, schedule, start ? start(description) : RunControl{}, side_by_side);
  };
  ConvergenceSummary summary{.run = run_next_level(sink, solve)};
  try {
    while (!summary.run.interrupted() && !waiting_.empty()) {
      const RunSummary run = run_next_level(sink, solve);
      summary.run.setup_seconds += run.setup_seconds;
      summary.run.stepping_seconds += run.stepping_seconds;
      if (run.interrupted()) summary.run.end_reason = run.end_reason;
      if (run.interrupted() || !waiting_.empty() || !aim_.tolerance) continue;
      const WarningScope premature(WarningScope::Echo::kNone);
      const std::vector<MonitorLimits> so_far = limits(sink);
      if (are_within(so_far, *aim_.tolerance)) continue;
      if (const auto why = plan_another_level(so_far, device)) summary.shortfall = "the tolerance is not met: " + *why;
    }
  } catch (const Interrupted& interruption) {
    spdlog::info(interruption.what());
    summary.run.end_reason = "interrupted";
  }
  std::vector<MonitorLimits> found = limits(sink);
  write(found, sink);
  for (MonitorLimits& monitor : found) std::ranges::move(monitor.outcomes, std::back_inserter(summary.outcomes));
  if (!summary.run.interrupted()) std::ranges::for_each(summary.outcomes, warn_if_unconverged);
  return summary;
}

}  // namespace wavetile
