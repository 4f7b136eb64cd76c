// Pairs a result file with its checkpoint file, so that an interrupted run can be resumed.
#pragma once

#include <chrono>

#include "io/checkpoint/checkpoint_file.h"
#include "io/checkpoint/result_backup.h"
#include "io/result/result_file.h"
#include "solver/checkpoint/checkpoint_store.h"
#include "solver/model/model.h"

namespace wavetile {

struct CheckpointPolicy {
  double interval_seconds = 600;  // from the end of one checkpoint to the start of the next
  bool restart = false;           // discard a checkpoint instead of resuming from it
};

// Owns the result file of a run, and stores the checkpoints that the solver hands it.
class ResumableResult final : public CheckpointStore {
 public:
  // If a checkpoint exists, this restores the partial result to its state at that checkpoint. `identity` is the text
  // that identifies the run: its resolved config and the versions of its input files. Throws ConfigError, and changes
  // nothing, if either file is damaged or the checkpoint has another identity. The claim must outlive this object.
  ResumableResult(const OutputClaim& claim, const RootAttributes& attributes, std::string identity, int format,
                  const CheckpointPolicy& policy);

  [[nodiscard]] ResultFile& file() { return *file_; }
  // Call this once the result is complete.
  void remove_checkpoint() const;

  [[nodiscard]] bool resumes() const override { return resumes_; }
  void load(const State& state) override;
  bool wants_one() override;
  // If the checkpoint cannot be written, the previous one is kept. That is a warning, or a RunError if `is_last`.
  void save(const State& state, bool is_last) override;

 private:
  using Clock = std::chrono::steady_clock;

  void restore_result();
  [[nodiscard]] std::error_code write_checkpoint(const State& state);

  const OutputClaim& claim_;
  std::string identity_;
  int format_;
  std::chrono::duration<double> interval_;
  bool resumes_ = false;
  std::optional<CheckpointReader> reader_;  // open until the next checkpoint
  ResultBackup backup_;
  std::optional<ResultFile> file_;
  std::optional<Clock::time_point> last_save_;  // before any save, the time of the first pass
  bool has_asked_ = false;
};

}  // namespace wavetile
