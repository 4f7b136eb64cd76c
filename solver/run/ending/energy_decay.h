// Follows the field's energy in a run that has no fixed length.
#pragma once

#include <optional>
#include <vector>

#include "solver/run/ending/energy_estimator.h"
#include "solver/run/ending/energy_history.h"
#include "solver/run/ending/timetable.h"

namespace wavetile {

// Measures the energy at the timetable's checks, and between two of them if it should reach `run.decay` there.
class EnergyDecay {
 public:
  // The arguments must outlive it.
  EnergyDecay(const Scene& scene, const Timetable& times, FieldAccess& fields);

  [[nodiscard]] Index next_stop(Index step) const;
  [[nodiscard]] bool measures_at(Index step) const { return next_check(step - 1) == step; }
  // Call it at least at each step that next_stop() gives. It waits for the device if it measures.
  void observe(Index step);

  // The energy of the changing field over its peak, at the last check, once there has been any.
  [[nodiscard]] std::optional<double> share() const { return share_; }
  // The strongest field that any check has found, in V/m.
  [[nodiscard]] double peak_field() const { return peak_field_; }
  // The step at which the share will reach `run.decay`, if it goes on falling as it has since the sources ended.
  [[nodiscard]] std::optional<Index> likely_end() const;

  // The first holds what every format has.
  void serialize_energy(Archive& archive);
  void serialize_trend(Archive& archive) { archive.serialize(free_readings_, extra_check_, peak_field_); }

 private:
  [[nodiscard]] Index next_check(Index step) const;

  const Model& model_;
  const Timetable& times_;
  EnergyEstimator estimator_;

  double peak_energy_ = 0, peak_field_ = 0;
  std::optional<double> share_;
  std::vector<EnergyReading> free_readings_;  // those after the sources' end
  Index extra_check_ = 0;
};

}  // namespace wavetile
