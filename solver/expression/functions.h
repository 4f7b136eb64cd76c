// The operators and functions that an expression may call. Nothing else can be reached from one.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "solver/expression/array.h"

namespace wavetile {

struct ExpressionFunction {
  static constexpr int kAnyNumber = 1'000'000;

  std::string_view name;  // or an operator's symbol; "[]" makes a list
  int fewest_operands = 1, most_operands = 1;
  // Throws OperandError.
  std::function<Array(Operands operands, std::optional<int> axis)> apply;
  bool needs_like_units = false;
  bool takes_axis = false;
};

// The operands as the items of a list. Throws OperandError.
Array list_of(Operands operands);

// Those that act on each value, operators included.
std::span<const ExpressionFunction> elementwise_functions();
// Those that act on whole arrays, or along an axis.
std::span<const ExpressionFunction> array_functions();

}  // namespace wavetile
