// The CPU's `Cell`, through which the equations of kernels/physics reach one vector of cells in the ring, or a stack of
// such vectors.
#pragma once

#include "kernels/cpu/simd/pole_loops.h"
#include "kernels/cpu/simd/ring_row.h"
#include "kernels/cpu/simd/row_slots.h"
#include "kernels/cpu/simd/row_stack.h"
#include "kernels/cpu/simd/vector.h"

namespace wavetile::cpu {

// What a loop is compiled for. Its spans have every feature in `certain`, and say at run time which of the others in
// `possible` they have. The coefficients of a uniform span are not in the ring.
struct SpanKind {
  Features certain = 0, possible = 0;
  bool is_uniform = false;
};

// What a loop along a span needs to step the rows 0 to Rows - 1, which read the rows from -1 to Rows.
template <int Rows, SpanKind Kind>
class SpanRows {
  static constexpr bool kIsSinglePole = (Kind.certain & kSinglePole) != 0;

 public:
  WAVETILE_INLINE SpanRows(const TileWork& work, const RingRow* rows, const Span& span, int step)
      : aspect_(work.aspect),
        work_(work),
        tables_(*work.tables),
        rows_(rows),
        features_(span.features),
        step_(step),
        uniform_values_(Kind.is_uniform ? work.uniform_values + span.medium.uniform : nullptr),
        poles_(work.poles),
        single_pole_(kIsSinglePole ? work.poles[0] : PoleConstants{}),
        first_pole_(span.medium.first_pole),
        end_pole_(span.medium.end_pole),
        z_poles_(work.tile->z_poles) {
#pragma GCC unroll 6
    for (int r = -1; r <= Rows; ++r) planes_[r + 1] = rows[r].planes;
  }

  [[nodiscard]] WAVETILE_INLINE bool has(Features wanted) const {
    return (Kind.certain & wanted) != 0 || (Kind.possible & features_ & wanted) != 0;
  }
  // `index` is from ring_plane() or ring_pole_plane().
  [[nodiscard]] WAVETILE_INLINE float* address(int r, Index index, Index x) const {
    return planes_[r + 1] + (index * kPitch + x);
  }

  // The Cell of kernels/physics/equations.h: the cells from column `x` on, in as many rows from `r` up as a Real holds.
  template <class Real>
  class Cell {
    using Row = typename Real::Row;

   public:
    static constexpr bool kSumsDispersiveFieldsFirst = false;

    WAVETILE_INLINE Cell(const SpanRows& span, int r, Index x) : span_(span), r_(r), x_(x) {}

    [[nodiscard]] WAVETILE_INLINE bool has(Features wanted) const { return span_.has(wanted); }
    template <class Plane>
    [[nodiscard]] WAVETILE_INLINE Real load(Plane plane) const {
      return load_at<Plane>(ring_plane(plane));
    }
    template <class Plane>
    WAVETILE_INLINE void store(Plane plane, Real values) const {
      store_at(ring_plane(plane), values);
    }

    [[nodiscard]] WAVETILE_INLINE Cell above(int rows) const { return {span_, r_ + rows, x_}; }
    [[nodiscard]] WAVETILE_INLINE Real aspect() const { return Real(span_.aspect_); }

    [[nodiscard]] WAVETILE_INLINE PmlCoefficients<Real> pml(int axis, PmlPoints points) const {
      const PmlTable& table = (axis == kAxisX ? tables().pml_x : tables().pml_y).at(points);
      return {along(axis, table.scale), along(axis, table.decay), along(axis, table.coupling)};
    }

    [[nodiscard]] WAVETILE_INLINE Real drive(YeeTerm::State plane) const {
      if (plane != YeeTerm::kZ && !work().pass->drives_fluxes) return Real();
      return Real::of_rows([&](int r) __attribute__((always_inline)) {
        return drive_of_row<Row>(work(), span_.step_, plane, column(), y(r));
      });
    }

    WAVETILE_INLINE void record(Real field_x, Real field_y, Real z) const {
      for_each_row(z, [&](int r, Row z_of_row) __attribute__((always_inline)) {
        record_row<Row>(work(), span_.step_, column(), y(r), field_x.row(r), field_y.row(r), z_of_row);
      });
    }

    // In-plane poles have no feature of their own, and the loops over them do nothing where there are none.
    [[nodiscard]] WAVETILE_INLINE bool has_poles(PoleSide side) const {
      return side == PoleSide::kInPlane || has(kZPoles);
    }
    [[nodiscard]] WAVETILE_INLINE Real pole_history(PoleSide side, int axis) const {
      return sum_of_histories<Real>(poles(side, axis));
    }
    WAVETILE_INLINE void step_z_poles(Real sum) const {
      if (has(kZPoles)) step_poles(poles(PoleSide::kZ, 0), sum);
    }
    WAVETILE_INLINE void step_in_plane_poles(int axis, const Real (&sums)[1]) const {
      step_poles(poles(PoleSide::kInPlane, axis), sums[0]);
    }

   private:
    // One component of the span's poles on one side, for pole_loops.h.
    struct Poles {
      const Cell& cell;
      PoleSide side;
      int axis;
      Index first, end;

      [[nodiscard]] WAVETILE_INLINE PoleConstants constants(Index n) const {
        if (!kIsSinglePole) return cell.span_.poles_[n];
        return {.damping = cell.span_.single_pole_.damping, .inertia = cell.span_.single_pole_.inertia};
      }
      template <class Plane>
      [[nodiscard]] WAVETILE_INLINE Real load(Index n, Plane plane) const {
        return cell.template load_at<Plane>(index_of(n, plane));
      }
      WAVETILE_INLINE void store(Index n, PoleTerm::State plane, Real values) const {
        cell.store_at(index_of(n, plane), values);
      }
      template <class Plane>
      [[nodiscard]] WAVETILE_INLINE Index index_of(Index n, Plane plane) const {
        return ring_pole_plane(0, plane, side) + axis + n * planes_of_poles(1, 2);
      }
    };

    [[nodiscard]] WAVETILE_INLINE Poles poles(PoleSide side, int axis) const {
      const int first = span_.first_pole_, end = span_.end_pole_, split = span_.z_poles_;
      if (kIsSinglePole) return {*this, side, axis, 0, 1};
      if (side == PoleSide::kZ) return {*this, side, axis, first, end < split ? end : split};
      return {*this, side, axis, first > split ? first : split, end};
    }

    template <class Plane>
    [[nodiscard]] WAVETILE_INLINE Real load_at(Index index) const {
      if constexpr (Kind.is_uniform && requires { Plane::kCoefficients; }) {
        return Real(span_.uniform_values_[index]);
      } else {
        return Real::of_rows(
            [&](int r) __attribute__((always_inline)) { return Row::load(span_.address(r_ + r, index, x_)); });
      }
    }
    WAVETILE_INLINE void store_at(Index index, Real values) const {
      for_each_row(values,
                   [&](int r, Row row) __attribute__((always_inline)) { row.store(span_.address(r_ + r, index, x_)); });
    }
    // The values of a table that has one for each column, or one for each row.
    [[nodiscard]] WAVETILE_INLINE Real along(int axis, const float* table) const {
      return Real::of_rows([&](int r) __attribute__((always_inline)) {
        return axis == kAxisX ? Row::load(table + column()) : Row(table[y(r)]);
      });
    }

    [[nodiscard]] WAVETILE_INLINE const TileWork& work() const { return span_.work_; }
    [[nodiscard]] WAVETILE_INLINE const GridTables& tables() const { return span_.tables_; }
    // Places in the frame.
    [[nodiscard]] WAVETILE_INLINE Index column() const { return work().left + x_; }
    [[nodiscard]] WAVETILE_INLINE int y(int r) const { return span_.rows_[r_ + r].y; }

    const SpanRows& span_;
    int r_;
    Index x_;
  };

 private:
  // The values here are copies, because the compiler must assume that a store to the ring may change the originals.
  float aspect_;
  const TileWork& work_;
  const GridTables& tables_;
  const RingRow* rows_;
  Features features_;
  int step_;
  const float* uniform_values_;
  const PoleConstants* poles_;
  PoleConstants single_pole_;
  int first_pole_, end_pole_, z_poles_;
  float* planes_[Rows + 2];
};

}  // namespace wavetile::cpu
