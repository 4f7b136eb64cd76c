// Multiplies, compares, reads and spells units.
#include "solver/expression/units.h"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <functional>
#include <utility>
#include <vector>

namespace wavetile {
namespace {

constexpr double kPowerRounding = 1e-9;  // (1/3) × 3 is 1

Units units_named(std::string_view symbol) {
  static constexpr std::array<std::pair<std::string_view, Units>, 10> kSymbols{{{"m", kMetre},
                                                                                {"s", kSecond},
                                                                                {"Hz", kHertz},
                                                                                {"V", {{0, 0, 1, 0, 0}}},
                                                                                {"A", {{0, 0, 0, 1, 0}}},
                                                                                {"W", {{0, 0, 1, 1, 0}}},
                                                                                {"S", {{0, 0, -1, 1, 0}}},
                                                                                {"ohm", {{0, 0, 1, -1, 0}}},
                                                                                {"rad", kRadian},
                                                                                {"deg", kRadian}}};
  const std::size_t end = std::min(symbol.find_first_of("^\xC2"), symbol.size());
  double power = symbol.ends_with("²") ? 2 : symbol.ends_with("³") ? 3 : 1;
  if (symbol.substr(end).starts_with('^'))
    std::from_chars(symbol.data() + end + 1, symbol.data() + symbol.size(), power);
  for (const auto& [name, units] : kSymbols) {
    if (name == symbol.substr(0, end)) return units.raised(power);
  }
  return kNoUnit;
}

}  // namespace

Units Units::parse(std::string_view text) {
  constexpr std::string_view kRoot = "sqrt(";
  if (text.starts_with(kRoot)) {
    const std::size_t close = text.find(')');
    return parse(text.substr(kRoot.size(), close - kRoot.size())).raised(0.5) * parse(text.substr(close + 1));
  }
  const std::size_t last = text.find_last_of(" /");
  if (last == std::string_view::npos) return units_named(text);
  return parse(text.substr(0, last)) * units_named(text.substr(last + 1)).raised(text[last] == '/' ? -1 : 1);
}

std::string Units::text() const {
  if (*this == kRadian) return "deg";
  if (*this == kHertz) return "Hz";
  if (*this == kSiemensPerMetre) return "S/m";
  const auto [metre, second, volt, ampere, radian] = powers;
  const double watt = volt == ampere ? volt : 0;
  const std::array<std::pair<const char*, double>, 6> factors{
      {{"W", watt}, {"V", volt - watt}, {"A", ampere - watt}, {"m", metre}, {"s", second}, {"rad", radian}}};
  std::vector<std::string> above;
  std::string below;
  for (const auto& [symbol, power] : factors) {
    const double size = std::abs(power);
    if (size < kPowerRounding) continue;
    const std::string factor = std::abs(size - 1) < kPowerRounding ? symbol : fmt::format("{}^{:.6g}", symbol, size);
    if (power > 0) {
      above.push_back(factor);
    } else {
      below += "/" + factor;
    }
  }
  return (above.empty() ? "1" : fmt::format("{}", fmt::join(above, " "))) + below;
}

std::string Units::noun() const {
  if (*this == kNoUnit) return "a plain number";
  if (*this == kMetre) return "a length";
  if (*this == kSecond) return "a time";
  if (*this == kHertz) return "a frequency";
  if (*this == kRadian) return "an angle";
  return "a value in " + text();
}

Units Units::operator*(const Units& other) const {
  Units product;
  std::ranges::transform(powers, other.powers, product.powers.begin(), std::plus());
  if (product == kMetre) return kMetre;  // a radius times an angle
  return product;
}

Units Units::raised(double power) const {
  Units result = *this;
  for (double& own : result.powers) own *= power;
  return result;
}

bool Units::operator==(const Units& other) const {
  const auto are_equal = [](double a, double b) { return std::abs(a - b) < kPowerRounding; };
  const double* const radian = &powers.back();
  if (!std::equal(powers.data(), radian, other.powers.data(), are_equal)) return false;
  return are_equal(*radian, other.powers.back()) ||
         !std::all_of(powers.data(), radian, [&](double power) { return are_equal(power, 0); });
}

}  // namespace wavetile
