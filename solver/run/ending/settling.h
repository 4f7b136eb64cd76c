// Whether the monitors' results have stopped changing.
#pragma once

#include <optional>

#include "solver/monitors/monitor.h"
#include "solver/parallel/communicator.h"
#include "solver/run/ending/timetable.h"

namespace wavetile {

// Asks the monitors, and remembers their answers. Every rank makes the same calls, and gets the root's answers.
class Settling {
 public:
  // The state of the spectra's extrapolation.
  enum class Tails : std::uint8_t { kNotSummed, kSought, kSummed };

  // The arguments must outlive it.
  Settling(const Model& model, const Timetable& times, const Monitors& monitors, Communicator comm);

  // Call it at the checks from the earliest end on. `share` is the field's energy over its peak.
  [[nodiscard]] bool has_settled(Index step, double share, Tails tails);
  // Whether every monitor has seen a field, and has changed little since it was last asked.
  [[nodiscard]] bool is_quiet(Index step);

  // The least, among the spectra that have seen any field, of their largest amplitudes in V/m. Infinite if none has.
  [[nodiscard]] double faintest_amplitude();

  void serialize(Archive& archive);

 private:
  struct Answer {
    std::optional<double> change;  // the largest, if any of the monitors asked can settle
    bool is_final = true;
  };

  // Asks either the monitors of spectra or the others, and adds what they say.
  void ask(Index step, bool asks_spectra, Answer& answer);

  const Model& model_;
  const Timetable& times_;
  const Monitors& monitors_;
  Communicator comm_;
  double tolerance_;

  Index last_change_ = 0;  // the last check at which a monitor's results had changed
  Index next_asking_ = 0;  // of the spectra
};

}  // namespace wavetile
