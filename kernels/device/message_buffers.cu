// A GPU's message buffers. A pass holds every multiprocessor until it ends, so only the copy engines can work beside
// it. They move the messages to and from pinned host memory in a stream of their own, which events tie to the kernels'.
#include <memory>
#include <span>
#include <type_traits>

#include "kernels/device/gpu.cuh"
#include "kernels/device/message_buffers.h"

namespace wavetile::cuda {
namespace {

template <class Handle>
using OwnedHandle = std::unique_ptr<std::remove_pointer_t<Handle>, cudaError_t (*)(Handle)>;

class GpuMessageBuffers final : public MessageBuffers {
 public:
  GpuMessageBuffers(Device& gpu, std::size_t outgoing, std::size_t incoming, bool is_cuda_aware)
      : kernels_(stream_of(gpu)) {
    const std::size_t bytes = (outgoing + incoming) * sizeof(float);
    const auto arrays_in = [&](void* memory) {
      const std::span all(static_cast<float*>(memory), outgoing + incoming);
      return Arrays{all.first(outgoing), all.last(incoming)};
    };
    // MPI reaches another process's card by CUDA's IPC handles, which memory from the stream's pool does not have.
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes), "allocating memory");
    on_gpu_.reset(memory);
    gpu.zero(memory, bytes);
    for_kernels_ = for_network_ = arrays_in(memory);

    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
    latest_.reset(event);
    if (is_cuda_aware) return;

    check(cudaMallocHost(&memory, bytes), "pinning host memory");
    on_host_.reset(memory);
    for_network_ = arrays_in(memory);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    copies_.reset(stream);
  }
  GpuMessageBuffers(const GpuMessageBuffers&) = delete;
  GpuMessageBuffers& operator=(const GpuMessageBuffers&) = delete;
  ~GpuMessageBuffers() override { cudaEventSynchronize(latest_.get()); }

  void begin_export() override {
    mark(kernels_);
    if (copies_) {
      wait_for_mark(copies_.get());
      copy(for_network_.outgoing, for_kernels_.outgoing);
    }
  }

  // The last exchange's import and unpacking came before this one's packing, so they are over too.
  void wait_for_export() override { check(cudaEventSynchronize(latest_.get()), "packing a message"); }

  void begin_import() override {
    if (!copies_) return;
    copy(for_kernels_.incoming, for_network_.incoming);
    wait_for_mark(kernels_);
  }

 private:
  // A wait refers to the event as it was last recorded at the time of the call, so one event serves for all.
  void mark(cudaStream_t stream) { check(cudaEventRecord(latest_.get(), stream), "recording an event"); }
  void wait_for_mark(cudaStream_t stream) { check(cudaStreamWaitEvent(stream, latest_.get()), "waiting for an event"); }

  void copy(std::span<float> to, std::span<const float> from) {
    check(cudaMemcpyAsync(to.data(), from.data(), from.size_bytes(), cudaMemcpyDefault, copies_.get()),
          "copying a message");
    mark(copies_.get());
  }

  cudaStream_t kernels_;
  OwnedHandle<void*> on_gpu_{nullptr, cudaFree}, on_host_{nullptr, cudaFreeHost};
  OwnedHandle<cudaEvent_t> latest_{nullptr, cudaEventDestroy};
  OwnedHandle<cudaStream_t> copies_{nullptr, cudaStreamDestroy};  // null if the network reads the GPU's memory
};

}  // namespace

std::shared_ptr<MessageBuffers> make_message_buffers(Device& gpu, Index outgoing, Index incoming, bool is_cuda_aware) {
  return std::make_shared<GpuMessageBuffers>(gpu, outgoing, incoming, is_cuda_aware);
}

}  // namespace wavetile::cuda
