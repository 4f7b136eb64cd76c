// The second run of a `resonances` monitor with `fields`, which takes each chosen mode's field out of the ringing.
#pragma once

#include <memory>

#include "solver/monitors/time/resonances.h"

namespace wavetile {

// What `modes` fields cost in that run.
MonitorCost resonance_fields_cost(const ResonancesSpec& kind, const MonitorContext& context, Index modes);

// It writes the z field and each of `fields`, as (modes, Ny, Nx), in the sizes that the sources gave them. It also
// writes `check`: the z field on checked_cells(), from a shorter stretch of the ringing.
std::unique_ptr<Monitor> make_resonance_fields(const ResonancesSpec& kind, const MonitorSpec& spec,
                                               const MonitorContext& context);

// About a thousand of the cells.
Lattice checked_cells(const Rect& cells);

}  // namespace wavetile
