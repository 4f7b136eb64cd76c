// Chooses the GPU or the CPU that a run gets, and checks that it has the memory.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/parallel/mpi_world.h"
#include "solver/run/forecast.h"

namespace wavetile {

struct DeviceRequest {
  enum class Kind : std::uint8_t { kAuto, kCpu, kCuda };

  Kind kind = Kind::kAuto;
  std::optional<int> gpu;  // for kCuda
  int threads = 0;         // 0 takes every core
  // If it is set, kAuto takes the CPU, and logs this as the reason.
  std::optional<std::string> reason_for_no_gpu;
  // The ranks on one machine take the GPUs that they see in turn, and share its memory.
  int local_rank = 0, local_ranks = 1;
  std::vector<GpuUuid> gpus_of_others;  // the first choice of each other rank

  [[nodiscard]] bool may_take_gpu() const { return kind == Kind::kCuda || (kind == Kind::kAuto && !reason_for_no_gpu); }
  // The ordinal of the GPU to try first. Asking for it may load CUDA's driver.
  [[nodiscard]] int first_choice_of_gpu() const;
  // How many ranks share a GPU's memory, counting this one.
  [[nodiscard]] int ranks_on_gpu(int ordinal) const;
};

// The GPU that was asked for does not work. Nothing has run.
class NoSuchGpu : public DeviceError {
 public:
  using DeviceError::DeviceError;
};

// Fills in this rank's place on its machine.
DeviceRequest request_at(DeviceRequest request, const NodePlacement& placement);

// Fills in that, and the GPUs that the other ranks will take. It is collective; `needs_device` is false on a rank that
// will be idle.
DeviceRequest request_of_rank(DeviceRequest request, const MpiWorld& world, bool needs_device = true);

// Opens a device that has the memory, and logs which. kAuto takes the first GPU that works and has the memory, or else
// the CPU, and says why. Throws NoSuchGpu, or InputError if memory is short.
std::unique_ptr<Device> choose_device(const DeviceRequest& request, const MemoryNeed& need);

}  // namespace wavetile
