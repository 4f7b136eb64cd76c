// The steps at which a run with no fixed length checks whether it may end.
#pragma once

#include "solver/sources/source.h"

namespace wavetile {

// What a step costs a GPU, in cell updates. On a small grid it is bound by latency.
inline double work_in_a_step(const Grid& grid) {
  constexpr double kLeastWork = 5e4;
  return static_cast<double>(grid.all_cells().area()) + kLeastWork;
}

// All times here are in steps.
struct Timetable {
  // Every source must end.
  Timetable(const Scene& scene, const Sources& sources);

  // The first check after `step`.
  [[nodiscard]] Index next_check(Index step) const;
  [[nodiscard]] bool is_check(Index step) const { return next_check(step - 1) == step; }
  // The step by which the last of the sources' signal can have reached every monitor.
  [[nodiscard]] Index earliest_end() const { return sources_end + crossing; }

  Index sources_end = 0;
  Index crossing = 0;        // to cross the domain's diagonal, in the slowest material that carries waves
  Index earliest_decay = 0;  // by which that signal can have reached every spectrum by the direct way
  Index worth_saving = 0;    // a shorter run takes less time than the search for an earlier end
  Index lag = 0;             // between the two readings of a check
  Index driven_spacing = 0;  // between checks while the sources are on
  Index cap = 0;             // the step at which the run ends in any case
};

}  // namespace wavetile
