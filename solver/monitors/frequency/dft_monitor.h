// The `dft` monitor: the steady-state amplitudes of fields at a point, along a line or over an area.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct DftSpec {
  std::vector<double> frequencies;  // Hz
  std::vector<Field> fields;
  std::optional<int> stride;  // in cells

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const { return {.frequencies = frequencies, .fields = fields}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
