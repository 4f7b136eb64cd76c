// The halo exchange.
#pragma once

#include <memory>
#include <vector>

#include "kernels/device/message_buffers.h"
#include "solver/parallel/communicator.h"
#include "solver/plan/halo_segments.h"
#include "solver/plan/plan.h"

namespace wavetile {

// Brings the cells around a patch up to date after a pass: from their periodic originals, and from other ranks.
class Halo {
 public:
  // The constructor is collective, and every rank must give the same depth.
  Halo(const Plan& plan, Communicator comm, int depth);

  // Begins the exchange. Call it once the rows within `depth` of other ranks are stepped, or queued to be.
  void start(const float* state);
  // Completes the exchange. Call it once all rows are stepped or queued. It waits for other ranks' rows, but not for
  // this device's other work.
  void finish(float* state);

 private:
  // All messages in one direction, one after another, so that one kernel and one copy serve them all. That array has
  // `values` for each part.
  struct Direction {
    struct Share {
      int rank = 0;
      Index first = 0, values = 0;
    };
    std::vector<Share> shares;
    Index values = 0;
    Buffer<HaloSegment> segments;

    // Makes room for a rank's message, and returns where it begins.
    Index add(int rank, Index count);
  };

  [[nodiscard]] std::vector<HaloRequest> swap_requests(int rank, const std::vector<HaloRequest>& own) const;
  void post_messages();

  const Plan& plan_;
  Communicator comm_;
  Buffer<HaloSegment> own_segments_;
  Direction in_, out_;
  std::shared_ptr<MessageBuffers> buffers_;  // null if there is no neighbour
  std::vector<std::unique_ptr<Request>> requests_;
};

}  // namespace wavetile
