// The pass on a GPU: sizes each kernel's memory, and launches the kernels that have tiles.
#include <algorithm>
#include <vector>

#include "kernels/cuda/block_memory.cuh"
#include "kernels/cuda/tile_surface.cuh"
#include "kernels/device/buffer.h"
#include "kernels/device/gpu.cuh"
#include "kernels/tiling/active_tiles.h"

namespace wavetile::cuda {

int shared_scratch_rows(Device& gpu) {
  return static_cast<int>((properties_of(gpu).sharedMemPerBlockOptin - sizeof(EdgeRows)) / sizeof(ScratchRow));
}

namespace {

// One kernel's share of a pass.
class KernelLaunch {
 public:
  KernelLaunch(Device& gpu, PassKernel kernel, TileKernel kind, const PassArguments& arguments, int blocks)
      : kernel_(kernel),
        early_start_(early_start(gpu)),
        arguments_(arguments),
        blocks_(blocks),
        arrivals_(gpu, blocks_) {
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               static_cast<int>(properties_of(gpu).sharedMemPerBlockOptin)),
          "reserving shared memory");
    const int room = shared_scratch_rows(gpu);
    const TileLists& lists = arguments.lists;
    arguments_.spill_rows = kind == TileKernel::kScratch ? scratch_rows(kind) : 0;
    // Shared memory that is not claimed serves as L1, so all of it is claimed only if tiles will be staged there, or
    // for surface elements.
    const bool stages = lists.count > properties_of(gpu).multiProcessorCount && room >= kStagingRows;
    const bool has_surface = kind <= TileKernel::kSurfaces && lists.most_surface.elements > 0;
    arguments_.shared_rows = stages || has_surface ? room : lists.is_resident ? 0 : std::min(room, scratch_rows(kind));
    const auto& [elements, points, size] = lists.most_surface;
    arguments_.spill_floats =
        (Index{arguments_.spill_rows} * kBlockThreads + (has_surface ? SurfaceLists(elements, points, size).end : 0)) *
        kQuad;
    spill_ = Buffer<float>(gpu, arguments_.spill_floats * blocks_);
    arguments_.spill = spill_.data();
    arguments_.arrivals = arrivals_.data();
  }

  void launch(const Pass& pass, cudaStream_t stream, bool starts_early) {
    arguments_.pass = pass;
    cudaLaunchAttribute manner{};
    if (pass.repeats > 1) {
      manner.id = cudaLaunchAttributeCooperative;
      manner.val.cooperative = 1;
    } else if (starts_early) {
      manner = early_start_;
    }
    const cudaLaunchConfig_t config{.gridDim = dim3(blocks_),
                                    .blockDim = dim3(kBlockThreads),
                                    .dynamicSmemBytes = sizeof(EdgeRows) + arguments_.shared_rows * sizeof(ScratchRow),
                                    .stream = stream,
                                    .attrs = &manner,
                                    .numAttrs = 1};
    check(cudaLaunchKernelEx(&config, kernel_, arguments_), "a pass");
    arguments_.barriers_before += pass.repeats - 1;
  }

 private:
  // The most that any of the kernel's classes with tiles needs.
  [[nodiscard]] int scratch_rows(TileKernel kind) const {
    const int pole_planes = planes_of_poles(arguments_.lists.most_poles, arguments_.tables.pole_components);
    int most = 0;
    for (int n = first_class_of(kind); n < end_class_of(kind); ++n) {
      const GpuClass& shape = kGpuClasses[n];
      if (arguments_.lists.class_ends[n] == 0) continue;
      most = std::max(most, shape.poles == kAnyPoles ? (first_pole_plane(shape.features) + pole_planes) * shape.rows
                                                     : shape.shared_rows());
    }
    return most;
  }

  PassKernel kernel_;
  cudaLaunchAttribute early_start_;
  PassArguments arguments_;
  int blocks_;
  Buffer<unsigned> arrivals_;
  Buffer<float> spill_;
};

class GpuPassRunner final : public PassRunner {
 public:
  GpuPassRunner(Device& gpu, const GridTables& tables, const TileLists& tiles, bool shares_device)
      : gpu_(gpu), tables_(tables), active_(gpu, tiles, tables.frame), shares_device_(shares_device) {
    stream_of(gpu);  // makes the device current
    add_launches();
    const int multiprocessors = properties_of(gpu).multiProcessorCount;
    const bool is_one_kernel = tiles.is_resident || tiles_before(first_class_of(TileKernel::kRegister)) == 0;
    // A large grid would gain nothing from repeating, and would be slow to answer a signal.
    can_repeat_ = is_one_kernel && !shares_device && properties_of(gpu).cooperativeLaunch != 0 &&
                  tiles.count <= kFewWaves * multiprocessors;
    skips_tiles_ = tiles.count > multiprocessors;
  }

  // A pass that starts early holds multiprocessors while it waits, so it does not if other runs could use them.
  void run(const Pass& pass) override {
    cudaStream_t stream = stream_of(gpu_);
    if (skips_tiles_ && active_.cover(pass.active)) add_launches();
    for (KernelLaunch& kernel : launches_) kernel.launch(pass, stream, !shares_device_ || &kernel != launches_.data());
  }

  // Where one kernel steps all tiles, a barrier among its blocks is quicker than a new launch.
  [[nodiscard]] bool can_repeat() const override { return can_repeat_; }

 private:
  // How many tiles the classes before this one have.
  [[nodiscard]] int tiles_before(int tile_class) const {
    const int* const class_ends = active_.lists().class_ends;
    return *std::max_element(class_ends, class_ends + tile_class);
  }

  // Replaces the launches by one for each kernel that has tiles.
  void add_launches() {
    launches_.clear();
    PassArguments arguments{
        .tables = tables_, .lists = active_.lists(), .lowest_row = static_cast<int>(halo_bottom(0, 0, tables_.live))};
    const auto add = [&](TileKernel kind, PassKernel kernel) {
      const int tiles = tiles_before(end_class_of(kind)) - arguments.first_tile;
      if (tiles == 0) return;
      const int blocks = std::min(tiles, properties_of(gpu_).multiProcessorCount);
      // After another kernel the first blocks start first, so they take the tiles of the last, partial wave.
      arguments.is_reversed = !launches_.empty() && tiles > blocks && tiles / blocks % 2 == 1;
      launches_.emplace_back(gpu_, kernel, kind, arguments, blocks);
      arguments.first_tile += tiles;
    };
    if (arguments.lists.is_resident) {
      add(TileKernel::kRegister, resident_kernel());
      return;
    }
    add(TileKernel::kScratch, tile_kernel<TileKernel::kScratch>());
    add(TileKernel::kSurfaces, tile_kernel<TileKernel::kSurfaces>());
    add(TileKernel::kDispersive, tile_kernel<TileKernel::kDispersive>());
    add(TileKernel::kFittedMesh, tile_kernel<TileKernel::kFittedMesh>());
    add(TileKernel::kRegister, tile_kernel<TileKernel::kRegister>());
  }

  Device& gpu_;
  GridTables tables_;
  ActiveTiles active_;
  bool shares_device_, can_repeat_ = false, skips_tiles_ = false;
  std::vector<KernelLaunch> launches_;
};

}  // namespace

std::unique_ptr<PassRunner> make_pass_runner(Device& gpu, const GridTables& tables, const TileLists& tiles,
                                             bool shares_device) {
  return std::make_unique<GpuPassRunner>(gpu, tables, tiles, shares_device);
}

int multiprocessor_count(Device& gpu) { return properties_of(gpu).multiProcessorCount; }

}  // namespace wavetile::cuda
