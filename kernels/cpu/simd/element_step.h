// One step of the surface elements in a band of rows, after the band's fluxes and before its z.
#pragma once

#include "kernels/cpu/simd/element_lists.h"
#include "kernels/cpu/simd/pole_loops.h"

namespace wavetile::cpu {

// One vector of a group's elements, as a Cell for InPlaneMediumTerm. An element is such a medium with one component.
template <class Real>
class ElementCell {
 public:
  // It stands for up to `count` elements from `first` on.
  WAVETILE_INLINE ElementCell(const ElementGroup& group, float* states, int first, int count)
      : planes_{states + first, group.coefficients + first, group.stride, count, group.poles, 0, group.pole_count} {}

  [[nodiscard]] WAVETILE_INLINE ElementCell above(int /*rows*/) const { return *this; }
  [[nodiscard]] WAVETILE_INLINE Real load(InPlaneMediumTerm::State /*field*/) const { return planes_.state(0); }
  [[nodiscard]] WAVETILE_INLINE Real load(InPlaneMediumTerm::Coefficient plane) const {
    return planes_.coefficient(plane == InPlaneMediumTerm::kUpdateX ? ElementGroup::kUpdate : ElementGroup::kLoss);
  }
  WAVETILE_INLINE void store(InPlaneMediumTerm::State /*field*/, Real values) const { planes_.set_state(0, values); }

  [[nodiscard]] static WAVETILE_INLINE bool has_poles(PoleSide /*side*/) { return true; }
  [[nodiscard]] WAVETILE_INLINE Real pole_history(PoleSide /*side*/, int /*axis*/) const {
    return sum_of_histories<Real>(planes_);
  }
  WAVETILE_INLINE void step_in_plane_poles(int /*axis*/, const Real (&sums)[1]) const { step_poles(planes_, sums[0]); }

 private:
  // The elements' planes, with the members that pole_loops.h needs.
  struct Planes {
    float* states;
    const float* coefficients;
    Index stride;
    int count;
    const PoleConstants* poles;
    Index first, end;

    [[nodiscard]] WAVETILE_INLINE Real state(Index plane) const { return Real::load(states + plane * stride); }
    [[nodiscard]] WAVETILE_INLINE Real coefficient(Index plane) const {
      return Real::load(coefficients + plane * stride);
    }
    WAVETILE_INLINE void set_state(Index plane, Real values) const {
      values.store_first(count, states + plane * stride);
    }

    [[nodiscard]] WAVETILE_INLINE PoleConstants constants(Index n) const { return poles[n]; }
    [[nodiscard]] WAVETILE_INLINE Real load(Index n, PoleTerm::State plane) const {
      return state(Element::pole_offset(static_cast<int>(n), plane));
    }
    [[nodiscard]] WAVETILE_INLINE Real load(Index n, PoleTerm::Coefficient /*strength*/) const {
      return coefficient(ElementGroup::kStrengths + n);
    }
    WAVETILE_INLINE void store(Index n, PoleTerm::State plane, Real values) const {
      set_state(Element::pole_offset(static_cast<int>(n), plane), values);
    }
  };

  Planes planes_;
};

template <class Real>
WAVETILE_INLINE void step_group(const TileWork& work, const Band& band, const ElementGroup group) {
  const int row = band.y - work.elements->first_row;
  const int first = group.row_starts[row], end = group.row_starts[row + band.count];
  float* states = work.element_states + group.state;
  float* changes = states + group.change_plane() * group.stride;
  const float* ring = work.ring;
  const auto width = static_cast<unsigned>(band.end - band.begin);
  for (int n = first, begin = band.begin; n < end; ++n) {
    const ElementInput& input = group.inputs[n];
    const float change = mul_add(input.u_weight, ring[input.u_change], input.v_weight * ring[input.v_change]);
    // Outside the band's columns the ring holds whatever was there last.
    changes[n] = static_cast<unsigned>(input.column - begin) < width ? change : 0;
  }
  for (int n = first; n < end; n += Real::kWidth) {
    Real change[] = {Real::load(changes + n)};
    InPlaneMediumTerm::step(ElementCell<Real>(group, states, n, end - n), kAxisX, change);
  }
}

// Steps the band's elements, and sums their fields on its faces.
template <class Real>
[[gnu::noinline]] void step_elements(const TileWork& work, const Band& band) {
  const ElementLists lists = *work.elements;
  for (const ElementGroup& group : lists.groups) step_group<Real>(work, band, group);
  const float aspect = work.aspect;
  const std::int32_t* starts = lists.row_starts + (band.y - lists.first_row);
  for (int n = starts[0]; n < starts[band.count]; ++n) {
    const SurfacePoint& point = lists.points[n];
    const int column = point.x - work.left;
    if (column < band.begin || column >= band.end) continue;
    band.rows[point.y - band.y][on_axis(SurfaceTerm::kFieldX, point.axis)][column] =
        surface_field(point, lists.weights, work.element_states, aspect);
  }
}

}  // namespace wavetile::cpu
