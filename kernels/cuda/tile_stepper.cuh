// How one block takes one tile of one class through a pass. The arithmetic is in kernels/physics/equations.h; this file
// brings in each cell's neighbours, by shuffles along x and through shared memory along y.
#pragma once

#include "kernels/cuda/tile_data.cuh"

namespace wavetile::cuda {

template <Features Class, int Rows, bool IsResident = false>
class TileStepper {
 public:
  using Place = TilePlace<Rows>;
  using Registers = TileRegisters<Class, Rows>;

  __device__ __forceinline__ explicit TileStepper(const Place& place) : place_(place), data_(place) {}

  // Loads, steps and stores the tile. With `stages_next`, the tile of `next_word` is copied to shared memory meanwhile,
  // a row in each step, so that the copies never queue up.
  __device__ __forceinline__ void run(bool is_staged, bool stages_next, std::int32_t next_word) {
    load(is_staged);
    const Place next(place_.arguments, next_word, place_.warp, place_.repeat, false);
    const int rows_to_stage = stages_next && next.useful_steps() > 0 ? Rows : 0;
    advance([&](int step) {
      if (step < rows_to_stage) Registers::stage_row(next, step);
    });
    for (int r = place_.arguments.pass.steps; r < rows_to_stage; ++r) Registers::stage_row(next, r);
    store();
  }

  __device__ __forceinline__ void load(bool is_staged) {
    data_.pml.fetch(place_);
    if (data_.tile_has(kSlots)) data_.slots.find(place_);
    prefetch_drive();
    if (is_staged) {
      data_.cells.take_staged(place_);
    } else if (useful_steps() > 0) {
      data_.cells.load(place_);
    } else {
      data_.cells = {};
    }
    data_.pml.publish(place_);
    if (data_.has_z_poles()) data_.media.load_poles(PoleSide::kZ, 0, data_.z_history);
    ScratchTerms::for_each([&]<class T>(T term) {
      if (data_.tile_has(T::kFeature)) data_.media.load(term);
    });
  }

  __device__ __forceinline__ Registers& cells() { return data_.cells; }
  __device__ __forceinline__ void prefetch_drive() const {
    if (warp_has(kDrive)) data_.slots.prefetch_drive(place_);
  }

  // Takes the tile through the steps of the pass, and calls meanwhile(step) in each.
  template <class Meanwhile>
  __device__ __forceinline__ void advance(Meanwhile meanwhile) {
    const int steps = place_.arguments.pass.steps;
    const int last_useful = useful_steps() - 1;
    EdgeRows& edges = edge_rows();
#pragma unroll 1
    for (int step = 0; step < steps; ++step) {
      const bool is_useful = step <= last_useful;
      edges.z[place_.warp][Place::lane()] = z(0);
      meanwhile(step);
      __syncthreads();
      const bool is_driven = warp_has(kDrive) && place_.arguments.pass.drives_fluxes;
      if (is_useful) is_driven ? step_flux_rows<true>(step) : step_flux_rows<false>(step);
      if (data_.tile_has(kSurface)) data_.media.step_surface();
      publish_edges();
      __syncthreads();
      if (is_useful) warp_has(kSlotsInZStep) ? step_z_rows<true>(step) : step_z_rows<false>(step);
      if (warp_has(kSlots & ~kSlotsInZStep)) record_rows(step);
    }
  }

  __device__ __forceinline__ void store() const {
    data_.cells.store(place_);
    data_.cells.check_overflow(place_);
    if (data_.has_z_poles()) data_.media.store_poles(PoleSide::kZ, 0);
    ScratchTerms::for_each([&]<class T>(T term) {
      if (data_.tile_has(T::kFeature)) data_.media.store(term);
    });
  }

 private:
  using Data = TileData<Class, Rows, IsResident>;

  // In-plane fields that differ from their fluxes exist only while z is stepped, so probes must record them then.
  static constexpr Features kSlotsInZStep = Class & kInPlaneTerms ? kSlots : kDrive;

  // The rows above a wall stay zero. Skipping them is worth a test for resident tiles, where a slow one holds up all.
  __device__ __forceinline__ int useful_steps() const {
    return IsResident && place_.first_y >= place_.arguments.tables.live.y1 ? 0 : place_.useful_steps();
  }

  // Whether any thread of this warp has slots of these kinds.
  __device__ __forceinline__ bool warp_has(Features slots) const {
    return (Class & slots & data_.slots.of_warp()) != 0;
  }

  template <bool MayBeDriven = false>
  __device__ __forceinline__ QuadCell<Data, MayBeDriven> cell(int r, const float* drive = nullptr) {
    return {data_, r, drive};
  }
  __device__ __forceinline__ Quad u(int r) const { return data_.cells.rows[r][YeeTerm::kU]; }
  __device__ __forceinline__ Quad v(int r) const { return data_.cells.rows[r][YeeTerm::kV]; }
  __device__ __forceinline__ Quad z(int r) const { return data_.cells.rows[r][YeeTerm::kZ]; }

  // Here and below, `% Rows` only keeps an index within bounds in the branch that is not taken.
  template <bool IsDriven>
  __device__ __forceinline__ void step_flux_rows(int step) {
    const EdgeRows& edges = edge_rows();
    const float* drive = IsDriven ? data_.slots.drive(place_, step) : nullptr;
    Quad changes[2][Rows];
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const Quad du = u_change(z(r), r + 1 < Rows ? z((r + 1) % Rows) : edges.z[place_.warp + 1][Place::lane()]);
      const Quad dv = v_change(z(r), right_of(z(r)));
      const FluxStep<Quad> fluxes = step_fluxes(cell<IsDriven>(r, drive), cell<IsDriven>(r, drive), du, dv);
      changes[kAxisX][r] = fluxes.du;
      changes[kAxisY][r] = fluxes.dv;
    }
#pragma unroll
    for (int axis = 0; axis < 2; ++axis) step_in_plane_media(cell(0), axis, changes[axis]);
  }

  __device__ __forceinline__ FacePair<Quad> coupled_x(int r) {
    if constexpr ((Class & kCoupling) == 0) return {Quad(0), Quad(0)};
    return coupled_fields(cell(r), kAxisX, FacePair<Quad>{v(r), left_of(v(r))});
  }
  __device__ __forceinline__ FacePair<Quad> coupled_x_above(int r) {
    if constexpr ((Class & kCoupling) == 0) return {Quad(0), Quad(0)};
    if (r + 1 < Rows) return coupled_x((r + 1) % Rows);
    return {Quad(0), edge_rows().cross[place_.warp + 1][Place::lane()]};
  }

  __device__ __forceinline__ Quad y_field_of(int r) {
    if constexpr (Class & kCoupling) {
      const Quad u_below = r > 0 ? u((r + Rows - 1) % Rows) : edge_rows().u[place_.warp][Place::lane()];
      const FacePair<Quad> coupled = coupled_fields(cell(r), kAxisY, FacePair<Quad>{u(r), u_below});
      return y_field(cell(r), v(r), coupled.high, right_of(coupled.low));
    }
    return y_field(cell(r), v(r), Quad(0), Quad(0));
  }

  // Writes to shared memory what the warps above and below need for their z step.
  __device__ __forceinline__ void publish_edges() {
    constexpr int kTop = Rows - 1;
    EdgeRows& edges = edge_rows();
    edges.x_field[place_.warp + 1][Place::lane()] = x_field_from_below(cell(kTop), u(kTop), coupled_x(kTop).high);
    if constexpr (Class & kCoupling) {
      edges.u[place_.warp + 1][Place::lane()] = u(kTop);
      edges.cross[place_.warp][Place::lane()] = coupled_x(0).low;
    }
  }

  template <bool HasSlots>
  __device__ __forceinline__ void step_z_rows(int step) {
    const TileSlots<Rows>& slots = data_.slots;
    const float* drive = HasSlots ? slots.drive(place_, step) : nullptr;
    float* record = HasSlots ? slots.record(place_, step) : nullptr;
    FacePair<Quad> coupled = coupled_x(0);
    Quad x_field_below = whole_x_field(cell(0), edge_rows().x_field[place_.warp][Place::lane()], coupled.low);
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      const Quad from_below = x_field_from_below(cell(r), u(r), coupled.high);
      coupled = coupled_x_above(r);
      const Quad field_x = whole_x_field(cell(r), from_below, coupled.low);
      const Quad field_y = y_field_of(r);
      step_z_field(cell<HasSlots>(r, drive), z(r), {field_x, x_field_below}, {field_y, left_of(field_y)});
      x_field_below = field_x;
      if (!HasSlots || (kSlotsInZStep & kProbes) == 0) continue;
      slots.record_row(record, r, kPlaneZ, z(r));
      if (!place_.arguments.pass.records_fluxes) continue;
      slots.record_row(record, r, kPlaneU, field_x);
      slots.record_row(record, r, kPlaneV, field_y);
    }
    if (data_.has_z_poles()) data_.media.step_poles(PoleSide::kZ, 0, data_.z_history);
  }

  // Records the probed cells in a class whose in-plane fields are its fluxes.
  __device__ __forceinline__ void record_rows(int step) const {
    const TileSlots<Rows>& slots = data_.slots;
    float* record = slots.record(place_, step);
#pragma unroll
    for (int r = 0; r < Rows; ++r) slots.record_row(record, r, kPlaneZ, z(r));
    if (!place_.arguments.pass.records_fluxes) return;
#pragma unroll
    for (int r = 0; r < Rows; ++r) {
      slots.record_row(record, r, kPlaneU, u(r));
      slots.record_row(record, r, kPlaneV, v(r));
    }
  }

  const Place& place_;
  Data data_;
};

}  // namespace wavetile::cuda
