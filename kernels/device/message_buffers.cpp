// The CPU's message buffers, which the kernels and the network share.
#include "kernels/device/message_buffers.h"

#include <vector>

namespace wavetile {

namespace cuda {
std::shared_ptr<MessageBuffers> make_message_buffers(Device& gpu, Index outgoing, Index incoming, bool is_cuda_aware);
}  // namespace cuda

namespace {

class HostMessageBuffers final : public MessageBuffers {
 public:
  HostMessageBuffers(Index outgoing, Index incoming) : outgoing_(outgoing), incoming_(incoming) {
    for_kernels_ = for_network_ = {outgoing_, incoming_};
  }

 private:
  std::vector<float> outgoing_, incoming_;
};

}  // namespace

std::shared_ptr<MessageBuffers> MessageBuffers::make([[maybe_unused]] Device& device, Index outgoing, Index incoming,
                                                     [[maybe_unused]] bool is_cuda_aware) {
  if constexpr (kHasCuda) {
    if (device.is_gpu()) return cuda::make_message_buffers(device, outgoing, incoming, is_cuda_aware);
  }
  return std::make_shared<HostMessageBuffers>(outgoing, incoming);
}

}  // namespace wavetile
