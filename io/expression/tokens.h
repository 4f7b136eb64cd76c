// Cuts the text of an expression into numbers with their units, names and symbols.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "solver/expression/array.h"

namespace wavetile {

// What must be known of the names that an expression may use.
struct Vocabulary {
  // A name that is defined is not taken for a unit, so `2 um/s` divides by a parameter `s` if there is one.
  std::function<bool(std::string_view)> defines = [](std::string_view /*name*/) { return false; };
  // The names of monitors, which may hold a `-` or begin with a digit.
  std::vector<std::string> monitors;
};

struct ExpressionToken {
  enum class Kind : std::uint8_t { kNumber, kName, kSymbol, kEnd };

  Kind kind = Kind::kEnd;
  int position = 0;
  std::string text;  // of a name or a symbol; `and` and `or` are symbols
  Array number;
};

// The last token is of the kind kEnd. Throws ExpressionError.
std::vector<ExpressionToken> tokens_of(std::string_view text, const Vocabulary& vocabulary);

// Whether a parameter or a figure may have this name: a letter or `_`, followed by those or digits.
bool is_plain_name(std::string_view name);

}  // namespace wavetile
