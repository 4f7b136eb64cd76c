// Expands {from, to, count} and {through, count} by interpolating the values' text, before their key's type is known.
#include "io/config/swept_values.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "io/config/keys/types.h"
#include "io/config/sweep.h"
#include "io/expression/formulas.h"
#include "io/text/text.h"

namespace wavetile::cfg {
namespace {

// Any value, kept as it is written.
struct Verbatim {
  static void read(const Entry& entry, Node& value) { value = *entry.node; }
  static Node write(const Node& value, const Model& /*model*/) { return value; }
  static TypeDoc doc(Catalog& /*catalog*/) { return {}; }
};

// Interpolates linearly between two YAML values of the same shape, number by number, in the unit that was written.
struct ValueInterpolator {
  const Entry& entry;
  std::string length_unit;

  [[nodiscard]] Node between(const Node& from, const Node& to, double share) const {
    Node value{.kind = from.kind, .key = from.key, .origin = from.origin};
    if (from.kind != to.kind || from.children.size() != to.children.size()) fail_unlike(from, to);
    if (from.kind == Node::Kind::kText) value.text = text_between(from, to, share);
    for (std::size_t i = 0; i < from.children.size(); ++i) {
      const Node& child = from.children[i];
      const Node* other = from.kind == Node::Kind::kList ? &to.children[i] : find_key(to, child.key);
      if (other == nullptr) fail_unlike(from, to);
      value.children.push_back(between(child, *other, share));
    }
    return value;
  }

  [[noreturn]] void fail_unlike(const Node& from, const Node& to) const {
    entry.fail(
        fmt::format("there are no even steps from {} to {}; give numbers of one shape in one kind of unit, "
                    "each with its unit, or list the values",
                    in_quotes(emit_yaml_line(from)), in_quotes(emit_yaml_line(to))));
  }

  [[nodiscard]] std::string text_between(const Node& from, const Node& to, double share) const {
    if (from.text == to.text) return from.text;
    if (is_expression(from.text) || is_expression(to.text)) {  // each point has its own parameters
      const auto term = [](const Node& end) {
        return trim(std::string_view(end.text).substr(is_expression(end.text) ? 1 : 0));
      };
      return fmt::format("= {} * ({}) + {} * ({})", 1 - share, term(from), share, term(to));
    }
    const QuantityText start = split_quantity(from.text);
    const QuantityText end = split_quantity(to.text);
    const std::string& symbol = end.symbol.empty() ? start.symbol : end.symbol;
    const std::optional<double> first = number_in(symbol, start);
    const std::optional<double> last = number_in(symbol, end);
    if (!first || !last) fail_unlike(from, to);
    return spell_decimal(decimal_between(*first, *last, share)) + (symbol.empty() ? "" : " " + symbol);
  }

  // Converts a quantity to the unit `symbol`, if that unit measures the same thing.
  [[nodiscard]] std::optional<double> number_in(const std::string& symbol, const QuantityText& quantity) const {
    const std::optional<double> number = parse_decimal(quantity.digits);
    if (quantity.symbol == symbol || number == 0) return number;
    using enum Dimension;
    for (const Dimension dimension : {kLength, kTime, kFrequency, kAngle, kConductivity}) {
      const bool is_bare_length = quantity.symbol.empty() && dimension == kLength;
      const std::optional<Unit> own = find_unit(is_bare_length ? length_unit : quantity.symbol, dimension);
      const std::optional<Unit> wanted = find_unit(symbol, dimension);
      if (own && wanted && own->measure == wanted->measure) {
        return parse_decimal(quantity.digits, own->exponent - wanted->exponent);
      }
    }
    return std::nullopt;
  }
};

// Returns `count` values along a path, with every corner among them. Each leg of the path gets the same number of
// steps, and the first legs get one more if some are left over.
std::vector<Node> steps_through(const std::vector<Node>& corners, Index count, const ValueInterpolator& interpolator) {
  const Index legs = std::ssize(corners) - 1;
  if (count == 1 && legs == 1 && emit_yaml_line(corners[0]) == emit_yaml_line(corners[1])) return {corners[0]};
  if (count <= legs) {
    interpolator.entry.fail(fmt::format("a count of {} cannot hold these {} values; it is the number of points in all",
                                        count, corners.size()));
  }
  std::vector<Node> values{corners[0]};
  for (Index leg = 0; leg < legs; ++leg) {
    const Index steps = (count - 1) / legs + (leg < (count - 1) % legs ? 1 : 0);
    for (Index step = 1; step < steps; ++step) {
      const double share = static_cast<double>(step) / static_cast<double>(steps);
      values.push_back(interpolator.between(corners[leg], corners[leg + 1], share));
    }
    values.push_back(corners[leg + 1]);
  }
  return values;
}

std::vector<Node> read_even_steps(const Entry& entry, const Node& root) {
  std::optional<Node> from, to, through;
  Index count = 0;
  read_mapping(entry, [&](Keys& keys) {
    keys.exclusive("through", "from");
    keys.exclusive("through", "to");
    keys.optional("from", from, Verbatim{}, "none", "The first value.");
    keys.optional("to", to, Verbatim{}, "none", "The last value.");
    keys.optional("through", through, Verbatim{}, "none", "The corners of a path.");
    keys.required("count", count, Integer{1, kMostSweepPoints}, "The number of points, both ends included.");
  });
  const bool is_path = through && through->kind == Node::Kind::kList && through->children.size() > 1;
  if (!is_path && !(from && to)) entry.fail("give `from` and `to`, or `through` with a list of two values or more");
  const Node* length_unit = find_key(root, "length_unit");
  return steps_through(is_path ? through->children : std::vector{*from, *to}, count,
                       {entry, length_unit != nullptr ? length_unit->text : "m"});
}

}  // namespace

std::vector<Node> read_swept_values(Entry entry, const Node& root) {
  Node given = *entry.node;
  entry.node = &given;
  if (const Node* count = find_key(given, "count"); count != nullptr && holds_expression(*count)) {
    set_key(given, "count", Formulas(root).substituted(*count, entry.path + ".count"));
  }
  if (is_expression(given.text)) given = Formulas(root).substituted(given, entry.path);
  if (entry.size() == 0) entry.fail_expecting("a list of values, {from, to, count} or {through, count}");
  std::vector<Node> values = entry.is(Node::Kind::kList) ? entry.node->children : read_even_steps(entry, root);
  const bool is_list_entry = parse_decimal(split(entry.node->key, '.').back()).has_value();
  if (is_list_entry && std::ranges::count(values, Node::Kind::kEmpty, &Node::kind) > 0) {
    entry.fail("null would renumber the list that holds this entry; sweep the whole list");
  }
  return values;
}

}  // namespace wavetile::cfg
