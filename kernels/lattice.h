// Evenly spaced cells of a rectangle.
#pragma once

#include "kernels/rect.h"

namespace wavetile {

// Every `stride`-th cell of `cells` along each axis, from its lowest corner on.
struct Lattice {
  Rect cells;
  Index stride = 1;

  [[nodiscard]] constexpr Index columns() const { return cells.empty() ? 0 : ceil_div(cells.width(), stride); }
  [[nodiscard]] constexpr Index rows() const { return cells.empty() ? 0 : ceil_div(cells.height(), stride); }
  [[nodiscard]] constexpr Index count() const { return columns() * rows(); }
  // The cell of a column or a row, and the column or row of a cell.
  [[nodiscard]] constexpr Index x(Index column) const { return cells.x0 + column * stride; }
  [[nodiscard]] constexpr Index y(Index row) const { return cells.y0 + row * stride; }
  [[nodiscard]] constexpr Index column_at(Index x) const { return ceil_div(x - cells.x0, stride); }
  [[nodiscard]] constexpr Index row_at(Index y) const { return ceil_div(y - cells.y0, stride); }
  // Those of its cells that are in `to`.
  [[nodiscard]] constexpr Lattice clipped(const Rect& to) const {
    const Rect shared = cells.clipped(to);
    return {{x(column_at(shared.x0)), y(row_at(shared.y0)), shared.x1, shared.y1}, stride};
  }
  // The columns and rows that a clipped() part of it takes.
  [[nodiscard]] constexpr Rect places_of(const Lattice& part) const {
    const Index column = column_at(part.cells.x0), row = row_at(part.cells.y0);
    return {column, row, column + part.columns(), row + part.rows()};
  }
};

}  // namespace wavetile
