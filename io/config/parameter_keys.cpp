// The config type that stands for each type of parameter.
#include "io/config/parameter_keys.h"

#include <spdlog/fmt/fmt.h>

#include "io/config/declarations.h"
#include "io/text/text.h"

namespace wavetile::cfg {
namespace {

// A time with its unit, or "500 steps".
struct Period {
  static void read(const Entry& entry, Every& every) {
    const std::string text = lower_case(trim(entry.text("a time, or a count such as `500 steps`")));
    if (parse_decimal(text)) {
      entry.fail(
          fmt::format("a bare number could be steps or seconds; write `{0} steps`, or a time such as `{0} fs`", text));
    }
    if (!text.ends_with("step") && !text.ends_with("steps")) {
      kTime.positive().read(entry, every.emplace<double>());
      return;
    }
    const Node number = text_node(text.substr(0, text.rfind("step")));
    Entry count = entry;
    count.node = &number;
    Integer{}.read(count, every.emplace<Index>());
  }
  static Node write(const Every& every, const Model& model) {
    if (const auto* steps = std::get_if<Index>(&every))
      return text_node(fmt::format("{} step{}", *steps, *steps == 1 ? "" : "s"));
    return kTime.write(std::get<double>(every), model);
  }
  static TypeDoc doc(Catalog& /*catalog*/) { return {"time with its unit, or `N steps`", R"("type": "string")"}; }
};

// A nested mapping. Its declaration refers to the members itself, so the key's own value only says that it is present.
struct Group {
  std::string_view title;
  Declaration declaration;

  void read(const Entry& entry, std::monostate& /*present*/) const { read_mapping(entry, declaration); }
  [[nodiscard]] Node write(std::monostate /*present*/, const Model& model) const {
    return write_mapping(model, declaration);
  }
  [[nodiscard]] TypeDoc doc(Catalog& catalog) const { return document_mapping(catalog, title, declaration); }
};

Number config_type(param::Number type) {
  const Number number{type.dimension};
  return type.is_positive ? number.positive() : number;
}
Series config_type(param::Series type) { return {config_type(type.item)}; }
Range config_type(param::Band /*type*/) { return kBand; }
Integer config_type(param::Integer type) { return {type.low, type.high}; }
Pair<Integer> config_type(param::IntegerRange type) { return {config_type(type.ends), "[low, high]"}; }
Period config_type(param::Period /*type*/) { return {}; }
List<Choice<Field>> config_type(param::FieldList /*type*/) { return {field_choice()}; }
Choice<WindowKind> config_type(param::WindowChoice /*type*/) { return window_choice(); }
Choice<bool> config_type(param::Flag /*type*/) { return {{"false", "true"}}; }
List<MaterialName> config_type(param::MaterialList /*type*/) { return {}; }
Record<Place> config_type(param::Region /*type*/) { return {"Place", declare_place}; }
Choice<Direction> config_type(param::DirectionChoice type) {
  if (type.allows_box) return {{"+x", "-x", "+y", "-y", "out", "in"}};
  return {{"+x", "-x", "+y", "-y"}};
}

template <class T, class Type>
void declare_parameter(Keys& keys, const Parameters::Key& key, T& member, const Type& type) {
  if (key.is_required) {
    keys.required(key.name, member, type, key.help);
  } else if (key.if_absent.empty()) {
    keys.defaulted(key.name, member, type, key.help);
  } else {
    keys.optional(key.name, member, type, key.if_absent, key.help);
  }
}

}  // namespace

void ParameterKeys::visit(const Key& key, const Binding& binding) {
  const auto declare_bound = [&](const auto& bound) {
    std::visit([&](auto* member) { declare_parameter(*keys_, key, *member, config_type(bound.type)); }, bound.member);
  };
  std::visit(declare_bound, binding);
}

bool ParameterKeys::visit_group(const Key& key, std::string_view title, bool is_present,
                                const Declaration& declaration) {
  const Group group{title, [&](Keys& inner_keys) {
                      ParameterKeys inner(inner_keys);
                      declaration(inner);
                    }};
  std::optional<std::monostate> present;
  if (is_present) present.emplace();
  declare_parameter(*keys_, key, present, group);
  return present.has_value();
}

}  // namespace wavetile::cfg
