// The `absorption` monitor: the time-averaged power that each material absorbs in an area, at each frequency.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct AbsorptionSpec {
  std::vector<double> frequencies;  // Hz
  std::vector<int> materials;       // if there are none, it takes the lossy ones, which are known only once fitted
  bool map = false;

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key) const;
  [[nodiscard]] MonitorTraits traits() const { return {.frequencies = frequencies, .is_power_only = true}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
