// The checks that every monitor gets. Each kind makes its own in the resolve() of its parameters.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cctype>
#include <set>

#include "solver/model/errors.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

// A name is an HDF5 group, a step in a key's path, and part of a file's name on systems that may ignore case.
void require_safe_name(const MonitorSpec& monitor, std::set<std::string>& taken) {
  constexpr std::size_t kLongestName = 64;
  std::string name = monitor.name;
  const auto is_safe = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_' || letter == '-'; };
  if (name.empty() || name.size() > kLongestName || !std::ranges::all_of(name, is_safe)) {
    throw InputError(monitor.key(), fmt::format("a monitor's name becomes part of file names, so it takes only the "
                                                "letters A to Z, digits, _ and -, up to {} of them",
                                                kLongestName));
  }
  for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
  if (monitor.is_port) name += " port";  // so that a port may share its name with a monitor
  if (name == "grid")
    throw InputError(monitor.key(), "the name grid is taken by the file RESULT.grid.xdmf; choose another");
  if (!taken.insert(name).second) {
    throw InputError(monitor.key(), "another monitor has this name, letter case aside; choose another");
  }
}

void require_frequencies(const std::vector<double>& frequencies, const std::string& key) {
  if (frequencies.empty() || !std::ranges::all_of(frequencies, [](double f) { return f > 0; })) {
    throw InputError(key + ".frequencies", "give one frequency or more, each above 0");
  }
}

}  // namespace

void resolve_fields(std::vector<Field>& fields, Polarization polarization, const std::string& key) {
  if (fields.empty()) fields = {field_of(polarization, Component::kZ)};
  for (const Field field : fields) {
    require_field_of(polarization, field, key + ".fields");
    if (std::ranges::count(fields, field) > 1) {
      throw InputError(key + ".fields", fmt::format("{} is listed twice", name_of(field)));
    }
  }
}

void resolve_monitors(Model& model) {
  std::set<std::string> names;
  for (MonitorSpec& monitor : model.monitors) {
    require_safe_name(monitor, names);
    const std::string key = monitor.key();
    if (!monitor.kind.has_value()) throw InputError(key + ".type", "give the monitor a type");
    if (monitor.input) throw InputError(key + ".input", "only a monitor beside an s_matrix has an input; remove it");
    monitor.kind.resolve(monitor.place, model, key);
    if (const auto frequencies = monitor.traits().frequencies) require_frequencies(*frequencies, key);
    if (!monitor.traits().from) fit_into_domain(monitor.place, model, key);
  }
}

}  // namespace wavetile
