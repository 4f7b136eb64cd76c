// Reads a config's `sweep`, and makes the config of each of its points.
#include "io/config/sweep.h"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>

#include "io/config/declarations.h"
#include "io/config/swept_values.h"
#include "io/config/symmetry_points.h"
#include "io/text/text.h"

namespace wavetile {
namespace {

using cfg::Entry;
using cfg::Node;

constexpr std::size_t kMostSweepAxes = 8;

// The type of the key `sweep`, which is declared only so that it is documented. A Sweep removes the key before the
// model is read, so read() meets only an empty one.
struct SweepKeyType {
  static void read(const Entry& /*entry*/, Node& /*value*/) {}
  static Node write(const Node& value, const Model& /*model*/) { return value; }
  static cfg::TypeDoc doc(cfg::Catalog& /*catalog*/) {
    const std::string axis = R"({"type": "object", "additionalProperties": {"type": ["array", "object"]}})";
    return {"keys, each with its values; or a list of such mappings",
            fmt::format(R"("anyOf": [{0}, {{"type": "array", "items": {0}}}])", axis)};
  }
};

// Refuses a swept key whose path is malformed, or that would overwrite an earlier swept key or a --set.
void require_own_key(const Entry& entry, const std::vector<SweptKey>& earlier, const Node& root) {
  constexpr std::size_t kMostSteps = 32;
  const std::string& path = entry.node->key;
  const std::vector<std::string_view> steps = split(path, '.');
  if (std::ranges::count(steps, "") > 0 || steps.size() > kMostSteps || path.find('[') != std::string::npos) {
    entry.fail("name the key by its path, such as domain.cell or geometry.0.radius");
  }
  if (is_within_key(path, "sweep")) entry.fail("a sweep cannot change itself; a list of mappings makes a grid");
  for (const SweptKey& other : earlier) {
    if (is_within_key(other.path, path)) entry.fail(fmt::format("this would undo {}; sweep a key once", other.path));
  }
  const Node* replaced = cfg::find_key(root, path);
  if (replaced != nullptr && replaced->origin.is_setting() && !entry.node->origin.is_setting()) {
    entry.fail("the sweep would undo a --set of this key; add --set sweep=null to run that one value");
  }
}

void read_axis(const Entry& axis, const cfg::Document& base, std::vector<SweptKey>& keys, Extents& extents) {
  const Node& root = base.root();
  if (!axis.is(Node::Kind::kMapping) || axis.size() == 0) {
    axis.fail_expecting("keys with their values, such as `geometry.0.radius: [0.3, 0.4]`");
  }
  for (std::size_t i = 0; i < axis.size(); ++i) {
    Entry entry = axis.child(i);
    require_own_key(entry, keys, root);
    const bool is_bloch = equal_ignoring_case(entry.node->key, "boundaries.bloch");
    const Node values = is_bloch ? cfg::with_points_as_numbers(entry, base) : *entry.node;
    entry.node = &values;
    keys.push_back({entry.node->key, extents.size(), *entry.node, cfg::read_swept_values(entry, root)});
    const SweptKey& first = keys[keys.size() - 1 - i];
    if (keys.back().values.size() != first.values.size()) {
      entry.fail(
          fmt::format("this has {} values and {} has {}, but the keys of one mapping move together; for a "
                      "grid, make the sweep a list with a dash before each key",
                      keys.back().values.size(), first.path, first.values.size()));
    }
  }
  extents.push_back(std::ssize(keys.back().values));
  if (count_of(extents) > kMostSweepPoints || extents.size() > kMostSweepAxes) {
    axis.fail(fmt::format("this makes {} points on {} axes, and a sweep may have {} on {}; split it", count_of(extents),
                          extents.size(), kMostSweepPoints, kMostSweepAxes));
  }
}

// Appends the reading of each number in `value`, which may be nested lists. Returns false if any item is not a number.
bool collect_readings(const Node& value, const std::string& path, const cfg::Readings& readings,
                      std::vector<cfg::Reading>& found) {
  if (value.kind != Node::Kind::kList) {
    const auto reading = readings.find(readings.contains(path) ? path : lower_case(path));
    if (reading != readings.end()) found.push_back(reading->second);
    return reading != readings.end();
  }
  for (std::size_t i = 0; i < value.children.size(); ++i) {
    if (!collect_readings(value.children[i], fmt::format("{}.{}", path, i), readings, found)) return false;
  }
  return !value.children.empty();
}

// The shape of a value that is made of nested lists.
Extents nesting_of(const Node& value) {
  Extents extents;
  for (const Node* node = &value; !node->children.empty(); node = node->children.data()) {
    extents.push_back(std::ssize(node->children));
  }
  return extents;
}

std::string text_of(const Node& value) {
  return value.kind == Node::Kind::kText ? value.text : cfg::emit_yaml_line(value);
}

}  // namespace

void cfg::declare_sweep(Keys& keys) {
  Node unused;
  keys.optional("sweep", unused, SweepKeyType{}, "one run",
                "Runs the config at many values of its keys, into one result. The manual has a page on sweeps.");
}

bool is_within_key(std::string_view path, std::string_view outer) {
  return equal_ignoring_case(path.substr(0, outer.size()), outer) &&
         (path.size() == outer.size() || path[outer.size()] == '.');
}

bool Sweep::is_in(const cfg::Document& document) {
  const Node* sweep = cfg::find_key(document.root(), "sweep");
  return sweep != nullptr && (sweep->kind == Node::Kind::kText || !sweep->children.empty());
}

Sweep::Sweep(const cfg::Document& document)
    : base_(document.changed([](Node& root) { cfg::set_key(root, "sweep", {}); })) {
  Model defaults;
  const Entry sweep{.node = cfg::find_key(document.root(), "sweep"), .path = "sweep", .model = &defaults};
  try {
    if (is_in(base_)) sweep.fail("duplicate key, letter case aside; keep one of the two");
    if (!sweep.is(Node::Kind::kList)) read_axis(sweep, base_, keys_, extents_);
    for (std::size_t i = 0; sweep.is(Node::Kind::kList) && i < sweep.size(); ++i) {
      read_axis(sweep.child(i), base_, keys_, extents_);
    }
  } catch (const InputError& error) {
    throw ConfigError(document.describe(error));
  }
}

Extents Sweep::indices_of(Index point) const {
  Extents indices(extents_.size());
  for (std::size_t axis = indices.size(); axis-- > 0; point /= extents_[axis]) indices[axis] = point % extents_[axis];
  return indices;
}

std::string Sweep::name_of(Index point) const {
  constexpr std::size_t kMostLetters = 60;
  const Extents indices = indices_of(point);
  std::vector<std::string> settings;
  for (const SweptKey& key : keys_) {
    const std::string value = text_of(key.values[indices[key.axis]]);
    settings.push_back(fmt::format("{} = {}", key.path, value.size() > kMostLetters ? "..." : value));
  }
  std::string name = fmt::format("point {} ({})", point, fmt::join(settings, ", "));
  std::ranges::replace_if(name, [](unsigned char letter) { return letter < ' '; }, ' ');
  return name;
}

cfg::Document Sweep::document_at(Index point) const {
  const Extents indices = indices_of(point);
  const auto set_values = [&](Node& root) {
    for (const SweptKey& key : keys_) {
      const Node& value = key.values[indices[key.axis]];
      const bool is_gone_already = value.kind == Node::Kind::kEmpty && cfg::find_key(root, key.path) == nullptr;
      if (!is_gone_already) cfg::set_key(root, key.path, value);
    }
  };
  return base_.changed(set_values, "; at the sweep's " + name_of(point));
}

Config Sweep::point(Index point) const { return Config(std::make_shared<cfg::Document>(document_at(point))); }

// Only a key's own type knows whether "1.5 um" is a length or a frequency, so the config is read once for each value.
SweptValues Sweep::values_of(const SweptKey& key) const {
  const Index count = extents_[key.axis];
  const Index stride = count_of({extents_.begin() + static_cast<Index>(key.axis) + 1, extents_.end()});
  SweptValues values{.extents = nesting_of(key.values[0])};
  std::vector<cfg::Reading> found;
  bool are_numbers = true;
  for (Index i = 0; are_numbers && i < count; ++i) {
    cfg::Readings readings;
    cfg::read_model(document_at(i * stride), &readings);
    are_numbers = collect_readings(key.values[i], key.path, readings, found) &&
                  std::ssize(found) == (i + 1) * count_of(values.extents);
  }
  // A parameter's plain 0 goes with any unit.
  const Dimension dimension =
      are_numbers ? std::ranges::max(found, {}, &cfg::Reading::dimension).dimension : Dimension::kNone;
  const auto fits = [&](const cfg::Reading& reading) {
    return reading.dimension == dimension || (reading.dimension == Dimension::kNone && reading.value == 0);
  };
  if (are_numbers && std::ranges::all_of(found, fits)) {
    values.extents.insert(values.extents.begin(), count);
    values.units = si_unit_of(dimension);
    std::ranges::transform(found, std::back_inserter(values.numbers), &cfg::Reading::value);
  } else {
    values.extents = {count};
    std::ranges::transform(key.values, std::back_inserter(values.texts), text_of);
  }
  return values;
}

}  // namespace wavetile
