// Reads, writes and documents the numeric key types, and holds the helpers of the templates in types.h.
#include "io/config/keys/types.h"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/text/text.h"

namespace wavetile::cfg {
namespace {

// The power of ten of a number that is written without a unit. Only lengths have one, from `length_unit`.
int bare_exponent(Dimension dimension, const Model& model) {
  return dimension == Dimension::kLength ? exponent_of(model.length_unit) : 0;
}

std::string noun_for(Dimension dimension) {
  constexpr std::array kNouns{"number", "length", "time", "frequency", "bandwidth", "angle", "conductivity", "signal"};
  return kNouns.at(static_cast<std::size_t>(dimension));
}

std::string bounds_text(const Number& number) {
  std::vector<std::string> bounds;
  if (std::isfinite(number.low))
    bounds.push_back(fmt::format("{} {}", number.includes_low ? "at least" : "above", number.low));
  if (std::isfinite(number.high))
    bounds.push_back(fmt::format("{} {}", number.includes_high ? "at most" : "below", number.high));
  return fmt::format("{}", fmt::join(bounds, " and "));
}

}  // namespace

Quantity Number::quantity(const Entry& entry) const {
  Quantity read;
  try {
    read = parse_quantity(entry.text("one " + noun_for(dimension)), dimension, bare_exponent(dimension, *entry.model));
  } catch (const TextError& error) {
    const std::string& text = entry.node->text;
    const bool may_be_arithmetic = text.find_first_of("(*^") != std::string::npos ||
                                   (!entry.model->parameters.empty() && split_quantity(text).digits.empty());
    entry.fail(error.what() + std::string(may_be_arithmetic ? "; an expression begins with =" : ""));
  }
  const double value = read.value();
  if ((includes_low ? value < low : value <= low) || (includes_high ? value > high : value >= high)) {
    entry.fail(fmt::format("must be {}, but is {}", bounds_text(*this), in_quotes(entry.node->text)));
  }
  entry.record({value, dimension});
  return read;
}

Node Number::write(double value, const Model& model) const {
  if (dimension == Dimension::kLength) return text_node(spell_decimal(value, bare_exponent(dimension, model)));
  return text_node(spell_quantity(value, dimension));
}

TypeDoc Number::doc(Catalog& /*catalog*/) const {
  // The pattern matches only the start of an expression or a number, so that a unit may follow.
  TypeDoc doc{noun_for(dimension), R"("type": ["number", "string"], "pattern": "^=|^[-+]?[.]?[0-9]")"};
  if (const std::string bounds = bounds_text(*this); !bounds.empty()) doc.text += ", " + bounds;
  if (std::isfinite(low))
    doc.schema += fmt::format(R"(, "{}": {})", includes_low ? "minimum" : "exclusiveMinimum", low);
  if (std::isfinite(high))
    doc.schema += fmt::format(R"(, "{}": {})", includes_high ? "maximum" : "exclusiveMaximum", high);
  return doc;
}

void Integer::read(const Entry& entry, Index& value) const {
  const double number =
      Number{.low = static_cast<double>(low), .high = static_cast<double>(high)}.quantity(entry).value();
  if (number != std::floor(number)) entry.fail_expecting("a whole number");
  value = static_cast<Index>(number);
}

void Integer::read(const Entry& entry, int& value) const {
  Index wide = 0;
  Integer{low, std::min<Index>(high, std::numeric_limits<int>::max())}.read(entry, wide);
  value = static_cast<int>(wide);
}

Node Integer::write(Index value, const Model& /*model*/) { return text_node(std::to_string(value)); }

TypeDoc Integer::doc(Catalog& /*catalog*/) const {
  return {high == Integer{}.high ? fmt::format("whole number, at least {}", low)
                                 : fmt::format("whole number, {} to {}", low, high),
          fmt::format(R"("type": ["integer", "string"], "pattern": "^=", "minimum": {}, "maximum": {})", low, high)};
}

void refuse_forgotten_units(const Entry& list, const Number& item) {
  constexpr double kLeastBareHertz = 1e4;
  if (item.dimension != Dimension::kFrequency) return;
  std::optional<Entry> bare;
  bool has_units = false;
  for (std::size_t i = 0; i < list.size(); ++i) {
    if (equal_ignoring_case(list.node->children[i].key, "count")) continue;
    const Quantity quantity = item.quantity(list.child(i));
    has_units = has_units || quantity.has_unit;
    if (!quantity.has_unit && quantity.number > 0 && quantity.number < kLeastBareHertz) bare = list.child(i);
  }
  if (bare && has_units) {
    bare->fail(
        fmt::format("{0} has no unit and would mean {0} Hz; give each value its unit, and write decimals with a point",
                    bare->node->text));
  }
}

void Range::read(const Entry& entry, Interval& value) const {
  if (style == Style::kRisingOrNumber && entry.is(Node::Kind::kText)) {
    ends.read(entry, value.low);
    value.high = value.low;
    return;
  }
  Pair<Number>{ends, style == Style::kRisingOrNumber ? "a number or a range [low, high]" : "a range [low, high]"}.read(
      entry, value);
  refuse_forgotten_units(entry, ends);
  if (value.low <= value.high) return;
  if (style != Style::kEitherOrder) {
    entry.fail("a range is [low, high], but here the first is the larger; swap them, or check their units");
  }
  std::swap(value.low, value.high);
}

Node Range::write(Interval value, const Model& model) const {
  if (style == Style::kRisingOrNumber && value.is_number()) return ends.write(value.low, model);
  return Pair<Number>{ends}.write(value, model);
}

TypeDoc Range::doc(Catalog& catalog) const {
  const TypeDoc one = ends.doc(catalog);
  TypeDoc both = pair_doc(one, style == Style::kEitherOrder ? "[f1, f2]" : "[low, high]");
  if (style != Style::kRisingOrNumber) return both;
  return {one.text + " or `[low, high]`", fmt::format(R"("anyOf": [{{{}}}, {{{}}}])", one.schema, both.schema)};
}

bool is_lone_item(const Entry& entry) {
  if (!entry.is(Node::Kind::kMapping)) return entry.is(Node::Kind::kText);
  if (std::ranges::count(entry.node->children, Node::Kind::kMapping, &Node::kind) == std::ssize(entry.node->children)) {
    entry.fail_expecting("a list, with a dash and no name before each item");
  }
  return true;
}

std::size_t read_choice(const Entry& entry, const std::vector<std::string>& names) {
  if (!entry.is(Node::Kind::kText)) entry.fail_expecting(alternatives(names));
  const std::string& word = entry.node->text;
  const auto found =
      std::ranges::find_if(names, [&](const std::string& name) { return equal_ignoring_case(name, word); });
  if (found == names.end()) entry.fail(fmt::format("unknown value {}; {}", in_quotes(word), suggestion(word, names)));
  return found - names.begin();
}

TypeDoc choice_doc(const std::vector<std::string>& names) {
  const char* const booleans = names[0] == "false" ? ", false, true" : "";  // an editor reads those as no strings
  return {in_code_style(names), fmt::format(R"("enum": ["{}"{}])", fmt::join(names, R"(", ")"), booleans)};
}

TypeDoc pair_doc(const TypeDoc& item, std::string_view shape) {
  return {fmt::format("`{}` ({})", shape, item.text),
          fmt::format(R"("type": "array", "minItems": 2, "maxItems": 2, "items": {{{}}})", item.schema)};
}

std::string in_code_style(const std::vector<std::string>& names) {
  std::vector<std::string> marked = names;
  for (std::string& name : marked) name = fmt::format("`{}`", name);
  return alternatives(marked);
}

std::string json_string(std::string_view text) {
  std::string json = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') json += '\\';
    json += letter;
  }
  return json + '"';
}

}  // namespace wavetile::cfg
