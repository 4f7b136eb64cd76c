// The pass for narrow grids on a GPU: chooses the kernel, the depth and each block's stretch.
#include <algorithm>
#include <limits>
#include <memory>

#include "kernels/cuda/narrow_block.cuh"

namespace wavetile::cuda {
namespace {

template <class Real, int Components>
__global__ void __launch_bounds__(kNarrowThreads<Real, Components>)
    step_narrow_grid(const __grid_constant__ NarrowArguments arguments) {
  using Block = NarrowBlock<Real, Components>;
  __shared__ typename Block::Exchange exchange;
  FarValues<Real, Components> far;
  Block block(arguments, exchange, far);
  wait_for_earlier_kernels();
  let_next_kernel_start();
  block.run();
}

struct NarrowKernel {
  void (*function)(NarrowArguments);
  int most_threads;
};

template <class Real>
NarrowKernel narrow_kernel(int components) {
  if (components == 0) return {step_narrow_grid<Real, 0>, kNarrowThreads<Real, 0>};
  if (components == 1) return {step_narrow_grid<Real, 1>, kNarrowThreads<Real, 1>};
  return {step_narrow_grid<Real, 2>, kNarrowThreads<Real, 2>};
}

// How one pass is divided among blocks.
struct Stretches {
  int blocks = 0, own = 0, halo = 0;
  double microseconds = std::numeric_limits<double>::infinity();
};

class GpuNarrowRunner final : public NarrowRunner {
 public:
  GpuNarrowRunner(Device& gpu, const GridTables& tables, const NarrowGrid& grid, int components, bool shares_device)
      : gpu_(gpu),
        kernel_(tables.parts == 1 ? narrow_kernel<float>(components) : narrow_kernel<BothParts>(components)),
        early_start_(shares_device ? cudaLaunchAttribute{} : early_start(gpu)),
        // Halos buy time with idle multiprocessors, of which a card that other runs share has few.
        multiprocessors_(std::max(properties_of(gpu).multiProcessorCount / (shares_device ? 4 : 1), 1)),
        arguments_{.tables = tables,
                   .grid = grid,
                   .drive_part = slot_floats_a_step(tables.drive, 1),
                   .record_part = slot_floats_a_step(tables.probes, 1)} {
    constexpr int kMostDepth = 480;
    for (int depth = 1; depth <= kMostDepth; ++depth) {
      if (cut(depth).microseconds / depth <= microseconds_a_step()) depth_ = depth;
    }
  }

  [[nodiscard]] double microseconds_a_step() const { return cut(depth_).microseconds / depth_; }
  [[nodiscard]] int depth() const override { return depth_; }

  void run(const Pass& pass) override {
    const Stretches stretches = cut(pass.steps);
    arguments_.pass = pass;
    arguments_.own = stretches.own;
    arguments_.halo = stretches.halo;
    const int threads = (stretches.own + 2 * stretches.halo) * arguments_.grid.across.cells;
    const cudaLaunchConfig_t config{.gridDim = dim3(stretches.blocks),
                                    .blockDim = dim3(round_up(threads, 32)),
                                    .stream = stream_of(gpu_),
                                    .attrs = &early_start_,
                                    .numAttrs = 1};
    check(cudaLaunchKernelEx(&config, kernel_.function, arguments_), "a pass");
  }

 private:
  // One block for the whole grid, or the shortest stretches that take the fewest waves, whichever is quicker.
  [[nodiscard]] Stretches cut(int steps) const {
    const int length = arguments_.grid.along.cells, room = kernel_.most_threads / arguments_.grid.across.cells;
    Stretches whole, split;
    if (length <= room) whole = timed({1, length, 0}, steps);
    if (room > 2 * steps) {
      const Index waves = ceil_div(ceil_div(length, room - 2 * steps), multiprocessors_);
      const int own = static_cast<int>(ceil_div(length, waves * multiprocessors_));
      split = timed({static_cast<int>(ceil_div(length, own)), own, steps}, steps);
    }
    return whole.microseconds <= split.microseconds ? whole : split;
  }

  // A rough model of an H100. On average a halo is stepped for half of the pass.
  [[nodiscard]] Stretches timed(Stretches stretches, int steps) const {
    constexpr double kLaunch = 1.5, kLoadAndStore = 2, kEachRow = 0.1, kLatency = 0.08, kEachThread = 0.00022;  // in µs
    const GridTables& tables = arguments_.tables;
    const double threads = (stretches.own + stretches.halo) * arguments_.grid.across.cells;
    const double step =
        (kLatency + kEachThread * tables.parts * threads) * ((tables.features & kCoupling) != 0 ? 2 : 1);
    const auto waves = static_cast<double>(ceil_div(stretches.blocks, multiprocessors_));
    // Along x each line is a row of the state, so a warp's loads are not coalesced.
    const int rows = arguments_.grid.long_axis == kAxisX ? arguments_.grid.across.cells : 0;
    stretches.microseconds = kLaunch + waves * (kLoadAndStore + rows * kEachRow + steps * step);
    return stretches;
  }

  Device& gpu_;
  NarrowKernel kernel_;
  cudaLaunchAttribute early_start_;
  int multiprocessors_;
  NarrowArguments arguments_;
  int depth_ = 1;
};

}  // namespace

// Tiles take at least kLeastOfTiles for a step of a small periodic grid. Their rows are 128 cells long, so with few
// lines they lose however long the grid is.
std::unique_ptr<NarrowRunner> make_narrow_runner(Device& gpu, const GridTables& tables, const NarrowGrid& grid,
                                                 bool shares_device) {
  constexpr double kLeastOfTiles = 0.7;  // in µs
  constexpr int kFewLines = 12;
  const bool has_in_plane_media = (tables.features & kInPlaneMedia) != 0,
             has_z_poles = (tables.features & kZPoles) != 0;
  if (grid.poles > kNearPoles + kFarPoles || (has_in_plane_media && has_z_poles)) return nullptr;
  const int components = has_in_plane_media ? 2 : has_z_poles || grid.elements > 0 ? 1 : 0;
  auto runner = std::make_unique<GpuNarrowRunner>(gpu, tables, grid, components, shares_device);
  return grid.across.cells <= kFewLines || runner->microseconds_a_step() < kLeastOfTiles ? std::move(runner) : nullptr;
}

}  // namespace wavetile::cuda
