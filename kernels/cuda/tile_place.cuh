// Where a thread's cells are: in its tile, in the frame, and in the dense planes and paged arrays.
#pragma once

#include <cstddef>

#include "kernels/cuda/block_memory.cuh"
#include "kernels/cuda/quad_address.cuh"
#include "kernels/cuda/tile_shape.cuh"

namespace wavetile::cuda {

// The shuffle tells the compiler that the result is uniform across the warp.
__device__ __forceinline__ int warp_number() {
  return __shfl_sync(kWholeWarp, static_cast<int>(threadIdx.x / kLanes), 0);
}

// A thread's place in its block.
struct Seat {
  int warp;
  unsigned thread;

  // The shuffle keeps the compiler from reading the thread's number again in each step, which takes as long as a load.
  static __device__ __forceinline__ Seat in_warp(int warp) {
    return {warp, __shfl_sync(kWholeWarp, threadIdx.x, static_cast<int>(threadIdx.x))};
  }
};

// A warp holds the description of a tile in one register, with one word of the Tile in each thread.
inline constexpr int kTileWords = sizeof(Tile) / sizeof(std::int32_t);
static_assert(kTileWords <= kLanes);

// This thread's word of the n-th tile, or of the last tile if n is past the end of the list.
__device__ __forceinline__ std::int32_t load_tile_word(const TileLists& lists, int n) {
  const auto* words = reinterpret_cast<const std::int32_t*>(lists.tiles + min(n, static_cast<int>(lists.count) - 1));
  return __ldg(words + min(static_cast<int>(threadIdx.x % kLanes), kTileWords - 1));
}

// Gives every thread the whole Tile. Without `with_lists`, all that follows its features is left zero.
__device__ __forceinline__ Tile tile_from(std::int32_t word, bool with_lists) {
  const auto field = [&](std::size_t offset) {
    if (offset >= offsetof(Tile, poles) && !with_lists) return 0;
#if __CUDA_ARCH__ >= 800
    // Unlike a shuffle's, this result goes to a uniform register, which spares the ordinary ones.
    return __reduce_add_sync(kWholeWarp, threadIdx.x % kLanes == offset / sizeof(word) ? word : 0);
#else
    return __shfl_sync(kWholeWarp, word, static_cast<int>(offset / sizeof(word)));
#endif
  };
  const auto list = [&](std::size_t offset) {
    return ListRange{field(offset + offsetof(ListRange, first)), field(offset + offsetof(ListRange, count))};
  };
  return {.x0 = field(offsetof(Tile, x0)),
          .y0 = field(offsetof(Tile, y0)),
          .x1 = field(offsetof(Tile, x1)),
          .y1 = field(offsetof(Tile, y1)),
          .part = field(offsetof(Tile, part)),
          .media_warps = field(offsetof(Tile, media_warps)),
          .features = static_cast<Features>(field(offsetof(Tile, features))),
          .poles = list(offsetof(Tile, poles)),
          .elements = list(offsetof(Tile, elements)),
          .points = list(offsetof(Tile, points)),
          .z_poles = field(offsetof(Tile, z_poles)),
          .surface = {.most_poles = field(offsetof(Tile, surface) + offsetof(SurfaceSize, most_poles)),
                      .states = field(offsetof(Tile, surface) + offsetof(SurfaceSize, states)),
                      .first_weight = field(offsetof(Tile, surface) + offsetof(SurfaceSize, first_weight)),
                      .weights = field(offsetof(Tile, surface) + offsetof(SurfaceSize, weights))}};
}

// Cells beyond the frame are too far from the tile's own cells to affect them. So a thread or a warp that would hold
// such cells holds the frame's last cells again instead.
template <class Shape>
struct TilePlace {
  static constexpr int kRows = Shape::kRows, kStripLanes = Shape::kStripLanes;
  static constexpr int kWarpRows = Shape::kWarpRows;

  const PassArguments& arguments;
  Tile tile;
  int warp;
  unsigned thread;
  int repeat;      // the number of this pass within the launch
  int x, first_y;  // the thread's first cell, in the frame

  __device__ __forceinline__ TilePlace(const PassArguments& pass_arguments, const Tile& own_tile, Seat seat,
                                       int repeat_number)
      : arguments(pass_arguments),
        tile(own_tile),
        warp(seat.warp),
        thread(seat.thread),
        repeat(repeat_number),
        x(min(left() + kQuad * lane(), frame().width - kQuad)),
        first_y(min(bottom() + strip() * kRows, frame().height - kRows)) {}

  // The same thread's place in another tile.
  __device__ __forceinline__ TilePlace of_tile(const Tile& other) const {
    return {arguments, other, {warp, thread}, repeat};
  }

  __device__ __forceinline__ int lane() const { return static_cast<int>(thread % kStripLanes); }
  __device__ __forceinline__ int strip() const {
    return kStripLanes == kLanes ? warp : static_cast<int>(thread / kStripLanes);
  }
  __device__ __forceinline__ const Frame& frame() const { return arguments.tables.frame; }
  __device__ __forceinline__ int left() const { return tile.x0 - gpu_halo_x(arguments.lists.depth); }
  __device__ __forceinline__ int bottom() const { return max(tile.y0 - arguments.lists.depth, arguments.lowest_row); }
  __device__ __forceinline__ bool owns(int row) const { return tile.owns(x, first_y + row); }
  __device__ __forceinline__ bool is_in_halo(int row) const {
    return !owns(row) && reaches(x, first_y + row, x + 1, first_y + row + 1);
  }
  // Whether the thread's cells of this row would be in the halo of a neighbouring tile.
  __device__ __forceinline__ bool is_near_edge(int row) const {
    const int depth = arguments.lists.depth;
    const int y = first_y + row;
    return x < tile.x0 + gpu_halo_x(depth) || x >= tile.x1 - gpu_halo_x(depth) || y < tile.y0 + depth ||
           y >= tile.y1 - depth;
  }
  // Whether the tile or its halo overlaps this rectangle.
  __device__ __forceinline__ bool reaches(int x0, int y0, int x1, int y1) const {
    const int depth = arguments.lists.depth;
    return left() < x1 && x0 < tile.x1 + gpu_halo_x(depth) && tile.y0 - depth < y1 && y0 < tile.y1 + depth;
  }

  // After this many steps, nothing that the warp computes can affect the tile's own cells any more.
  __device__ __forceinline__ int useful_steps() const {
    const int warp_y = bottom() + warp * kWarpRows;
    return arguments.pass.steps + 1 - max(tile.y0 - (warp_y + kWarpRows - 1), warp_y - (tile.y1 - 1));
  }

  // See TileShape::kMayBeBare.
  __device__ __forceinline__ bool is_bare() const { return Shape::kMayBeBare && (tile.media_warps >> warp & 1) == 0; }

  // The tile's n-th pole, by its marks, or the one that is nowhere.
  __device__ __forceinline__ const PoleArray& held_pole(int n) const {
    Features marks = (tile.features & kPoleMarks) >> kFirstPoleMark;
    for (; n > 0; --n) marks &= marks - 1;
    return arguments.lists.marked_poles[__ffs(static_cast<int>(marks | 1U << kMarkedPoles)) - 1];
  }

  // The tile's part of the state before and after this pass.
  __device__ __forceinline__ const float* from() const {
    return (repeat % 2 == 0 ? arguments.pass.from : arguments.pass.to) + tile.part * arguments.tables.part_size;
  }
  __device__ __forceinline__ float* to() const {
    return (repeat % 2 == 0 ? arguments.pass.to : arguments.pass.from) + tile.part * arguments.tables.part_size;
  }
  __device__ __forceinline__ int steps_before() const { return repeat * arguments.pass.steps; }

  __device__ __forceinline__ QuadSite site(int row) const { return {frame(), x, first_y + row}; }

  __device__ __forceinline__ const float* coefficient(const PagedArray& array, int plane, int row) const {
    return site(row).coefficient(array, array.coefficient_planes, plane);
  }
  __device__ __forceinline__ const float* state(const PagedArray& array, int plane, int row) const {
    return site(row).state(array, site(row).page(array), array.state_planes, plane).in(from());
  }
  __device__ __forceinline__ void store_state(const PagedArray& array, int plane, int row, Quad values) const {
    const unsigned page = site(row).page(array);
    if (page != 0) store_quad(site(row).state(array, page, array.state_planes, plane).in(to()), values);
  }
};

}  // namespace wavetile::cuda
