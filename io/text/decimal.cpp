// Converts between decimal text and doubles. Powers of ten are applied to the text, so they add no rounding error.
#include <spdlog/fmt/fmt.h>

#include <array>
#include <charconv>
#include <cmath>

#include "io/text/quantity.h"

namespace wavetile {
namespace {

template <class Number>
std::optional<Number> whole_text_as(std::string_view text) {
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  Number number{};
  const auto [end, fault] = std::from_chars(text.data(), text.data() + text.size(), number);
  return fault == std::errc() && end == text.data() + text.size() ? std::optional(number) : std::nullopt;
}

}  // namespace

std::optional<double> parse_decimal(std::string_view text, int exponent) {
  std::optional<double> number = whole_text_as<double>(text);
  if (number && exponent != 0) {
    const std::size_t mark = text.find_first_of("eE");
    const int written = mark == std::string_view::npos ? 0 : whole_text_as<short>(text.substr(mark + 1)).value_or(0);
    number = whole_text_as<double>(fmt::format("{}e{}", text.substr(0, mark), written + exponent));
  }
  if (!number || !std::isfinite(*number)) return std::nullopt;
  return *number + 0.0;  // turns -0 into 0
}

double to_15_digits(double value) { return parse_decimal(fmt::format("{:.15g}", value)).value_or(value); }

double decimal_between(double from, double to, double share) {
  const double number = std::lerp(from, to, share);
  if (share == 0 || share == 1) return number;
  if (std::abs(number) < 1e-15 * std::abs(to - from)) return 0;
  return to_15_digits(number);
}

std::string spell_decimal(double value, int exponent) {
  if (value == 0) return "0";
  if (!std::isfinite(value)) return fmt::format("{}", value);
  std::array<char, 32> buffer{};
  char* end = std::to_chars(buffer.begin(), buffer.end(), std::abs(value), std::chars_format::scientific).ptr;
  const std::string scientific(buffer.data(), end);
  const std::size_t mark = scientific.find('e');
  const int power = std::stoi(scientific.substr(mark + 1)) - exponent;
  std::string digits = scientific.substr(0, mark);
  std::erase(digits, '.');

  const std::string sign = value < 0 ? "-" : "";
  // YAML 1.1 readers take an exponent as a number only after a point, and with its sign.
  if (power < -4 || power > 8) {
    return fmt::format("{}{}.{}e{:+}", sign, digits[0], digits.size() > 1 ? digits.substr(1) : "0", power);
  }
  if (power < 0) return sign + "0." + std::string(-power - 1, '0') + digits;
  const std::size_t whole_digits = static_cast<std::size_t>(power) + 1;
  if (digits.size() <= whole_digits) return sign + digits + std::string(whole_digits - digits.size(), '0');
  return sign + digits.insert(whole_digits, ".");
}

}  // namespace wavetile
