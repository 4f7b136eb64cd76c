// When a run ends. It does so at the same step on every device, and with any number of ranks.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "solver/monitors/monitor.h"
#include "solver/parallel/communicator.h"
#include "solver/run/ending/timetable.h"

namespace wavetile {

class Ending {
 public:
  // The scene's parts and the sources must outlive it. Throws InputError if nothing would end the run.
  Ending(const Scene& scene, const Sources& sources);
  ~Ending();

  [[nodiscard]] bool has_fixed_length() const { return !times_; }
  // Exact for a fixed length, or else an estimate.
  [[nodiscard]] Index expected_steps() const { return expected_steps_; }
  [[nodiscard]] Index max_steps() const { return max_steps_; }
  // The same estimate, from what the run has shown up to `step`.
  [[nodiscard]] Index likely_steps(Index step) const;

  // Call this once, before the first step. The monitors have been started, and must outlive it.
  void start(FieldAccess& fields, const Monitors& monitors, const Communicator& comm);
  // The first step after `step` at which a pass must end for observe().
  [[nodiscard]] Index next_stop(Index step) const;
  // Whether observe() will consult the monitors at this stop. They must then have consumed their traces up to it.
  [[nodiscard]] bool decides_at(Index step) const;
  // Call this at each step that next_stop() gives, after the monitors have observed it. If the run is over, it returns
  // the reason: "time", "steps", "decay", "settled", "extrapolation" or "cap". It may wait for the device.
  std::optional<std::string> observe(Index step);

  void serialize(Archive& archive);

  // The energy of the changing field over its peak, at the last check.
  [[nodiscard]] std::optional<double> energy_share() const;

 private:
  class Tests;

  Scene scene_;
  std::optional<Timetable> times_;  // none for a fixed length
  std::unique_ptr<Tests> tests_;
  Index expected_steps_ = 0, max_steps_ = 0;
  std::string reason_at_max_;
};

}  // namespace wavetile
