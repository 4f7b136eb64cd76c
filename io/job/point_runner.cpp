// A small point runs in memory and goes into the shard's journal. A large one gets a result file of its own, with
// checkpoints.
#include "io/job/point_runner.h"

#include <spdlog/spdlog.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "io/job/converge_job.h"
#include "io/job/costs.h"
#include "io/job/log_subject.h"
#include "io/job/provenance.h"
#include "io/job/run_job.h"
#include "io/sweep/point_encoding.h"
#include "solver/model/interruption.h"
#include "solver/run/stopwatch.h"

namespace wavetile {
namespace {

double seconds_since_1970() {
  return std::chrono::duration<double>(std::chrono::system_clock::now().time_since_epoch()).count();
}

// A small point runs in memory with no checkpoint, since a stop loses only some seconds of it.
Index most_steps_of_small_point(const RunDescription& run, const Device& device) {
  const Forecast& forecast = run.forecast;
  const double cell_steps = device.is_gpu() ? 1e12 : 1e10;
  const double narrow_grid_cells = device.is_gpu() ? 1e6 : 1e3;  // a step of fewer is hardly quicker
  const double by_time = cell_steps / std::max(static_cast<double>(run.grid.cells()), narrow_grid_cells);
  const double by_output = static_cast<double>(forecast.steps) * kMostSmallPointBytes / forecast.output.bytes;
  return static_cast<Index>(std::min(by_time, by_output));
}

std::vector<std::byte> encoded_with(MemorySink result, const RootAttributes& attributes) {
  for (const auto& [name, value] : attributes) result.set_attribute("/", name, value);
  return encode_point(std::move(result));
}

// Is thrown to leave a small point's run without finishing its monitors, which would warn that they were cut short.
struct Abandoned : std::exception {};

struct EndedPoint {
  PointState state;
  std::vector<std::byte> contents;
};

EndedPoint in_journal(MemorySink result, const RootAttributes& attributes) {
  return {PointState::kInJournal, encoded_with(std::move(result), attributes)};
}

std::optional<EndedPoint> in_file(RunStatus status) {
  if (status == RunStatus::kInterrupted) return std::nullopt;
  return {{PointState::kInFile}};
}

class PointRunner {
 public:
  PointRunner(const PointJob& job, Index point_count, bool is_alone)
      : job_(job), point_count_(point_count), is_alone_(is_alone), journal_(job.store.journal_stem(job.shard)) {}

  void run_and_store(Index point, RunSeries& series) {
    const double start = seconds_since_1970();
    const std::optional<EndedPoint> ended = attempt(point, series);
    if (!ended) return;
    journal_.append({point, ended->state, start, seconds_since_1970()}, ended->contents);
    const std::scoped_lock lock(mutex_);
    ++(ended->state == PointState::kFailed ? tally_.failed : tally_.complete);
    job_.observer.points_have_ended(tally_.complete + tally_.failed, point_count_, stopwatch_.seconds());
  }

  [[nodiscard]] PointTally tally() const {
    if (has_abandoned_set_up_ && tally_.complete + tally_.failed == 0) throw Interrupted();
    return tally_;
  }

 private:
  // Runs one point. Returns nothing if the point was interrupted.
  std::optional<EndedPoint> attempt(Index point, RunSeries& series) {
    const LogSubject subject(job_.sweep.name_of(point));
    const WarningScope warnings;
    const InterruptionScope scope([&] { return job_.observer.abandons_set_up(); });
    try {
      if (job_.store.has_file_of(point)) return {{PointState::kInFile}};  // it ended, but its record was lost
      const Model model = job_.sweep.point(point).model();
      return job_.request.aim ? converge_point(point, model, series) : run_point(point, model, series);
    } catch (const Interrupted&) {
      has_abandoned_set_up_ = true;
    } catch (const std::exception& failure) {
      spdlog::error(cause_of(failure));
      return {{PointState::kFailed, encoded_with({}, failed_point_attributes(failure))}};
    }
    return std::nullopt;
  }

  std::optional<EndedPoint> run_point(Index point, const Model& model, RunSeries& series) const {
    const auto solve = [&](Job own, ResultSink& sink, const RunControl& control) {
      return std::move(own).solve(series, sink, control, side_by_side(series.device()));
    };
    const bool has_begun_as_large = std::filesystem::exists(beside(job_.store.file_of(point), ".checkpoint"));
    Job job(model, {}, series.discretization());
    const RunDescription description = job.description();
    keep_warnings_of(description);
    const Index most_steps = most_steps_of_small_point(description, series.device());
    if (!has_begun_as_large && description.forecast.steps <= most_steps &&
        description.forecast.output.bytes <= kMostSmallPointBytes) {
      try {
        MemorySink result;
        const RunSummary summary = solve(std::move(job), result, control_of_small_point(most_steps));
        return in_journal(std::move(result), point_attributes(summary, description.grid, series.device()));
      } catch (const Abandoned&) {
        if (job_.observer.wants_stop()) return std::nullopt;
        job = Job(model, {}, series.discretization());  // it outlasted its forecast, and begins again as a large point
      }
    }
    if (job_.observer.wants_stop()) return std::nullopt;
    return in_file(run_to_file(std::move(job), series.device(), solve, claim_of(point),
                               {job_.request.checkpoints.interval_seconds}, job_.observer));
  }

  // A study has no checkpoints, so only its output makes it a large point.
  std::optional<EndedPoint> converge_point(Index point, const Model& model, RunSeries& series) const {
    ConvergenceStudy study(model, *job_.request.aim);
    const RunDescription description = study.whole();
    keep_warnings_of(description);
    Device& device = series.device();
    if (description.forecast.output.bytes > kMostSmallPointBytes) {
      return in_file(converge_to_file(std::move(study), device, series.schedule(), side_by_side(device),
                                      claim_of(point), job_.observer));
    }
    try {
      MemorySink result;
      const auto start = [&](const RunDescription& /*level*/) { return control_of_small_point(kNever); };
      const ConvergenceSummary summary =
          std::move(study).run(device, result, series.schedule(), start, side_by_side(device));
      if (summary.run.interrupted()) return std::nullopt;
      RootAttributes attributes = point_attributes(summary.run, description.grid, device);
      if (summary.shortfall) attributes.emplace_back("error", *summary.shortfall);
      return in_journal(std::move(result), attributes);
    } catch (const Abandoned&) {
      return std::nullopt;
    }
  }

  // The forecast's warnings go into the point's result, but not into the log, which had them when the sweep was
  // checked.
  static void keep_warnings_of(const RunDescription& job) {
    for (const std::string& warning : job.forecast.warnings) WarningScope::current().add(warning);
  }

  // A point's own runs may divide its worker's cores, but leave a GPU to the other points that it has.
  [[nodiscard]] std::optional<SideBySide> side_by_side(const Device& device) const {
    if (job_.request.jobs > 0 || (device.is_gpu() && !is_alone_)) return std::nullopt;
    return SideBySide{job_.request.device};
  }

  [[nodiscard]] RunControl control_of_small_point(Index most_steps) const {
    return {[this, most_steps](const Progress& progress) {
      if (job_.observer.wants_stop() || progress.step > most_steps) throw Abandoned();
      return true;
    }};
  }

  [[nodiscard]] OutputClaim claim_of(Index point) const {
    return OutputClaim(job_.store.file_of(point), {}, OutputClaim::Replaces::kAnyFile);  // it may be damaged
  }

  const PointJob& job_;
  Index point_count_;
  bool is_alone_;  // whether the points run one at a time
  Journal journal_;
  Stopwatch stopwatch_;
  std::atomic<bool> has_abandoned_set_up_ = false;
  std::mutex mutex_;  // for the tally
  PointTally tally_;
};

}  // namespace

// Besides the run's own memory, a RunSeries keeps a copy of /grid. A small point's result exists in two copies while
// it is encoded, and a large point needs a file writer.
PointNeed point_need(const RunDescription& largest) {
  MemoryNeed each = largest.forecast.memory;
  each.on_host +=
      static_cast<double>(largest.grid.domain_cells().area()) * sizeof(float) +
      std::max(2 * std::min(largest.forecast.output.bytes, kMostSmallPointBytes), writer_cost_of(largest).memory_bytes);
  return {largest.grid.cells(), memory_need(largest), each};
}

PointTally run_points(const PointJob& job, const std::vector<Index>& points, const std::vector<Worker>& workers) {
  try {
    PointRunner runner(job, std::ssize(points), workers.size() == 1);
    run_on_workers(
        workers, job.request.schedule, std::ssize(points), [&] { return job.observer.wants_stop(); },
        [&](Index n, RunSeries& series) { runner.run_and_store(points[n], series); });
    return runner.tally();
  } catch (const std::system_error& error) {
    throw RunError(
        fmt::format("cannot store a point in {}: {}; those before it are kept, and the same command continues",
                    job.store.folder().parent_path().string(), error.code().message()));
  }
}

}  // namespace wavetile
