// The units of each dimension, and the parsing and formatting of numbers with units.
#include "io/text/quantity.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <vector>

#include "io/text/text.h"
#include "solver/model/constants.h"

namespace wavetile {
namespace {

constexpr double kHertzPerElectronVolt = 1.602176634e-19 / 6.62607015e-34;

constexpr const char* kAngstrom = "\u00C5";

struct NamedUnit {
  std::string symbol;
  Unit unit;
};

void add_units(std::vector<NamedUnit>& units, std::string_view prefixes, const std::string& base, Unit unit = {}) {
  constexpr std::string_view kPrefixes =
      "a  f  p  n  u  mc    k  M  G  T  P";  // each prefix is at the index of its power of ten, plus 18
  for (const char prefix : prefixes) {
    const int exponent = prefix == '1' ? 0 : static_cast<int>(kPrefixes.find(prefix)) - 18;
    units.push_back({prefix == '1' ? base : prefix + base, {unit.exponent + exponent, unit.measure}});
  }
}

// Lists a dimension's units, with each measure's from small to large. In a list of prefixes, "1" stands for no prefix.
std::vector<NamedUnit> list_units(Dimension dimension) {
  std::vector<NamedUnit> units;
  switch (dimension) {
    case Dimension::kNone:
      break;
    case Dimension::kLength:
      add_units(units, "pnumc1k", "m");
      add_units(units, "1", kAngstrom, {.exponent = -10});
      break;
    case Dimension::kTime:
      add_units(units, "afpnum1", "s");
      break;
    case Dimension::kFrequency:
    case Dimension::kBandwidth:
      add_units(units, "1kMGTP", "Hz");
      if (dimension == Dimension::kFrequency) {
        add_units(units, "1", kAngstrom, {-10, Measure::kWavelength});
        add_units(units, "numc1k", "m", {.measure = Measure::kWavelength});
      }
      add_units(units, "m1", "eV", {.measure = Measure::kElectronVolts});
      add_units(units, "1", "rad/s", {.measure = Measure::kRadiansPerSecond});
      break;
    case Dimension::kAngle:
      add_units(units, "1", "deg");
      add_units(units, "1", "rad", {.measure = Measure::kRadians});
      break;
    case Dimension::kConductivity:
      add_units(units, "um1kM", "S/m");
      add_units(units, "um1", "S/cm", {.exponent = 2});
      break;
  }
  return units;
}

const std::vector<NamedUnit>& units_of(Dimension dimension) {
  static const auto kAll = [] {
    std::array<std::vector<NamedUnit>, static_cast<std::size_t>(Dimension::kConductivity) + 1> all;
    for (std::size_t n = 0; n < all.size(); ++n) all[n] = list_units(static_cast<Dimension>(n));
    return all;
  }();
  return kAll.at(static_cast<std::size_t>(dimension));
}

// Turns µm into um, and names such as "nanoseconds" into symbols.
std::string plain_symbol(std::string_view typed) {
  static const std::vector<std::pair<std::string_view, std::string_view>> kSpellings{
      {"\u00B5", "u"},  {"\u03BC", "u"}, {"\u039C", "u"},    {"\xB5", "u"},     {"\u00B0", "deg"},  {"microns", "um"},
      {"micron", "um"}, {"femto", "f"},  {"pico", "p"},      {"nano", "n"},     {"micro", "u"},     {"milli", "m"},
      {"seconds", "s"}, {"second", "s"}, {"secs", "s"},      {"sec", "s"},      {"metres", "m"},    {"meters", "m"},
      {"metre", "m"},   {"meter", "m"},  {"degrees", "deg"}, {"degree", "deg"}, {"radians", "rad"}, {" ", ""}};
  static const std::vector<std::string_view> kAngstroms{
      "\u212B", "\xC5", "ang", "angstrom", "\u00C5ngstr\u00F6m", "\u00E5ngstr\u00F6m", "angstr\u00F6m"};
  const std::string name = lower_case(typed.substr(0, typed.size() - (typed.ends_with('s') ? 1 : 0)));
  if (std::ranges::count(kAngstroms, name) > 0) return kAngstrom;
  std::string symbol(typed);
  for (const auto& [spelling, plain] : kSpellings) {
    const std::size_t at = lower_case(symbol).find(spelling);
    if (at != std::string::npos) symbol.replace(at, spelling.size(), plain);
  }
  return symbol;
}

// The length of the number that starts `text`. The e of "2eV" is no exponent.
std::size_t number_length(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789";
  const auto skip_sign = [&](std::size_t at) {
    return at + (at < text.size() && (text[at] == '+' || text[at] == '-') ? 1 : 0);
  };
  const std::size_t end = std::min(text.find_first_not_of("0123456789.", skip_sign(0)), text.size());
  if (end == text.size() || (text[end] != 'e' && text[end] != 'E')) return end;
  const std::size_t power = skip_sign(end + 1);
  const std::size_t power_end = std::min(text.find_first_not_of(kDigits, power), text.size());
  return power_end > power ? power_end : end;
}

double number_in(Measure measure, double value) {
  return measure == Measure::kWavelength ? kLightSpeed / value : value / Quantity{1, measure}.value();
}

}  // namespace

double Quantity::value() const {
  switch (measure) {
    case Measure::kWavelength:
      return kLightSpeed / number;
    case Measure::kElectronVolts:
      return number * kHertzPerElectronVolt;
    case Measure::kRadiansPerSecond:
      return number / kTwoPi;
    case Measure::kRadians:
      return number * 180 / kPi;
    case Measure::kItself:
      break;
  }
  return number;
}

std::optional<Unit> find_unit(std::string_view symbol, Dimension dimension) {
  const auto exact = std::ranges::find(units_of(dimension), symbol, &NamedUnit::symbol);
  if (exact != units_of(dimension).end()) return exact->unit;
  const std::string plain = plain_symbol(symbol);
  // These are valid units that differ by 10⁹ from the ones they resemble, so they must not match in another letter
  // case.
  if (plain == "mHz" || plain == "MeV" || plain == "Mm" || plain == "Ms") return std::nullopt;
  std::vector<Unit> similar;
  for (const NamedUnit& known : units_of(dimension)) {
    if (known.symbol == plain) return known.unit;
    if (equal_ignoring_case(known.symbol, plain)) similar.push_back(known.unit);
  }
  return similar.size() == 1 ? std::optional(similar[0]) : std::nullopt;
}

std::string symbol_of(Unit unit, Dimension dimension) {
  const std::vector<NamedUnit>& units = units_of(dimension);
  return std::ranges::find(units, unit, &NamedUnit::unit)->symbol;
}

std::string si_unit_of(Dimension dimension) {
  return std::array{"1", "m", "s", "Hz", "Hz", "deg", "S/m"}.at(static_cast<std::size_t>(dimension));
}

Unit require_unit(std::string_view symbol, Dimension dimension) {
  if (const std::optional<Unit> unit = find_unit(symbol, dimension)) return *unit;
  if (dimension == Dimension::kNone) {
    throw TextError(fmt::format("this takes a plain number; remove {}", in_quotes(symbol)));
  }
  std::vector<std::string> all;
  std::vector<std::string> similar;
  for (const NamedUnit& known : units_of(dimension)) {
    all.push_back(known.symbol);
    if (equal_ignoring_case(known.symbol, symbol)) similar.push_back(known.symbol);
  }
  if (!similar.empty()) {
    throw TextError(fmt::format("letter case tells milli from mega in {}; did you mean {}?", in_quotes(symbol),
                                alternatives(similar)));
  }
  throw TextError(fmt::format("{} is not a unit for this; use {}", in_quotes(symbol), alternatives(all)));
}

QuantityText split_quantity(std::string_view text) {
  constexpr std::string_view kMinusSign = "\u2212";
  std::string typed(trim(text));
  if (typed.starts_with(kMinusSign)) typed.replace(0, kMinusSign.size(), "-");
  const std::size_t length = number_length(typed);
  return {typed.substr(0, length), std::string(trim(std::string_view(typed).substr(length)))};
}

Quantity parse_quantity(std::string_view text, Dimension dimension, int bare_exponent) {
  const auto [digits, symbol] = split_quantity(text);
  if (!parse_decimal(digits)) throw TextError(fmt::format("{} is not a finite number", in_quotes(text)));
  if (symbol.starts_with(',')) {
    throw TextError(
        fmt::format("{} has a comma; write decimals with a point (0.5), thousands with no separator, and "
                    "lists in brackets ([0, 5])",
                    in_quotes(text)));
  }
  if (symbol.find_first_of("0123456789_*/^+-") == 0) {
    throw TextError(
        fmt::format("{} is not one number; write its value in plain digits, such as 1500 or 1.5e3", in_quotes(text)));
  }
  const Unit unit = symbol.empty() ? Unit{bare_exponent} : require_unit(symbol, dimension);
  const Quantity quantity{parse_decimal(digits, unit.exponent).value_or(INFINITY), unit.measure, !symbol.empty()};
  const double size = std::abs(quantity.value());
  if (size > 1e30 || (quantity.number != 0 && size < 1e-30)) {
    throw TextError(fmt::format("{} is out of range; sizes in SI units go from 1e-30 to 1e30", in_quotes(text)));
  }
  return quantity;
}

std::optional<std::string> spell_quantity_as(double value, Dimension dimension, Measure measure) {
  const double number = measure == Measure::kItself
                            ? value
                            : parse_decimal(fmt::format("{:.14g}", number_in(measure, value))).value_or(1);
  if (Quantity{number, measure}.value() != value) return std::nullopt;
  if (dimension == Dimension::kNone || dimension == Dimension::kAngle || value == 0) {
    return measure == Measure::kItself ? std::optional(spell_decimal(value)) : std::nullopt;
  }
  std::optional<NamedUnit> best;
  for (const NamedUnit& known : units_of(dimension)) {
    if (known.unit.measure != measure || known.unit.exponent % 3 != 0) continue;
    if (!best || std::abs(number) >= parse_decimal("1", known.unit.exponent)) best = known;
  }
  if (!best) return std::nullopt;
  return spell_decimal(number, best->unit.exponent) + " " + best->symbol;
}

std::string spell_quantity(double value, Dimension dimension) {
  std::string best = spell_quantity_as(value, dimension, Measure::kItself).value_or("");
  for (const Measure measure : {Measure::kWavelength, Measure::kElectronVolts, Measure::kRadiansPerSecond}) {
    const std::optional<std::string> text = spell_quantity_as(value, dimension, measure);
    if (text && text->size() + 2 < best.size()) best = *text;
  }
  return best;
}

}  // namespace wavetile
