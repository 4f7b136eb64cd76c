// The power that a current would give in a uniform medium on the same grid, which is the reference of the Purcell
// factor. Being the grid's own, it has the errors of dispersion and interpolation that the run has, and they cancel.
#pragma once

#include "solver/grid/grid.h"

namespace wavetile {

struct Emitter {
  Component component = Component::kZ;
  Interval x, y;
};

// Whether a range fills an axis that has no PML. Such a current stands for an endless sheet.
bool fills_axis(const Axis& axis, Interval range);

// In W/m, for an amplitude of 1. `host` is the material as it is stepped. Its loss counts only for a point current
// along z; for any other it must be negligible. The result is NaN if the current would send out no wave.
double uniform_emission(const Grid& grid, const Material& host, const Emitter& emitter, double frequency);

}  // namespace wavetile
