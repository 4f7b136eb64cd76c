// Indexes an array as NumPy does.
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "solver/expression/array.h"

namespace wavetile {

struct Slice {
  std::optional<Array> start, stop, step;
};
struct NewAxis {};
struct Ellipsis {};

// An Array is one index, or a list of them.
using Subscript = std::variant<Array, Slice, NewAxis, Ellipsis>;

// Throws OperandError.
Array indexed(const Array& whole, std::vector<Subscript> subscripts);

}  // namespace wavetile
