// Lists, reductions, and the functions of a curve y(x).
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

#include "solver/expression/functions.h"
#include "solver/numerics/peak.h"

namespace wavetile {
namespace {

using Lane = std::span<const Complex>;

// Puts the operands' values end to end.
void join_values(Operands operands, Array& joined) {
  auto next = joined.allocate().begin();
  for (const Array& operand : operands) next = std::ranges::copy(*operand.values, next).out;
}

// All values of all the operands, along one axis.
Array flattened(Operands operands) {
  Array flat{{{0}}, common_units(operands), std::ranges::any_of(operands, &Array::is_complex)};
  if (!std::ranges::all_of(operands, &Array::is_known)) {
    flat.axes[0].extent = kUnknownExtent;
    return flat;
  }
  for (const Array& operand : operands) flat.axes[0].extent += std::ssize(*operand.values);
  if (operands.size() == 1) {
    flat.values = operands[0].values;
  } else {
    join_values(operands, flat);
  }
  return flat;
}

std::size_t axis_number(const Array& array, int axis) {
  const Index rank = std::ssize(array.axes);
  if (axis < -rank || axis >= rank) {
    throw OperandError(fmt::format("axis {} is out of range for the shape {}", axis, array.shape()));
  }
  return axis < 0 ? axis + rank : axis;
}

// Turns each lane of values along an axis into one value. `can_reduce` is false if something else is not yet known.
Array reduced(const Array& array, int axis, const Array& kind, const std::function<Complex(Lane)>& reduce,
              bool can_reduce = true) {
  const auto number = static_cast<Index>(axis_number(array, axis));
  Array result{array.axes, kind.units, kind.is_complex};
  result.axes.erase(result.axes.begin() + number);
  if (!array.is_known() || !can_reduce) return result;
  std::vector<Complex> lane(array.axes[number].extent);
  if (lane.empty()) throw OperandError("this has no values");
  Extents strides = row_major_strides(array.extents());
  const Index stride = strides[number];
  strides.erase(strides.begin() + number);
  auto next = result.allocate().begin();
  for_each_position(result.extents(), {strides}, [&](std::span<const Index> first) {
    for (Index n = 0; n < std::ssize(lane); ++n) lane[n] = array[first[0] + n * stride];
    *next++ = reduce(lane);
  });
  return result;
}

enum class Reduces : std::uint8_t { kAnyToValue, kRealToValue, kRealToIndex };

ExpressionFunction reduction(std::string_view name, Reduces reduces, Complex (*reduce)(Lane)) {
  const auto apply = [=](Operands operands, std::optional<int> axis) {
    if (axis && operands.size() > 1) throw OperandError("axis= goes with one array");
    const Array array = axis ? operands[0] : flattened(operands);
    if (reduces != Reduces::kAnyToValue) require_real(array);
    return reduced(array, axis.value_or(0), reduces == Reduces::kRealToIndex ? Array{} : array, reduce);
  };
  return {name, 1, reduces == Reduces::kRealToIndex ? 1 : ExpressionFunction::kAnyNumber, apply, true, true};
}

// The index of the largest of sign × value. A NaN counts as larger than any number, so that it is never hidden.
Index extreme_of(Lane lane, double sign) {
  const auto is_smaller = [sign](Complex a, Complex b) {
    return !std::isnan(a.real()) && !(sign * a.real() >= sign * b.real());
  };
  return std::ranges::max_element(lane, is_smaller) - lane.begin();
}

Complex total_of(Lane lane) { return std::accumulate(lane.begin(), lane.end(), Complex()); }

// Throws OperandError unless `x` rises or falls throughout, and has a value for each of y's along that axis.
void require_abscissa(const Array& x, const Array& y, int axis) {
  require_real(x);
  const Index count = y.axes[axis_number(y, axis)].extent;
  if (x.axes.size() != 1 || (x.axes[0].extent != count && std::min(x.axes[0].extent, count) != kUnknownExtent)) {
    throw OperandError(
        fmt::format("the abscissas have the shape {}, which is not that of axis {} of {}", x.shape(), axis, y.shape()));
  }
  if (x.axes[0].extent == 0 || x.axes[0].extent == 1) throw OperandError("a curve needs two points or more");
  if (!x.is_known()) return;
  const auto turns = [rise = x[1].real() - x[0].real()](Complex a, Complex b) { return !((b - a).real() * rise > 0); };
  if (std::ranges::adjacent_find(*x.values, turns) != x.values->end()) {
    throw OperandError("the abscissas must rise or fall throughout");
  }
}

// The trapezoidal rule, from the lowest x to the highest.
Array integral_of(Operands operands, std::optional<int> axis) {
  const Array &y = operands[0], &x = operands[1];
  require_abscissa(x, y, axis.value_or(-1));
  const auto integrate = [&](Lane lane) {
    Complex sum;
    for (Index n = 1; n < std::ssize(lane); ++n) sum += (lane[n - 1] + lane[n]) * (std::abs(x[n] - x[n - 1]) / 2);
    return sum;
  };
  return reduced(y, axis.value_or(-1), {{}, y.units * x.units, y.is_complex}, integrate, x.is_known());
}

// The full width of the highest peak at half its height, with the crossings interpolated linearly.
Array fwhm_of(Operands operands, std::optional<int> axis) {
  const Array &y = operands[0], &x = operands[1];
  require_real(y);
  require_abscissa(x, y, axis.value_or(-1));
  const auto width = [&](Lane lane) {
    const Index peak = extreme_of(lane, 1);
    std::vector<double> positions, values;
    for (Index n = 0; n < std::ssize(lane); ++n) {
      positions.push_back(x[n].real());
      values.push_back(lane[n].real());
    }
    return width_at_level(positions, values, peak, values[peak] / 2);
  };
  return reduced(y, axis.value_or(-1), {{}, x.units}, width, x.is_known());
}

// Linear interpolation in the table of (xs, ys).
Array interpolated_at(Operands operands, std::optional<int> /*axis*/) {
  const Array &xs = operands[1], &ys = operands[2];
  require_real(operands[0]);
  const Units units = common_units(operands.first(2));
  if (ys.axes.size() != 1) throw OperandError("the table's values must be one list, and have the shape " + ys.shape());
  require_abscissa(xs, ys, 0);
  if (!xs.is_known() || !ys.is_known()) return {operands[0].axes, ys.units, ys.is_complex};
  const std::vector<Complex>& knots = *xs.values;
  const double sign = knots[1].real() > knots[0].real() ? 1 : -1;
  return broadcast(operands.first(1), ys.units, ys.is_complex, [&](Lane at) {
    constexpr double kRounding = 1e-9;
    const auto is_before = [&](Complex knot) { return sign * knot.real() < sign * at[0].real(); };
    const Index n = std::partition_point(knots.begin() + 1, knots.end() - 1, is_before) - knots.begin();
    const double share = (at[0] - knots[n - 1]).real() / (knots[n] - knots[n - 1]).real();
    if (share < -kRounding || share > 1 + kRounding) {
      const double scale = units == kRadian ? 180 / kPi : 1;
      throw OperandError(fmt::format("{:.6g} is outside the table, which goes from {:.6g} to {:.6g}{}",
                                     scale * at[0].real(), scale * knots.front().real(), scale * knots.back().real(),
                                     units == kNoUnit ? "" : " " + units.text()));
    }
    return (1 - share) * ys[n - 1] + share * ys[n];
  });
}

Array length_of(Operands operands, std::optional<int> /*axis*/) {
  const Index extent = operands[0].axes[axis_number(operands[0], 0)].extent;
  return extent == kUnknownExtent ? Array{} : Array::scalar(static_cast<double>(extent));
}

}  // namespace

Array list_of(Operands operands) {
  Array list{operands[0].axes, common_units(operands), std::ranges::any_of(operands, &Array::is_complex)};
  for (const Array& item : operands) {
    if (item.extents() == operands[0].extents()) continue;
    throw OperandError(fmt::format("a list's items have the shapes {} and {}", operands[0].shape(), item.shape()));
  }
  list.is_condition = std::ranges::all_of(operands, &Array::is_condition);
  list.axes.insert(list.axes.begin(), {std::ssize(operands)});
  if (std::ranges::all_of(operands, &Array::is_known)) join_values(operands, list);
  return list;
}

std::span<const ExpressionFunction> array_functions() {
  using enum Reduces;
  static const std::vector<ExpressionFunction> kAll{
      {"[]", 1, ExpressionFunction::kAnyNumber, [](Operands items, auto) { return list_of(items); }, true},
      reduction("min", kRealToValue, [](Lane lane) { return lane[extreme_of(lane, -1)]; }),
      reduction("max", kRealToValue, [](Lane lane) { return lane[extreme_of(lane, 1)]; }),
      reduction("sum", kAnyToValue, total_of),
      reduction("mean", kAnyToValue, [](Lane lane) { return total_of(lane) / static_cast<double>(lane.size()); }),
      reduction("argmin", kRealToIndex, [](Lane lane) -> Complex { return static_cast<double>(extreme_of(lane, -1)); }),
      reduction("argmax", kRealToIndex, [](Lane lane) -> Complex { return static_cast<double>(extreme_of(lane, 1)); }),
      {"len", 1, 1, length_of},
      {"interp", 3, 3, interpolated_at},
      {"integral", 2, 2, integral_of, false, true},
      {"fwhm", 2, 2, fwhm_of, false, true},
  };
  return kAll;
}

}  // namespace wavetile
