// The operators, and the functions that act on each value.
#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include "solver/expression/functions.h"

namespace wavetile {
namespace {

using Arguments = std::span<const Complex>;

// Decimal fractions are inexact in binary, so values this close count as equal: 0.1 + 0.2 - 0.3 is 0, and
// floor(0.3 / 0.1) is 3.
bool differ_by_rounding(Complex a, Complex b) {
  constexpr double kRounding = 1e-14;
  return a == b || std::abs(a.real() - b.real()) + std::abs(a.imag() - b.imag()) <
                       kRounding * (std::abs(a.real()) + std::abs(a.imag()));
}
Complex clean_difference(Complex a, Complex b) {
  return differ_by_rounding(a, b) && std::isfinite(a.real()) ? 0 : a - b;
}
double clean_floor(double x) { return differ_by_rounding(x, std::round(x)) ? std::round(x) : std::floor(x); }
bool is_below(double a, double b) { return a < b && !differ_by_rounding(a, b); }

bool any_is_complex(Operands operands) { return std::ranges::any_of(operands, &Array::is_complex); }

// A formula for real numbers and for complex ones. A real operand gives a real result, or NaN.
template <class Formula>
Array of_each(Operands operands, Units units, Formula formula) {
  if (operands[0].is_complex) return broadcast(operands, units, true, [=](Arguments z) { return formula(z[0]); });
  return broadcast(operands, units, false, [=](Arguments z) { return formula(z[0].real()); });
}

template <class Formula>
Array of_pairs(Operands operands, Units units, Formula formula) {
  if (any_is_complex(operands))
    return broadcast(operands, units, true, [=](Arguments z) { return formula(z[0], z[1]); });
  return broadcast(operands, units, false, [=](Arguments z) { return formula(z[0].real(), z[1].real()); });
}

// A function of a plain number. With `takes_angle`, an angle counts as its number of radians.
template <class Formula>
ExpressionFunction of_number(std::string_view name, Formula formula, bool takes_angle = false) {
  return {name, 1, 1, [=](Operands operands, auto) {
            if (!takes_angle || operands[0].units != kRadian) require_plain(operands[0]);
            return of_each(operands, kNoUnit, formula);
          }};
}

// A real function of a real, plain number, whose result has these units.
ExpressionFunction of_real(std::string_view name, double (*formula)(double), Units units = kNoUnit) {
  return {name, 1, 1, [=](Operands operands, auto) {
            require_plain(operands[0]);
            require_real(operands[0]);
            return broadcast(operands, units, false, [=](Arguments z) { return formula(z[0].real()); });
          }};
}

// A real part or measure of a complex number. With no `units` it keeps the operand's.
ExpressionFunction part_of(std::string_view name, double (*part)(Complex), std::optional<Units> units = {}) {
  return {name, 1, 1, [=](Operands operands, auto) {
            return broadcast(operands, units.value_or(operands[0].units), false,
                             [=](Arguments z) { return part(z[0]); });
          }};
}

// A function of two real values with one unit. With no `units` it keeps theirs.
ExpressionFunction of_like_reals(std::string_view name, double (*formula)(double, double),
                                 std::optional<Units> units = {}) {
  const auto apply = [=](Operands operands, auto) {
    std::ranges::for_each(operands, require_real);
    const Units common = common_units(operands);
    return broadcast(operands, units.value_or(common), false,
                     [=](Arguments z) { return formula(z[0].real(), z[1].real()); });
  };
  return {name, 2, 2, apply, true};
}

ExpressionFunction as_condition(ExpressionFunction function) {
  function.apply = [apply = std::move(function.apply)](Operands operands, std::optional<int> axis) {
    Array result = apply(operands, axis);
    result.is_condition = true;
    return result;
  };
  return function;
}

ExpressionFunction comparison(std::string_view name, double (*formula)(double, double)) {
  return as_condition(of_like_reals(name, formula, kNoUnit));
}

ExpressionFunction logical(std::string_view name, bool (*formula)(bool, bool)) {
  return {name, 2, 2, [=](Operands operands, auto) {
            return broadcast(operands, kNoUnit, false,
                             [=](Arguments z) { return formula(z[0] != 0.0, z[1] != 0.0) ? 1 : 0; });
          }};
}

Array sum_of_two(Operands operands, std::optional<int> /*axis*/) {
  return broadcast(operands, common_units(operands), any_is_complex(operands),
                   [](Arguments z) { return clean_difference(z[0], -z[1]); });
}

Array difference_or_negative(Operands operands, std::optional<int> /*axis*/) {
  if (operands.size() == 1) return of_each(operands, operands[0].units, [](auto z) { return 0.0 - z; });
  return broadcast(operands, common_units(operands), any_is_complex(operands),
                   [](Arguments z) { return clean_difference(z[0], z[1]); });
}

Array power_of_each(Operands operands, std::optional<int> /*axis*/) {
  const Array &base = operands[0], &exponent = operands[1];
  require_plain(exponent);
  Units units;
  if (base.units != kNoUnit) {
    if (!exponent.is_scalar() || !exponent.is_known() || exponent.is_complex) {
      throw OperandError("the power of a value with a unit must be one fixed, real number");
    }
    units = base.units.raised(exponent[0].real());
  }
  return of_pairs(operands, units, [](auto z, auto power) { return power == 2.0 ? z * z : std::pow(z, power); });
}

Array chosen_of_each(Operands operands, std::optional<int> /*axis*/) {
  const Operands choices = operands.subspan(1);
  return broadcast(operands, common_units(choices), any_is_complex(choices),
                   [](Arguments z) { return z[0] != 0.0 ? z[1] : z[2]; });
}

Array clipped_each(Operands operands, std::optional<int> /*axis*/) {
  std::ranges::for_each(operands, require_real);
  return broadcast(operands, common_units(operands), false,
                   [](Arguments z) { return std::min(std::max(z[0].real(), z[1].real()), z[2].real()); });
}

std::vector<ExpressionFunction> operator_rows() {
  return {
      {"+", 2, 2, sum_of_two, true},
      {"-", 1, 2, difference_or_negative, true},
      {"*", 2, 2, [](Operands x, auto) { return of_pairs(x, x[0].units * x[1].units, std::multiplies()); }},
      {"/", 2, 2, [](Operands x, auto) { return of_pairs(x, x[0].units / x[1].units, std::divides()); }},
      {"^", 2, 2, power_of_each},
      comparison("<", [](double a, double b) -> double { return is_below(a, b); }),
      comparison(">", [](double a, double b) -> double { return is_below(b, a); }),
      comparison("<=", [](double a, double b) -> double { return a < b || differ_by_rounding(a, b); }),
      comparison(">=", [](double a, double b) -> double { return a > b || differ_by_rounding(a, b); }),
      comparison("==", [](double a, double b) -> double { return differ_by_rounding(a, b); }),
      comparison("!=", [](double a, double b) -> double { return !differ_by_rounding(a, b); }),
      as_condition(logical("and", [](bool a, bool b) { return a && b; })),
      as_condition(logical("or", [](bool a, bool b) { return a || b; })),
  };
}

std::vector<ExpressionFunction> named_rows() {
  return {
      part_of("abs", [](Complex z) { return std::abs(z); }),
      part_of("real", [](Complex z) { return z.real(); }),
      part_of("imag", [](Complex z) { return z.imag(); }),
      part_of(
          "arg", [](Complex z) { return std::arg(z); }, kNoUnit),
      part_of(
          "sign", [](Complex z) { return z == 0.0 ? 0 : z.real() / std::abs(z); }, kNoUnit),
      {"conj", 1, 1,
       [](Operands x, auto) {
         return broadcast(x, x[0].units, x[0].is_complex, [](Arguments z) { return std::conj(z[0]); });
       }},
      {"sqrt", 1, 1,
       [](Operands x, auto) { return of_each(x, x[0].units.raised(0.5), [](auto z) { return std::sqrt(z); }); }},
      of_number(
          "exp", [](auto z) { return std::exp(z); }, true),
      of_number("log", [](auto z) { return std::log(z); }),
      of_number("log10", [](auto z) { return std::log10(z); }),
      of_real("log2", [](double x) { return std::log2(x); }),
      of_number(
          "sin", [](auto z) { return std::sin(z); }, true),
      of_number(
          "cos", [](auto z) { return std::cos(z); }, true),
      of_number(
          "tan", [](auto z) { return std::tan(z); }, true),
      of_number("sinh", [](auto z) { return std::sinh(z); }),
      of_number("cosh", [](auto z) { return std::cosh(z); }),
      of_number("tanh", [](auto z) { return std::tanh(z); }),
      of_real(
          "asin", [](double x) { return std::asin(x); }, kRadian),
      of_real(
          "acos", [](double x) { return std::acos(x); }, kRadian),
      of_real(
          "atan", [](double x) { return std::atan(x); }, kRadian),
      of_like_reals(
          "atan2", [](double y, double x) { return std::atan2(y, x); }, kRadian),
      of_like_reals("hypot", [](double x, double y) { return std::hypot(x, y); }),
      of_real("floor", clean_floor),
      of_real("ceil", [](double x) { return 0.0 - clean_floor(-x); }),
      of_real("round", [](double x) { return std::round(x); }),
      of_like_reals("mod", [](double a, double b) { return clean_difference(a, b * clean_floor(a / b)).real(); }),
      {"clip", 3, 3, clipped_each, true},
      {"where", 3, 3, chosen_of_each},
  };
}

}  // namespace

std::span<const ExpressionFunction> elementwise_functions() {
  static const std::vector<ExpressionFunction> kAll = [] {
    std::vector<ExpressionFunction> all = operator_rows();
    std::ranges::move(named_rows(), std::back_inserter(all));
    return all;
  }();
  return kAll;
}

}  // namespace wavetile
