// One step of a cell of a narrow grid, for both devices.
//
// The step has four stages. Each reads two planes of the cell's neighbours, one along x and one along y, and a device
// must have finished a stage in those neighbours before it begins the next in the cell.
#pragma once

#include "kernels/narrow/narrow_runner.h"

namespace wavetile {

// The planes that a narrow grid has besides those of the equations' terms.
struct NarrowTerm : Term {
  // The coupled_fields() of the cell's centre, and this step's drive.
  enum Work : std::uint8_t { kHighX, kHighY, kLowX, kLowY, kDriveU, kDriveV, kDriveZ, kWorks };
  // The three PmlCoefficients, for two axes and two PmlPoints.
  enum Coefficient : std::uint8_t { kPmlProfiles = 0, kCoefficients = 12 };

  static WAVETILE_INLINE constexpr Coefficient pml_plane(int axis, PmlPoints points, int n) {
    return static_cast<Coefficient>((2 * axis + static_cast<int>(points)) * 3 + n);
  }
  // For kPlaneU, kPlaneV or kPlaneZ.
  static WAVETILE_INLINE constexpr Work drive_plane(int plane) { return static_cast<Work>(kDriveU + plane); }
};

using NarrowPlanes = JoinedTerms<TermList<YeeTerm, NarrowTerm>, SteppedTerms>;

template <class Plane>
WAVETILE_INLINE constexpr int narrow_plane(Plane plane) {
  return NarrowPlanes::index_of(plane);
}

// The plane whose values the record takes, for kPlaneU, kPlaneV or kPlaneZ.
WAVETILE_INLINE constexpr int recorded_plane(int plane) {
  return plane == kPlaneZ ? narrow_plane(YeeTerm::kZ) : narrow_plane(on_axis(DiagonalTerm::kFieldX, plane));
}

// The middle two are needed only by cells with kCoupling. The others find their fields with their fluxes.
enum class NarrowStage : std::uint8_t { kFluxes, kCentres, kFields, kZField };

// Whether a stage reads the neighbours to the right and above, or else those to the left and below.
WAVETILE_INLINE constexpr bool reads_high_side(NarrowStage stage) {
  return stage == NarrowStage::kFluxes || stage == NarrowStage::kFields;
}

// The plane that a stage reads in the neighbour along `axis`.
WAVETILE_INLINE constexpr int plane_read_by(NarrowStage stage, int axis) {
  const int other = 1 - axis;
  switch (stage) {
    case NarrowStage::kFluxes:
      return narrow_plane(YeeTerm::kZ);
    case NarrowStage::kCentres:
      return narrow_plane(on_axis(YeeTerm::kU, other));
    case NarrowStage::kFields:
      return narrow_plane(on_axis(NarrowTerm::kLowX, other));
    default:
      return narrow_plane(on_axis(DiagonalTerm::kFieldX, other));
  }
}

// The real and the imaginary part of the fields of a Bloch run.
template <class Real>
struct Parts {
  Real real, imaginary;
};

template <class Real>
WAVETILE_INLINE Parts<Real> rotated(Parts<Real> value, Phase phase) {
  const Real cosine(phase.cosine), sine(phase.sine);
  return {cosine * value.real - sine * value.imaginary, sine * value.real + cosine * value.imaginary};
}

// The base of a device's `Cell` (kernels/physics/equations.h). It leaves these members to the device:
//
//   has(), has_poles(), aspect()
//   value(index), set(index, value)  the cell's value in a plane of NarrowPlanes
//   step_elements(du, dv)            steps its CellElements, and stores their fields in the planes of SurfaceTerm
//   for_each_pole(side, visit)       calls visit(pole) in the poles' order. A pole has constants(), strength(axis),
//                                    state(axis) and set_state(axis, state).
template <class Cell, class Real>
class NarrowCell {
 public:
  static constexpr bool kSumsDispersiveFieldsFirst = false;

  // Takes what the neighbours along x and y have in their plane_read_by() the stage.
  template <NarrowStage Stage>
  WAVETILE_INLINE void step(Real along_x, Real along_y) const {
    if constexpr (Stage == NarrowStage::kFluxes) step_flux_pair(along_x, along_y);
    if constexpr (Stage == NarrowStage::kCentres) couple(along_x, along_y);
    if constexpr (Stage == NarrowStage::kFields) {
      find_fields({load(NarrowTerm::kHighX), along_y}, {load(NarrowTerm::kHighY), along_x});
    }
    if constexpr (Stage == NarrowStage::kZField) {
      step_z_field<Cell, Real>(cell(), load(YeeTerm::kZ), {load(DiagonalTerm::kFieldX), along_y},
                               {load(DiagonalTerm::kFieldY), along_x});
    }
  }

  template <class Plane>
  [[nodiscard]] WAVETILE_INLINE Real load(Plane plane) const {
    return cell().value(narrow_plane(plane));
  }
  template <class Plane>
  WAVETILE_INLINE void store(Plane plane, Real value) const {
    cell().set(narrow_plane(plane), value);
  }
  // The equations are given one row at a time.
  [[nodiscard]] WAVETILE_INLINE const Cell& above(int /*rows*/) const { return cell(); }

  [[nodiscard]] WAVETILE_INLINE PmlCoefficients<Real> pml(int axis, PmlPoints points) const {
    return {load(NarrowTerm::pml_plane(axis, points, 0)), load(NarrowTerm::pml_plane(axis, points, 1)),
            load(NarrowTerm::pml_plane(axis, points, 2))};
  }
  [[nodiscard]] WAVETILE_INLINE Real drive(YeeTerm::State plane) const { return load(NarrowTerm::drive_plane(plane)); }

  [[nodiscard]] WAVETILE_INLINE Real pole_history(PoleSide side, int axis) const {
    Real sum(0.0F);
    cell().for_each_pole(side, [&](const auto& pole) {
      const PoleConstants constants = pole.constants();
      sum = sum + wavetile::pole_history(pole.state(axis), constants, constants.has_polarization());
    });
    return sum;
  }
  WAVETILE_INLINE void step_z_poles(Real sum) const {
    if (cell().has_poles(PoleSide::kZ)) step_poles(PoleSide::kZ, 0, sum);
  }
  WAVETILE_INLINE void step_in_plane_poles(int axis, const Real (&sums)[1]) const {
    step_poles(PoleSide::kInPlane, axis, sums[0]);
  }

 private:
  friend Cell;
  NarrowCell() = default;

  // What the centres of a face's own cell and of the next one add to its field.
  struct Coupled {
    Real here, next;
  };

  [[nodiscard]] WAVETILE_INLINE const Cell& cell() const { return static_cast<const Cell&>(*this); }

  WAVETILE_INLINE void step_flux_pair(Real z_right, Real z_above) const {
    const Real z = load(YeeTerm::kZ);
    const FluxStep<Real> step = step_fluxes(cell(), cell(), u_change(z, z_above), v_change(z, z_right));
    Real du[] = {step.du}, dv[] = {step.dv};
    step_in_plane_media(cell(), kAxisX, du);
    step_in_plane_media(cell(), kAxisY, dv);
    if (cell().has(kSurface)) cell().step_elements(step.du, step.dv);
    const Coupled none{Real(0.0F), Real(0.0F)};
    if (cell().has(kInPlaneTerms) && !cell().has(kCoupling)) find_fields(none, none, step.u, step.v);
  }

  WAVETILE_INLINE void couple(Real v_left, Real u_below) const {
    const FacePair<Real> x = coupled_fields<Cell, Real>(cell(), kAxisX, {load(YeeTerm::kV), v_left});
    const FacePair<Real> y = coupled_fields<Cell, Real>(cell(), kAxisY, {load(YeeTerm::kU), u_below});
    store(NarrowTerm::kHighX, x.high);
    store(NarrowTerm::kLowX, x.low);
    store(NarrowTerm::kHighY, y.high);
    store(NarrowTerm::kLowY, y.low);
  }

  WAVETILE_INLINE void find_fields(Coupled x, Coupled y) const {
    find_fields(x, y, load(YeeTerm::kU), load(YeeTerm::kV));
  }
  WAVETILE_INLINE void find_fields(Coupled x, Coupled y, Real u, Real v) const {
    store(DiagonalTerm::kFieldX, whole_x_field(cell(), x_field_from_below(cell(), u, x.here), x.next));
    store(DiagonalTerm::kFieldY, y_field(cell(), v, y.here, y.next));
  }

  WAVETILE_INLINE void step_poles(PoleSide side, int axis, Real field_sum) const {
    cell().for_each_pole(side, [&](auto& pole) {
      const PoleConstants constants = pole.constants();
      pole.set_state(
          axis, next_pole(pole.state(axis), field_sum, pole.strength(axis), constants, constants.has_polarization()));
    });
  }
};

}  // namespace wavetile
