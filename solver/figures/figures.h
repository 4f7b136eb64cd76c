// Figures of merit: expressions over a run's datasets, which are checked before it and evaluated after it.
#pragma once

#include <vector>

#include "solver/model/model.h"
#include "solver/results/result_sink.h"

namespace wavetile {

// Checks the names, units, shapes and indices in the model's figures against the datasets as Monitor::datasets()
// declares them. Throws InputError.
void require_valid_figures(const Model& model, const std::vector<DatasetLayout>& declared);

// Writes /figures from what the sink holds of those datasets. A figure that fails only now, as one of a resonance that
// was not found does, is NaN and gets a warning.
void write_figures(const Model& model, const std::vector<DatasetLayout>& declared, ResultSink& sink);

}  // namespace wavetile
