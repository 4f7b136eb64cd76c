// The `projection` monitor: the fields that cross a box or a line, carried to a place that may lie far outside the
// domain.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct ProjectionSpec {
  std::vector<double> frequencies;  // Hz
  Place from;
  std::vector<Field> fields;
  std::vector<double> spacing;  // m: none, one for both axes, or one for each
  std::optional<bool> peak;

  void declare(Parameters& parameters);
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const { return {.frequencies = frequencies, .from = from}; }
  [[nodiscard]] std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context) const;
};

}  // namespace wavetile
