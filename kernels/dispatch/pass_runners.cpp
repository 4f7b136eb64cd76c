// Forwards to kernels/cpu, or to kernels/cuda in a build that has it.
#include "kernels/dispatch/pass_runners.h"

#include "kernels/cpu/cpu_pass.h"
#include "kernels/cpu/narrow_pass.h"

namespace wavetile {

namespace cuda {
std::unique_ptr<PassRunner> make_pass_runner(Device& gpu, const GridTables& tables, const TileLists& tiles,
                                             bool shares_device);
std::unique_ptr<NarrowRunner> make_narrow_runner(Device& gpu, const GridTables& tables, const NarrowGrid& grid,
                                                 bool shares_device);
int multiprocessor_count(Device& gpu);
int shared_scratch_rows(Device& gpu);
}  // namespace cuda

std::unique_ptr<PassRunner> make_pass_runner(Device& device, const GridTables& tables, const TileLists& tiles,
                                             const FeaturePlaces& places, const PassOptions& options) {
  if constexpr (kHasCuda) {
    if (device.is_gpu()) return cuda::make_pass_runner(device, tables, tiles, options.shares_device);
  }
  return cpu::make_pass_runner(device, tables, tiles, places, options.instruction_set, options.steps_all_cells);
}

std::unique_ptr<NarrowRunner> make_narrow_runner(Device& device, const GridTables& tables, const NarrowGrid& grid,
                                                 const PassOptions& options) {
  if constexpr (kHasCuda) {
    if (device.is_gpu()) return cuda::make_narrow_runner(device, tables, grid, options.shares_device);
  }
  return cpu::make_narrow_runner(device, tables, grid, options.instruction_set);
}

int tiles_at_once(Device& device) {
  if constexpr (kHasCuda) {
    if (device.is_gpu()) return cuda::multiprocessor_count(device);
  }
  return device.threads();
}

int shared_scratch_rows([[maybe_unused]] Device& gpu) {
  if constexpr (kHasCuda) return cuda::shared_scratch_rows(gpu);
  return 0;
}

}  // namespace wavetile
