// The checks of an S-matrix that need no grid. Its sources and monitors make the rest.
#include "solver/s_matrix/ports.h"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <map>
#include <set>

#include "solver/model/errors.h"
#include "solver/monitors/time/resonances.h"
#include "solver/s_matrix/inputs.h"
#include "solver/s_matrix/port_finding.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

Direction away_from_nearer_edge(const Place& line, const Domain& domain) {
  if (line.fixes_x()) return line.x->low <= domain.x.middle() ? Direction::kPlusX : Direction::kMinusX;
  return line.y->low <= domain.y.middle() ? Direction::kPlusY : Direction::kMinusY;
}

void require_s_matrix_within_limits(const SMatrixSpec& spec) {
  constexpr double kMostInputs = 1000, kMostValues = 1e8;
  double inputs = 0;
  for (const PortSpec& port : spec.ports) inputs += port.modes.value_or(spec.modes);
  if (inputs > kMostInputs) {
    throw InputError("s_matrix.ports",
                     fmt::format("the ports have {} modes in all, and the limit is {}", inputs, kMostInputs));
  }
  if (const double values = inputs * inputs * static_cast<double>(spec.frequencies.size()); values > kMostValues) {
    throw InputError("s_matrix.frequencies",
                     fmt::format("{} frequencies and {} inputs make {:.3g} S-parameters, and the limit is {:g}",
                                 spec.frequencies.size(), inputs, values, kMostValues));
  }
}

}  // namespace

std::vector<PortSpec> ports_of(const Model& model, std::vector<std::string>& warnings) {
  const SMatrixSpec& spec = model.s_matrix.value();
  if (spec.frequencies.empty()) throw InputError("s_matrix.frequencies", "give one frequency or more");
  if (spec.ports.empty()) return find_ports(model, warnings);
  require_s_matrix_within_limits(spec);
  std::vector<PortSpec> ports;
  for (PortSpec port : spec.ports) {
    require_line(port.place, port.key(), "a port");
    if (!port.direction) port.direction = away_from_nearer_edge(port.place, model.domain);
    if (!port.modes) port.modes = spec.modes;
    const auto is_same = [&](const PortSpec& other) {
      return other.place == port.place && other.direction == port.direction;
    };
    if (const auto same = std::ranges::find_if(ports, is_same); same != ports.end()) {
      throw InputError(port.key(), fmt::format("the port {} has the same line and direction; give each guide a line "
                                               "of its own, or one port several `modes`",
                                               same->name));
    }
    ports.push_back(std::move(port));
  }
  return ports;
}

void check_inputs(const Model& model) {
  const SMatrixSpec& spec = model.s_matrix.value();
  require_s_matrix_within_limits(spec);
  const std::vector<SMatrixInput> inputs = inputs_of(spec);
  std::set<std::string> labels;
  for (const SMatrixInput& input : inputs) {
    if (labels.insert(input.label).second) continue;
    throw InputError(spec.ports[input.port].key(),
                     fmt::format("two inputs would have the label {}; rename a port", input.label));
  }
  std::map<std::string, std::string> owners;  // of the recorded names
  for (const MonitorSpec& monitor : model.monitors) {
    if (monitor.kind.is<ResonancesSpec>() && !monitor.kind.as<ResonancesSpec>().fields.empty()) {
      throw InputError(monitor.key() + ".fields",
                       "a resonance's field cannot be taken beside an s_matrix; take it in a job with a source");
    }
    if (monitor.input && !labels.contains(*monitor.input)) {
      throw InputError(monitor.key() + ".input", fmt::format("the S-matrix has no input {}; it has {}", *monitor.input,
                                                             fmt::join(labels_of(inputs), ", ")));
    }
    for (const MonitorSpec& recorded : recorded_monitors({monitor}, labels_of(inputs))) {
      const auto [owner, is_new] = owners.emplace(recorded.name, monitor.key());
      if (is_new) continue;
      throw InputError(monitor.key(), fmt::format("its results would be stored as {}, as those of {} are; rename one",
                                                  recorded.name, owner->second));
    }
  }
}

}  // namespace wavetile
