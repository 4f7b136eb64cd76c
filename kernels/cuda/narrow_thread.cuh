// One cell of a narrow grid in the registers of one GPU thread.
#pragma once

#include <type_traits>

#include "kernels/narrow/stored_cell.h"

namespace wavetile {

// With these, Parts<float> is the `Real` (kernels/physics/arithmetic.h) of a thread in a Bloch run. A coefficient is
// the same in both parts, which the compiler sees, so it takes one register.
struct alignas(8) BothParts : Parts<float> {
  BothParts() = default;
  WAVETILE_INLINE explicit BothParts(float value) : Parts{value, value} {}
  WAVETILE_INLINE BothParts(float first, float second) : Parts{first, second} {}
};

WAVETILE_INLINE BothParts operator+(BothParts a, BothParts b) { return {a.real + b.real, a.imaginary + b.imaginary}; }
WAVETILE_INLINE BothParts operator-(BothParts a, BothParts b) { return {a.real - b.real, a.imaginary - b.imaginary}; }
WAVETILE_INLINE BothParts operator*(BothParts a, BothParts b) { return {a.real * b.real, a.imaginary * b.imaginary}; }
WAVETILE_INLINE BothParts operator-(BothParts a) { return {-a.real, -a.imaginary}; }
WAVETILE_INLINE BothParts mul_add(BothParts a, BothParts b, BothParts c) {
  return {fmaf(a.real, b.real, c.real), fmaf(a.imaginary, b.imaginary, c.imaginary)};
}

namespace cuda {

template <class Real>
inline constexpr int kPartsOf = std::is_same_v<Real, float> ? 1 : 2;

// `part_size` floats lie between the two parts in memory.
__device__ __forceinline__ void load_parts(float& value, const float* from, Index /*part_size*/) { value = *from; }
__device__ __forceinline__ void load_parts(BothParts& value, const float* from, Index part_size) {
  value = {from[0], from[part_size]};
}
__device__ __forceinline__ void store_parts(float value, float* to, Index /*part_size*/) { *to = value; }
__device__ __forceinline__ void store_parts(BothParts value, float* to, Index part_size) {
  to[0] = value.real;
  to[part_size] = value.imaginary;
}
__device__ __forceinline__ bool is_finite(float value) { return isfinite(value); }
__device__ __forceinline__ bool is_finite(BothParts value) { return isfinite(value.real) && isfinite(value.imaginary); }
__device__ __forceinline__ float with_phase(float value, Phase /*phase*/) { return value; }
__device__ __forceinline__ BothParts with_phase(BothParts value, Phase phase) {
  const Parts<float> image = rotated(value, phase);
  return {image.real, image.imaginary};
}

// A pole on the z field (one component) or on the in-plane fields (two).
template <class Real, int Components>
struct ThreadPole {
  PoleConstants shared;
  float strengths[Components];
  PoleState<Real> states[Components];

  [[nodiscard]] WAVETILE_INLINE PoleConstants constants() const { return shared; }
  [[nodiscard]] WAVETILE_INLINE Real strength(int axis) const { return Real(strengths[axis]); }
  [[nodiscard]] WAVETILE_INLINE PoleState<Real> state(int axis) const { return states[axis]; }
  WAVETILE_INLINE void set_state(int axis, PoleState<Real> state) { states[axis] = state; }

  // Calls visit(value, its offset in a part of the state).
  template <class Visit>
  WAVETILE_INLINE void visit_state(const StoredCell& stored, const PagedArray& array, Visit visit) {
    WAVETILE_UNROLL
    for (int axis = 0; axis < Components; ++axis) {
      visit(states[axis].current, stored.state_offset(array, PoleTerm::kCurrent * Components + axis));
      if (!shared.has_polarization()) continue;
      visit(states[axis].polarization, stored.state_offset(array, PoleTerm::kPolarization * Components + axis));
    }
  }
};

// The poles that have any strength in a cell. The first few are in registers, and the others in local memory.
inline constexpr int kNearPoles = 4, kFarPoles = 12;

// What has a variable index, and so lies in local memory. As a member it would take all of ThreadValues there.
template <class Real, int Components>
struct FarValues {
  ThreadPole<Real, Components == 0 ? 1 : Components> poles[kFarPoles];
  float element_states[kPartsOf<Real>][kMostCellElementState];  // for each part
};

// `Components` is that of the problem's poles. It is 0 if there are no poles, no in-plane media and no elements.
template <class Real, int Components>
struct ThreadValues {
  using Pole = ThreadPole<Real, Components == 0 ? 1 : Components>;

  Real planes[NarrowPlanes::kPlanes];
  Features features;
  int pole_count;
  int near_poles_stepped;       // 0, 1 or kNearPoles, and the same in the whole warp
  Pole near_poles[kNearPoles];  // those beyond pole_count are all zero
  CellElements elements;
  FarValues<Real, Components>* far;
};

// The cell as the equations see it. It computes all the `Certain` features, and those in `Possible` that it has. A
// step waits for the slowest warp, for which a branch costs more than a neutral term.
template <class Real, int Components, Features Certain, Features Possible>
class ThreadCell : public NarrowCell<ThreadCell<Real, Components, Certain, Possible>, Real> {
 public:
  WAVETILE_INLINE ThreadCell(const GridTables& tables, ThreadValues<Real, Components>& values)
      : tables_(tables), values_(values) {}

  [[nodiscard]] WAVETILE_INLINE bool has(Features wanted) const {
    return (Certain & wanted) != 0 || (Possible & values_.features & wanted) != 0;
  }
  [[nodiscard]] WAVETILE_INLINE bool has_poles(PoleSide side) const {
    return side == PoleSide::kInPlane || has(kZPoles);
  }
  [[nodiscard]] WAVETILE_INLINE Real aspect() const { return Real(tables_.aspect); }
  [[nodiscard]] WAVETILE_INLINE Real value(int index) const { return values_.planes[index]; }
  WAVETILE_INLINE void set(int index, Real value) const { values_.planes[index] = value; }

  WAVETILE_INLINE void step_elements(Real du, Real dv) const {
    const auto step = [&](int part, float u_change, float v_change) {
      return values_.elements.step(tables_, values_.far->element_states[part], u_change, v_change);
    };
    if constexpr (std::is_same_v<Real, float>) {
      const CellElements::Fields fields = step(0, du, dv);
      this->store(SurfaceTerm::kFieldX, fields.x);
      this->store(SurfaceTerm::kFieldY, fields.y);
    } else {
      const CellElements::Fields real = step(0, du.real, dv.real), imaginary = step(1, du.imaginary, dv.imaginary);
      this->store(SurfaceTerm::kFieldX, Real(real.x, imaginary.x));
      this->store(SurfaceTerm::kFieldY, Real(real.y, imaginary.y));
    }
  }

  template <class Visit>
  WAVETILE_INLINE void for_each_pole(PoleSide /*side*/, Visit visit) const {
    if (values_.near_poles_stepped == 0) return;
    visit(values_.near_poles[0]);
    if (values_.near_poles_stepped == 1) return;
    WAVETILE_UNROLL
    for (int n = 1; n < kNearPoles; ++n) visit(values_.near_poles[n]);
#pragma unroll 1
    for (int n = kNearPoles; n < values_.pole_count; ++n) visit(values_.far->poles[n - kNearPoles]);
  }

 private:
  const GridTables& tables_;
  ThreadValues<Real, Components>& values_;
};

}  // namespace cuda
}  // namespace wavetile
