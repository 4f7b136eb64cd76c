// The persistent kernel of a pass: each block stays on its multiprocessor and steps one tile after another.
#pragma once

#include <utility>

#include "kernels/cuda/tile_stepper.cuh"
#include "kernels/device/gpu.cuh"

namespace wavetile::cuda {

// A block's path through the list of tiles (kernels/tiling/tile_schedule.h).
struct TileWalk {
  int warp, repeat;
  int n = 0;
  std::int32_t word = 0;  // the n-th tile (see load_tile_word), which is loaded well before it is needed

  __device__ __forceinline__ void go_to(const PassArguments& arguments, int tile) {
    n = tile;
    word = load_tile_word(arguments.lists, n);
  }
};

// Takes a tile through the pass, and meanwhile stages the `next`, if its class does that and it `has_next`. Before it
// stores the tile, it begins to load the word of tile number `wanted`.
template <bool IsBare, class Shape>
__device__ __forceinline__ std::int32_t take_tile(const TilePlace<Shape>& place, bool is_staged,
                                                  const TilePlace<Shape>& next, bool has_next, int wanted) {
  TileStepper<Shape, IsBare> stepper(place);
  stepper.load(is_staged);
  if constexpr (Shape::kMayStage) {
    stepper.advance_before(next, has_next, next.is_bare());
  } else {
    stepper.advance([](int /*step*/) {});
  }
  const std::int32_t word = load_tile_word(place.arguments.lists, wanted);
  stepper.store();
  return word;
}

// Steps the block's next tiles, for as long as they are of this class.
template <int Number>
__device__ __forceinline__ void step_tiles_of_class(const PassArguments& arguments, TileWalk& walk) {
  using Shape = TileShape<Number>;
  const int end = arguments.lists.class_ends[Number];
  if (walk.n >= end) return;
  // A class that stages its tiles keeps the walk one tile ahead of the one that steps.
  Tile tile{};
  if constexpr (Shape::kMayStage) {
    tile = tile_from(walk.word, false);
    walk.go_to(arguments, tile.next);
  }
  for (bool is_staged = false, has_next = true; has_next; is_staged = TileRegisters<Shape>::can_stage(arguments)) {
    const Seat seat(walk.warp);
    const Tile walked = tile_from(walk.word, Shape::kHasLists);
    const TilePlace<Shape> place(arguments, Shape::kMayStage ? tile : walked, seat, walk.repeat),
        next(arguments, walked, seat, walk.repeat);
    has_next = place.tile.next < end;
    // A word that is loaded again needs no register through the steps.
    if (has_next || !Shape::kMayStage) walk.n = walked.next;
    walk.word = place.is_bare() ? take_tile<Shape::kMayBeBare>(place, is_staged, next, has_next, walk.n)
                                : take_tile<false>(place, is_staged, next, has_next, walk.n);
    tile = walked;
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
  const int warp = warp_number();
  if (warp == 0) clear_outer_edges();
  const int first_tile = __shfl_sync(kWholeWarp, __ldg(arguments.first_tiles + blockIdx.x), 0);
#pragma unroll 1
  for (int repeat = 0; repeat < (Repeats ? arguments.pass.repeats : 1); ++repeat) {
    TileWalk walk{warp, repeat};
    walk.go_to(arguments, first_tile);
    if (repeat > 0) {
      grid_barrier(arguments, warp, repeat);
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
