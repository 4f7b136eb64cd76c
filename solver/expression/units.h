// The physical unit of a value in an expression, as powers of SI units.
#pragma once

#include <array>
#include <string>
#include <string_view>

namespace wavetile {

struct Units {
  // Of the metre, second, volt, ampere and radian. A square root gives halves.
  std::array<double, 5> powers{};

  // Reads units as a result spells them, such as "W/m/rad", "V s/m", "m^2" or "sqrt(W/m)". "deg" counts as an angle,
  // and a word that is no SI unit, such as "dB", as a plain number.
  static Units parse(std::string_view text);
  // The reverse, with "1" for a plain number and "deg" for an angle alone.
  [[nodiscard]] std::string text() const;
  // "a length", "a plain number" or "a value in W/m", for messages.
  [[nodiscard]] std::string noun() const;

  [[nodiscard]] Units operator*(const Units& other) const;
  [[nodiscard]] Units operator/(const Units& other) const { return *this * other.raised(-1); }
  [[nodiscard]] Units raised(double power) const;
  // Beside another unit the radian is the plain number that SI takes it for.
  [[nodiscard]] bool operator==(const Units& other) const;
};

inline constexpr Units kNoUnit{};
inline constexpr Units kMetre{{1, 0, 0, 0, 0}};
inline constexpr Units kSecond{{0, 1, 0, 0, 0}};
inline constexpr Units kHertz{{0, -1, 0, 0, 0}};
inline constexpr Units kRadian{{0, 0, 0, 0, 1}};
inline constexpr Units kSiemensPerMetre{{-1, 0, -1, 1, 0}};

}  // namespace wavetile
