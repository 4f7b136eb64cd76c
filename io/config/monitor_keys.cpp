// The keys that every monitor has. Each kind declares the rest of its keys in its own file under solver/monitors.
#include "io/config/declarations.h"
#include "io/config/parameter_keys.h"
#include "solver/monitors/table/monitor_table.h"

namespace wavetile::cfg {
namespace {

struct InputLabel {
  static void read(const Entry& entry, std::string& label) { label = entry.text("a port's name"); }
  static Node write(const std::string& label, const Model& /*model*/) { return text_node(label); }
  static TypeDoc doc(Catalog& /*catalog*/) { return {"name", R"("type": ["string", "number"])"}; }
};

}  // namespace

void declare_monitor(Keys& keys, MonitorSpec& monitor) {
  const std::span<const MonitorType> types = monitor_types();
  Kinds kinds{.key = "type"};
  for (const MonitorType& type : types) kinds.names.emplace_back(type.name);
  const std::size_t current = monitor.kind.has_value() ? &monitor_type_of(monitor.kind) - types.data() : 0;
  const MonitorKind& defaults = types[keys.choose_index(kinds, current)].defaults;
  if (!monitor.kind.has_type_of(defaults)) monitor.kind = defaults;

  declare_place(keys, monitor.place);
  keys.optional("input", monitor.input, InputLabel{}, "each in turn",
                "Beside an `s_matrix`: the [one input](s_matrix.md#fields-and-other-monitors) whose run it records.");
  ParameterKeys parameters(keys);
  monitor.kind.declare(parameters);
}

}  // namespace wavetile::cfg
