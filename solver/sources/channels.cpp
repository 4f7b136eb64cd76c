// Gives each source its rows, and has it fill them on the host or on the device.
#include "solver/sources/channels.h"

#include <algorithm>
#include <span>
#include <utility>

namespace wavetile {

Channels::Channels(Device& device, const Sources& sources, const Grid& grid) : device_(device) {
  for (const auto& source : sources) {
    feeds_.push_back({.source = source.get(),
                      .on_device = source->channels_on(device),
                      .end_step = grid.steps_to(source->end_time()) + 1,
                      .count = source->channel_count()});
  }
  for (Feed& feed : feeds_) {
    if (!feed.on_device) feed.first = std::exchange(count_, count_ + feed.count);
  }
  host_count_ = count_;
  for (Feed& feed : feeds_) {
    if (feed.on_device) feed.first = std::exchange(count_, count_ + feed.count);
  }
}

bool Channels::have_ended_by(Index step) const {
  return std::ranges::all_of(feeds_, [&](const Feed& feed) { return feed.end_step <= step; });
}

void Channels::reserve(Index block_steps) { values_ = Buffer<float>(device_, count_ * block_steps); }

// A source is cut off at its own last step. Cutting it at the end of a block would make results depend on the block's
// length.
Rows<const float> Channels::fill(Index first_step, Index steps) {
  const Rows<float> rows{values_.data(), count_, steps};
  if (count_ > host_count_) device_.zero(rows.row(host_count_), (count_ - host_count_) * steps * sizeof(float));
  host_values_.assign(host_count_ * steps, 0);
  for (const Feed& feed : feeds_) {
    if (feed.end_step <= first_step) continue;
    const Index active = std::min(first_step + steps, feed.end_step) - first_step;
    if (feed.on_device) {
      feed.on_device->fill(first_step, {rows.row(feed.first), feed.count, active, steps});
      continue;
    }
    const std::span<float> own = std::span(host_values_).subspan(feed.first * steps, feed.count * steps);
    feed.source->fill(first_step, steps, own);
    for (Index c = 0; c < feed.count; ++c) std::ranges::fill(own.subspan(c * steps + active, steps - active), 0.0F);
  }
  values_.upload(host_values_);
  return rows.read_only();
}

}  // namespace wavetile
