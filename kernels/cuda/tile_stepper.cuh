// How one block takes one tile of one class through a pass. The arithmetic is in kernels/physics/equations.h; this file
// brings in each cell's neighbours, by shuffles along x and through shared memory along y.
#pragma once

#include "kernels/cuda/tile_data.cuh"

namespace wavetile::cuda {

// A warp that `IsBare` (see TileShape) neither loads, steps nor stores the class's terms.
template <class Shape, bool IsBare = false>
class TileStepper {
 public:
  using Place = TilePlace<Shape>;
  using Registers = TileRegisters<Shape>;
  static constexpr int kRows = Shape::kRows;

  __device__ __forceinline__ explicit TileStepper(const Place& place) : place_(place), data_(place) {}

  // Takes the tile through the steps of the pass, and meanwhile stages the `next` if there is one: a row in each step,
  // so that the copies never queue up.
  __device__ __forceinline__ void advance_before(const Place& next, bool has_next) {
    const bool fetches = has_next && next.useful_steps() > 0;
    if (fetches) Registers::prefetch(next);
    const int rows = fetches && Registers::can_stage(place_.arguments) ? kRows : 0;
    advance([&](int step) {
      if (step < rows) data_.cells.stage_row(next, step, next.is_bare());
    });
    for (int r = place_.arguments.pass.steps; r < rows; ++r) data_.cells.stage_row(next, r, next.is_bare());
  }

  __device__ __forceinline__ void load(bool is_staged) {
    data_.pml.fetch(place_);
    data_.cells.begin_load(place_, useful_steps() > 0, IsBare);
    if (data_.tile_has(kSlots)) data_.slots.find(place_);
    prefetch_drive();
    data_.cells.load(place_, is_staged, useful_steps() > 0, IsBare);
    if (data_.tile_has(kSurface))
      data_.surface.begin_load(Shape::kUsesScratch ? data_.media.taken_rows() : Shape::kSharedPlanes * kRows);
    if constexpr (Shape::kSharedPlanes > 0) {
      __pipeline_commit();
      __pipeline_wait_prior(0);
    }
    data_.pml.publish(place_);
    if (data_.has_in_scratch(kZPoles)) data_.media.load_poles(PoleSide::kZ, 0, data_.z_history);
    if (data_.has_in_scratch(kInPlaneMedia)) data_.media.load_in_plane_medium();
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
      edges.z[to_below()] = z(0);
      meanwhile(step);
      barrier();
      const bool is_driven = warp_has(kDrive) && place_.arguments.pass.drives_fluxes;
      if (is_useful) is_driven ? step_flux_rows<true>(step) : step_flux_rows<false>(step);
      if (data_.tile_has(kSurface)) data_.surface.step();
      publish_edges();
      barrier();
      if (is_useful) warp_has(kSlotsInZStep) ? step_z_rows<true>(step) : step_z_rows<false>(step);
      if (warp_has(kSlots & ~kSlotsInZStep)) record_rows(step);
    }
  }

  __device__ __forceinline__ void store() const {
    data_.cells.store(place_, IsBare);
    data_.cells.check_overflow(place_);
    if (data_.has_in_scratch(kZPoles)) data_.media.store_poles(PoleSide::kZ, 0);
    if (data_.has_in_scratch(kInPlaneMedia)) data_.media.store_in_plane_medium();
    if (data_.tile_has(kSurface)) data_.surface.store();
  }

 private:
  // Where in EdgeRows this thread writes a value, and where it reads that of the strip above or below.
  __device__ __forceinline__ int to_below() const { return static_cast<int>(place_.thread); }
  __device__ __forceinline__ int from_above() const { return to_below() + Shape::kStripLanes; }
  __device__ __forceinline__ int to_above() const { return to_below() + kLanes; }
  __device__ __forceinline__ int from_below() const { return to_above() - Shape::kStripLanes; }

  // In-plane fields that differ from their fluxes exist only while z is stepped, so probes must record them then.
  static constexpr Features kSlotsInZStep = Shape::kFeatures & kInPlaneTerms ? kSlots : kDrive;

  // The rows above a wall stay zero. Skipping them is worth a test for resident tiles, where a slow one holds up all.
  __device__ __forceinline__ int useful_steps() const {
    return Shape::kIsResident && place_.bottom() + place_.warp * Place::kWarpRows >= place_.arguments.tables.live.y1
               ? 0
               : place_.useful_steps();
  }

  // Whether any thread of this warp has slots of these kinds.
  __device__ __forceinline__ bool warp_has(Features slots) const {
    return (Shape::kFeatures & slots & data_.slots.of_warp()) != 0;
  }

  // Bare warps run other code than the rest, so their barrier must be the kind that may be reached from two places.
  static __device__ __forceinline__ void barrier() { Shape::kMayBeBare ? __barrier_sync(0) : __syncthreads(); }

  template <bool MayBeDriven = false>
  __device__ __forceinline__ QuadCell<Shape, MayBeDriven, IsBare> cell(int r, const float* drive = nullptr) {
    return {data_, r, drive};
  }
  __device__ __forceinline__ Quad u(int r) const { return data_.cells.rows[r][YeeTerm::kU]; }
  __device__ __forceinline__ Quad v(int r) const { return data_.cells.rows[r][YeeTerm::kV]; }
  __device__ __forceinline__ Quad z(int r) const { return data_.cells.rows[r][YeeTerm::kZ]; }

  // Here and below, `% kRows` only keeps an index within bounds in the branch that is not taken.
  template <bool IsDriven>
  __device__ __forceinline__ void step_flux_rows(int step) {
    const EdgeRows& edges = edge_rows();
    const float* drive = IsDriven ? data_.slots.drive(place_, step) : nullptr;
    Quad changes[2][kRows];
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const Quad du = u_change(z(r), r + 1 < kRows ? z((r + 1) % kRows) : edges.z[from_above()]);
      const Quad dv = v_change(z(r), right_of(z(r)));
      const FluxStep<Quad> fluxes = step_fluxes(cell<IsDriven>(r, drive), cell<IsDriven>(r, drive), du, dv);
      if constexpr (Shape::kUsesScratch) {
        changes[kAxisX][r] = fluxes.du;
        changes[kAxisY][r] = fluxes.dv;
      } else {
        Quad du_of_row[] = {fluxes.du}, dv_of_row[] = {fluxes.dv};
        step_in_plane_media(cell(r), kAxisX, du_of_row);
        step_in_plane_media(cell(r), kAxisY, dv_of_row);
      }
    }
    // Poles in scratch rows are looked up once for all the rows.
    if constexpr (Shape::kUsesScratch) {
      step_in_plane_media(cell(0), kAxisX, changes[kAxisX]);
      step_in_plane_media(cell(0), kAxisY, changes[kAxisY]);
    }
  }

  static constexpr bool kCouples = !IsBare && (Shape::kFeatures & kCoupling) != 0;

  __device__ __forceinline__ FacePair<Quad> coupled_x(int r) {
    if constexpr (!kCouples) return {Quad(0), Quad(0)};
    return coupled_fields(cell(r), kAxisX, FacePair<Quad>{v(r), left_of(v(r))});
  }

  __device__ __forceinline__ Quad y_field_of(int r) {
    if constexpr (kCouples) {
      const Quad u_below = r > 0 ? u((r + kRows - 1) % kRows) : edge_rows().u[from_below()];
      const FacePair<Quad> coupled = coupled_fields(cell(r), kAxisY, FacePair<Quad>{u(r), u_below});
      return y_field(cell(r), v(r), coupled.high, right_of(coupled.low));
    }
    return y_field(cell(r), v(r), Quad(0), Quad(0));
  }

  // Writes to shared memory what the strips above and below need for their z step.
  __device__ __forceinline__ void publish_edges() {
    constexpr int kTop = kRows - 1;
    EdgeRows& edges = edge_rows();
    edges.x_field[to_above()] = x_field_from_below(cell(kTop), u(kTop), coupled_x(kTop).high);
    if constexpr (Shape::kFeatures & kCoupling) {
      edges.u[to_above()] = u(kTop);
      edges.coupled[to_below()] = coupled_x(0).low;
    }
  }

  template <bool HasSlots>
  __device__ __forceinline__ void step_z_rows(int step) {
    const TileSlots<Shape>& slots = data_.slots;
    const float* drive = HasSlots ? slots.drive(place_, step) : nullptr;
    float* record = HasSlots ? slots.record(place_, step) : nullptr;
    FacePair<Quad> coupled = coupled_x(0);
    Quad x_field_below = whole_x_field(cell(0), edge_rows().x_field[from_below()], coupled.low);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const auto own = cell<HasSlots>(r, drive);
      const Quad lower_part = x_field_from_below(own, u(r), coupled.high);
      if (r + 1 < kRows) coupled = coupled_x((r + 1) % kRows);
      // The strip above need not be bare if this one is.
      const Quad field_x = r + 1 < kRows ? whole_x_field(own, lower_part, coupled.low)
                                         : whole_x_field(QuadCell<Shape, false, false>{data_, r}, lower_part,
                                                         edge_rows().coupled[from_above()]);
      const Quad field_y = y_field_of(r);
      step_z_field(own, z(r), {field_x, x_field_below}, {field_y, left_of(field_y)});
      x_field_below = field_x;
      if (!HasSlots || (kSlotsInZStep & kProbes) == 0) continue;
      slots.record_row(record, r, kPlaneZ, z(r));
      if (!place_.arguments.pass.records_fluxes) continue;
      slots.record_row(record, r, kPlaneU, field_x);
      slots.record_row(record, r, kPlaneV, field_y);
    }
    if (data_.has_in_scratch(kZPoles)) data_.media.step_poles(PoleSide::kZ, 0, data_.z_history);
  }

  // Records the probed cells in a class whose in-plane fields are its fluxes.
  __device__ __forceinline__ void record_rows(int step) const {
    const TileSlots<Shape>& slots = data_.slots;
    float* record = slots.record(place_, step);
#pragma unroll
    for (int r = 0; r < kRows; ++r) slots.record_row(record, r, kPlaneZ, z(r));
    if (!place_.arguments.pass.records_fluxes) return;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      slots.record_row(record, r, kPlaneU, u(r));
      slots.record_row(record, r, kPlaneV, v(r));
    }
  }

  const Place& place_;
  TileData<Shape> data_;
};

}  // namespace wavetile::cuda
