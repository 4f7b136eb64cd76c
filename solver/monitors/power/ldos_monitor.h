// The `ldos` monitor: the power that the run's one current gives, and its Purcell factor, at each frequency.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

struct LdosSpec {
  std::vector<double> frequencies;  // Hz
  Place current;                    // resolve() takes it from the source

  void declare(Parameters& parameters) { declare_frequencies(parameters, frequencies); }
  void resolve(const Place& place, const Model& model, const std::string& key);
  [[nodiscard]] MonitorTraits traits() const {
    return {.frequencies = frequencies, .reads_self_field = true, .from = current};
  }
  [[nodiscard]] static std::unique_ptr<Monitor> make_monitor(const MonitorSpec& spec, const MonitorContext& context);
};

}  // namespace wavetile
