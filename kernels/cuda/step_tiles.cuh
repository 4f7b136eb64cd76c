// The persistent kernel of a pass: each block stays on its multiprocessor and steps one tile after another.
#pragma once

#include <utility>

#include "kernels/cuda/tile_stepper.cuh"
#include "kernels/device/gpu.cuh"

namespace wavetile::cuda {

// A block's path through the list of tiles (kernels/tiling/tile_schedule.h).
struct TileWalk {
  Seat seat;
  int repeat;
  int n = 0;
  std::int32_t word = 0;  // the n-th tile (see load_tile_word), which is loaded well before it is needed

  __device__ __forceinline__ void go_to(const PassArguments& arguments, int tile) {
    n = tile;
    word = load_tile_word(arguments.lists, n);
  }
};

// Steps the block's next tiles, for as long as they are of this class.
template <int Number>
__device__ __forceinline__ void step_tiles_of_class(const PassArguments& arguments, TileWalk& walk) {
  using Shape = TileShape<Number>;
  using Place = TilePlace<Shape>;
  const int end = arguments.lists.class_ends[Number];
  if constexpr (!Shape::kMayStage) {
    while (walk.n < end) {
      const Place place(arguments, tile_from(walk.word, Shape::kHasLists), walk.seat, walk.repeat);
      TileStepper<Shape> stepper(place);
      stepper.load(false);
      stepper.advance([](int /*step*/) {});
      walk.go_to(arguments, place.tile.next);
      stepper.store();
    }
  } else if (walk.n < end) {
    // The walk is a tile ahead of the one that steps.
    Tile tile = tile_from(walk.word, false);
    walk.go_to(arguments, tile.next);
    for (bool is_staged = false, has_next = true; has_next; is_staged = TileRegisters<Shape>::can_stage(arguments)) {
      const Place place(arguments, tile, walk.seat, walk.repeat);
      TileStepper<Shape> stepper(place);
      stepper.load(is_staged);
      has_next = walk.n < end;
      tile = tile_from(walk.word, false);
      stepper.advance_before(Place(arguments, tile, walk.seat, walk.repeat), has_next);
      // A word that is loaded again needs no register through the steps.
      walk.go_to(arguments, has_next ? tile.next : walk.n);
      stepper.store();
    }
  }
}

// Waits until every block of the launch has called this `round` times, and makes their writes visible.
// Every thread of warp 0 polls, so that no warp diverges.
__device__ __forceinline__ void grid_barrier(const PassArguments& arguments, int warp, int round) {
  __syncthreads();
  if (warp == 0) {
    asm volatile("red.release.gpu.global.add.u32 [%0], %1;" ::"l"(arguments.arrivals), "r"(threadIdx.x == 0 ? 1U : 0U)
                 : "memory");
    const unsigned expected = (arguments.barriers_before + round) * gridDim.x;
    unsigned arrived = 0;
    do {
      asm volatile("ld.acquire.gpu.global.u32 %0, [%1];" : "=r"(arrived) : "l"(arguments.arrivals) : "memory");
    } while (__any_sync(kWholeWarp, static_cast<int>(arrived - expected) < 0));
  }
  __syncthreads();
}

// Steps the tiles of the classes First + Later. The kernels of one pass overlap, so one block of each waits for the
// earlier ones before it ends: the next pass then needs to wait only for the last.
template <bool Repeats, int First, int... Later>
__global__ __launch_bounds__(kBlockThreads, 1) void step_tiles(const __grid_constant__ PassArguments arguments) {
  const Seat seat = own_seat();
  if (seat.warp == 0) clear_outer_edges();
  const int first_tile = __shfl_sync(kWholeWarp, __ldg(arguments.first_tiles + blockIdx.x), 0);
#pragma unroll 1
  for (int repeat = 0; repeat < (Repeats ? arguments.pass.repeats : 1); ++repeat) {
    TileWalk walk{seat, repeat};
    walk.go_to(arguments, first_tile);
    if (repeat > 0) {
      grid_barrier(arguments, seat.warp, repeat);
    } else {
      if (arguments.is_first_kernel) wait_for_earlier_kernels();
      let_next_kernel_start();
    }
    (step_tiles_of_class<First + Later>(arguments, walk), ...);
  }
  if (blockIdx.x == gridDim.x - 1) wait_for_earlier_kernels();
}

template <TileKernel Kernel>
PassKernel tile_kernel() {
  return []<int... Later>(std::integer_sequence<int, Later...>) -> PassKernel {
    constexpr bool kRepeats = Kernel == TileKernel::kRegister;
    constexpr int kFirst = first_class_of(Kernel);
    return step_tiles<kRepeats, kFirst, Later...>;
  }(std::make_integer_sequence<int, end_class_of(Kernel) - first_class_of(Kernel)>());
}

}  // namespace wavetile::cuda
