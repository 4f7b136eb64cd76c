// The persistent kernel of a pass: each block stays on its multiprocessor and steps one tile after another.
#pragma once

#include <utility>

#include "kernels/cuda/tile_stepper.cuh"
#include "kernels/device/gpu.cuh"

namespace wavetile::cuda {

// A block's path through the list of tiles. It takes one tile of each wave of gridDim.x, from alternate ends, so that a
// block which began with a costly tile goes on with a cheap one.
struct TileWalk {
  // Those of its tile and of the next (see load_tile_word). They are loaded well before they are needed.
  struct Words {
    std::int32_t own, next;
  };

  int warp, repeat;
  int n, stride;
  Words words;

  __device__ __forceinline__ TileWalk(const PassArguments& arguments, int own_warp, int repeat_number)
      : warp(own_warp), repeat(repeat_number) {
    const int rank = static_cast<int>(arguments.is_reversed ? gridDim.x - 1 - blockIdx.x : blockIdx.x);
    n = arguments.first_tile + rank;
    stride = 2 * (static_cast<int>(gridDim.x) - rank) - 1;
    words = load_words(arguments);
  }

  // Leaves the words as they are.
  __device__ __forceinline__ void advance() {
    n += stride;
    stride = 2 * static_cast<int>(gridDim.x) - stride;
  }
  __device__ __forceinline__ Words load_words(const PassArguments& arguments) const {
    return {load_tile_word(arguments.lists, n), load_tile_word(arguments.lists, n + stride)};
  }
};

// Takes a tile through the pass, and meanwhile stages the next if its class does that and it `has_next`. The walk has
// already advanced to the next. Its words are loaded only after the steps, so that no register has to keep them.
template <bool IsBare, class Shape>
__device__ __forceinline__ TileWalk::Words take_tile(const TilePlace<Shape>& place, const TileWalk& walk,
                                                     bool is_staged, bool has_next) {
  TileStepper<Shape, IsBare> stepper(place);
  stepper.load(is_staged);
  if constexpr (Shape::kMayStage) {
    stepper.advance_before(place.of_tile(tile_from(walk.words.next, false)), has_next);
  } else {
    stepper.advance([](int /*step*/) {});
  }
  const TileWalk::Words words = walk.load_words(place.arguments);
  stepper.store();
  return words;
}

// Steps the block's next tiles, for as long as they are of this class.
template <int Number>
__device__ __forceinline__ void step_tiles_of_class(const PassArguments& arguments, TileWalk& walk) {
  using Shape = TileShape<Number>;
  const int end = arguments.lists.class_ends[Number];
  for (bool is_staged = false; walk.n < end; is_staged = TileRegisters<Shape>::can_stage(arguments)) {
    const TilePlace<Shape> place(arguments, tile_from(walk.words.own, Shape::kHasLists), Seat::in_warp(walk.warp),
                                 walk.repeat);
    walk.advance();
    walk.words = place.is_bare() ? take_tile<Shape::kMayBeBare>(place, walk, is_staged, walk.n < end)
                                 : take_tile<false>(place, walk, is_staged, walk.n < end);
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
#pragma unroll 1
  for (int repeat = 0; repeat < (Repeats ? arguments.pass.repeats : 1); ++repeat) {
    TileWalk walk(arguments, warp, repeat);
    if (repeat > 0) {
      grid_barrier(arguments, warp, repeat);
    } else {
      if (arguments.first_tile == 0) wait_for_earlier_kernels();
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
