// The `resonances` monitor: the frequencies and Q of the modes that ring at a point once the sources are over.
#pragma once

#include <optional>
#include <vector>

#include "solver/monitors/monitor.h"

namespace wavetile {

// Which modes' fields a run is to take.
struct FieldPlan {
  struct Wanted {
    Index pole = 0;
    Index first_step = 0, end_step = 0;  // the stretch of the ringing that its field is taken from
  };
  std::vector<Complex> poles;  // of all the modes that are known to ring, in radians a step
  std::vector<Wanted> wanted;
};

struct ResonancesSpec {
  Interval band;  // Hz
  std::vector<Field> fields;
  std::optional<Place> area;
  std::optional<int> modes;
  // It is set by the job that `fields` asks for (solver/mode_jobs). In that job's first run it is empty, and the
  // monitor also writes `poles`: those of its modes, and then those of the modes beside its band.
  std::optional<FieldPlan> plan;

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const { return {.resonance_band = band}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
