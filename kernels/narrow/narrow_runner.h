// The pass for a grid that is a few cells wide, or small, where tiles would spend most of their work on their halos.
//
// Such a grid is stepped as lines of cells along its long axis. A periodic edge needs no halo, because each stage of a
// step takes its neighbours from across the edge. So a pass may have hundreds of steps.
#pragma once

#include <span>

#include "kernels/pass/pass.h"

namespace wavetile {

// A Bloch phase.
struct Phase {
  float cosine = 1, sine = 0;

  [[nodiscard]] WAVETILE_INLINE Phase inverse() const { return {cosine, -sine}; }
};

struct NarrowAxis {
  int first = 0, cells = 0;  // in the frame. Between walls, the first cell holds only the faces on the low wall.
  bool is_periodic = false;
  Phase phase;  // from one period to the next
};

// A cell of the frame.
struct CellPlace {
  int x = 0, y = 0;
  auto operator<=>(const CellPlace&) const = default;
};

// A cell's `position` counts along the long axis and its `line` across it, both from 0.
struct NarrowGrid {
  NarrowAxis along, across;
  int long_axis = kAxisY;
  int poles = 0, elements = 0;  // in the GridTables

  [[nodiscard]] WAVETILE_INLINE CellPlace cell(int position, int line) const {
    const int a = along.first + position, b = across.first + line;
    return long_axis == kAxisX ? CellPlace{a, b} : CellPlace{b, a};
  }
};

// It neither reads nor writes the state's halo. It may keep the fields in a copy of its own, which starts as zero, and
// then writes the state only when it is asked to.
class NarrowRunner {
 public:
  virtual ~NarrowRunner() = default;

  [[nodiscard]] virtual int depth() const = 0;
  // Takes up to depth() steps, and does not repeat them.
  virtual void run(const Pass& pass) = 0;

  // Takes over fields that were written to the state from outside.
  virtual void load(const float* /*state*/) {}
  // These bring the state up to date, in all cells or in some.
  virtual void store(float* /*state*/) const {}
  virtual void store_cells(float* /*state*/, std::span<const CellPlace> /*cells*/) const {}
};

}  // namespace wavetile
