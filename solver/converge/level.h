// Extrapolates the results of one monitor, or of an S-matrix, from the levels of a study to their limits.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>

#include "solver/converge/extrapolation.h"
#include "solver/model/model.h"
#include "solver/results/memory_sink.h"

namespace wavetile {

// A level is one job of a convergence study.
struct Level {
  double cell = 1;  // in units of the config's own
  MemorySink results;
};

// One dataset of a monitor, extrapolated.
struct Outcome {
  DatasetLayout layout;
  Limit limit;
  // The largest error, and the largest of Series::floors, as shares of the result's natural size.
  double error_share = 0, floor_share = 0;
  bool is_judged = true;                     // whether it counts toward a tolerance, and is worth a warning
  bool writes_levels = true;                 // not those of an area
  std::vector<std::vector<Complex>> levels;  // the values at each level
  std::vector<double> floors;                // as in Series, in the dataset's units
};

// The datasets of one group.
struct MonitorLimits {
  std::vector<DatasetValues> fixed;  // those that are not extrapolated, such as the axis `frequency`
  std::vector<Outcome> outcomes;
  std::vector<Attribute> attributes;  // other than the finest level's
};

// The next two functions take every level so far, from the coarsest, and fit the finest kFittedLevels.
// This one is for results at given frequencies. Lines and areas are interpolated to the points of the first level.
MonitorLimits spectrum_limits(const std::string& group, const Domain& domain, std::span<const Level> levels);
// This one is for a `resonances` monitor. The modes are those of the finest level.
MonitorLimits resonance_limits(const std::string& group, std::span<const Level> levels);

// The largest magnitude among the values that are finite.
template <class Range>
double largest_size(const Range& values) {
  double largest = 0;
  for (const auto& value : values) {
    if (const double size = std::abs(value); std::isfinite(size)) largest = std::max(largest, size);
  }
  return largest;
}

// The cells and values of the finest kFittedLevels. `values` has an element for each level.
inline Series finest_series(std::span<const Level> levels, const std::vector<std::vector<Complex>>& values) {
  Series series;
  for (std::size_t n = levels.size() - std::min<std::size_t>(levels.size(), kFittedLevels); n < levels.size(); ++n) {
    series.cells.push_back(levels[n].cell);
    series.levels.push_back(values[n]);
  }
  return series;
}

// Sets an outcome's limit, floors and shares from its series.
inline void set_limit(Outcome& outcome, const Series& series) {
  outcome.limit = extrapolate(series);
  outcome.floors = series.floors;
  outcome.error_share = series.size > 0 ? largest_size(outcome.limit.errors) / series.size : 0;
  outcome.floor_share = series.size > 0 ? largest_size(series.floors) / series.size : 0;
}

}  // namespace wavetile
