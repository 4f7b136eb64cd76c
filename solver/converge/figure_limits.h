// Evaluates a model's figures at each level of a study, and extrapolates them.
#pragma once

#include "solver/converge/level.h"

namespace wavetile {

// Throws InputError if a figure has the name under which another's error will be stored.
void require_room_for_errors(const std::vector<FigureSpec>& figures);

// What figures may read.
struct FigureInputs {
  const std::vector<DatasetLayout>& declared;  // by the first level's job
  std::span<const MonitorLimits> results;
  ResultSink& rest;  // with the probes and snapshots
};

// At each level a figure reads the results' `levels`, so an index means the same point or the same resonance
// throughout. Probes and snapshots exist at the first level only. A figure that reads one is computed once, with the
// limits of the other results, and has no error.
MonitorLimits figure_limits(const Model& model, const FigureInputs& inputs, std::span<const Level> levels);

}  // namespace wavetile
