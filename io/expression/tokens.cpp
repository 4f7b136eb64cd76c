// The lexer of expressions. A unit belongs to the number before it, so `x / 2 um` divides by two micrometres.
#include "io/expression/tokens.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>
#include <utility>

#include "io/text/quantity.h"
#include "io/text/text.h"
#include "solver/expression/expression.h"

namespace wavetile {
namespace {

// Each symbol as it may be typed, and as the parser knows it. Longer ones come first.
constexpr std::array<std::pair<std::string_view, std::string_view>, 24> kTypedSymbols{
    {{"...", "..."},  {"**", "^"},     {"<=", "<="},    {">=", ">="},   {"==", "=="}, {"!=", "!="},
     {"\u2212", "-"}, {"\u00D7", "*"}, {"\u00B7", "*"}, {"\u00A0", ""}, {"+", "+"},   {"-", "-"},
     {"*", "*"},      {"/", "/"},      {"^", "^"},      {"<", "<"},     {">", ">"},   {"(", "("},
     {")", ")"},      {"[", "["},      {"]", "]"},      {",", ","},     {":", ":"},   {"=", "="}}};

const std::pair<std::string_view, std::string_view>* symbol_at(std::string_view text) {
  const auto* found =
      std::ranges::find_if(kTypedSymbols, [&](const auto& symbol) { return text.starts_with(symbol.first); });
  return found == kTypedSymbols.end() ? nullptr : found;
}

bool begins_with_digit(std::string_view text) { return !text.empty() && text[0] >= '0' && text[0] <= '9'; }

// Letters beyond ASCII count too, for the sake of µm and λ.
std::string_view word_at(std::string_view text) {
  std::size_t length = 0;
  for (; length < text.size() && symbol_at(text.substr(length)) == nullptr; ++length) {
    const auto letter = static_cast<unsigned char>(text[length]);
    if (std::isalnum(letter) == 0 && letter != '_' && letter < 0x80) break;
  }
  return text.substr(0, length);
}

// A value in this unit is 10^exponent × factor in SI units, with angles in radians.
struct TypedUnit {
  Units units;
  int exponent = 0;
  double factor = 1;
};

std::optional<TypedUnit> electrical_unit(std::string_view word) {
  constexpr std::array<std::pair<std::string_view, int>, 8> kPrefixes{
      {{"", 0}, {"p", -12}, {"n", -9}, {"u", -6}, {"\u00B5", -6}, {"m", -3}, {"k", 3}, {"M", 6}}};
  for (const std::string_view base : {"V", "A", "W", "S", "ohm"}) {
    for (const auto& [prefix, exponent] : kPrefixes) {
      if (word.starts_with(prefix) && word.substr(prefix.size()) == base) return {{Units::parse(base), exponent}};
    }
  }
  return std::nullopt;
}

std::optional<TypedUnit> typed_unit(std::string_view word) {
  if (word.empty()) return std::nullopt;
  if (const auto unit = electrical_unit(word)) return unit;
  using enum Dimension;
  for (const auto& [dimension, units] :
       {std::pair{kLength, kMetre}, {kTime, kSecond}, {kBandwidth, kHertz}, {kAngle, kRadian}}) {
    const std::optional<Unit> unit = find_unit(word, dimension);
    if (unit)
      return {{units, unit->exponent, Quantity{1, unit->measure}.value() * (dimension == kAngle ? kPi / 180 : 1)}};
  }
  return std::nullopt;
}

class Lexer {
 public:
  Lexer(std::string_view text, const Vocabulary& vocabulary)
      : size_(text.size()), rest_(text), vocabulary_(vocabulary) {}

  ExpressionToken next() {
    skip_spaces();
    using enum ExpressionToken::Kind;
    const int start = position();
    if (rest_.empty()) return {kEnd, start};
    if (const std::size_t length = monitor_length(); length > 0) return {kName, start, dotted_name(length)};
    if (begins_with_digit(rest_.substr(rest_[0] == '.' ? 1 : 0))) return {kNumber, start, "", number()};
    if (const auto* symbol = symbol_at(rest_)) {
      take(symbol->first.size());
      return {kSymbol, start, std::string(symbol->second)};
    }
    const std::string_view word = word_at(rest_);
    if (word.empty()) {
      fail(rest_[0] == '%' ? "there is no %; a remainder is mod(a, b)"
                           : in_quotes(rest_.substr(0, 1)) + " has no meaning in an expression");
    }
    return {word == "and" || word == "or" ? kSymbol : kName, start, dotted_name(word.size())};
  }

 private:
  [[nodiscard]] int position() const { return static_cast<int>(size_ - rest_.size()); }
  [[noreturn]] void fail(const std::string& message) const { throw ExpressionError{position(), message}; }

  std::string_view take(std::size_t length) { return std::exchange(rest_, rest_.substr(length)).substr(0, length); }

  void skip_spaces() {
    const std::string_view trimmed = trim(rest_);
    take(trimmed.empty() ? rest_.size() : trimmed.data() - rest_.data());
  }

  // The length of the longest monitor's name that stands here with a dataset after it, or 0.
  [[nodiscard]] std::size_t monitor_length() const {
    std::size_t longest = 0;
    for (const std::string& name : vocabulary_.monitors) {
      if (!rest_.starts_with(name + ".") || !is_plain_name(word_at(rest_.substr(name.size() + 1)))) continue;
      longest = std::max(longest, name.size());
    }
    return longest;
  }

  std::string dotted_name(std::size_t length) {
    std::string name(take(length));
    while (rest_.starts_with('.') && !word_at(rest_.substr(1)).empty())
      name += take(1 + word_at(rest_.substr(1)).size());
    return name;
  }

  Array number() {
    const int start = position();
    const std::string digits = split_quantity(rest_).digits;
    take(digits.size());
    if (digits.ends_with('.') && is_plain_name(word_at(rest_)) && !typed_unit(word_at(rest_))) {
      fail("no monitor has the name that stands before this");
    }
    const bool is_imaginary = word_at(rest_) == "j";
    if (is_imaginary) take(1);
    const TypedUnit unit = unit_of_number();
    const double value = parse_decimal(digits, unit.exponent).value_or(NAN) * unit.factor;
    if (!std::isfinite(value)) throw ExpressionError{start, in_quotes(digits) + " is not a finite number"};
    Array array = Array::scalar(is_imaginary ? Complex(0, value) : value, unit.units);
    array.is_complex = is_imaginary;
    return array;
  }

  // Reads a unit such as `nm`, `um^2` or `mS/m`, if one follows.
  TypedUnit unit_of_number() {
    skip_spaces();
    const std::string_view word = word_at(rest_);
    if (word.empty() || word == "and" || word == "or" || begins_with_digit(word)) return {};
    // As elsewhere in a config, this is an angular frequency, and stands for a frequency in Hz.
    constexpr std::string_view kAngular = "rad/s";
    if (rest_.starts_with(kAngular) && word_at(rest_.substr(4)) == "s") return *typed_unit(take(kAngular.size()));
    if (!typed_unit(word)) fail(in_quotes(word) + " is not a unit; to multiply, write *");
    TypedUnit unit;
    multiply_by_unit(unit, 1);
    while (rest_.starts_with('/')) {
      const std::string_view divisor = word_at(rest_.substr(1));
      if (vocabulary_.defines(divisor) || !typed_unit(divisor)) break;
      take(1);
      multiply_by_unit(unit, -1);
    }
    return unit;
  }

  void multiply_by_unit(TypedUnit& product, int power) {
    const TypedUnit unit = *typed_unit(take(word_at(rest_).size()));
    const std::size_t digit = rest_.starts_with("^-") ? 2 : 1;
    if (rest_.starts_with('^') && begins_with_digit(rest_.substr(digit))) {
      if (split_quantity(rest_.substr(digit)).digits.size() > 1)
        fail("a unit's power is one digit; for another, use brackets");
      power *= (digit == 2 ? -1 : 1) * (take(digit + 1).back() - '0');
    }
    product = {product.units * unit.units.raised(power), product.exponent + power * unit.exponent,
               product.factor * std::pow(unit.factor, power)};
  }

  std::size_t size_;
  std::string_view rest_;
  const Vocabulary& vocabulary_;
};

}  // namespace

std::vector<ExpressionToken> tokens_of(std::string_view text, const Vocabulary& vocabulary) {
  Lexer lexer(text, vocabulary);
  std::vector<ExpressionToken> tokens;
  while (tokens.emplace_back(lexer.next()).kind != ExpressionToken::Kind::kEnd) {
  }
  return tokens;
}

bool is_plain_name(std::string_view name) { return !name.empty() && word_at(name) == name && !begins_with_digit(name); }

}  // namespace wavetile
