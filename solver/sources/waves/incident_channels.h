// Plays an incident wave's signals on a device. Channel 2s is z at site s at whole steps, and channel 2s + 1 is its
// flow half a step later.
#pragma once

#include <map>
#include <span>
#include <utility>
#include <vector>

#include "kernels/device/buffer.h"
#include "kernels/fields/wave_signals.h"
#include "solver/sources/source.h"
#include "solver/sources/waves/incident_signals.h"

namespace wavetile {

// The sites are put in the order of the wave's arrival, and cut into groups. The host's threads filter a piece of the
// waveform for a group just before it arrives there. The device keeps the coarse samples until the piece has passed,
// and interpolates them to the steps. So memory grows neither with the length of the run nor with the distance between
// sites.
class IncidentChannels final : public DeviceChannels {
 public:
  IncidentChannels(const IncidentSignals& signals, Device& device);

  // About the most memory that the samples take at one time.
  static double most_bytes(const IncidentSignals& signals);

  void fill(Index first_step, Rows<float> channels) override;

 private:
  // One piece of the waveform, filtered for a group of sites.
  struct Packets {
    Buffer<WavePacket> packets;
    Buffer<SamplePair> samples;
  };

  void use_piece(Index piece);
  [[nodiscard]] Packets packets_of(Index piece, std::span<const Index> sites);
  void set_steady_waves(Index first_step, Rows<float> channels);

  const IncidentSignals& signals_;
  Device& device_;
  std::vector<Index> sites_;  // by arrival
  Buffer<float> weights_;
  std::map<std::pair<Index, Index>, Packets> live_;  // by piece, and by the group's start in `sites_`

  Index piece_ = -1;
  IncidentSignals::Spectrum spectrum_;       // of that piece
  std::vector<IncidentResponse> responses_;  // for each bin, once needed
  std::vector<SamplePair> host_samples_;

  Buffer<SteadyWave> steady_waves_;  // of a sine
  Buffer<SamplePair> phases_;
};

}  // namespace wavetile
