// The loops along a span. The arithmetic is in kernels/physics/equations.h; these loops bring in each cell's
// neighbours, which one row hands to the next in registers.
#pragma once

#include "kernels/cpu/simd/vector_cell.h"

namespace wavetile::cpu {

enum class SpanLoop : std::uint8_t {
  kWholeStep,    // fluxes and z together, where the in-plane fields are their fluxes
  kFluxes,       // the fluxes alone
  kZFromFields,  // z alone, after the fluxes of the span and of the cell to its right
};

template <class Real, int Rows, Features Certain, Features Possible>
class SpanLoops : SpanRows<Real, Rows, Certain, Possible> {
  using Base = SpanRows<Real, Rows, Certain, Possible>;
  using Base::address, Base::cell, Base::has;

 public:
  // `left_fields` is the ring's plane that holds the y fields just left of the span.
  template <SpanLoop Loop>
  static WAVETILE_INLINE void run(const TileWork& work, const Band& band, int first_row, Span span, int left_fields) {
    const SpanLoops loops(work, band, first_row, span);
    if constexpr (Loop == SpanLoop::kWholeStep) loops.whole_step();
    if constexpr (Loop == SpanLoop::kFluxes) loops.fluxes();
    if constexpr (Loop == SpanLoop::kZFromFields) loops.z_from_fields(left_fields);
  }

 private:
  WAVETILE_INLINE SpanLoops(const TileWork& work, const Band& band, int first_row, Span span)
      : Base(work, band.rows + first_row, span.features, band.step),
        begin_(span.begin),
        end_(span.end),
        prefetch_row_(band.prefetch_row) {}

  [[nodiscard]] WAVETILE_INLINE Real u_at(int r, Index x) const { return cell(r, x).load(YeeTerm::kU); }
  [[nodiscard]] WAVETILE_INLINE Real v_at(int r, Index x) const { return cell(r, x).load(YeeTerm::kV); }
  [[nodiscard]] WAVETILE_INLINE Real z_at(int r, Index x) const { return cell(r, x).load(YeeTerm::kZ); }

  // Steps the u of row r and the v of the row above.
  WAVETILE_INLINE FluxStep<Real> step_flux_vectors(int r, Index x, Real z, Real z_above) const {
    const FluxStep<Real> step =
        step_fluxes(cell(r, x), cell(r + 1, x), u_change(z, z_above), v_change(z_above, z_at(r + 1, x + 1)));
    Real du[] = {step.du}, dv[] = {step.dv};
    step_in_plane_media(cell(r, x), kAxisX, du);
    step_in_plane_media(cell(r + 1, x), kAxisY, dv);
    return step;
  }

  WAVETILE_INLINE void step_z_vector(int r, Index x, Real z, FacePair<Real> field_x, FacePair<Real> field_y) const {
    const Real after = step_z_field(cell(r, x), z, field_x, field_y);
    if (has(kProbes)) cell(r, x).record(field_x.high, field_y.high, after);
  }

  WAVETILE_INLINE void whole_step() const {
    Real v_before[Rows];  // for each row, the v of the row above in the vector to the left
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r) v_before[r] = Real(*address(r + 1, ring_plane(YeeTerm::kV), begin_ - 1));
    for (Index x = begin_; x < end_; x += Real::kWidth) {
      prefetch_line(prefetch_row_ + x);
      Real u_below = u_at(-1, x);
      Real z = z_at(0, x);
      Real v = v_at(0, x);
      Real v_left = v_at(0, x - 1);
#pragma GCC unroll 4
      for (int r = 0; r < Rows; ++r) {
        const Real z_above = z_at(r + 1, x);
        const FluxStep<Real> next = step_flux_vectors(r, x, z, z_above);
        step_z_vector(r, x, z, {next.u, u_below}, {v, v_left});
        u_below = next.u;
        z = z_above;
        v = next.v;
        v_left = left_of(next.v, v_before[r]);
        v_before[r] = next.v;
      }
    }
  }

  WAVETILE_INLINE void fluxes() const {
    for (Index x = begin_; x < end_; x += Real::kWidth) {
      Real z = z_at(0, x);
#pragma GCC unroll 4
      for (int r = 0; r < Rows; ++r) {
        const Real z_above = z_at(r + 1, x);
        step_flux_vectors(r, x, z, z_above);
        z = z_above;
      }
    }
  }

  [[nodiscard]] WAVETILE_INLINE FacePair<Real> coupled_x(int r, Index x) const {
    return coupled_fields(cell(r, x), kAxisX, FacePair<Real>{v_at(r, x), v_at(r, x - 1)});
  }
  [[nodiscard]] WAVETILE_INLINE FacePair<Real> coupled_y(int r, Index x, FacePair<Real> u) const {
    return coupled_fields(cell(r, x), kAxisY, u);
  }

  // Leaves in the ring the x fields of the top row for the band above, and the last y fields for the span to the right.
  WAVETILE_INLINE void z_from_fields(int left_fields) const {
    Real y_field_before[Rows];  // in the vector to the left
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r) y_field_before[r] = Real(*address(r, left_fields, begin_ - 1));
    for (Index x = begin_; x < end_; x += Real::kWidth) {
      prefetch_line(prefetch_row_ + x);
      Real x_field_below = cell(-1, x).load(DiagonalTerm::kFieldX);
      Real u_below = u_at(-1, x);
      Real u_below_right = u_at(-1, x + 1);
      FacePair<Real> coupled = coupled_x(0, x);
#pragma GCC unroll 4
      for (int r = 0; r < Rows; ++r) {
        const Real u = u_at(r, x);
        const Real u_right = u_at(r, x + 1);
        const Real from_below = x_field_from_below(cell(r, x), u, coupled.high);
        const Real field_y = y_field(cell(r, x), v_at(r, x), coupled_y(r, x, {u, u_below}).high,
                                     coupled_y(r, x + 1, {u_right, u_below_right}).low);
        coupled = coupled_x(r + 1, x);
        const Real field_x = whole_x_field(cell(r, x), from_below, coupled.low);
        step_z_vector(r, x, z_at(r, x), {field_x, x_field_below}, {field_y, left_of(field_y, y_field_before[r])});
        y_field_before[r] = field_y;
        x_field_below = field_x;
        u_below = u;
        u_below_right = u_right;
      }
      cell(Rows - 1, x).store(DiagonalTerm::kFieldX, x_field_below);
    }
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r) cell(r, end_ - Real::kWidth).store(DiagonalTerm::kFieldY, y_field_before[r]);
  }

  Index begin_, end_;
  const float* prefetch_row_;
};

}  // namespace wavetile::cpu
