// The surface elements that lines can step: those that act on the two faces of one cell. A flat surface has no others.
#pragma once

#include "kernels/storage/grid_tables.h"

namespace wavetile {

// The most floats of state that one cell's elements may have.
inline constexpr int kMostCellElementState = 32;

// One cell's elements. Their states lie side by side.
struct CellElements {
  const Element* first = nullptr;
  int count = 0;

  [[nodiscard]] WAVETILE_INLINE int state_size() const {
    return count == 0 ? 0 : static_cast<int>(first[count - 1].state - first->state) + first[count - 1].state_size();
  }

  struct Fields {
    float x, y;
  };
  // Takes their `state` through a step in which the fluxes changed by `du` and `dv`, and returns what they add to the
  // fields. The sums are those of surface_field().
  [[nodiscard]] WAVETILE_INLINE Fields step(const GridTables& tables, float* state, float du, float dv) const {
    Fields sum{0, 0};
    for (const Element* element = first; element != first + count; state += element->state_size(), ++element) {
      advance_element(*element, tables.element_poles + element->first_pole, state, du, dv);
      sum = {mul_add(element->u_weight, *state, sum.x), mul_add(element->v_weight, *state, sum.y)};
    }
    return {sum.x, tables.aspect * sum.y};
  }
};

}  // namespace wavetile
