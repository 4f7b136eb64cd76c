// Decides whether a grid is stepped as lines (kernels/narrow) and not as tiles.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "kernels/narrow/narrow_runner.h"
#include "solver/plan/plan.h"
#include "solver/run/stepping/schedule.h"

namespace wavetile {

// Null if tiles should step the plan: where they are faster, where lines cannot, or if the schedule describes them.
// The plan must be of a whole grid, and the runner serves until the plan changes in any way.
std::unique_ptr<NarrowRunner> narrow_runner_for(const Plan& plan, const Schedule& schedule);

// An estimate of the copy that a CPU keeps if it steps the patch as lines. `grid_bytes` are those of the plan and
// state.
double bytes_of_lines(const Patch& patch, double grid_bytes);

// The cells whose state the stencils read. It is absent if they are many, or if they read their neighbours' too.
std::optional<std::vector<CellPlace>> lone_cells_of(const Plan& plan, const std::vector<Stencil>& stencils);

}  // namespace wavetile
