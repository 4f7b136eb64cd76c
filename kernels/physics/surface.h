// Surface elements, which model dispersive surfaces that are oblique to the grid and the surfaces of good conductors.
//
// An element is a scalar medium, stepped as loss.h describes. Its flux is a weighted sum of one u and one v, and its
// field is added to the x and y fields on those two faces with the same weights, which keeps the operator symmetric.
// Elements are few, so they are kept in a list; docs/surfaces.md derives their weights.
#pragma once

#include <cstdint>

#include "kernels/physics/curl.h"
#include "kernels/physics/loss.h"
#include "kernels/physics/poles.h"

namespace wavetile {

inline constexpr Features kSurface = 1U << 8;

// The planes through which the elements meet the grid.
struct SurfaceTerm : Term {
  static constexpr Features kFeature = kSurface;
  static constexpr bool kIsInPlane = true;

  // δu and δv, which drive the elements.
  enum Work : std::uint8_t { kChangeU, kChangeV, kWorks };
  // What all elements together add to the in-plane fields.
  enum State : std::uint8_t { kFieldX, kFieldY, kStates };
};

struct alignas(16) ElementPole {
  PoleConstants constants;
  float strength = 0;
};

struct Element {
  std::int32_t x = 0, y = 0;      // the cell of its u
  std::int32_t v_x = 0, v_y = 0;  // the cell of its v
  float u_weight = 0, v_weight = 0;
  float update = 0, loss = 0;
  std::int32_t first_pole = 0, pole_count = 0;  // in GridTables::element_poles
  Index state = 0;                              // the offset of its state in one part of the grid's state

  // Its state is its field, and then each pole's current and polarization.
  [[nodiscard]] WAVETILE_INLINE int state_size() const { return 1 + PoleTerm::kStates * pole_count; }
  [[nodiscard]] static WAVETILE_INLINE int pole_offset(int pole, PoleTerm::State value) {
    return 1 + value + PoleTerm::kStates * pole;
  }
};

// Takes an element's `state` through one step, in which its two fluxes changed by `u_change` and `v_change`.
// poles[p] is its p-th ElementPole.
template <class Poles>
WAVETILE_INLINE void advance_element(const Element& element, Poles poles, float* state, float u_change,
                                     float v_change) {
  float history = 0;
  for (int p = 0; p < element.pole_count; ++p) {
    const PoleState<float> now{state[Element::pole_offset(p, PoleTerm::kCurrent)],
                               state[Element::pole_offset(p, PoleTerm::kPolarization)]};
    history = history + pole_history(now, poles[p].constants, true);
  }
  const float change = mul_add(element.u_weight, u_change, element.v_weight * v_change);
  const float before = state[0];
  state[0] = next_field(before, less_loss(change - history, before, element.loss), element.update);
  for (int p = 0; p < element.pole_count; ++p) {
    const ElementPole pole = poles[p];
    const bool has_polarization = pole.constants.has_polarization();
    float& current = state[Element::pole_offset(p, PoleTerm::kCurrent)];
    float& polarization = state[Element::pole_offset(p, PoleTerm::kPolarization)];
    const PoleState<float> next =
        next_pole<float>({current, polarization}, before + state[0], pole.strength, pole.constants, has_polarization);
    current = next.current;
    if (has_polarization) polarization = next.polarization;
  }
}

// One element's contribution to the field on one face.
struct alignas(8) ElementWeight {
  std::int32_t state = 0;  // the offset of the element's field in the tile's copy of its elements' states
  float weight = 0;
};

// A face to whose field some elements contribute.
struct SurfacePoint {
  std::int32_t x = 0, y = 0;
  std::int32_t axis = kAxisX;  // of the field
  std::int32_t weight_count = 0;
  Index first_weight = 0;
};

// What the elements add to the field on that face.
WAVETILE_INLINE float surface_field(const SurfacePoint& point, const ElementWeight* weights, const float* states,
                                    float aspect) {
  float sum = 0;
  for (Index n = point.first_weight; n < point.first_weight + point.weight_count; ++n) {
    sum = mul_add(weights[n].weight, states[weights[n].state], sum);
  }
  return point.axis == kAxisX ? sum : aspect * sum;
}

}  // namespace wavetile
