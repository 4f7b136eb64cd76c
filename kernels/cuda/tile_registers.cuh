// The planes of a tile that a thread holds for itself, in registers or in its own quads of shared memory, and how they
// are loaded from memory and stored back.
#pragma once

#include <cuda_pipeline.h>

#include <type_traits>

#include "kernels/cuda/tile_place.cuh"

namespace wavetile::cuda {

// A thread's four cells of one row. Every index is a constant once the loops are unrolled, so the planes that a class
// does not use take no registers.
struct CellRow {
  using Planes = JoinedTerms<TermList<YeeTerm>, HeldTerms>;

  template <class Plane>
  __device__ __forceinline__ Quad& operator[](Plane plane) {
    return quads[Planes::index_of(plane)];
  }
  template <class Plane>
  __device__ __forceinline__ const Quad& operator[](Plane plane) const {
    return quads[Planes::index_of(plane)];
  }

  Quad quads[Planes::kPlanes];
  PoleState<Quad> poles[kMostHeldPoles][2];
  Quad strengths[kMostHeldPoles][2];
};

template <class Shape>
struct TileRegisters {
  using Place = TilePlace<Shape>;
  static constexpr int kRows = Shape::kRows;

  __device__ __forceinline__ explicit TileRegisters(const Place& place) : thread_(place.thread) {}

  // Whether the registers of the next tile can be staged in shared memory while this one steps.
  static __device__ __forceinline__ bool can_stage(const PassArguments& arguments) {
    return Shape::kMayStage && arguments.shared_rows >= kStagingRows;
  }

  // Calls visit(register, offset in the state, whether it is stored there) for each of a row's planes that are stored.
  template <class Row, class Visit>
  static __device__ __forceinline__ void for_each_state(const Place& place, int r, Row& row, Visit visit) {
    for_each_dense_state([&](auto plane) { visit(row[plane], place.site(r).dense(plane), true); });
    for_each_paged_state(place, r, row, visit);
  }

  // Starts the asynchronous copy of one row's registers to shared memory.
  __device__ __forceinline__ void stage_row(const Place& place, int r, bool is_bare) const {
    CellRow unused;
    int plane = Shape::kSharedPlanes;
    for_each_input(place, r, is_bare, unused, [&](Quad& /*values*/, const float* from) {
      if (plane < Shape::kSharedPlanes + Shape::kStagedInputs)
        __pipeline_memcpy_async(&shared_quad(plane++, r), from, sizeof(Quad));
    });
  }

  // Brings a tile's scalar coefficients to L2.
  static __device__ __forceinline__ void prefetch(const Place& place) {
    CellRow unused;
    for_each_coefficient<Home::kScalar>(
        place, 0, false, unused, [](Quad& /*values*/, int /*plane*/, const float* from) { prefetch_to_l2(from); });
  }

  // Starts to load the coefficients that are not kept in each row's registers.
  __device__ __forceinline__ void begin_load(const Place& place, bool is_useful, bool is_bare) {
    if constexpr (Shape::kSharedPlanes > 0) __pipeline_commit();  // the staged rows
    if (!is_useful) return;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      for_each_coefficient<Home::kShared>(place, r, is_bare, rows[r],
                                          [&](Quad& /*values*/, int plane, const float* from) {
                                            __pipeline_memcpy_async(&shared_quad(plane, r), from, sizeof(Quad));
                                          });
    }
  }

  // Loads the registers, from shared memory if the tile `is_staged`.
  __device__ __forceinline__ void load(const Place& place, bool is_staged, bool is_useful, bool is_bare) {
    __pipeline_commit();
    if (Shape::kMayStage && is_staged) {
      for_each_row_input(place, is_bare, [](Quad& values, int n, int, const float* from) {
        if (n >= Shape::kStagedInputs) values = load_quad(from);
      });
      __pipeline_wait_prior(Shape::kSharedPlanes > 0 ? 1 : 0);
      for_each_row_input(place, is_bare, [&](Quad& values, int n, int r, const float*) {
        if (n < Shape::kStagedInputs) values = shared_quad(Shape::kSharedPlanes + n, r);
      });
    } else if (is_useful) {
      for_each_row_input(place, is_bare, [](Quad& values, int, int, const float* from) { values = load_quad(from); });
    } else {
      for_each_row_input(place, is_bare, [](Quad& values, int, int, const float*) { values = Quad(0); });
    }
    for_each_coefficient<Home::kScalar>(
        place, 0, false, rows[0], [](Quad& values, int /*plane*/, const float* from) { values = Quad(__ldg(from)); });
#pragma unroll
    for (int n = 0; n < Shape::kHeldPoles; ++n) {
      const PoleConstants& pole = place.held_pole(n).constants;
      poles[n] = {in_uniform_register(pole.damping), in_uniform_register(pole.restoring),
                  in_uniform_register(pole.inertia)};
    }
  }

  // Stores the tile's own cells, and not its halo.
  __device__ __forceinline__ void store(const Place& place, bool is_bare) const {
    const Index plane_size = place.frame().plane_size();
    float* to = place.site(0).dense(0).in(place.to());
#pragma unroll
    for (int r = 0; r < kRows; ++r, to += place.frame().width) {
      asm volatile("" : "+l"(to));  // keeps the compiler from computing each row's address from scratch
      __builtin_assume(__isGlobal(to));
      if (!place.owns(r)) continue;
      for_each_dense_state([&](auto plane) { store_quad(to + plane * plane_size, rows[r][plane]); });
      if (is_bare) continue;
      for_each_paged_state(place, r, rows[r], [&](const Quad& values, QuadOffset offset, bool exists) {
        if (exists) store_quad(offset.in(place.to()), values);
      });
    }
  }

  // Reports a z field that is not finite, unless another thread has done so.
  __device__ __forceinline__ void check_overflow(const Place& place) const {
    const Pass& pass = place.arguments.pass;
    Quad zero_or_nan(0);  // 0 × z is NaN if z is not finite
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (place.owns(r)) zero_or_nan = mul_add(Quad(0), rows[r][YeeTerm::kZ], zero_or_nan);
    }
    if (isnan(zero_or_nan.a + zero_or_nan.b + zero_or_nan.c + zero_or_nan.d) &&
        atomicExch(&pass.overflow->found, 1) == 0) {
      pass.overflow->x = place.x;
      pass.overflow->y = max(place.first_y, place.tile.y0);
      pass.overflow->step = pass.first_step + place.steps_before() + pass.steps;
    }
  }

  // The value of one of CellRow's planes in row r, wherever it is kept.
  template <class Plane>
  __device__ __forceinline__ Quad value(int r, Plane plane) const {
    if constexpr (CellRow::Planes::kIsState<Plane>) {
      return rows[r][plane];
    } else if constexpr (std::is_same_v<Plane, YeeTerm::Coefficient>) {
      return coefficient<Shape::kUpdateHome>(r, Shape::kUpdatePlane, rows[r][plane], rows[0][plane]);
    } else {
      return coefficient<Shape::template kHomeOf<kFeatureOf<Plane>>>(r, Shape::template kTermPlane<Plane> + plane,
                                                                     rows[r][plane], rows[0][plane]);
    }
  }
  __device__ __forceinline__ Quad strength(int r, int n, int axis) const {
    return coefficient<Shape::kStrengthHome>(r, strength_plane(n, axis), rows[r].strengths[n][axis],
                                             rows[0].strengths[n][axis]);
  }

  CellRow rows[kRows];
  PoleConstants poles[kMostHeldPoles];

 private:
  template <class Plane, class... Terms>
  static constexpr Features feature_in(TermList<Terms...> /*terms*/) {
    return ((std::is_same_v<Plane, typename Terms::Coefficient> ? Terms::kFeature : 0) | ...);
  }
  template <class Plane>
  static constexpr Features kFeatureOf = feature_in<Plane>(HeldTerms{});

  __device__ __forceinline__ Quad& shared_quad(int plane, int r) const {
    return shared_rows()[plane * kRows + r][thread_];
  }
  static __device__ __forceinline__ int strength_plane(int n, int axis) {
    return Shape::kStrengthPlane + n * Shape::kPoleAxes + axis;
  }

  template <Home Where>
  __device__ __forceinline__ Quad coefficient(int r, int shared_plane, const Quad& in_row,
                                              const Quad& in_first_row) const {
    if constexpr (Where == Home::kShared) return shared_quad(shared_plane, r);
    return Where == Home::kScalar ? in_first_row : in_row;
  }

  // z comes first because a step needs it first.
  template <class Visit>
  static __device__ __forceinline__ void for_each_dense_state(Visit visit) {
    visit(YeeTerm::kZ);
    visit(YeeTerm::kU);
    visit(YeeTerm::kV);
  }

  // A plane that the tile's pole does not have is loaded from a page of zeros.
  template <class Row, class Visit>
  static __device__ __forceinline__ void for_each_paged_state(const Place& place, int r, Row& row, Visit visit) {
    const QuadSite site = place.site(r);
    HeldTerms::for_each([&]<class T>(T) {
      if constexpr ((T::kFeature & Shape::kHeld) != 0 && T::kStates > 0) {
        const PagedArray& array = place.arguments.tables.template array<T>();
        const unsigned page = site.page(array);
#pragma unroll
        for (int plane = 0; plane < T::kStates; ++plane) {
          visit(row[static_cast<typename T::State>(plane)], site.state(array, page, T::kStates, plane), page != 0);
        }
      }
    });
#pragma unroll
    for (int n = 0; n < Shape::kHeldPoles; ++n) {
      const PoleArray& pole = place.held_pole(n);
      const unsigned page = site.page(pole.array);
#pragma unroll
      for (int axis = 0; axis < Shape::kPoleAxes; ++axis) {
        visit(row.poles[n][axis].current, site.state(pole.array, page, pole.array.state_planes, axis), page != 0);
        if constexpr (Shape::kHasPolarization) {
          const bool is_stored = pole.constants.has_polarization();
          const int first = is_stored ? PoleTerm::kPolarization * Shape::kPoleAxes : 0;
          visit(row.poles[n][axis].polarization,
                site.state(pole.array, page, is_stored ? pole.array.state_planes : 0, first + axis),
                page != 0 && is_stored);
        }
      }
    }
  }

  // Calls visit(register, plane in shared memory, address) for each of a row's coefficients that has this home. A
  // scalar is read at the tile's first cell.
  template <Home Where, class Visit>
  static __device__ __forceinline__ void for_each_coefficient(const Place& place, int r, bool is_bare, CellRow& row,
                                                              Visit visit) {
    const GridTables& tables = place.arguments.tables;
    const QuadSite site =
        Where == Home::kScalar ? QuadSite(place.frame(), place.tile.x0, place.tile.y0) : place.site(r);
    if constexpr (Shape::kUpdateHome == Where)
      visit(row[YeeTerm::kUpdate], Shape::kUpdatePlane, site.dense(0).in(tables.update));
    if (is_bare) return;
    HeldTerms::for_each([&]<class T>(T) {
      if constexpr ((T::kFeature & Shape::kHeld) != 0 && T::kCoefficients > 0 &&
                    Shape::template kHomeOf<T::kFeature> == Where) {
        const float* first = site.coefficient(tables.array<T>(), T::kCoefficients, 0);
#pragma unroll
        for (int plane = 0; plane < T::kCoefficients; ++plane) {
          visit(row[static_cast<typename T::Coefficient>(plane)], Shape::template kTermPlane<T> + plane,
                first + plane * kPageCells);
        }
      }
    });
    if constexpr (Shape::kStrengthHome == Where) {
#pragma unroll
      for (int n = 0; n < Shape::kHeldPoles; ++n) {
        const float* first = site.coefficient(place.held_pole(n).array, Shape::kPoleAxes, 0);
#pragma unroll
        for (int axis = 0; axis < Shape::kPoleAxes; ++axis) {
          visit(row.strengths[n][axis], strength_plane(n, axis), first + axis * kPageCells);
        }
      }
    }
  }

  // Calls visit(register, address) for each plane that a row has in registers of its own.
  template <class Visit>
  static __device__ __forceinline__ void for_each_input(const Place& place, int r, bool is_bare, CellRow& row,
                                                        Visit visit) {
    const auto state = [&](Quad& values, QuadOffset offset, bool) { visit(values, offset.in(place.from())); };
    const auto coefficient = [&](Quad& values, int, const float* from) { visit(values, from); };
    for_each_dense_state([&](auto plane) { state(row[plane], place.site(r).dense(plane), true); });
    for_each_coefficient<Home::kRegisters>(place, r, is_bare, row, coefficient);
    if (!is_bare) for_each_paged_state(place, r, row, state);
  }

  // Calls visit(register, its number among the row's inputs, row, address) for those of every row.
  template <class Visit>
  __device__ __forceinline__ void for_each_row_input(const Place& place, bool is_bare, Visit visit) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      int n = 0;
      for_each_input(place, r, is_bare, rows[r], [&](Quad& values, const float* from) { visit(values, n++, r, from); });
    }
  }

  unsigned thread_;
};

}  // namespace wavetile::cuda
