// Parses and formats numbers with units, such as "20 nm" or "1.5 eV".
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "solver/model/dimension.h"

namespace wavetile {

// What a unit measures, in a dimension that has several kinds of unit. A frequency in Hz is kItself, and one that is
// given in nm is kWavelength.
enum class Measure : std::uint8_t { kItself, kWavelength, kElectronVolts, kRadiansPerSecond, kRadians };

struct Unit {
  int exponent = 0;  // the power of ten of its prefix
  Measure measure = Measure::kItself;
  bool operator==(const Unit&) const = default;
};

struct Quantity {
  double number = 0;  // with no prefix: 20 nm is 2e-8
  Measure measure = Measure::kItself;
  bool has_unit = false;

  // In SI, with frequencies in Hz and angles in degrees.
  [[nodiscard]] double value() const;
};

// Parses text that is exactly one finite decimal number, and multiplies it by 10^exponent. The result is rounded only
// once, so that 0.8 um and 800 nm give the same double.
std::optional<double> parse_decimal(std::string_view text, int exponent = 0);

// The shortest text from which parse_decimal(text, exponent) gives `value`.
std::string spell_decimal(double value, int exponent = 0);

// Rounds, so that 3 × 0.1 gives the same double as typing 0.3.
double to_15_digits(double value);

// Interpolates linearly, to 15 digits.
double decimal_between(double from, double to, double share);

// "20 nm" gives "20" and "nm". Neither part is checked.
struct QuantityText {
  std::string digits, symbol;
};
QuantityText split_quantity(std::string_view text);

// Looks up a unit by its symbol or name. Letter case matters only where it tells two units apart.
std::optional<Unit> find_unit(std::string_view symbol, Dimension dimension);

// The symbol of a unit that find_unit() gave.
std::string symbol_of(Unit unit, Dimension dimension);

// The unit of Quantity::value(), as a result names it.
std::string si_unit_of(Dimension dimension);

// Like find_unit(), but throws a TextError that lists the valid units if there is no match.
Unit require_unit(std::string_view symbol, Dimension dimension);

// A number with no unit is multiplied by 10^bare_exponent. Throws TextError.
Quantity parse_quantity(std::string_view text, Dimension dimension, int bare_exponent = 0);

// These return a short text from which parse_quantity() gives exactly `value`. The first chooses the measure. The
// second uses the given one, and returns nothing if no short text in that measure is exact.
std::string spell_quantity(double value, Dimension dimension);
std::optional<std::string> spell_quantity_as(double value, Dimension dimension, Measure measure);

}  // namespace wavetile
