// The loops along a span of a band. A loop takes all the band's rows at once, which share their loads in registers.
#pragma once

#include "kernels/cpu/simd/vector_cell.h"

namespace wavetile::cpu {

enum class SpanLoop : std::uint8_t {
  kWholeStep,    // fluxes and z together, where no term is kNonlocal
  kFluxes,       // the fluxes alone
  kZFromFields,  // z alone, after the fluxes of the span and of the cell to its right
};

// `Real` is a Vector, or a RowStack whose rows divide `Rows`.
template <class Real, int Rows, SpanKind Kind>
class SpanLoops : SpanRows<Rows, Kind> {
  using Base = SpanRows<Rows, Kind>;
  using Base::address, Base::has;
  using Row = typename Real::Row;
  static constexpr int kStacks = Rows / Real::kRows;

 public:
  // `left_fields` is the ring's plane that holds the y fields just left of the span.
  template <SpanLoop Loop>
  static WAVETILE_INLINE void run(const TileWork& work, const Band& band, int first_row, const Span& span,
                                  int left_fields) {
    constexpr bool kFieldsAreFluxes = ((Kind.certain | Kind.possible) & kInPlaneTerms) == 0;
    SpanLoops loops(work, band, first_row, span);
    if constexpr (Loop == SpanLoop::kFluxes) {
      loops.fluxes();
    } else if constexpr (kFieldsAreFluxes && Real::kRows == 1) {
      loops.step_with_fluxes_as_fields();
    } else {
      loops.template z_from_fields<Loop == SpanLoop::kWholeStep>(left_fields);
    }
    *band.prefetches = loops.prefetches_;
  }

 private:
  WAVETILE_INLINE SpanLoops(const TileWork& work, const Band& band, int first_row, const Span& span)
      : Base(work, band.rows + first_row, span, band.step),
        begin_(span.begin),
        end_(span.end),
        prefetch_row_(band.prefetch_row),
        prefetches_(*band.prefetches) {}

  template <class Values = Real>
  [[nodiscard]] WAVETILE_INLINE auto cell(int r, Index x) const {
    return typename Base::template Cell<Values>(*this, r, x);
  }
  [[nodiscard]] WAVETILE_INLINE Real u_at(int r, Index x) const { return cell(r, x).load(YeeTerm::kU); }
  [[nodiscard]] WAVETILE_INLINE Real v_at(int r, Index x) const { return cell(r, x).load(YeeTerm::kV); }
  [[nodiscard]] WAVETILE_INLINE Real z_at(int r, Index x) const { return cell(r, x).load(YeeTerm::kZ); }
  // The values just left of the span, in the last lane.
  [[nodiscard]] WAVETILE_INLINE Real before_span(int r, int plane) const {
    return Real::of_rows([&](int row) __attribute__((always_inline)) { return Row(*address(row, plane, begin_ - 1)); },
                         r);
  }

  WAVETILE_INLINE void prefetch(Index x) {
    prefetch_line(prefetch_row_ + x);
    prefetches_.fetch_one();
  }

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

  // The fastest loop, in which each new flux stays in its register until the z that needs it.
  WAVETILE_INLINE void step_with_fluxes_as_fields() {
    Real v_before[Rows];  // for each row, the v of the row above in the vector to the left
#pragma GCC unroll 4
    for (int r = 0; r < Rows; ++r) v_before[r] = before_span(r + 1, ring_plane(YeeTerm::kV));
    for (Index x = begin_; x < end_; x += Real::kWidth) {
      prefetch(x);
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

  WAVETILE_INLINE void step_fluxes_at(Index x) const {
    Row z_lowest = cell<Row>(0, x).load(YeeTerm::kZ);
#pragma GCC unroll 4
    for (int r = 0; r < Rows; r += Real::kRows) {
      const Real z_above = z_at(r + 1, x);
      step_flux_vectors(r, x, below_of(z_above, z_lowest), z_above);
      z_lowest = top_of(z_above);
    }
  }

  WAVETILE_INLINE void fluxes() const {
    for (Index x = begin_; x < end_; x += Real::kWidth) step_fluxes_at(x);
  }

  template <class Values>
  [[nodiscard]] WAVETILE_INLINE FacePair<Values> coupled_x(int r, Index x) const {
    const auto here = cell<Values>(r, x);
    return coupled_fields(here, kAxisX,
                          FacePair<Values>{here.load(YeeTerm::kV), cell<Values>(r, x - 1).load(YeeTerm::kV)});
  }
  [[nodiscard]] WAVETILE_INLINE FacePair<Real> coupled_y(int r, Index x, Real u, Row u_below) const {
    return coupled_fields(cell(r, x), kAxisY, FacePair<Real>{u, below_of(u, u_below)});
  }

  // Steps z in one vector of each row, and returns the x field of the top row.
  WAVETILE_INLINE Row step_z_at(Index x, Real (&y_field_before)[kStacks]) const {
    Row u_below = cell<Row>(-1, x).load(YeeTerm::kU);
    Row u_below_right = cell<Row>(-1, x + 1).load(YeeTerm::kU);
    Row x_field_below = has(kInPlaneTerms) ? cell<Row>(-1, x).load(DiagonalTerm::kFieldX) : u_below;
    Row coupled_lowest = coupled_x<Row>(0, x).high;
#pragma GCC unroll 4
    for (int stack = 0; stack < kStacks; ++stack) {
      const int r = stack * Real::kRows;
      const Real u = u_at(r, x);
      const Real u_right = u_at(r, x + 1);
      const Real field_y = y_field(cell(r, x), v_at(r, x), coupled_y(r, x, u, u_below).high,
                                   coupled_y(r, x + 1, u_right, u_below_right).low);
      const FacePair<Real> above = coupled_x<Real>(r + 1, x);
      const Real field_x =
          whole_x_field(cell(r, x), x_field_from_below(cell(r, x), u, below_of(above.high, coupled_lowest)), above.low);
      step_z_vector(r, x, z_at(r, x), {field_x, below_of(field_x, x_field_below)},
                    {field_y, left_of(field_y, y_field_before[stack])});
      y_field_before[stack] = field_y;
      x_field_below = top_of(field_x);
      coupled_lowest = top_of(above.high);
      u_below = top_of(u);
      u_below_right = top_of(u_right);
    }
    return x_field_below;
  }

  // Leaves in the ring the x fields of the top row for the band above, and the last y fields for the span to the right.
  template <bool StepsFluxes>
  WAVETILE_INLINE void z_from_fields(int left_fields) {
    Real y_field_before[kStacks];  // in the vector to the left
#pragma GCC unroll 4
    for (int stack = 0; stack < kStacks; ++stack) y_field_before[stack] = before_span(stack * Real::kRows, left_fields);
    for (Index x = begin_; x < end_; x += Real::kWidth) {
      prefetch(x);
      if constexpr (StepsFluxes) step_fluxes_at(x);
      const Row top_x_field = step_z_at(x, y_field_before);
      if (has(kInPlaneTerms)) cell<Row>(Rows - 1, x).store(DiagonalTerm::kFieldX, top_x_field);
    }
    if (!has(kInPlaneTerms)) return;
#pragma GCC unroll 4
    for (int stack = 0; stack < kStacks; ++stack)
      cell(stack * Real::kRows, end_ - Real::kWidth).store(DiagonalTerm::kFieldY, y_field_before[stack]);
  }

  Index begin_, end_;
  const float* prefetch_row_;
  PrefetchQueue prefetches_;
};

}  // namespace wavetile::cpu
