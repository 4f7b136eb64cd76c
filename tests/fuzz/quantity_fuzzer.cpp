// Fuzzes the parser of quantities with units.
#include <cmath>

#include "io/text/quantity.h"
#include "tests/fuzz/fuzz.h"

// The first byte picks the dimension. What is accepted is finite, and is read back exactly once written.
void wavetile::fuzz(std::string_view input) {
  if (input.empty()) return;
  const auto dimension = static_cast<Dimension>((input[0] & 15) % 7);
  const int exponent = dimension == Dimension::kLength ? -6 : 0;
  const double value = parse_quantity(input.substr(1), dimension, exponent).value();
  assert(std::isfinite(value));
  assert(parse_quantity(spell_quantity(value, dimension), dimension).value() == value);
  assert(parse_decimal(spell_decimal(value, exponent), exponent) == value);
}
