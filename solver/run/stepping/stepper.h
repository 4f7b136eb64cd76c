// The part of time stepping that lasts from run to run: the two copies of the state, the tiles, and the halo exchange.
#pragma once

#include <optional>
#include <vector>

#include "kernels/narrow/narrow_runner.h"
#include "solver/run/stepping/halo.h"
#include "solver/run/stepping/tuning.h"
#include "solver/run/stepping/wavefront.h"

namespace wavetile {

class Stepper {
 public:
  // The plan must outlive it.
  Stepper(Plan& plan, const Schedule& schedule, Communicator comm);

  [[nodiscard]] Plan& plan() const { return plan_; }
  [[nodiscard]] const Communicator& comm() const { return comm_; }
  [[nodiscard]] bool has_resident_tiles() const { return interior_ && interior_->is_resident(); }
  [[nodiscard]] bool steps_lines() const { return narrow_ != nullptr; }
  // The copy that holds the fields now.
  [[nodiscard]] float* state();
  // The same copy, which need be up to date only in these cells. That costs less if the grid is stepped as lines.
  [[nodiscard]] const float* state_of(std::span<const CellPlace> cells);

  // The cells of the frame outside which the fields have been zero throughout this run.
  [[nodiscard]] Rect reached() const { return wavefront_ ? wavefront_->reached() : Pass{}.active; }

  // Sets the fields to zero for a new run. If the plan has changed since the last one, it also cuts the tiles again.
  // `idle_pass` has the run's record and no drive, and is timed if the tiles are to be tuned.
  void reset(const Workload& workload, Pass idle_pass);

  // Makes one launch toward a stop `steps` ahead, and returns the steps that it takes. It fills in the pass's state and
  // length.
  Index advance(Pass pass, Index steps);

  // Call it after the state has been written from outside.
  void adopt_state();

 private:
  void exchange_halo();
  void cut_tiles(const Workload& workload, const Pass& idle_pass);

  Plan& plan_;
  Communicator comm_;
  Schedule schedule_;
  TileTuner tuner_;
  Buffer<float> state_, next_state_;
  // The rows that other ranks need are stepped first, and travel while the interior is stepped. Either may be null.
  std::unique_ptr<Tiling> edges_, interior_;
  std::unique_ptr<NarrowRunner> narrow_;  // in place of both
  bool is_state_stale_ = false;           // whether narrow_ has stepped since the state and its halo were last written
  int depth_ = 0;
  std::optional<Halo> halo_;
  std::optional<Wavefront> wavefront_;      // while enough cells lie beyond it
  std::optional<Plan::Revision> revision_;  // of the plan that the tiles and the halo were made for
};

}  // namespace wavetile
