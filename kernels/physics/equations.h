// The update equations as a whole: the list of their terms, and the order in which a step applies them to a cell.
//
// The host's layout, the CPU's ring and the GPU's registers and scratch rows all take their planes from the lists here.
// The GPU's stepper, the CPU's vector loops and the readout all call the four stages below. What remains for a device
// is to bring in the values of neighbouring cells, and to provide a `Cell` with these members:
//
//   has(features)                     whether any of those features must be computed here
//   load(plane), store(plane, value)  the cell's value in a plane that a term declares
//   above(rows)                       the Cell that many rows higher
//   aspect()                          (dx / dy)²
//   pml(axis, points)                 the PmlCoefficients
//   drive(plane)                      what the sources add in this step to the change of u or v, or to the curl for z
//   has_poles(side)                   whether there may be poles on the z field, or on the in-plane fields
//   pole_history(side, axis)          the change of their polarization that follows from their state alone (poles.h)
//   step_z_poles(sum)                 steps the z field's poles, if there are any, from z before + z after
//   step_in_plane_poles(axis, sums)   steps the in-plane poles of this row and those above, one row for each sum
//   kSumsDispersiveFieldsFirst        see plus_dispersive_fields()
//
// A Cell needs only the members that its stages use. To a vector or a GPU thread it stands for
// several cells of a row.
#pragma once

#include "kernels/physics/corners.h"
#include "kernels/physics/curl.h"
#include "kernels/physics/in_plane_medium.h"
#include "kernels/physics/loss.h"
#include "kernels/physics/pml.h"
#include "kernels/physics/poles.h"
#include "kernels/physics/surface.h"
#include "kernels/physics/tensor.h"
#include "kernels/physics/widening.h"

namespace wavetile {

// Every term but Yee's and the poles is in one of these three lists. Checkpoints depend on the order of the terms that
// have state, so those must not change places.
using RegisterTerms =
    TermList<PmlXTerm, PmlYTerm, DiagonalTerm, CrossTerm, LossTerm, CornerTerm>;  // in every GPU class
using ScratchTerms = TermList<InPlaneMediumTerm, SurfaceTerm>;                    // a GPU may keep them in scratch rows
using ReadoutTerms = TermList<WideningTerm>;                                      // no pass reads them

using SteppedTerms = JoinedTerms<RegisterTerms, ScratchTerms>;
using PagedTerms = JoinedTerms<SteppedTerms, ReadoutTerms>;

// Sources add to some cells, and probes record some cells at every step. Both have slots (grid_tables.h), not planes.
inline constexpr Features kDrive = 1U << 9;
inline constexpr Features kProbes = 1U << 10;
inline constexpr Features kSlots = kDrive | kProbes;

inline constexpr Features kZPoles = kSinglePole | kPoles;
inline constexpr Features kZMedia = kLoss | kZPoles;
// Without any of these, the in-plane fields are equal to their fluxes.
inline constexpr Features kInPlaneTerms = SteppedTerms::kInPlaneFeatures;
inline constexpr Features kEveryFeature = SteppedTerms::kFeatures | kZPoles | kSlots;
static_assert(SteppedTerms::kHasDistinctFeatures && kEveryFeature == SteppedTerms::kFeatures + kZPoles + kSlots,
              "two features have the same bit");

// Stage 1: the fluxes.

// The features that stages 1 and 2 may look at. A CPU has a faster loop for cells with none of them.
inline constexpr Features kFluxFeatures = kEveryFeature & ~(kTensor | kCorners | kZMedia | kProbes);

template <class Real>
struct FluxStep {
  Real u, v;    // after the step
  Real du, dv;  // their changes
};

// Steps the u of one cell and the v of the same or another. `du` and `dv` come from u_change() and v_change().
template <class Cell, class Real>
WAVETILE_INLINE FluxStep<Real> step_fluxes(const Cell& at_u, const Cell& at_v, Real du, Real dv) {
  if (at_v.has(kPmlX)) dv = PmlXTerm::stretch(at_v, PmlPoints::kFaces, dv);
  if (at_u.has(kPmlY)) du = PmlYTerm::stretch(at_u, PmlPoints::kFaces, du);
  if (at_u.has(kDrive)) {
    du = du + at_u.drive(YeeTerm::kU);
    dv = dv + at_v.drive(YeeTerm::kV);
  }
  const FluxStep<Real> step{at_u.load(YeeTerm::kU) + du, at_v.load(YeeTerm::kV) + dv, du, dv};
  at_u.store(YeeTerm::kU, step.u);
  at_v.store(YeeTerm::kV, step.v);
  return step;
}

// Stage 2: the media that the fluxes drive. After it, the device steps its surface elements.

// Takes the changes of the flux along `axis` in `Rows` rows from `lowest` up, and uses that array as scratch.
template <class Cell, class Real, int Rows>
WAVETILE_INLINE void step_in_plane_media(const Cell& lowest, int axis, Real (&changes)[Rows]) {
  WAVETILE_UNROLL
  for (int r = 0; r < Rows; ++r) {
    if (lowest.has(kSurface)) lowest.above(r).store(on_axis(SurfaceTerm::kChangeU, axis), changes[r]);
  }
  if (lowest.has(kInPlaneMedia)) InPlaneMediumTerm::step(lowest, axis, changes);
}

// Stage 3: the in-plane fields, from the new fluxes.

// What the centre of `cell` adds to the field along `axis` on two of its faces, from the `other` flux on the other two.
// A face takes `high` from its own cell and `low` from the next: those are the `coupled` arguments below, which are
// read only where the cell has kCoupling.
template <class Cell, class Real>
WAVETILE_INLINE FacePair<Real> coupled_fields(const Cell& cell, int axis, FacePair<Real> other) {
  const Real cross = cell.has(kCross) ? CrossTerm::at_centre(cell, other) : Real(0.0F);
  if (!cell.has(kCorners)) return {cross, cross};
  return CornerTerm::at_centre(cell, axis, other, {cross, cross}, cell.has(kCross));
}

template <class Cell, class Real>
WAVETILE_INLINE Real plus_each_dispersive_field(const Cell& cell, int axis, Real field) {
  if (cell.has(kInPlaneMedia)) field = field + cell.load(on_axis(InPlaneMediumTerm::kFieldX, axis));
  if (cell.has(kSurface)) field = field + cell.load(on_axis(SurfaceTerm::kFieldX, axis));
  return field;
}

// A pass adds these fields one by one, and the readout adds their sum. Changing either order would change the last
// bits of results.
template <class Cell, class Real>
WAVETILE_INLINE Real plus_dispersive_fields(const Cell& cell, int axis, Real field) {
  if constexpr (Cell::kSumsDispersiveFieldsFirst) return field + plus_each_dispersive_field(cell, axis, Real(-0.0F));
  return plus_each_dispersive_field(cell, axis, field);
}

// The x field comes in two parts, because on a GPU the cell above may belong to another warp.
template <class Cell, class Real>
WAVETILE_INLINE Real x_field_from_below(const Cell& cell, Real u, Real coupled_here) {
  Real field = u;
  if (cell.has(kCoupling)) {
    field = mul_add(cell.load(DiagonalTerm::kInverseX), u, coupled_here);
  } else if (cell.has(kInverse)) {
    field = DiagonalTerm::field(cell, kAxisX, u);
  }
  return plus_dispersive_fields(cell, kAxisX, field);
}

template <class Cell, class Real>
WAVETILE_INLINE Real whole_x_field(const Cell& cell, Real from_below, Real coupled_above) {
  return cell.has(kCoupling) ? from_below + coupled_above : from_below;
}

template <class Cell, class Real>
WAVETILE_INLINE Real y_field(const Cell& cell, Real v, Real coupled_here, Real coupled_right) {
  Real field = v;
  if (cell.has(kCoupling)) {
    field = mul_add(cell.aspect(), coupled_here + coupled_right, DiagonalTerm::field(cell, kAxisY, v));
  } else if (cell.has(kInverse)) {
    field = DiagonalTerm::field(cell, kAxisY, v);
  }
  return plus_dispersive_fields(cell, kAxisY, field);
}

// Stage 4: the z field.

// Steps the cell's `z` from the in-plane fields on its four faces, and returns the new value.
template <class Cell, class Real>
WAVETILE_INLINE Real step_z_field(const Cell& cell, Real z, FacePair<Real> field_x, FacePair<Real> field_y) {
  Real across_x = field_y.high - field_y.low;
  Real across_y = field_x.high - field_x.low;
  if (cell.has(kPmlX)) across_x = PmlXTerm::stretch(cell, PmlPoints::kCentres, across_x);
  if (cell.has(kPmlY)) across_y = PmlYTerm::stretch(cell, PmlPoints::kCentres, across_y);
  Real curl = curl_of(across_x, across_y, cell.aspect());
  if (cell.has(kDrive)) curl = curl + cell.drive(YeeTerm::kZ);
  if (cell.has_poles(PoleSide::kZ)) curl = curl - cell.pole_history(PoleSide::kZ, 0);
  if (cell.has(kLoss)) curl = LossTerm::subtract(cell, curl, z);
  const Real after = next_field(z, curl, cell.load(YeeTerm::kUpdate));
  cell.store(YeeTerm::kZ, after);
  cell.step_z_poles(z + after);
  return after;
}

}  // namespace wavetile
