// Finds the uniform rows from their equations, and orders the rest for elimination.
#include "solver/steady/row_layout.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/model/errors.h"

namespace wavetile {
namespace {

// Uniform rows couple every cell of the row beyond them to every other, which takes time as the cube of the period. In
// a period this many times as wide as the grid is deep, it is quicker to treat every row as patterned.
constexpr Index kWidestForOrders = 5;
// Monitors read up to this many rows past the domain's edge.
constexpr Index kRowsPastTheEdge = 3;

bool is_uniform_row(const WaveEquation& equation, Index row) {
  constexpr double kRounding = 3e-7;  // of the coefficients, which are floats
  const WaveEquation::Neighbourhood first = equation.at(row, 0);
  const WaveEquation::Neighbourhood wanted{
      {{0, first[0][1], 0}, {first[1][0], first[1][1], first[1][0]}, {0, first[2][1], 0}}};
  for (Index column = 0; column < equation.medium().columns(); ++column) {
    const WaveEquation::Neighbourhood weights = equation.at(row, column);
    // The sum is -k₀² epsilon, which is far smaller than the weights.
    Complex sum = 0, wanted_sum = 0;
    for (int n = 0; n < 9; ++n) {
      const Complex weight = weights[n / 3][n % 3], expected = wanted[n / 3][n % 3];
      if (std::norm(weight - expected) > kRounding * kRounding * std::norm(expected)) return false;
      sum += weight;
      wanted_sum += expected;
    }
    if (std::abs(sum - wanted_sum) > kRounding * (std::abs(wanted_sum) + kRounding * std::abs(first[1][1])))
      return false;
  }
  return true;
}

// Each line of cells that cuts a block in two comes after the halves, which it leaves uncoupled (nested dissection).
class Dissection {
 public:
  explicit Dissection(const RowLayout& layout) : layout_(layout) {}

  // Whole rows, which close on themselves.
  void add_ring(RowRange rows) {
    if (rows.count() <= layout_.columns) {
      add_block(rows, 1, layout_.columns);
      add_group(rows, 0, 1);
      return;
    }
    const Index cut = (rows.first + rows.end) / 2;
    add_ring({rows.first, cut});
    add_ring({cut + 1, rows.end});
    add_group({cut, cut + 1}, 0, layout_.columns);
  }

  void add_group(RowRange rows, Index first_column, Index end_column) {
    std::vector<int> group;
    for (Index row = rows.first; row < rows.end; ++row) {
      for (Index column = first_column; column < end_column; ++column) {
        group.push_back(layout_.first_unknown(row) + static_cast<int>(column));
      }
    }
    if (!group.empty()) groups.push_back(std::move(group));
  }

  std::vector<std::vector<int>> groups;

 private:
  void add_block(RowRange rows, Index first_column, Index end_column) {
    constexpr Index kLargestLeaf = 16;
    const Index width = end_column - first_column;
    if (rows.count() * width <= kLargestLeaf) {
      add_group(rows, first_column, end_column);
    } else if (width >= rows.count()) {
      const Index cut = (first_column + end_column) / 2;
      add_block(rows, first_column, cut);
      add_block(rows, cut + 1, end_column);
      add_group(rows, cut, cut + 1);
    } else {
      const Index cut = (rows.first + rows.end) / 2;
      add_block({rows.first, cut}, first_column, end_column);
      add_block({cut + 1, rows.end}, first_column, end_column);
      add_group({cut, cut + 1}, first_column, end_column);
    }
  }

  const RowLayout& layout_;
};

}  // namespace

RowLayout::RowLayout(const PeriodicMedium& medium, double frequency) : columns(medium.columns()) {
  const Axis& across = medium.across();
  const WaveEquation equation(medium, frequency);
  RowRange solved{std::max(across.first() - kRowsPastTheEdge, std::min<Index>(across.pml_low, 1)),
                  std::min(across.end() + kRowsPastTheEdge, across.cells - std::min<Index>(across.pml_high, 1))};
  const bool is_wide = columns > kWidestForOrders * across.cells;
  for (Index row = solved.first; row < solved.end; ++row) {
    if (is_uniform_row(equation, row)) continue;
    // A few uniform rows between two patterns are not worth two more dense couplings.
    if (patterned.empty() || row - patterned.back().end > columns / 2) patterned.push_back({row, row});
    patterned.back().end = row + 1;
  }
  if (!patterned.empty()) {
    if (is_wide) patterned = {solved};
    uses_pml = {across.pml_low > 0 && patterned.front().first == solved.first,
                across.pml_high > 0 && patterned.back().end == solved.end};
    if (uses_pml[0]) patterned.front().first = solved.first = 0;
    if (uses_pml[1]) patterned.back().end = solved.end = across.cells;
  }

  first_unknowns_.assign(across.cells, -1);
  Index next = solved.first;
  for (const RowRange rows : patterned) {
    if (rows.first > next) uniform.push_back({next, rows.first});
    for (Index row = rows.first; row < rows.end; ++row) {
      first_unknowns_[row] = std::exchange(unknowns, unknowns + static_cast<int>(columns));
    }
    next = rows.end;
  }
  if (solved.end > next) uniform.push_back({next, solved.end});
}

int RowLayout::first_unknown(Index row) const {
  return row < 0 || row >= std::ssize(first_unknowns_) ? -1 : first_unknowns_[row];
}

// A row beside uniform rows is dense, so those come last.
std::vector<std::vector<int>> RowLayout::elimination_order() const {
  const auto is_dense = [&](Index row) {
    return std::ranges::any_of(uniform, [&](RowRange rows) { return row == rows.beyond(0) || row == rows.beyond(1); });
  };
  Dissection dissection(*this);
  for (const RowRange rows : patterned) {
    const RowRange inner{rows.first + (is_dense(rows.first) ? 1 : 0), rows.end - (is_dense(rows.end - 1) ? 1 : 0)};
    if (inner.count() > 0) dissection.add_ring(inner);
    for (Index row = rows.first; row < rows.end; ++row) {
      if (!inner.contains(row)) dissection.add_group({row, row + 1}, 0, columns);
    }
  }
  return std::move(dissection.groups);
}

double steady_solve_bytes(const Scene& scene, bool is_vertical) {
  const Axis& across = is_vertical ? scene.grid.x : scene.grid.y;
  const Index columns =
      is_layered_along(scene.model, !is_vertical) ? 1 : (is_vertical ? scene.grid.y : scene.grid.x).cells;
  constexpr Index kMostCells = 100'000'000;  // so that an int can count the matrix's entries
  if (across.cells * columns > kMostCells) {
    throw InputError("domain.cell", fmt::format("at a fixed angle a period may have up to 1e8 cells, and this has "
                                                "{:.2g}; take a larger cell, or tilt the wave by boundaries.bloch",
                                                static_cast<double>(across.cells * columns)));
  }
  const bool is_wide = columns > kWidestForOrders * across.cells;
  constexpr Index kRowsAtOnce = 8;
  Index patterned = is_wide ? across.cells : 0;
  for (Index row = 0; columns > 1 && !is_wide && row < across.cells; row += kRowsAtOnce) {
    const Rect cells =
        is_vertical ? Rect{row, 0, row + kRowsAtOnce, columns} : Rect{0, row, columns, row + kRowsAtOnce};
    if (!scene.medium.only_material(cells)) patterned += kRowsAtOnce;
  }
  // In complex numbers: the fields and their orders; the entries and the eliminated fronts; the largest fronts.
  constexpr double kPerCell = 8, kPerUnknown = 25, kPerUnknownAndCut = 7, kFronts = 3;
  const auto unknowns = static_cast<double>(patterned * columns);
  const auto side = static_cast<double>(std::max<Index>(std::min(patterned, columns), 1));
  const double front = patterned == 0 ? 0 : is_wide ? 3 * side : 2 * static_cast<double>(columns) + side;
  return sizeof(Complex) * (kPerCell * static_cast<double>(across.cells * columns) +
                            unknowns * (kPerUnknown + kPerUnknownAndCut * std::log2(side)) + kFronts * front * front);
}

}  // namespace wavetile
