// A monitor as the model holds it: a name, a place, and the parameters of its kind. The kinds themselves are in
// solver/monitors, and the code below that folder knows a monitor only by its MonitorTraits.
#pragma once

#include <any>
#include <concepts>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "solver/model/parameters.h"

namespace wavetile {

struct Model;

// What the rest of the program needs to know about a monitor. One that sets neither `frequencies` nor
// `resonance_band` records in time: its steps count from t = 0, and a convergence study runs it on the first grid only.
struct MonitorTraits {
  // In Hz, in the user's order, for a SpectralMonitor. The default pulse, the default cell, the PML and the material
  // fits all follow from these, and a convergence study extrapolates the monitor's datasets.
  std::optional<std::vector<double>> frequencies;
  // In Hz, for a monitor that writes the frequency and Q of each mode that rings in this band. It gets finer cells and
  // a better PML by default.
  std::optional<Interval> resonance_band;
  // The fields that it reports as they are. Near a metal, an electric one asks for finer cells.
  std::vector<Field> fields;
  // The direction that counts as forward, which plots draw as an arrow.
  std::optional<Direction> direction;
  // Whether it reports nothing but the power through its place, so that a phase error in a half-space does no harm.
  bool is_power_only = false;
  // Whether it reads the field that acts back on a current. The default cell then resolves the current's distance from
  // any lossy material.
  bool reads_self_field = false;
  // Where it reads the grid, if that is not its own place. Its own place may then lie outside the domain.
  std::optional<Place> from;

  [[nodiscard]] bool records_in_time() const { return !frequencies && !resonance_band; }
};

// The parameters of one kind of monitor: a plain struct, such as FluxSpec, with these member functions.
template <class Spec>
concept MonitorParameters =
    requires(Spec& spec, Parameters& parameters, const Place& place, const Model& model, const std::string& key) {
      // Lists the config keys other than `type`, `x` and `y`.
      spec.declare(parameters);
      // Makes the checks that need no grid, with InputErrors under `key`, and fills in the defaults that depend on
      // other settings. A second call must change nothing.
      spec.resolve(place, model, key);
      { std::as_const(spec).traits() } -> std::same_as<MonitorTraits>;
    };

// Holds the parameters of any kind of monitor by value, as a std::variant would, but needs no list of the kinds.
class MonitorKind {
 public:
  // Holds no parameters. Only has_value() and the queries of its type may then be called.
  MonitorKind() = default;

  template <class Spec>
    requires(!std::same_as<Spec, MonitorKind> && MonitorParameters<Spec>)
  MonitorKind(Spec spec) : spec_(std::move(spec)), functions_(&kFunctionsOf<Spec>) {}

  [[nodiscard]] bool has_value() const { return spec_.has_value(); }
  [[nodiscard]] bool has_type_of(const MonitorKind& other) const { return spec_.type() == other.spec_.type(); }
  template <class Spec>
  [[nodiscard]] bool is() const {
    return spec_.type() == typeid(Spec);
  }
  // These throw std::bad_any_cast unless is<Spec>().
  template <class Spec>
  [[nodiscard]] Spec& as() {
    return std::any_cast<Spec&>(spec_);
  }
  template <class Spec>
  [[nodiscard]] const Spec& as() const {
    return std::any_cast<const Spec&>(spec_);
  }

  void declare(Parameters& parameters) { functions_->declare(spec_, parameters); }
  void resolve(const Place& place, const Model& model, const std::string& key) {
    functions_->resolve(spec_, place, model, key);
  }
  [[nodiscard]] MonitorTraits traits() const { return functions_->traits(spec_); }

 private:
  struct Functions {
    void (*declare)(std::any&, Parameters&);
    void (*resolve)(std::any&, const Place&, const Model&, const std::string&);
    MonitorTraits (*traits)(const std::any&);
  };
  template <class Spec>
  static constexpr Functions kFunctionsOf{
      [](std::any& spec, Parameters& parameters) { std::any_cast<Spec&>(spec).declare(parameters); },
      [](std::any& spec, const Place& place, const Model& model, const std::string& key) {
        std::any_cast<Spec&>(spec).resolve(place, model, key);
      },
      [](const std::any& spec) { return std::any_cast<const Spec&>(spec).traits(); }};

  std::any spec_;
  const Functions* functions_ = nullptr;
};

struct MonitorSpec {
  std::string name;
  MonitorKind kind;
  Place place;
  // Beside an S-matrix: the one input whose run it records. Without one it records each run; see recorded_monitors().
  std::optional<std::string> input;
  bool is_port = false;  // whether it was made to read the S-matrix's port of that name

  [[nodiscard]] MonitorTraits traits() const { return kind.has_value() ? kind.traits() : MonitorTraits{}; }
  // Where it reads the grid.
  [[nodiscard]] Place read_place() const { return traits().from.value_or(place); }
  // Its path in a config, for errors.
  [[nodiscard]] std::string key() const { return (is_port ? "s_matrix.ports." : "monitors.") + name; }
  // Its path in a result.
  [[nodiscard]] std::string group() const { return (is_port ? "/ports/" : "/monitors/") + name; }
};

}  // namespace wavetile
