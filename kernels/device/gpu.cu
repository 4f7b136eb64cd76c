// The Device for one CUDA stream on one GPU.
#include <cstdint>
#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "kernels/device/gpu.cuh"
#include "kernels/device/gpu_context.h"

namespace wavetile::cuda {
namespace {

// Pinned host memory is slow to allocate, and the device waits meanwhile. So small transfers share one allocation, and
// the memory of a finished transfer is reused.
class PinnedPool {
 public:
  PinnedPool() : shared_(pin(kSharedBytes)) {}
  PinnedPool(const PinnedPool&) = delete;
  PinnedPool& operator=(const PinnedPool&) = delete;
  ~PinnedPool() {
    for (void* memory : pinned_) cudaFreeHost(memory);
  }

  void* take(std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    if (const auto found = idle_.find(bytes); found != idle_.end()) return idle_.extract(found).mapped();
    if (shared_taken_ + bytes > kSharedBytes) return pin(bytes);
    return shared_ + std::exchange(shared_taken_, shared_taken_ + bytes);
  }
  void give_back(void* memory, std::size_t bytes) {
    const std::scoped_lock lock(mutex_);
    idle_.emplace(bytes, memory);
  }

  // Rounds a size up to one of eight steps in each power of two, so that similar sizes can reuse each other's buffers.
  static std::size_t size_class(std::size_t bytes) {
    Index grain = 4096;
    while (16 * grain < static_cast<Index>(bytes)) grain *= 2;
    return round_up(static_cast<Index>(bytes) + 1, grain);
  }

 private:
  static constexpr std::size_t kSharedBytes = std::size_t{4} << 20;

  std::byte* pin(std::size_t bytes) {
    void* memory = nullptr;
    check(cudaMallocHost(&memory, bytes), "pinning host memory");
    return static_cast<std::byte*>(pinned_.emplace_back(memory));
  }

  std::mutex mutex_;
  std::vector<void*> pinned_;
  std::multimap<std::size_t, void*> idle_;
  std::byte* shared_;
  std::size_t shared_taken_ = 0;
};

class PinnedCopy final : public Transfer {
 public:
  PinnedCopy(std::shared_ptr<PinnedPool> pool, const void* from, std::size_t bytes, cudaStream_t stream)
      : pool_(std::move(pool)), capacity_(PinnedPool::size_class(bytes)), memory_(pool_->take(capacity_)) {
    check(cudaEventCreateWithFlags(&done_, cudaEventDisableTiming), "creating an event");
    if (bytes > 0) check(cudaMemcpyAsync(memory_, from, bytes, cudaMemcpyDeviceToHost, stream), "a copy to the host");
    check(cudaEventRecord(done_, stream), "recording an event");
  }
  PinnedCopy(const PinnedCopy&) = delete;
  PinnedCopy& operator=(const PinnedCopy&) = delete;
  ~PinnedCopy() override {
    cudaEventSynchronize(done_);
    cudaEventDestroy(done_);
    pool_->give_back(memory_, capacity_);
  }

  const void* wait() override {
    check(cudaEventSynchronize(done_), "a copy to the host");
    return memory_;
  }

 private:
  std::shared_ptr<PinnedPool> pool_;
  std::size_t capacity_;
  void* memory_;
  cudaEvent_t done_ = nullptr;
};

// By default each synchronisation hands freed memory back to the driver, and the next small run would
// take longer to map it again than to step.
cudaMemPool_t pool_that_keeps_some_memory(int ordinal) {
  cudaMemPool_t pool = nullptr;
  std::uint64_t kept_bytes = std::uint64_t{256} << 20;
  check(cudaDeviceGetDefaultMemPool(&pool, ordinal), "finding the memory pool");
  check(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept_bytes), "sizing the memory pool");
  return pool;
}

__global__ void do_nothing() {}

// The architecture for which the kernels that run on this card were compiled, such as 90. All kernels are compiled for
// the same architectures, so one stands for all. Throws if none of them runs on the card.
int compiled_architecture(const cudaDeviceProp& card) {
  cudaFuncAttributes compiled{};
  const cudaError_t status = cudaFuncGetAttributes(&compiled, do_nothing);
  if (status == cudaSuccess) return compiled.ptxVersion;
  cudaGetLastError();
  throw DeviceError("this program has no kernels that run on " + std::string(card.name) + " (" +
                    cudaGetErrorString(status) +
                    "); build it with CUDAARCHS=" + std::to_string(card.major * 10 + card.minor));
}

class Gpu final : public Device {
 public:
  Gpu(int ordinal, int threads) : Device(threads), ordinal_(ordinal) {
    check(cudaSetDevice(ordinal), "opening the device");
    check(cudaGetDeviceProperties(&properties_, ordinal), "reading the device's properties");
    if (properties_.major * 10 + properties_.minor < 75) {
      throw DeviceError(std::string(properties_.name) + " is older than compute capability 7.5");
    }
    can_start_early_ = compiled_architecture(properties_) >= 90;
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
    pool_ = pool_that_keeps_some_memory(ordinal);
    pinned_ = std::make_shared<PinnedPool>();
  }
  Gpu(const Gpu&) = delete;
  Gpu& operator=(const Gpu&) = delete;
  ~Gpu() override { cudaStreamDestroy(stream_); }

  [[nodiscard]] cudaStream_t stream() const {
    check(cudaSetDevice(ordinal_), "selecting the device");
    return stream_;
  }
  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  [[nodiscard]] bool can_start_early() const { return can_start_early_; }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override {
    return "cuda:" + std::to_string(ordinal_) + " (" + properties_.name + ")";
  }
  // The driver counts the pool's idle memory as used, so that is added back.
  [[nodiscard]] std::size_t free_bytes() const override {
    check(cudaStreamSynchronize(stream()), "a kernel");  // completes the pending frees
    std::size_t free = 0, total = 0;
    std::uint64_t held = 0, used = 0;
    check(cudaMemGetInfo(&free, &total), "reading the free memory");
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrReservedMemCurrent, &held), "reading the pool's size");
    check(cudaMemPoolGetAttribute(pool_, cudaMemPoolAttrUsedMemCurrent, &used), "reading the pool's size");
    return free + (held - std::min(used, held));
  }

  // Allocation in stream order, unlike cudaFree, does not stall other runs on the same card.
  void* allocate(std::size_t bytes) override {
    void* memory = nullptr;
    check(cudaMallocAsync(&memory, bytes, stream()), "allocating memory");
    zero(memory, bytes);
    return memory;
  }
  void release(void* memory, std::size_t /*bytes*/) noexcept override { cudaFreeAsync(memory, stream_); }
  void zero(void* memory, std::size_t bytes) override {
    check(cudaMemsetAsync(memory, 0, bytes, stream()), "clearing memory");
  }
  void copy(void* to, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream()), "a copy");
  }
  void upload(void* to, const void* host, std::size_t bytes) override {
    check(cudaMemcpyAsync(to, host, bytes, cudaMemcpyHostToDevice, stream()), "a copy from the host");
  }
  void download(void* host, const void* from, std::size_t bytes) override {
    check(cudaMemcpyAsync(host, from, bytes, cudaMemcpyDeviceToHost, stream()), "a copy to the host");
    synchronize();
  }
  std::shared_ptr<Transfer> fetch(const void* from, std::size_t bytes) override {
    return std::make_shared<PinnedCopy>(pinned_, from, bytes, stream());
  }
  void synchronize() override { check(cudaStreamSynchronize(stream()), "a kernel"); }

 private:
  int ordinal_;
  cudaDeviceProp properties_{};
  bool can_start_early_ = false;
  cudaStream_t stream_ = nullptr;
  cudaMemPool_t pool_ = nullptr;
  std::shared_ptr<PinnedPool> pinned_;
};

}  // namespace

int gpu_count() {
  int count = 0;
  if (cudaGetDeviceCount(&count) == cudaSuccess) return count;
  cudaGetLastError();
  return 0;
}

// Since CUDA 12, selecting a device makes its primary context.
void create_context(int ordinal) {
  cudaSetDevice(ordinal);
  cudaGetLastError();
}

GpuUuid gpu_uuid(int ordinal) {
  GpuUuid uuid{};
  cudaDeviceProp card{};
  if (cudaGetDeviceProperties(&card, ordinal) == cudaSuccess) std::ranges::copy(card.uuid.bytes, uuid.begin());
  cudaGetLastError();
  return uuid;
}

std::unique_ptr<Device> open_gpu(int ordinal, int threads) {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) throw DeviceError("no NVIDIA driver is installed");
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    throw DeviceError(cudaGetErrorString(status));
  }
  if (ordinal < 0 || ordinal >= count) {
    throw DeviceError("there is no GPU " + std::to_string(ordinal) + ": this machine has " + std::to_string(count));
  }
  return std::make_unique<Gpu>(ordinal, threads);
}

cudaLaunchAttribute early_start(Device& gpu) {
  cudaLaunchAttribute attribute{};
  if (!dynamic_cast<Gpu&>(gpu).can_start_early()) return attribute;
  attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  attribute.val.programmaticStreamSerializationAllowed = 1;
  return attribute;
}

cudaStream_t stream_of(Device& gpu) { return dynamic_cast<Gpu&>(gpu).stream(); }
const cudaDeviceProp& properties_of(Device& gpu) { return dynamic_cast<Gpu&>(gpu).properties(); }

}  // namespace wavetile::cuda
