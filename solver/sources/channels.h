// The channels of all a run's sources, made for a block of steps at a time in a device's memory.
#pragma once

#include <memory>
#include <vector>

#include "kernels/device/buffer.h"
#include "solver/sources/source.h"

namespace wavetile {

// Steps count from t = 0. The device and the sources must outlive it.
class Channels {
 public:
  Channels(Device& device, const Sources& sources, const Grid& grid);

  [[nodiscard]] Index count() const { return count_; }
  // The row of a source's first channel.
  [[nodiscard]] Index first_of(std::size_t source) const { return feeds_[source].first; }
  [[nodiscard]] bool have_ended_by(Index step) const;

  void reserve(Index block_steps);
  // A row for each channel, which holds until the next call.
  Rows<const float> fill(Index first_step, Index steps);

 private:
  struct Feed {
    const Source* source = nullptr;
    std::unique_ptr<DeviceChannels> on_device;  // null if the host fills the channels
    Index end_step = 0;
    Index first = 0, count = 0;
  };

  Device& device_;
  std::vector<Feed> feeds_;
  Index count_ = 0, host_count_ = 0;  // those that the host fills come first, so one upload carries them all
  std::vector<float> host_values_;
  Buffer<float> values_;
};

}  // namespace wavetile
