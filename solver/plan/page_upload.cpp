// Packs pages into one transfer for each band, and lists the copies that unpack them.
#include "solver/plan/page_upload.h"

#include "kernels/fields/for_each_cell.h"

namespace wavetile {

void PageUpload::add(std::span<const float> planes, Index to, bool is_shared) {
  const Index end = std::ssize(values_);
  const Index from = is_shared ? shared_.try_emplace(planes.data(), end).first->second : end;
  if (from == end) values_.insert(values_.end(), planes.begin(), planes.end());
  for (Index plane = 0; plane < std::ssize(planes); plane += kPageCells) waiting_.push_back({from + plane, to + plane});
}

void PageUpload::send(Device& device) {
  if (waiting_.empty()) return;
  const float* sent = sent_.emplace_back(device, values_).data();
  for (const auto [from, to] : waiting_) copies_.push_back({sent + from, to});
  values_.clear();
  waiting_.clear();
  shared_.clear();
}

void PageUpload::place(Device& device, float* target, Index pitch) {
  send(device);
  const Buffer<PageCopy> copies(device, copies_);
  for_each_cell(device, kPageSide, copies.size(), CopyPages{copies.data(), target, pitch});
  *this = {};
}

}  // namespace wavetile
