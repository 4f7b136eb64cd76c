// The memory of the messages that a device's kernels pack and unpack, and its way to and from the network.
#pragma once

#include <memory>
#include <span>

#include "kernels/device/device.h"

namespace wavetile {

// One exchange calls the three functions in their order here. None of them waits for work that was queued after the
// packing, or holds it up. The memory starts as zero, and it may outlive the device.
class MessageBuffers {
 public:
  struct Arrays {
    std::span<float> outgoing, incoming;
  };

  // The sizes are in floats. If `is_cuda_aware`, the network is given a GPU's memory, and otherwise only the host's.
  static std::shared_ptr<MessageBuffers> make(Device& device, Index outgoing, Index incoming, bool is_cuda_aware);

  virtual ~MessageBuffers() = default;

  [[nodiscard]] const Arrays& for_kernels() const { return for_kernels_; }
  [[nodiscard]] const Arrays& for_network() const { return for_network_; }

  // Call it once the kernel that packs is queued.
  virtual void begin_export() {}
  // After it, the network may read the outgoing array and write the incoming one.
  virtual void wait_for_export() {}
  // Call it once the network is done with both arrays. Kernels that are queued after it see the incoming values.
  virtual void begin_import() {}

 protected:
  Arrays for_kernels_, for_network_;
};

}  // namespace wavetile
