// Brings pages of coefficients to a device in a few large transfers. A page that many places share is sent once, and
// the device copies it.
#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/device/buffer.h"
#include "kernels/fields/page_copies.h"

namespace wavetile {

// The pages of one array. The array itself need not exist until place() is called.
class PageUpload {
 public:
  // `planes` are whole planes of one page, which go to the offsets from `to` on. If `is_shared`, they are known again
  // by their address, and must stay there unchanged until send().
  void add(std::span<const float> planes, Index to, bool is_shared = false);
  // Uploads what was added since the last call.
  void send(Device& device);
  // Writes all pages into `target`, in which a page's rows are `pitch` apart, and forgets them.
  void place(Device& device, float* target, Index pitch);

 private:
  struct Waiting {
    Index from = 0, to = 0;  // `from` is in values_
  };

  std::vector<float> values_;
  std::vector<Waiting> waiting_;
  std::unordered_map<const float*, Index> shared_;  // the offset of each in values_
  std::vector<Buffer<float>> sent_;
  std::vector<PageCopy> copies_;
};

}  // namespace wavetile
