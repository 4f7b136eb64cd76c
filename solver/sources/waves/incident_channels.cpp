// Finds the packets that a block of steps needs, makes those that are missing, and drops those that have passed.
#include "solver/sources/waves/incident_channels.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "kernels/device/threads.h"
#include "kernels/fields/for_each_cell.h"
#include "solver/sources/signals/upsampling.h"

namespace wavetile {
namespace {

// The zeros on each side of a window, on which the filter's outer taps fall.
constexpr Index kWindowPadding = kUpsamplingTaps / 2;

Index padded_length(const IncidentSignals& signals) { return signals.window_length() + 2 * kWindowPadding; }

Index sites_in_a_group(const IncidentSignals& signals) {
  constexpr Index kSamples = 1 << 19, kFewestSites = 32;
  return std::max(kSamples / padded_length(signals), kFewestSites);
}

SamplePair sample_pair(double first, double second) { return {static_cast<float>(first), static_cast<float>(second)}; }

std::vector<SteadyWave> steady_waves_of(const IncidentSignals& signals, const Waveform::Tone& tone) {
  const IncidentResponse response = signals.sites().response_at(tone.frequency);
  const Complex half_step_on = std::polar(1.0, -kPi * tone.frequency * signals.dt());
  std::vector<SteadyWave> waves;
  for (Index site = 0; site < std::ssize(signals.sites().arrivals); ++site) {
    const auto [z, early_flow] = response(site).times(tone.phasor);
    const Complex flow = half_step_on * early_flow;
    waves.push_back({signals.steady_start(site) * signals.stride(), sample_pair(z.real(), flow.real()),
                     sample_pair(z.imag(), flow.imag())});
  }
  return waves;
}

}  // namespace

IncidentChannels::IncidentChannels(const IncidentSignals& signals, Device& device)
    : signals_(signals),
      device_(device),
      sites_(signals.sites().arrivals.size()),
      responses_(signals.window_length() / 2) {
  std::iota(sites_.begin(), sites_.end(), 0);
  std::ranges::stable_sort(sites_, {}, [&](Index site) { return signals.sites().arrivals[site]; });
  const std::vector<double> weights = upsampling_weights(signals.stride());
  weights_ = Buffer<float>(device, std::vector<float>(weights.begin(), weights.end()));
  if (const auto& tone = signals.waveform().tone()) {
    steady_waves_ = Buffer<SteadyWave>(device, steady_waves_of(signals, *tone));
  }
}

// A packet is made up to a block of steps before it arrives.
double IncidentChannels::most_bytes(const IncidentSignals& signals) {
  constexpr double kStepsAhead = 480;
  const std::vector<double>& arrivals = signals.sites().arrivals;
  const auto [soonest, latest] = std::ranges::minmax(arrivals);
  const auto stride = static_cast<double>(signals.stride());
  const double life = static_cast<double>(signals.window_length()) * stride + kStepsAhead;
  const auto pieces = static_cast<double>(signals.pieces());
  const double at_a_site = std::min({pieces, std::ceil(life / (static_cast<double>(signals.piece_length()) * stride)),
                                     pieces * life / std::max((latest - soonest) / signals.dt(), life)});
  const auto sites = static_cast<double>(arrivals.size());
  const double packets = at_a_site * sites + std::min(sites, static_cast<double>(sites_in_a_group(signals)));
  return packets * static_cast<double>(padded_length(signals)) * sizeof(SamplePair);
}

void IncidentChannels::use_piece(Index piece) {
  if (std::exchange(piece_, piece) == piece) return;
  spectrum_ = signals_.spectrum_of(piece);
  parallel_for(device_.threads(), std::ssize(spectrum_), 1, [&](Index n) {
    const Index bin = spectrum_[n].first;
    if (!responses_[bin]) responses_[bin] = signals_.response_in(bin);
  });
}

IncidentChannels::Packets IncidentChannels::packets_of(Index piece, std::span<const Index> sites) {
  constexpr double kLeastSample = 2e-7;  // of the peak; a packet's ends are trimmed to this
  constexpr Index kSamplesInATask = 1 << 13;
  use_piece(piece);
  const Index length = signals_.window_length(), pitch = padded_length(signals_), count = std::ssize(sites);
  const Index rows_in_a_task = ceil_div(kSamplesInATask, length);
  const auto counts = [least = kLeastSample * signals_.peak()](Complex value) {
    return std::max(std::abs(value.real()), std::abs(value.imag())) > least;
  };
  std::vector<WavePacket> packets(count);
  host_samples_.resize(count * pitch);
  parallel_for(device_.threads(), ceil_div(count, rows_in_a_task), 1, [&](Index task) {
    const Index first_row = task * rows_in_a_task, rows = std::min(rows_in_a_task, count - first_row);
    const std::vector<Complex> values = signals_.filtered(sites.subspan(first_row, rows), spectrum_, responses_);
    for (Index r = first_row; r < first_row + rows; ++r) {
      const std::span<const Complex> row(&values[(r - first_row) * length], length);
      std::ranges::transform(row, &host_samples_[r * pitch + kWindowPadding],
                             [](Complex value) { return sample_pair(value.real(), value.imag()); });
      const Index first = std::ranges::find_if(row, counts) - row.begin();
      const Index end = row.rend() - std::ranges::find_if(row.rbegin(), row.rend(), counts);
      const Index start = signals_.window_start(sites[r], piece);
      packets[r] = {sites[r], (start + first) * signals_.stride(), (start + end) * signals_.stride(),
                    r * pitch + first + 1};
    }
  });
  return {{device_, packets}, {device_, host_samples_}};
}

void IncidentChannels::set_steady_waves(Index first_step, Rows<float> channels) {
  const double radians_a_step = kTwoPi * signals_.waveform().tone().value().frequency * signals_.dt();
  std::vector<SamplePair> phases;
  for (Index step = first_step; step < first_step + channels.length; ++step) {
    const Complex phase = std::polar(1.0, radians_a_step * static_cast<double>(step));
    phases.push_back(sample_pair(phase.real(), phase.imag()));
  }
  if (phases_.size() < channels.length) phases_ = Buffer<SamplePair>(device_, channels.length);
  phases_.upload(phases);
  for_each_cell(device_, channels.length, steady_waves_.size(),
                SetSteadyWaves{steady_waves_.data(), phases_.data(), first_step, channels});
}

// Each site's pieces are added in their own order, so its sum does not depend on the blocks.
void IncidentChannels::fill(Index first_step, Rows<float> channels) {
  const Index stride = signals_.stride(), group = sites_in_a_group(signals_);
  const Index first_sample = floor_div(first_step, stride);
  const Index last_sample = floor_div(first_step + channels.length - 1, stride);
  auto earlier = std::exchange(live_, {});
  for (Index first = 0; first < std::ssize(sites_); first += group) {
    const std::span<const Index> sites = std::span(sites_).subspan(first, std::min(group, std::ssize(sites_) - first));
    const Index past_window = first_sample - signals_.window_start(sites.back(), 0) - signals_.window_length();
    const Index past_start = last_sample - signals_.window_start(sites.front(), 0);
    const Index end_piece = std::min(floor_div(past_start, signals_.piece_length()) + 1, signals_.pieces());
    for (Index piece = std::max<Index>(floor_div(past_window, signals_.piece_length()) + 1, 0); piece < end_piece;
         ++piece) {
      auto known = earlier.extract({piece, first});
      Packets& made = live_[{piece, first}] = known ? std::move(known.mapped()) : packets_of(piece, sites);
      add_packets(device_, {.packets = made.packets.data(),
                            .count = made.packets.size(),
                            .samples = made.samples.data(),
                            .shift = std::countr_zero(static_cast<std::size_t>(stride)),
                            .weights = weights_.data(),
                            .first_step = first_step,
                            .channels = channels});
    }
  }
  if (signals_.waveform().tone()) set_steady_waves(first_step, channels);
}

}  // namespace wavetile
