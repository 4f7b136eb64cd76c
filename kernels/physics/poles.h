// Debye, Drude and Lorentz poles as auxiliary differential equations, stepped by the trapezoidal rule.
//
// Over one step a pole's polarization changes by δP = history + strength × S, where S is the sum of the field before
// and after the step, and the history follows from the pole's state alone. loss.h solves that for the new field, and
// solver/plan/stepped_media.cpp derives the constants.
#pragma once

#include "kernels/physics/term.h"

namespace wavetile {

// The problem's only pole on the z field, if it needs no polarization plane. A CPU has a faster loop for it.
inline constexpr Features kSinglePole = 1U << 5;
// Poles on the z field in any other problem. Those on the in-plane fields belong to the feature kInPlaneMedia.
inline constexpr Features kPoles = 1U << 6;

// Whether a pole acts on the z field or on both in-plane fields.
enum class PoleSide : std::uint8_t { kZ, kInPlane };

// What is the same in every cell that has the pole.
struct PoleConstants {
  float damping = 0;
  float restoring = 0;  // nonzero only for a Lorentz pole
  float inertia = 0;  // 1 for a Drude or Lorentz pole, 0 for a Debye pole, any number for a pair with complex residues

  // Without a restoring force nothing depends on P, so P is not stored.
  [[nodiscard]] WAVETILE_INLINE bool has_polarization() const { return restoring != 0; }
  bool operator==(const PoleConstants&) const = default;
};

// The planes of one pole. A pole on the in-plane fields has each of them twice, for x and then for y. The number of
// poles is known only at run time, so each device loops over them in its own way, with the functions below.
struct PoleTerm : Term {
  enum State : std::uint8_t { kCurrent, kPolarization, kStates };
  enum Coefficient : std::uint8_t { kStrength, kCoefficients };

  static int stored_states(PoleConstants pole) { return pole.has_polarization() ? kStates : kPolarization; }
};

// Where a device that steps a tile keeps a plane of the tile's n-th pole, counted from the first pole's first plane.
// `components` is 2 if any pole of the problem is on the in-plane fields, and otherwise 1.
template <class Plane>
WAVETILE_INLINE constexpr int pole_plane_index(int n, Plane plane, int components) {
  using Planes = TermList<PoleTerm>;
  return (n * Planes::kPlanes + Planes::index_of(plane)) * components;
}
// How many planes that many poles take there.
WAVETILE_INLINE constexpr int planes_of_poles(int poles, int components) {
  return poles * TermList<PoleTerm>::kPlanes * components;
}

// For a pair with complex residues these belong to an auxiliary oscillator, and P is a linear combination of the two.
template <class Real>
struct PoleState {
  Real current;       // the polarization current, dt ∂P/∂t; for a Debye pole, P itself
  Real polarization;  // P
};

// The damping and restoring forces. `has_polarization` is an argument so that a kernel can make it a constant. It may
// be true for any pole.
template <class Real>
WAVETILE_INLINE Real force_on(PoleState<Real> state, PoleConstants pole, bool has_polarization) {
  const Real friction = Real(-pole.damping) * state.current;
  return has_polarization ? mul_add(Real(-pole.restoring), state.polarization, friction) : friction;
}

// The part of the coming step's δP that does not depend on the field.
template <class Real>
WAVETILE_INLINE Real pole_history(PoleState<Real> state, PoleConstants pole, bool has_polarization) {
  return mul_add(Real(pole.inertia), state.current, force_on(state, pole, has_polarization));
}

// The state after a step. `field_sum` is S.
template <class Real>
WAVETILE_INLINE PoleState<Real> next_pole(PoleState<Real> state, Real field_sum, Real strength, PoleConstants pole,
                                          bool has_polarization) {
  const Real impulse = mul_add(strength, field_sum, force_on(state, pole, has_polarization));
  return {mul_add(Real(has_polarization && pole.has_polarization() ? 2 : 1 + pole.inertia), impulse, state.current),
          has_polarization ? state.polarization + (state.current + impulse) : state.polarization};
}

}  // namespace wavetile
