// A thread block's share of a pass over a narrow grid: a stretch of all the lines, with a thread for each cell.
//
// Neighbours meet in shared memory, with a barrier before each stage. The stretch has a halo along the long axis only.
// It becomes invalid from the outside in, and each warp ends once its cells can no longer affect the block's own.
#pragma once

#include "kernels/cuda/narrow_thread.cuh"
#include "kernels/device/gpu.cuh"

namespace wavetile::cuda {

struct NarrowArguments {
  GridTables tables;
  NarrowGrid grid;
  Pass pass;
  Index drive_part = 0, record_part = 0;  // the floats of one part of one step
  int own = 0;                            // the positions that each block stores
  int halo = 0;                           // on either side of them; 0 if one block has the whole grid
};

// As many threads as the registers allow.
template <class Real, int Components>
inline constexpr int kNarrowThreads =
    std::is_same_v<Real, float> ? (Components == 0 ? 1024 : 512) : (Components == 0 ? 768 : 384);

template <class Real, int Components>
class NarrowBlock {
  using Values = ThreadValues<Real, Components>;
  using Pole = typename Values::Pole;
  static constexpr int kParts = kPartsOf<Real>;
  static constexpr int kThreads = kNarrowThreads<Real, Components>;
  // What a warp computes unless all its cells are plain, and what only the cells that have it compute.
  static constexpr Features kMedia =
      kInverse | kPml | kLoss | kDrive | (Components == 1 ? kZPoles : 0) | (Components == 2 ? kInPlaneMedia : 0);
  static constexpr Features kRare = Components > 0 ? kSurface : 0;

 public:
  // For each side that a stage may read and each axis, a value of each thread, and last a zero for beyond the block.
  using Exchange = Real[2][2][kThreads + 1];

  __device__ __forceinline__ NarrowBlock(const NarrowArguments& arguments, Exchange& exchange,
                                         FarValues<Real, Components>& far)
      : arguments_(arguments), exchange_(exchange), stored_(arguments.tables, find_place()) {
    if (threadIdx.x < 4) exchange_[threadIdx.x / 2][threadIdx.x % 2][kThreads] = Real(0.0F);
    asm volatile("" : "+r"(thread_));  // keeps it in a register, since reading threadIdx again is slow
    values_.far = &far;
    load_coefficients();
  }

  __device__ __forceinline__ void run() {
    const Pass& pass = arguments_.pass;
    const Index part_size = arguments_.tables.part_size;
    visit_state([&](Real& value, Index offset) { load_parts(value, pass.from + offset, part_size); });
    const bool is_plain = __all_sync(kWholeWarp, (values_.features & ~(kInverse | kCoupling)) == 0);
    // All warps must meet the same barriers, so all take the stages of coupling if any needs them.
    if ((arguments_.tables.features & kCoupling) != 0) {
      is_plain ? take_steps<kInverse | kCoupling, 0>() : take_steps<kMedia | kCoupling, kRare>();
    } else {
      is_plain ? take_steps<kInverse, 0>() : take_steps<kMedia, kRare>();
    }
    if (!is_own_) return;
    visit_state([&](Real& value, Index offset) { store_parts(value, pass.to + offset, part_size); });
    if (!is_finite(values_.planes[narrow_plane(YeeTerm::kZ)]) && atomicExch(&pass.overflow->found, 1) == 0) {
      pass.overflow->x = place_.x;
      pass.overflow->y = place_.y;
      pass.overflow->step = pass.first_step + pass.steps;
    }
  }

 private:
  static constexpr unsigned kWholeWarp = 0xffffffffU;

  struct Neighbour {
    int thread;
    Phase phase;
  };

  // Finds the thread's cell and neighbours, and how many steps its warp must take.
  __device__ __forceinline__ CellPlace find_place() {
    const NarrowGrid& grid = arguments_.grid;
    const int lines = grid.across.cells, length = grid.along.cells, thread = threadIdx.x;
    const int line = thread % lines, in_own = thread / lines - arguments_.halo;
    const int unwrapped = blockIdx.x * arguments_.own + in_own;
    is_own_ = in_own >= 0 && in_own < arguments_.own && unwrapped < length;
    // The fields of the cells behind a wall stay zero.
    const int position =
        grid.along.is_periodic ? (unwrapped % length + length) % length : min(max(unwrapped, -1), length);

    const auto within_block = [&](int other) { return other >= 0 && other < blockDim.x ? other : kThreads; };
    WAVETILE_UNROLL
    for (int is_high = 0; is_high < 2; ++is_high) {
      const int sign = is_high ? 1 : -1;
      const auto phase_of = [&](const NarrowAxis& axis) { return is_high ? axis.phase : axis.phase.inverse(); };
      Neighbour along{within_block(thread + sign * lines)}, across{within_block(thread + sign)};
      if (grid.along.is_periodic && position == (is_high ? length - 1 : 0)) {
        along.phase = phase_of(grid.along);
        if (arguments_.halo == 0) along.thread = within_block(thread - sign * (length - 1) * lines);
      }
      if (line == (is_high ? lines - 1 : 0)) {
        across = {grid.across.is_periodic ? within_block(thread - sign * (lines - 1)) : kThreads,
                  phase_of(grid.across)};
      }
      neighbours_[is_high][kAxisX] = grid.long_axis == kAxisX ? along : across;
      neighbours_[is_high][kAxisY] = grid.long_axis == kAxisX ? across : along;
    }

    const int lowest = (thread & -warpSize) / lines - arguments_.halo;
    const int highest = (thread | (warpSize - 1)) / lines - arguments_.halo;
    const int distance = max(-highest, lowest + 1 - arguments_.own);
    // The shuffle shows the compiler that a warp's threads stay together.
    steps_ = __shfl_sync(kWholeWarp, arguments_.pass.steps - max(distance - 1, 0), 0);
    place_ = grid.cell(position, line);
    return place_;
  }

  __device__ __forceinline__ void load_coefficients() {
    const GridTables& tables = arguments_.tables;
    WAVETILE_UNROLL
    for (Real& value : values_.planes) value = Real(0.0F);
    // Every term is loaded, because kMedia computes those that the grid lacks too.
    values_.features = stored_.visit_coefficients(kMedia | kCoupling,
                                                  [&](int plane, float value) { values_.planes[plane] = Real(value); });
    drive_slot_ = arguments_.pass.drive != nullptr ? stored_.slot_offset_in(tables.drive, 0) : -1;
    record_slot_ = is_own_ ? stored_.slot_offset_in(tables.probes, 0) : -1;
    if (drive_slot_ >= 0) values_.features |= kDrive;
    if (record_slot_ >= 0) values_.features |= kProbes;
    if constexpr (Components > 0) {
      load_poles();
      values_.elements = stored_.elements(arguments_.grid.elements);
      if (values_.elements.count > 0) values_.features |= kSurface;
    }
  }

  __device__ __forceinline__ void load_poles() {
#pragma unroll 4
    for (int n = 0; n < arguments_.grid.poles; ++n) {
      pole_mask_ |= stored_.has_pole(arguments_.tables.poles[n].array) ? 1U << n : 0;
    }
    values_.pole_count = __popc(pole_mask_);
    values_.near_poles_stepped = __any_sync(kWholeWarp, values_.pole_count > 1) ? kNearPoles
                                 : __any_sync(kWholeWarp, pole_mask_ != 0)      ? 1
                                                                                : 0;
    if (pole_mask_ != 0) values_.features |= kPoles;
    WAVETILE_UNROLL
    for (int n = 0; n < kNearPoles; ++n) values_.near_poles[n] = {};
    for_each_pole([&](Pole& pole, const PoleArray& source) {
      pole = {source.constants};
      WAVETILE_UNROLL
      for (int axis = 0; axis < Components; ++axis) pole.strengths[axis] = stored_.coefficient(source.array, axis);
    });
  }

  // Calls visit(pole, its array) for the cell's own poles.
  template <class Visit>
  __device__ __forceinline__ void for_each_pole(Visit visit) {
    unsigned left = pole_mask_;
    const auto visit_next = [&](Pole& pole) {
      visit(pole, arguments_.tables.poles[__ffs(left) - 1]);
      left &= left - 1;
    };
    WAVETILE_UNROLL
    for (int n = 0; n < kNearPoles; ++n) {
      if (n < values_.pole_count) visit_next(values_.near_poles[n]);
    }
#pragma unroll 1
    for (int n = kNearPoles; n < values_.pole_count; ++n) visit_next(values_.far->poles[n - kNearPoles]);
  }

  // Calls visit(value, its offset in a part of the state).
  template <class Visit>
  __device__ __forceinline__ void visit_state(Visit visit) {
    stored_.visit_state(values_.features & (kMedia | kRare),
                        [&](int plane, Index offset) { visit(values_.planes[plane], offset); });
    if constexpr (Components > 0) {
      for_each_pole([&](Pole& pole, const PoleArray& source) { pole.visit_state(stored_, source.array, visit); });
      for (int n = 0; n < values_.elements.state_size(); ++n) {
        Real value;
        load_parts(value, &values_.far->element_states[0][n], kMostCellElementState);
        visit(value, values_.elements.first->state + n);
        store_parts(value, &values_.far->element_states[0][n], kMostCellElementState);
      }
    }
  }

  template <Features Certain, Features Possible>
  __device__ __forceinline__ void take_steps() {
    const GridTables& tables = arguments_.tables;
    const ThreadCell<Real, Components, Certain, Possible> cell(tables, values_);
    const bool is_driven = (Certain & kDrive) != 0 && drive_slot_ >= 0;
    const bool is_probed = (Certain & kDrive) != 0 && record_slot_ >= 0;
    const float* drive = arguments_.pass.drive + drive_slot_;
    float* record = arguments_.pass.record + record_slot_;
    if (is_driven) load_drive(drive);
#pragma unroll 1
    for (int left = steps_; left > 0; --left) {
      take_stage<NarrowStage::kFluxes>(cell);
      if constexpr ((Certain & kCoupling) != 0) {
        take_stage<NarrowStage::kCentres>(cell);
        take_stage<NarrowStage::kFields>(cell);
      }
      take_stage<NarrowStage::kZField>(cell);
      drive += kParts * arguments_.drive_part;
      if (is_driven && left > 1) load_drive(drive);
      WAVETILE_UNROLL
      for (int plane = 0; plane < kDensePlanes; ++plane) {
        if (is_probed)
          store_parts(values_.planes[recorded_plane(plane)], record + plane * kQuad, arguments_.record_part);
      }
      record += kParts * arguments_.record_part;
    }
  }

  __device__ __forceinline__ void load_drive(const float* drive) {
    WAVETILE_UNROLL
    for (int plane = 0; plane < kDensePlanes; ++plane) {
      load_parts(values_.planes[narrow_plane(NarrowTerm::drive_plane(plane))], drive + plane * kQuad,
                 arguments_.drive_part);
    }
  }

  // Stages alternate between the sides, so none overwrites what the one before may still be reading.
  template <NarrowStage Stage, class Cell>
  __device__ __forceinline__ void take_stage(const Cell& cell) {
    constexpr int kSide = reads_high_side(Stage) ? 1 : 0;
    constexpr int kPlaneX = plane_read_by(Stage, kAxisX), kPlaneY = plane_read_by(Stage, kAxisY);
    Real* for_x = exchange_[kSide][kAxisX];
    Real* for_y = kPlaneX == kPlaneY ? for_x : exchange_[kSide][kAxisY];
    for_x[thread_] = cell.value(kPlaneX);
    if constexpr (kPlaneX != kPlaneY) for_y[thread_] = cell.value(kPlaneY);
    __barrier_sync(0);  // unlike __syncthreads(), warps may reach it from different loops
    const Neighbour x = neighbours_[kSide][kAxisX], y = neighbours_[kSide][kAxisY];
    cell.template step<Stage>(with_phase(for_x[x.thread], x.phase), with_phase(for_y[y.thread], y.phase));
  }

  const NarrowArguments& arguments_;
  Exchange& exchange_;
  // find_place() sets these four.
  CellPlace place_;
  bool is_own_;
  int steps_;
  Neighbour neighbours_[2][2];  // low and high, along x and y
  StoredCell stored_;
  int thread_ = threadIdx.x;
  Index drive_slot_ = -1, record_slot_ = -1;
  unsigned pole_mask_ = 0;  // a bit for each of the problem's poles
  Values values_;
};

}  // namespace wavetile::cuda
