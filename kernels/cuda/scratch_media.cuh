// The poles and the in-plane medium of a tile whose class takes any number of poles. They are kept in scratch rows
// (block_memory.cuh).
#pragma once

#include "kernels/cuda/tile_place.cuh"

namespace wavetile::cuda {

template <class Shape>
class ScratchMedia {
 public:
  static constexpr int kRows = Shape::kRows;

  __device__ __forceinline__ explicit ScratchMedia(const TilePlace<Shape>& place)
      : place_(place), spill_(spill_of_block(place.arguments)) {}

  // This thread's quads of one plane, by row.
  struct Quads {
    ScratchRow* rows;
    __device__ __forceinline__ Quad& operator[](int row) const { return rows[row][threadIdx.x]; }
  };
  template <class Plane>
  __device__ __forceinline__ Quads operator[](Plane plane) const {
    return quads_at(TermList<SurfaceTerm>::kPlanes + TermList<InPlaneMediumTerm>::index_of(plane));
  }

  // How many scratch rows the tile's planes take.
  __device__ __forceinline__ int taken_rows() const {
    return (first_pole_plane(Shape::kFeatures) + planes_of_poles(place_.tile.poles.count, tables().pole_components)) *
           kRows;
  }

  __device__ __forceinline__ void load_in_plane_medium() const {
    for (int axis = 0; axis < 2; ++axis) {
      Quad history[kRows];
      load_poles(PoleSide::kInPlane, axis, history);
      keep_history(axis, history);
    }
    const PagedArray& array = tables().template array<InPlaneMediumTerm>();
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int plane = 0; plane < InPlaneMediumTerm::kCoefficients; ++plane) {
        (*this)[static_cast<InPlaneMediumTerm::Coefficient>(plane)][r] = load_quad(place_.coefficient(array, plane, r));
      }
#pragma unroll
      for (int plane = 0; plane < InPlaneMediumTerm::kStates; ++plane) {
        (*this)[static_cast<InPlaneMediumTerm::State>(plane)][r] = load_quad(place_.state(array, plane, r));
      }
    }
  }
  __device__ __forceinline__ void store_in_plane_medium() const {
    for (int r = 0; r < kRows; ++r) {
      for (int plane = 0; plane < InPlaneMediumTerm::kStates && place_.owns(r); ++plane) {
        place_.store_state(tables().template array<InPlaneMediumTerm>(), plane, r,
                           (*this)[static_cast<InPlaneMediumTerm::State>(plane)][r]);
      }
    }
    for (int axis = 0; axis < 2; ++axis) store_poles(PoleSide::kInPlane, axis);
  }

  // Loads the poles of one field, and sets `history` to the sum of their histories for the first step.
  __device__ __forceinline__ void load_poles(PoleSide side, int axis, Quad (&history)[kRows]) const {
    for (Quad& sum : history) sum = Quad(0);
    for (int n = place_.tile.first_pole(side); n < place_.tile.end_pole(side); ++n) {
      const PoleArray pole = pole_of_tile(n);
      const bool has_polarization = pole.constants.has_polarization();
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const PoleState<Quad> state{
            load_quad(place_.state(pole.array, paged(PoleTerm::kCurrent, axis), r)),
            has_polarization ? load_quad(place_.state(pole.array, paged(PoleTerm::kPolarization, axis), r)) : Quad(0)};
        pole_quads(n, PoleTerm::kStrength, axis)[r] =
            load_quad(place_.coefficient(pole.array, paged(PoleTerm::kStrength, axis), r));
        pole_quads(n, PoleTerm::kCurrent, axis)[r] = state.current;
        pole_quads(n, PoleTerm::kPolarization, axis)[r] = state.polarization;
        history[r] = history[r] + pole_history(state, pole.constants, has_polarization);
      }
    }
  }

  // Takes the field's sum over the step in `sums`, and replaces it with the sum of the poles' histories for the next
  // step.
  __device__ __forceinline__ void step_poles(PoleSide side, int axis, Quad (&sums)[kRows]) const {
    Quad history[kRows];
    for (Quad& sum : history) sum = Quad(0);
    for (int n = place_.tile.first_pole(side); n < place_.tile.end_pole(side); ++n) {
      const PoleConstants pole = pole_of_tile(n).constants;
      if (pole.has_polarization()) {
        step_pole<true>(n, axis, pole, sums, history);
      } else {
        step_pole<false>(n, axis, pole, sums, history);
      }
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) sums[r] = history[r];
  }

  // Keeps the in-plane poles' history until the next step needs it.
  __device__ __forceinline__ void keep_history(int axis, const Quad (&history)[kRows]) const {
#pragma unroll
    for (int r = 0; r < kRows; ++r) (*this)[on_axis(InPlaneMediumTerm::kHistoryX, axis)][r] = history[r];
  }

  __device__ __forceinline__ void store_poles(PoleSide side, int axis) const {
    for (int n = place_.tile.first_pole(side); n < place_.tile.end_pole(side); ++n) {
      const PoleArray pole = pole_of_tile(n);
      for (int r = 0; r < kRows; ++r) {
        if (!place_.owns(r)) continue;
        const auto store_plane = [&](PoleTerm::State plane) {
          place_.store_state(pole.array, paged(plane, axis), r, pole_quads(n, plane, axis)[r]);
        };
        store_plane(PoleTerm::kCurrent);
        if (pole.constants.has_polarization()) store_plane(PoleTerm::kPolarization);
      }
    }
  }

 private:
  __device__ __forceinline__ const GridTables& tables() const { return place_.arguments.tables; }
  __device__ __forceinline__ Quads quads_at(int index) const {
    return {rows_of_plane(place_.arguments, spill_, index, kRows)};
  }

  __device__ __forceinline__ const PoleArray& pole_of_tile(int n) const {
    return tables().poles[place_.arguments.lists.poles[place_.tile.poles.first + n]];
  }
  // Which plane of a pole's paged array holds one component of a state or coefficient.
  __device__ __forceinline__ int paged(int plane, int axis) const { return plane * tables().pole_components + axis; }
  template <class Plane>
  __device__ __forceinline__ Quads pole_quads(int n, Plane plane, int axis) const {
    return quads_at(first_pole_plane(Shape::kFeatures) + pole_plane_index(n, plane, tables().pole_components) + axis);
  }

  template <bool HasPolarization>
  __device__ __forceinline__ void step_pole(int n, int axis, PoleConstants pole, const Quad (&sums)[kRows],
                                            Quad (&history)[kRows]) const {
    const Quads strength = pole_quads(n, PoleTerm::kStrength, axis);
    const Quads current = pole_quads(n, PoleTerm::kCurrent, axis);
    const Quads polarization = pole_quads(n, PoleTerm::kPolarization, axis);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const PoleState<Quad> next = next_pole<Quad>({current[r], HasPolarization ? polarization[r] : Quad(0)}, sums[r],
                                                   strength[r], pole, HasPolarization);
      current[r] = next.current;
      if (HasPolarization) polarization[r] = next.polarization;
      history[r] = history[r] + pole_history(next, pole, HasPolarization);
    }
  }

  const TilePlace<Shape>& place_;
  float* spill_;  // computed once, or the compiler would repeat that at each use in the loop over steps
};

}  // namespace wavetile::cuda
