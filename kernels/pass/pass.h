// A pass: several time steps of the whole grid for one trip through memory (temporal blocking). This is the interface
// that the CPU and the GPU each implement.
#pragma once

#include <span>

#include "kernels/mbr_search/mbr_search.h"
#include "kernels/storage/grid_tables.h"
#include "kernels/tiling/tile.h"

namespace wavetile {

// Where and when the z field was first found not to be finite.
struct Overflow {
  std::int32_t found = 0;
  std::int32_t x = 0, y = 0;
  Index step = 0;
};

// The arguments of one pass. All pointers are to the device's memory.
struct Pass {
  float* from = nullptr;  // the state before the pass
  float* to = nullptr;    // the other copy of the state, which receives the result
  int steps = 0;          // at most the tiles' depth
  // The number of passes in a row, back and forth between the two states. It may exceed 1 only if the runner
  // can_repeat().
  int repeats = 1;
  Index first_step = 0;
  // The drive and the record each hold kSlotFloats for every step, part and slot. The drive is what the sources add to
  // δu, δv and the curl; it is null once they have ended. The record receives the probed x, y and z fields after each
  // step.
  const float* drive = nullptr;
  bool drives_fluxes = true;  // false if the drive of δu and δv is zero throughout
  float* record = nullptr;
  bool records_fluxes = true;  // false if only the z field is read from the record
  Overflow* overflow = nullptr;
  // No cell outside it is other than zero after this launch, so a runner need not step or store those. It never shrinks
  // during a run, so both copies of the state, and the record of the probes there, are zero already. Its columns are
  // whole quads.
  Rect active{0, 0, Index{1} << 30, Index{1} << 30};
};

// Where a slot's floats are in a pass's drive or record.
WAVETILE_INLINE Index slot_offset(const SlotMap& map, int parts, int step, int part, std::int32_t slot) {
  return ((Index{step} * parts + part) * map.count + slot - 1) * kSlotFloats;
}

// Steps one set of tiles, and owns the scratch memory that this needs.
class PassRunner {
 public:
  virtual ~PassRunner() = default;
  virtual void run(const Pass& pass) = 0;
  // Call it before each run's first pass, while both states are zero. A CPU then forgets where the last run's waves
  // were, and places the states' memory near the threads that will step it.
  virtual void begin_run(const Pass& /*pass*/) {}
  [[nodiscard]] virtual bool can_repeat() const { return false; }
};

// The rectangles of the frame that have features and the features of each, on the host, and an index of them on the
// device.
struct FeaturePlaces {
  std::span<const Rect> rects;
  std::span<const Features> features;
  const RectIndex& index;
};

}  // namespace wavetile
