// All that a thread holds of a tile while it steps, and the GPU's `Cell`, through which the equations reach it.
#pragma once

#include <type_traits>

#include "kernels/cuda/scratch_media.cuh"
#include "kernels/cuda/tile_pml.cuh"
#include "kernels/cuda/tile_registers.cuh"
#include "kernels/cuda/tile_slots.cuh"
#include "kernels/cuda/tile_surface.cuh"

namespace wavetile::cuda {

template <class Shape>
struct TileData {
  __device__ __forceinline__ explicit TileData(const TilePlace<Shape>& own_place)
      : place(own_place), media(own_place), surface(own_place), cells(own_place) {}

  // Whether the class can step any of the features, and this tile has any.
  __device__ __forceinline__ bool tile_has(Features features) const {
    return (Shape::kFeatures & features) != 0 && (place.tile.features & features) != 0;
  }
  // Whether the tile keeps any of these features in scratch rows.
  __device__ __forceinline__ bool has_in_scratch(Features features) const {
    return Shape::kUsesScratch && tile_has(features);
  }

  const TilePlace<Shape>& place;
  ScratchMedia<Shape> media;
  TileSurface<Shape> surface;
  TileRegisters<Shape> cells;
  // The sum of the histories of the z field's poles in scratch rows. Between a row's z step and the poles' step it
  // holds the field's sum instead.
  Quad z_history[Shape::kRows];
  // A resident tile has registers to spare for the PML's coefficients.
  std::conditional_t<Shape::kIsResident, PmlInRegisters<Shape>, PmlInSharedMemory<Shape>> pml;
  TileSlots<Shape> slots;
};

// The Cell of kernels/physics/equations.h: a thread's four cells in row `r` of its strip. `drives` is from
// TileSlots::drive(), and is read only if `MayBeDriven`. A bare cell has no optional term.
template <class Shape, bool MayBeDriven, bool IsBare>
struct QuadCell {
  static constexpr bool kSumsDispersiveFieldsFirst = false;

  TileData<Shape>& data;
  int r;
  const float* drives = nullptr;

  // Terms in registers are always computed, since a test would cost more than they do.
  __device__ __forceinline__ bool has(Features features) const {
    if (IsBare) return false;
    if (features == kDrive) return MayBeDriven && data.slots.is_driven(r);
    return (Shape::kHeld & features) != 0 || data.tile_has(features);
  }

  template <class Plane>
  __device__ __forceinline__ Quad load(Plane plane) const {
    if constexpr (kIsOf<SurfaceTerm, Plane> || kIsInScratch<Plane>) {
      return at(plane);
    } else {
      return data.cells.value(r, plane);
    }
  }
  template <class Plane>
  __device__ __forceinline__ void store(Plane plane, Quad values) const {
    at(plane) = values;
  }

  __device__ __forceinline__ QuadCell above(int rows) const { return {data, r + rows, drives}; }
  __device__ __forceinline__ Quad aspect() const { return Quad(data.place.arguments.tables.aspect); }
  __device__ __forceinline__ PmlCoefficients<Quad> pml(int axis, PmlPoints points) const {
    return axis == kAxisX ? data.pml.of_columns(data.place, points) : data.pml.of_row(data.place, points, r);
  }
  __device__ __forceinline__ Quad drive(YeeTerm::State plane) const { return data.slots.drive_of(drives, r, plane); }

  __device__ __forceinline__ bool has_poles(PoleSide side) const {
    if constexpr (!Shape::kUsesScratch) return !IsBare && Shape::kHeldPoles > 0 && side == Shape::kPoleSide;
    return side == PoleSide::kZ ? data.tile_has(kZPoles) : data.place.tile.poles.count > data.place.tile.z_poles;
  }
  __device__ __forceinline__ Quad pole_history(PoleSide side, int axis) const {
    if constexpr (Shape::kUsesScratch) {
      return side == PoleSide::kZ ? data.z_history[r] : at(on_axis(InPlaneMediumTerm::kHistoryX, axis));
    }
    Quad sum = held_history(0, axis);
#pragma unroll
    for (int n = 1; n < Shape::kHeldPoles; ++n) sum = sum + held_history(n, axis);
    return sum;
  }
  // For poles in scratch rows this only notes the sum. The stepper steps them once it has the sums of all its rows.
  __device__ __forceinline__ void step_z_poles(Quad sum) const {
    if constexpr (Shape::kUsesScratch) data.z_history[r] = sum;
    if constexpr (Shape::kPoleSide == PoleSide::kZ && !IsBare) step_held_poles(0, sum);
  }
  template <int Rows>
  __device__ __forceinline__ void step_in_plane_poles(int axis, Quad (&sums)[Rows]) const {
    if constexpr (Shape::kUsesScratch) {
      data.media.step_poles(PoleSide::kInPlane, axis, sums);
      data.media.keep_history(axis, sums);
    } else {
      step_held_poles(axis, sums[0]);
    }
  }

 private:
  template <class T, class Plane>
  static constexpr bool kIsOf = TermList<T>::template kNumberOf<Plane> == 0;
  template <class Plane>
  static constexpr bool kIsInScratch = Shape::kUsesScratch && kIsOf<InPlaneMediumTerm, Plane>;

  template <class Plane>
  __device__ __forceinline__ Quad& at(Plane plane) const {
    if constexpr (kIsOf<SurfaceTerm, Plane>) {
      return data.surface.at(plane, r);
    } else if constexpr (kIsInScratch<Plane>) {
      return data.media[plane][r];
    } else {
      return data.cells.rows[r][plane];
    }
  }

  __device__ __forceinline__ Quad held_history(int n, int axis) const {
    return wavetile::pole_history(data.cells.rows[r].poles[n][axis], data.cells.poles[n], Shape::kHasPolarization);
  }
  __device__ __forceinline__ void step_held_poles(int axis, Quad sum) const {
#pragma unroll
    for (int n = 0; n < Shape::kHeldPoles; ++n) {
      PoleState<Quad>& state = data.cells.rows[r].poles[n][axis];
      state = next_pole(state, sum, data.cells.strength(r, n, axis), data.cells.poles[n], Shape::kHasPolarization);
    }
  }
};

}  // namespace wavetile::cuda
