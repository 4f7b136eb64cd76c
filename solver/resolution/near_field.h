// The cell that an emitter needs for its `ldos`, where its near field reaches another material.
#pragma once

#include <optional>

#include "solver/geometry/drawing.h"
#include "solver/resolution/cell_limits.h"

namespace wavetile {

// Whether a monitor reads the field that acts back on a current.
bool reads_self_field(const Model& model);

// Where that current lies, if it is a point.
Point emitter_in_cells(const Model& model, const Grid& grid);

// The limit for a point current whose power is wanted, if a material within a few cells takes power from its evanescent
// waves. That power grows as 1 / distance² beside a lossy surface.
std::optional<CellLimit> limit_of_near_field(const Model& model, const Grid& grid, const Drawing& drawing,
                                             Interval band);

// The limit that puts two cells between such a current and a conductor that no field enters. Any nearer, the fields
// that vanish on the conductor are interpolated toward a grid point within it.
std::optional<CellLimit> limit_of_mirror(const Model& model, const Grid& grid, Interval band);

}  // namespace wavetile
