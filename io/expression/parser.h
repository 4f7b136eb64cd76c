// Parses the text of an expression into its tree.
#pragma once

#include <string_view>

#include "io/expression/tokens.h"
#include "solver/expression/expression.h"

namespace wavetile {

inline constexpr std::size_t kMostExpressionBytes = 4000;
inline constexpr int kMostExpressionDepth = 64;

inline bool is_expression(std::string_view text) { return text.starts_with('='); }

// Whether the language itself uses this name, as it does `pi`.
bool is_reserved_name(std::string_view name);

// The text may begin with its `=`. Names are not looked up. Throws ExpressionError.
Expression parse_expression(std::string_view text, const Vocabulary& vocabulary = {});

}  // namespace wavetile
