// The book that is kept of a job of several runs: the results of those that have finished, the progress of all, and the
// one checkpoint that holds both and the runs under way.
//
// A run that has the job to itself streams its state into the checkpoint, behind the ledger, as a plain run does, so
// it may be as large as the memory of all ranks. Runs that go side by side each put a copy of their state into the
// ledger and step on, and the last to do so writes the checkpoint. Either kind of checkpoint resumes either way.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <set>

#include "solver/composite/composite.h"
#include "solver/results/warning_scope.h"
#include "solver/results/warning_summary.h"
#include "solver/run/run_control.h"
#include "solver/run/stopwatch.h"

namespace wavetile {

// Every rank has one, and the root's counts. Runs are numbered from 0 through all rounds.
class RunLedger {
 public:
  class Entry;
  // Is thrown out of a run that is under way when another has failed.
  struct Abandoned : std::exception {};

  // The sink and the control are the job's. If that resumes, this reads the ledger from the checkpoint.
  RunLedger(const RunDescription& job, ResultSink& sink, const RunControl& control, double seconds_so_far);

  // Adds the runs of the next round, and returns whether there are any. No run may be under way.
  bool plan(std::vector<PlannedRun> round);
  [[nodiscard]] std::span<const FinishedRun> runs() const { return std::span(runs_).first(planned_); }
  // The planned runs that have not finished, in the order in which to begin them. It is collective.
  [[nodiscard]] std::vector<Index> unfinished() const;
  // Gives the other ranks the results of the last round. It is collective.
  void share_results();

  // Copies /grid to the job's sink, unless that has it.
  void write_grid(const MemorySink& grid);

  // After either call no run should be begun. Those under way stop and are saved, or are abandoned.
  void stop() { is_stopped_ = true; }
  void abandon() { is_abandoned_ = is_stopped_ = true; }
  [[nodiscard]] bool is_stopped() const { return is_stopped_; }
  // Writes a last checkpoint, if there is anything that the one before lacks. No run may be under way.
  void save_for_stop();

  [[nodiscard]] WarningsByRun warnings() const;
  // The steps and the time are those of all runs, and the reasons for ending those of the first round.
  [[nodiscard]] RunSummary summary() const;

 private:
  enum class Stage : std::uint8_t { kNotSaved, kCopied, kStreamed, kFinished };
  struct Record {
    Stage stage = Stage::kNotSaved;
    Progress progress;
    RunSummary summary;
    std::vector<std::string> warnings;
    Bytes state;  // if it is kCopied
  };

  // The callers of these hold the mutex.
  void serialize(Archive archive);
  void set_progress(Index run, const Progress& progress);
  [[nodiscard]] bool is_checkpoint_due();
  void write_checkpoint(const CheckpointStore::State& streamed, bool is_last);
  void write_if_all_have_answered();
  [[nodiscard]] bool has_streamed_run() const;

  Communicator comm_;
  ResultSink& sink_;
  const RunControl& control_;
  WarningScope& job_warnings_ = WarningScope::current();
  Index first_runs_, expected_runs_, steps_of_typical_run_;
  Stopwatch stopwatch_;
  double earlier_seconds_;
  std::atomic<bool> is_stopped_ = false, is_abandoned_ = false;

  std::mutex mutex_;
  // These two go beyond `planned_` while a resumed job plans its earlier rounds again.
  std::vector<FinishedRun> runs_;
  std::vector<Record> records_;
  Index planned_ = 0, shared_ = 0;
  Progress total_;  // of all records
  bool has_grid_ = false;
  bool has_news_ = false;  // since the last checkpoint
  bool is_due_ = false;
  std::set<Index> under_way_;
  std::set<Index> unasked_, unanswered_;  // of those, for the checkpoint that is due
};

// One run while it is under way: its sink, its control and its checkpoints. It also collects the warnings of the thread
// that made it, and keeps them from the log.
class RunLedger::Entry final : private CheckpointStore, private ResultSink {
 public:
  Entry(RunLedger& ledger, Index run, bool is_alone);
  Entry(const Entry&) = delete;
  Entry& operator=(const Entry&) = delete;
  ~Entry() override;

  [[nodiscard]] ResultSink& sink() { return *this; }
  [[nodiscard]] RunControl control();
  // Enters the run's outcome.
  void close(const RunSummary& summary);

 private:
  [[nodiscard]] Record& record() const { return ledger_.records_[run_]; }
  bool keep_going(const Progress& progress);

  [[nodiscard]] bool resumes() const override { return resumes_; }
  void load(const State& state) override;
  bool wants_one() override;
  void save(const State& state, bool is_last) override;

  [[nodiscard]] ResultSink& sink_for(const std::string& path);
  void create(const DatasetLayout& layout) override { sink_for(layout.path).create(layout); }
  void write(const std::string& path, const Extents& offset, const Extents& extents, Values values) override {
    sink_for(path).write(path, offset, extents, values);
  }
  void set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) override {
    sink_for(path).set_attribute(path, name, value);
  }

  RunLedger& ledger_;
  Index run_;
  bool is_alone_, resumes_ = false;
  WarningScope warnings_{WarningScope::Echo::kNone};
  MemorySink results_;
};

}  // namespace wavetile
