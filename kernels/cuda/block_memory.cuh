// The arguments of the pass's kernels, and the layout of the memory that a block has besides its registers.
#pragma once

#include "kernels/cuda/quad.cuh"
#include "kernels/pass/pass.h"

namespace wavetile::cuda {

inline constexpr int kBlockThreads = kGpuWarps * kLanes;
inline constexpr int kMostPmlRows = 64;  // of a tile with the PML along y
// The PML has three coefficients at the centres and three on the faces.
inline constexpr int kPmlCoefficients = 3, kPmlTables = 2 * kPmlCoefficients;

// One quad for each thread of a block. A plane of a tile takes as many scratch rows as each strip has rows.
using ScratchRow = Quad[kBlockThreads];

// Tiles are staged only where this many scratch rows are in shared memory.
inline constexpr int kStagingRows = 32;

// The start of a block's shared memory. Strips exchange the values of their first and last rows here, a quad for each
// thread. The rows that go down end with kLanes zeros, and those that go up begin with as many.
struct EdgeRows {
  using Rows = Quad[kBlockThreads + kLanes];
  Rows z, coupled;  // go down
  Rows x_field, u;  // go up
  Quad pml_x[kPmlTables][kLanes];
  Quad pml_y[kMostPmlRows][2];
  unsigned unread[kBlockThreads];  // a target for loads whose only purpose is to fill the cache
};

struct PassArguments {
  GridTables tables;
  TileLists lists;
  Pass pass;
  // The counters of the barrier between repeated passes: one for each block if tiles are resident, or else the first
  // for all. They are never reset.
  unsigned* arrivals = nullptr;
  unsigned barriers_before = 0;  // how many barriers the earlier launches had
  int lowest_row = 0;            // the lowest that any tile's halo includes
  int first_tile = 0;            // of this kernel
  bool is_reversed = false;      // whether the last block takes that tile, and not the first
  // Scratch rows hold the planes that do not fit in registers, and then the next tile or the surface elements. The
  // first `shared_rows` are in shared memory. The rest, and after `spill_rows` any elements that find no room there,
  // are in the block's `spill_floats` of global memory.
  int shared_rows = 0, spill_rows = 0;
  Index spill_floats = 0;
  float* spill = nullptr;
};

using PassKernel = void (*)(PassArguments);
// Each is instantiated in a file of its own, so that they compile in parallel.
template <TileKernel Kernel>
PassKernel tile_kernel();
// The kernel for resident tiles of any class, with a block for each tile.
PassKernel resident_kernel();

// A class with kAnyPoles has in its scratch rows the planes of its surface and of its in-plane medium, and then those
// of its poles.
WAVETILE_INLINE constexpr int first_pole_plane(Features features) {
  return JoinedTerms<TermList<SurfaceTerm>, TermList<InPlaneMediumTerm>>::planes_through(features);
}

__device__ __forceinline__ EdgeRows& edge_rows() {
  extern __shared__ Quad shared_memory[];
  return *reinterpret_cast<EdgeRows*>(shared_memory);
}
// Zeroes the edge rows below the first strip and above the last, which no strip writes. A tile that ends at a wall
// reads them as the fields beyond it. One warp calls this.
__device__ __forceinline__ void clear_outer_edges() {
  EdgeRows& edges = edge_rows();
  edges.z[kBlockThreads + threadIdx.x] = edges.coupled[kBlockThreads + threadIdx.x] = Quad(0);
  edges.x_field[threadIdx.x] = edges.u[threadIdx.x] = Quad(0);
}
__device__ __forceinline__ ScratchRow* shared_rows() { return reinterpret_cast<ScratchRow*>(&edge_rows() + 1); }

__device__ __forceinline__ float* spill_of_block(const PassArguments& arguments) {
  return arguments.spill + blockIdx.x * arguments.spill_floats;
}
// The `rows` scratch rows of one plane, which are all in shared memory or all in the block's `spill`.
__device__ __forceinline__ ScratchRow* rows_of_plane(const PassArguments& arguments, float* spill, int plane,
                                                     int rows) {
  const bool is_shared = (plane + 1) * rows <= arguments.shared_rows;
  return (is_shared ? shared_rows() : reinterpret_cast<ScratchRow*>(spill)) + plane * rows;
}

}  // namespace wavetile::cuda
