// Tries the GPUs in turn, and falls back to the CPU.
#include "solver/study/device_choice.h"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "solver/model/errors.h"

namespace wavetile {
namespace {

// If there is no GPU, the attempt to open the first gives the reason.
int gpus_to_try() { return std::max(Device::gpu_count(), 1); }

// `ordinal` counts only if the device is a GPU.
std::optional<std::string> lack_of_memory_on(const Device& device, int ordinal, const DeviceRequest& request,
                                             const MemoryNeed& need) {
  const MemorySharers sharers{device.is_gpu() ? request.ranks_on_gpu(ordinal) : 1, request.local_ranks};
  const auto lack = lack_of_memory(need, device, sharers);
  return lack ? "the run " + *lack : lack;
}

std::unique_ptr<Device> with_enough_memory(std::unique_ptr<Device> device, const DeviceRequest& request,
                                           const MemoryNeed& need) {
  if (const auto lack =
          lack_of_memory_on(*device, device->is_gpu() ? request.first_choice_of_gpu() : 0, request, need)) {
    throw InputError("domain.cell", *lack + "; take a larger cell, a smaller domain or smaller monitors");
  }
  return device;
}

// Returns null if no GPU will do, and then `obstacle` says what was wrong with the last one.
std::unique_ptr<Device> first_usable_gpu(const DeviceRequest& request, const MemoryNeed& need, std::string& obstacle) {
  if (request.reason_for_no_gpu) {
    obstacle = *request.reason_for_no_gpu;
    return nullptr;
  }
  for (int n = 0; n < gpus_to_try(); ++n) {
    try {
      const int ordinal = (request.local_rank + n) % gpus_to_try();
      std::unique_ptr<Device> gpu = Device::cuda(ordinal, request.threads);
      const auto lack = lack_of_memory_on(*gpu, ordinal, request, need);
      if (!lack) return gpu;
      obstacle = *lack;
    } catch (const DeviceError& error) {
      obstacle = error.what();
    }
  }
  return nullptr;
}

std::unique_ptr<Device> open_named_gpu(const DeviceRequest& request) {
  const int ordinal = request.first_choice_of_gpu();
  try {
    return Device::cuda(ordinal, request.threads);
  } catch (const DeviceError& error) {
    throw NoSuchGpu(fmt::format("--device cuda:{}: {}; --device cpu runs without a GPU", ordinal, error.what()));
  }
}

}  // namespace

int DeviceRequest::first_choice_of_gpu() const { return gpu.value_or(local_rank % gpus_to_try()); }

// Cards are compared by UUID, since under Slurm's --gpus-per-task each rank sees one card and calls it 0.
int DeviceRequest::ranks_on_gpu(int ordinal) const {
  return 1 +
         (gpus_of_others.empty() ? 0 : static_cast<int>(std::ranges::count(gpus_of_others, Device::gpu_uuid(ordinal))));
}

DeviceRequest request_at(DeviceRequest request, const NodePlacement& placement) {
  request.local_rank = placement.local_rank;
  request.local_ranks = placement.local_ranks;
  return request;
}

DeviceRequest request_of_rank(DeviceRequest request, const MpiWorld& world, bool needs_device) {
  request = request_at(std::move(request), world.placement);
  if (world.comm.size() == 1) return request;
  const GpuUuid own =
      needs_device && request.may_take_gpu() ? Device::gpu_uuid(request.first_choice_of_gpu()) : GpuUuid{};
  request.gpus_of_others = world.comm.all_gather<GpuUuid>({own});
  request.gpus_of_others.erase(request.gpus_of_others.begin() + world.comm.rank());
  return request;
}

std::unique_ptr<Device> choose_device(const DeviceRequest& request, const MemoryNeed& need) {
  std::unique_ptr<Device> device;
  std::string obstacle;
  if (request.kind == DeviceRequest::Kind::kAuto) device = first_usable_gpu(request, need, obstacle);
  if (request.kind == DeviceRequest::Kind::kCuda) device = with_enough_memory(open_named_gpu(request), request, need);
  if (device) {
    spdlog::info("device: {}", device->name());
    return device;
  }
  device = with_enough_memory(Device::cpu(request.threads), request, need);
  spdlog::info("device: {}{}", device->name(), obstacle.empty() ? "" : "; no GPU, since " + obstacle);
  return device;
}

}  // namespace wavetile
