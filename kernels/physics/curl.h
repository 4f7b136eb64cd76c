// Faraday's and Ampère's laws on the Yee grid (Yee, IEEE Trans. Antennas Propag. 14, 302, 1966).
//
// Both polarizations share one set of equations, in these names:
//
//   z        the field along z, Ez or Hz, at the centre of a cell
//   u, v     the in-plane fluxes (B for Ez, -D for Hz), times dy / dt and dx / dt so that their update needs no
//            coefficient. u is on a cell's upper face and v on its right face.
//   fields   the in-plane fields (H for Ez, -E for Hz), scaled to equal u and v in the background medium
//   aspect   (dx / dy)²
//   δ        the change over one time step
#pragma once

#include "kernels/physics/term.h"

namespace wavetile {

// The planes that every cell has. They are stored densely, whereas all other terms are stored in pages.
struct YeeTerm : Term {
  enum State : std::uint8_t { kU, kV, kZ, kStates };
  // With no loss or pole, the update coefficient is (c dt / dx)² over the relative ε μ. It is 0 where z is held at
  // zero.
  enum Coefficient : std::uint8_t { kUpdate, kCoefficients };
};

// A flux or an in-plane field on two opposite faces of a cell.
template <class Real>
struct FacePair {
  Real high, low;
};

// δu = -dy ∂z/∂y
template <class Real>
WAVETILE_INLINE Real u_change(Real z, Real z_above) {
  return z - z_above;
}

// δv = dx ∂z/∂x
template <class Real>
WAVETILE_INLINE Real v_change(Real z, Real z_right) {
  return z_right - z;
}

// The z component of the curl, from the difference of the y field across x and that of the x field across y.
template <class Real>
WAVETILE_INLINE Real curl_of(Real across_x, Real across_y, Real aspect) {
  return mul_add(-aspect, across_y, across_x);
}

// A field after a step in which its flux changed by `curl`.
template <class Real>
WAVETILE_INLINE Real next_field(Real field, Real curl, Real update) {
  return mul_add(update, curl, field);
}

}  // namespace wavetile
