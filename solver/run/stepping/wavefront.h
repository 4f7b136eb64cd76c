// Bounds the cells that a run's waves have reached, so that the rest need be neither stepped nor sampled.
//
// The state starts at zero, and a disturbance moves at most one cell a step. So a rectangle around the driven cells
// that grows at that rate holds all state that is not zero. Waves are slower, and their precursor soon underflows to
// exactly zero. Now and then the fields are therefore scanned, and the rectangle waits until its growth, counted from
// the bounds that the scan found, has caught up. It never shrinks, so both copies of the state are zero outside it.
#pragma once

#include <cstdint>
#include <deque>

#include "kernels/device/buffer.h"
#include "solver/plan/plan.h"

namespace wavetile {

// All its rectangles are in the frame's cells.
class Wavefront {
 public:
  // For a run from zero fields, whose drive the plan has. The plan must outlive it.
  explicit Wavefront(const Plan& plan);

  // Whether following the front can repay its cost. With several ranks it is not followed, since waves also arrive
  // through the halo.
  static bool is_worthwhile(const Plan& plan);

  // Outside it the state is zero, with a margin that holds any stencil. Its sides are multiples of a CPU's chunk.
  [[nodiscard]] const Rect& reached() const { return reached_; }
  [[nodiscard]] bool covers_most() const;

  // Makes room for that many more steps. Call it before they are taken.
  void advance(Index steps);
  // Call it with the state after those steps. On a GPU it takes in only scans that lie some hundreds of steps back, so
  // that the host stays ahead of the device.
  void observe(const float* state);

 private:
  struct Scan {
    Index step;
    Rect cells;
    Fetched<std::uint8_t> marks;
  };

  void take_in(const Scan& scan);
  [[nodiscard]] Rect in_whole_blocks(const Rect& cells) const;

  const Plan& plan_;
  Rect frame_;
  Rect seen_;  // holds the driven cells, and each field that a scan up to `seen_step_` has found
  Rect reached_;
  Index step_ = 0, seen_step_ = 0, last_scan_ = 0;
  Buffer<std::uint8_t> marks_;
  std::deque<Scan> scans_;  // under way
};

}  // namespace wavetile
