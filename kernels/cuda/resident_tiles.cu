// The kernel for a grid so small that each tile has a multiprocessor to itself. A tile then stays in the registers
// from pass to pass, waits for its neighbours alone, and loads nothing but its halo.
#include <cuda/atomic>
#include <utility>

#include "kernels/cuda/tile_addresses.cuh"
#include "kernels/cuda/tile_stepper.cuh"
#include "kernels/device/gpu.cuh"

namespace wavetile::cuda {
namespace {

// Announces that this block has stored `round` passes, and waits until its neighbours have. A neighbour that has stored
// a pass has also loaded its halo for that pass, so the copy of the state that it loaded from is then free to be
// written. The __syncthreads() calls extend one thread's release, and the watching threads' acquires, to the whole
// block.
__device__ __forceinline__ void neighbour_barrier(const PassArguments& arguments, bool watches_neighbour, int round) {
  using Counter = ::cuda::atomic_ref<unsigned, ::cuda::thread_scope_device>;
  const unsigned expected = arguments.barriers_before + round;
  __syncthreads();
  if (threadIdx.x == kBlockThreads - 1) {
    Counter(arguments.arrivals[blockIdx.x]).store(expected, ::cuda::memory_order_release);
  }
  if (watches_neighbour) {
    const Counter arrived(arguments.arrivals[threadIdx.x]);
    while (static_cast<int>(arrived.load(::cuda::memory_order_acquire) - expected) < 0) {
    }
  }
  __syncthreads();
}

// If the block's tile is of this class, takes it through all the passes and returns true. Call it in the classes'
// order.
template <int Number>
__device__ __forceinline__ bool keep_tile_of_class(const PassArguments& arguments, std::int32_t word, Seat seat) {
  using Shape = TileShape<Number, true>;
  if (static_cast<int>(blockIdx.x) >= arguments.lists.class_ends[Number]) return false;
  TilePlace<Shape> place(arguments, tile_from(word, false), seat, 0);
  const TileAddresses<Shape> addresses(place);
  // Each thread watches one other tile.
  const Tile& other = arguments.lists.tiles[min(threadIdx.x, gridDim.x - 1)];
  const bool watches_neighbour =
      threadIdx.x < gridDim.x && threadIdx.x != blockIdx.x && place.reaches(other.x0, other.y0, other.x1, other.y1);
  wait_for_earlier_kernels();
  let_next_kernel_start();
  TileStepper<Shape> stepper(place);
  stepper.load(false);
#pragma unroll 1
  for (;;) {
    stepper.advance([](int /*step*/) {});
    addresses.store(place, stepper.cells());
    stepper.cells().check_overflow(place);
    if (++place.repeat == arguments.pass.repeats) return true;
    neighbour_barrier(arguments, watches_neighbour, place.repeat);
    addresses.load_halo(place, stepper.cells());
    // An acquire invalidates L1, so this comes after the barrier. Its loads overlap those of the halo.
    stepper.prefetch_drive();
  }
}

template <int Number>
inline constexpr bool kCanBeResident = kGpuClasses[Number].resident_rows > 0;

template <int Number>
__device__ __forceinline__ bool keep_tile_if_resident(const PassArguments& arguments, std::int32_t word, Seat seat) {
  if constexpr (kCanBeResident<Number>) return keep_tile_of_class<Number>(arguments, word, seat);
  return false;
}

template <int... Numbers>
__global__ __launch_bounds__(kBlockThreads,
                             1) void step_resident_tiles(const __grid_constant__ PassArguments arguments) {
  const Seat seat = Seat::in_warp(warp_number());
  if (seat.warp == 0) clear_outer_edges();
  const std::int32_t word = load_tile_word(arguments.lists, static_cast<int>(blockIdx.x));
  (keep_tile_if_resident<Numbers>(arguments, word, seat) || ...);
}

}  // namespace

PassKernel resident_kernel() {
  return []<int... Numbers>(std::integer_sequence<int, Numbers...>) -> PassKernel {
    return step_resident_tiles<Numbers...>;
  }(std::make_integer_sequence<int, kGpuClassCount>());
}

}  // namespace wavetile::cuda
