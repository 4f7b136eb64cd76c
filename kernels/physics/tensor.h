// The in-plane fields from their fluxes, through a tensor of inverse permittivity (for Hz) or permeability (for Ez).
//
// The diagonal is on the faces, with the fluxes. The off-diagonal "cross" term is at the cells' centres, where it joins
// the u on two faces to the v on the other two. That makes the operator symmetric, which stability requires (Werner and
// Cary, "A stable FDTD algorithm for non-diagonal, anisotropic dielectrics", J. Comput. Phys., 2007).
#pragma once

#include "kernels/physics/curl.h"

namespace wavetile {

inline constexpr Features kInverse = 1U << 2;
inline constexpr Features kCross = 1U << 3;
inline constexpr Features kTensor = kInverse | kCross;
inline constexpr Features kCorners = 1U << 11;  // see corners.h
// The terms that couple u to v.
inline constexpr Features kCoupling = kCross | kCorners;

// The diagonal of the tensor, relative to the background's.
struct DiagonalTerm : Term {
  static constexpr Features kFeature = kInverse;
  static constexpr Features kAlsoReadBy = kCoupling;
  static constexpr bool kIsInPlane = true;
  static constexpr float kNeutral = 1;

  // The finished in-plane fields, which a CPU passes from one band or span to the next.
  enum Work : std::uint8_t { kFieldX, kFieldY, kWorks };
  enum Coefficient : std::uint8_t { kInverseX, kInverseY, kCoefficients };

  template <class Cell, class Real>
  static WAVETILE_INLINE Real field(const Cell& cell, int axis, Real flux) {
    return cell.load(on_axis(kInverseX, axis)) * flux;
  }
};

// The off-diagonal element.
struct CrossTerm : Term {
  static constexpr Features kFeature = kCross;
  static constexpr bool kIsInPlane = true;

  // A quarter of the element, times dy / dx.
  enum Coefficient : std::uint8_t { kOffDiagonal, kCoefficients };

  // What the centre of `cell` adds to the field on two of its faces, from the flux on the other two.
  template <class Cell, class Real>
  static WAVETILE_INLINE Real at_centre(const Cell& cell, FacePair<Real> other) {
    return cell.load(kOffDiagonal) * (other.high + other.low);
  }
};

}  // namespace wavetile
