// The interface through which a run saves and loads its checkpoints. The `io` layer implements it with files.
#pragma once

#include "solver/checkpoint/archive.h"

namespace wavetile {

// A store also keeps the run's ResultSink consistent with the checkpoint: a resumed run finds in the sink everything
// that it had written by then, and writes only the rest.
class CheckpointStore {
 public:
  // A function that passes the run's whole state through the given stream.
  using State = std::function<void(const Archive::Stream&)>;

  virtual ~CheckpointStore() = default;

  // Whether the run continues from a checkpoint. If so, it calls load() before its first pass. A further call reads
  // on from where the last one ended.
  [[nodiscard]] virtual bool resumes() const = 0;
  virtual void load(const State& state) = 0;

  // The run asks after each pass. It returns true once each time that a checkpoint is due.
  virtual bool wants_one() = 0;
  // Writes a checkpoint by calling `state`, unless it throws first. Nothing writes to the sink meanwhile. `is_last` is
  // true if the run is being interrupted.
  virtual void save(const State& state, bool is_last) = 0;
};

}  // namespace wavetile
