// The fitted mesh's triangles of constant permittivity (docs/surfaces.md), as a fixed local stencil.
//
// Such a triangle couples the u on one of its legs to the v on the other, and the legs meet at a cell's centre. So each
// centre has four coefficients, one for each corner of its cell, where the cross term of tensor.h has one for all four.
// Each serves from u to v and from v to u, which keeps the operator symmetric.
#pragma once

#include "kernels/physics/tensor.h"

namespace wavetile {

struct CornerTerm : Term {
  static constexpr Features kFeature = kCorners;
  static constexpr bool kIsInPlane = true;

  // Named for the u and the v that they couple, and in the units of CrossTerm's coefficient.
  enum Coefficient : std::uint8_t { kUpperRight, kUpperLeft, kLowerRight, kLowerLeft, kCoefficients };

  // Adds to `fields`, which are along `axis`, what the `other` flux gives them through the centre of `cell`. Without
  // `has_fields` they count as zero.
  template <class Cell, class Real>
  static WAVETILE_INLINE FacePair<Real> at_centre(const Cell& cell, int axis, FacePair<Real> other,
                                                  FacePair<Real> fields, bool has_fields) {
    const auto face = [&](Coefficient with_high, Coefficient with_low, Real field) {
      const Real low = has_fields ? mul_add(cell.load(with_low), other.low, field) : cell.load(with_low) * other.low;
      return mul_add(cell.load(with_high), other.high, low);
    };
    if (axis == kAxisX) return {face(kUpperRight, kUpperLeft, fields.high), face(kLowerRight, kLowerLeft, fields.low)};
    return {face(kUpperRight, kLowerRight, fields.high), face(kUpperLeft, kLowerLeft, fields.low)};
  }
};

}  // namespace wavetile
