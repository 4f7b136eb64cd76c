// A tile's surface elements as the vector code sees them: a structure of arrays, with one element to each lane.
#pragma once

#include "kernels/cpu/simd/ring_row.h"

namespace wavetile::cpu {

// What drives one element.
struct ElementInput {
  std::int32_t u_change = 0, v_change = 0;  // their offsets in the ring
  float u_weight = 0, v_weight = 0;
  std::int32_t column = 0;
};

// Elements that have the same poles, sorted by row. Each of their planes takes `stride` floats, which leaves room for a
// whole vector from any element on.
struct ElementGroup {
  // The planes of the coefficients end with each pole's strength. Those of the state begin with an element's state as
  // Element orders it, and end with the change of its flux.
  enum Coefficient : std::uint8_t { kUpdate, kLoss, kStrengths };

  const PoleConstants* poles = nullptr;
  int pole_count = 0;
  Index stride = 0;
  const ElementInput* inputs = nullptr;
  const float* coefficients = nullptr;
  Index state = 0;  // the offset in TileWork::element_states
  const std::int32_t* row_starts = nullptr;

  [[nodiscard]] WAVETILE_INLINE int change_plane() const { return Element{.pole_count = pole_count}.state_size(); }
};

// Lists of row starts have an entry for each row from `first_row` up, and one for the end.
struct ElementLists {
  int first_row = 0;
  Items<ElementGroup> groups;
  const SurfacePoint* points = nullptr;
  const std::int32_t* row_starts = nullptr;  // of the points
  const ElementWeight* weights = nullptr;
};

}  // namespace wavetile::cpu
