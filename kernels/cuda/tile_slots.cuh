// A thread's access to the drive of the sources and to the record of the probes.
#pragma once

#include "kernels/cuda/tile_place.cuh"

namespace wavetile::cuda {

// Knows which of a thread's rows have slots. Consecutive rows have consecutive slots (see kUnbrokenSlotRows), so one
// address serves all the rows.
template <class Shape>
class TileSlots {
 public:
  using Place = TilePlace<Shape>;
  static constexpr int kRows = Shape::kRows;
  static_assert((Shape::kFeatures & kSlots) == 0 || kRows <= kUnbrokenSlotRows);

  __device__ __forceinline__ void find(const Place& place) {
    const GridTables& tables = place.arguments.tables;
    if ((place.tile.features & kDrive) != 0 && place.arguments.pass.drive != nullptr) {
      first_driven_ = find_slots(place, tables.drive, 0, [](int /*r*/) { return true; });
    }
    if ((place.tile.features & kProbes) != 0) {
      first_probed_ = find_slots(place, tables.probes, kRows, [&](int r) { return place.owns(r); });
    }
    if (__any_sync(kWholeWarp, rows_ % (1U << kRows) != 0)) of_warp_ |= kDrive;
    if (__any_sync(kWholeWarp, rows_ >> kRows != 0)) of_warp_ |= kProbes;
  }

  __device__ __forceinline__ Features of_warp() const { return of_warp_; }
  __device__ __forceinline__ bool is_driven(int r) const { return (rows_ >> r & 1) != 0; }

  // These give the address that the slot of the thread's first row has in a step, or would have if that row had one.
  __device__ __forceinline__ const float* drive(const Place& place, int step) const {
    return place.arguments.pass.drive + offset(place, place.arguments.tables.drive, step, first_driven_);
  }
  __device__ __forceinline__ float* record(const Place& place, int step) const {
    return place.arguments.pass.record + offset(place, place.arguments.tables.probes, step, first_probed_);
  }

  static __device__ __forceinline__ Quad drive_of(const float* drive, int r, int plane) {
    return load_quad(drive + r * kSlotFloats + plane * kQuad);
  }
  // Does nothing unless the row is probed.
  __device__ __forceinline__ void record_row(float* record, int r, int plane, Quad values) const {
    if ((rows_ >> (kRows + r) & 1) != 0) store_quad(record + r * kSlotFloats + plane * kQuad, values);
  }

  // Brings the pass's drive into L1, so that no step waits for L2. A prefetch instruction reaches only L2, so this uses
  // loads.
  __device__ __forceinline__ void prefetch_drive(const Place& place) const {
    // A slot's first and last quads together touch all its cache sectors.
    unsigned seen = touch_drive(place, kPlaneZ);
    if (place.arguments.pass.drives_fluxes) seen |= touch_drive(place, kPlaneU);
    edge_rows().unread[threadIdx.x] = seen;
  }

 private:
  // Loads one word of each step's drive, a row at a time and with several steps in flight together.
  __device__ __forceinline__ unsigned touch_drive(const Place& place, int plane) const {
    constexpr int kStepsAtOnce = 8;
    const int steps = place.arguments.pass.steps;
    const Index stride = drive(place, 1) - drive(place, 0);
    unsigned seen = 0;
#pragma unroll 1
    for (unsigned rows = rows_ % (1U << kRows); rows != 0; rows &= rows - 1) {
      const float* first = drive(place, 0) + (__ffs(static_cast<int>(rows)) - 1) * kSlotFloats + plane * kQuad;
#pragma unroll 1
      for (int done = 0; done < steps; done += kStepsAtOnce) {
#pragma unroll
        for (int n = 0; n < kStepsAtOnce; ++n) seen |= __float_as_uint(first[min(done + n, steps - 1) * stride]);
      }
    }
    return seen;
  }

  // Sets the bit of each row r that has a slot and for which counts(r) holds, and returns the slot that the first row
  // would have.
  template <class Counts>
  __device__ __forceinline__ std::int32_t find_slots(const Place& place, const SlotMap& map, int first_bit,
                                                     Counts counts) {
    std::int32_t first = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const std::int32_t slot = __ldg(map.at(place.frame(), place.x, place.first_y + r));
      if (slot == 0 || !counts(r)) continue;
      rows_ |= 1U << (first_bit + r);
      first = slot - r;
    }
    return first;
  }

  static __device__ __forceinline__ Index offset(const Place& place, const SlotMap& map, int step, std::int32_t slot) {
    return slot_offset(map, place.arguments.tables.parts, place.steps_before() + step, place.tile.part, slot);
  }

  unsigned rows_ = 0;  // bit r says that row r is driven, and bit kRows + r that it is probed
  std::int32_t first_driven_ = 0, first_probed_ = 0;
  Features of_warp_ = 0;
};

}  // namespace wavetile::cuda
