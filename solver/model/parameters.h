// How a part of the solver declares its config keys without knowing the config's format. A struct lists its members:
//
//   void declare(Parameters& parameters) {
//     parameters.defaulted("modes", modes, param::Integer{1, 1000}, "How many modes.");
//   }
//
// The `io` layer calls that function to read the keys, to write the resolved config, and to make the schema and the
// reference in docs/config.md. So declare() must list the same keys on every call, whatever their values.
#pragma once

#include <array>
#include <functional>
#include <optional>
#include <string_view>
#include <variant>
#include <vector>

#include "kernels/portable.h"
#include "kernels/window/window_shape.h"
#include "solver/model/dimension.h"
#include "solver/model/field.h"
#include "solver/model/place.h"

namespace wavetile {

// A number of steps, or a time in seconds.
using Every = std::variant<Index, double>;

// The types that a key may have. Each names the C++ type of its member as `Value`. A new type needs an entry in
// Parameters::Binding, and its translation in io/config/parameter_keys.cpp.
namespace param {

// A number with a unit. The member holds it in SI units, with frequencies in Hz and angles in degrees.
struct Number {
  using Value = double;
  Dimension dimension = Dimension::kNone;
  bool is_positive = false;

  [[nodiscard]] constexpr Number positive() const { return {dimension, true}; }
};

// One number or more: a list, or {from, to, count}.
struct Series {
  using Value = std::vector<double>;
  Number item;
};

// A range of frequencies, written with its ends in either order.
struct Band {
  using Value = Interval;
};

// A whole number from `low` to `high`.
struct Integer {
  using Value = int;
  int low = 0, high = 0;
};

// Two whole numbers, written [low, high].
struct IntegerRange {
  using Value = std::array<int, 2>;
  Integer ends;
};

// A time with its unit, or a count such as "500 steps".
struct Period {
  using Value = Every;
};

// A list of fields, such as [Ez, Hx].
struct FieldList {
  using Value = std::vector<Field>;
};

// +x, -x, +y or -y, and for a box `out` or `in`.
struct DirectionChoice {
  using Value = Direction;
  bool allows_box = false;
};

// The name of a window function.
struct WindowChoice {
  using Value = WindowKind;
};

// `true` or `false`.
struct Flag {
  using Value = bool;
};

// A list of materials' names. The member holds their indices in Model::materials.
struct MaterialList {
  using Value = std::vector<int>;
};

// A second place, written {x, y}.
struct Region {
  using Value = Place;
};

}  // namespace param

class Parameters {
 public:
  struct Key {
    std::string_view name;
    std::string_view help;  // ends with a full stop
    bool is_required = false;
    std::string_view if_absent;  // the default in words; empty if the default is the member's initial value
  };

  template <class Type>
  struct BoundMember {
    std::variant<typename Type::Value*, std::optional<typename Type::Value>*> member;
    Type type;
  };
  using Binding =
      std::variant<BoundMember<param::Number>, BoundMember<param::Series>, BoundMember<param::Band>,
                   BoundMember<param::Integer>, BoundMember<param::IntegerRange>, BoundMember<param::Period>,
                   BoundMember<param::FieldList>, BoundMember<param::DirectionChoice>, BoundMember<param::WindowChoice>,
                   BoundMember<param::Flag>, BoundMember<param::MaterialList>, BoundMember<param::Region>>;
  using Declaration = std::function<void(Parameters&)>;

  virtual ~Parameters() = default;

  template <class T, class Type>
  void required(std::string_view name, T& member, const Type& type, std::string_view help) {
    visit({.name = name, .help = help, .is_required = true}, BoundMember<Type>{&member, type});
  }

  // A key whose default is the member's initial value.
  template <class T, class Type>
  void defaulted(std::string_view name, T& member, const Type& type, std::string_view help) {
    visit({.name = name, .help = help}, BoundMember<Type>{&member, type});
  }

  // A key for a std::optional, or for a vector that may stay empty. `if_absent` says in words what holds without it.
  template <class T, class Type>
  void optional(std::string_view name, T& member, const Type& type, std::string_view if_absent, std::string_view help) {
    visit({.name = name, .help = help, .if_absent = if_absent}, BoundMember<Type>{&member, type});
  }

  // An optional key that holds the keys of T::declare(). They get a table in the reference, under `title`.
  template <class T>
  void optional_group(std::string_view name, std::optional<T>& member, std::string_view title,
                      std::string_view if_absent, std::string_view help) {
    T group = member.value_or(T{});
    const Declaration declaration = [&](Parameters& inner) { group.declare(inner); };
    if (visit_group({.name = name, .help = help, .if_absent = if_absent}, title, member.has_value(), declaration)) {
      member = std::move(group);
    }
  }

 private:
  virtual void visit(const Key& key, const Binding& binding) = 0;
  // Returns whether the group is present after the visit.
  virtual bool visit_group(const Key& key, std::string_view title, bool is_present, const Declaration& declaration) = 0;
};

// The keys that several kinds of source or monitor share.
void declare_fields(Parameters& parameters, std::vector<Field>& fields);
void declare_frequencies(Parameters& parameters, std::vector<double>& frequencies);
void declare_line_direction(Parameters& parameters, std::optional<Direction>& direction, std::string_view help);
void declare_forward_direction(Parameters& parameters, std::optional<Direction>& direction);
void declare_guide_angle(Parameters& parameters, std::optional<double>& angle);

}  // namespace wavetile
