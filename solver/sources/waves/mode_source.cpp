// The `mode` source: one guided mode, launched with its own profile at every frequency. The mode is solved at one
// frequency and tracked from there across the waveform's band.
#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>

#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/modes/guide_port.h"
#include "solver/modes/port_lines.h"
#include "solver/modes/port_waves.h"
#include "solver/sources/waves/source_line.h"

namespace wavetile {
namespace {

// The least share of a mode's power that must lie on the line: at a frequency where results are wanted, and at any
// frequency to which the mode is tracked.
constexpr double kLeastShareWanted = 0.95;
constexpr double kLeastShareFollowed = 0.6;

// Equal to `x` up to `knee`; from there it bends smoothly toward `limit`.
double eased(double x, double knee, double limit) {
  const double room = limit - knee;
  return room == 0 ? knee : knee + room * std::tanh((x - knee) / room);
}

Line launching_line(const ModeSourceSpec& spec, const SourceContext& context) {
  return context.spec.is_port ? port_lines(context.scene, context.spec.place, *spec.direction).source
                              : line_of(context.scene.grid, context.spec.place);
}

class ModeSource final : public TfsfSource {
 public:
  ModeSource(const ModeSourceSpec& spec, const SourceContext& context)
      : TfsfSource(context),
        source_line_(context, *spec.direction, launching_line(spec, context)),
        port_(context.ports.port_on(source_line_.cell_line(),
                                    {key(), *spec.direction, spec.angle, spec.mode, wanted_band()})),
        number_(spec.mode),
        origin_(line_of(grid(), context.spec.place).position),
        is_port_(context.spec.is_port) {
    if (is_port_) leave_out_cut_off_frequencies();
    const Interval wanted = wanted_band();
    const double start = std::clamp(centre_frequency(), wanted.low, wanted.high);
    const Mode& mode = tracked_modes_[start] = mode_at(start);
    peak_ = mode.peak;
    if (is_port_) sign_ = sign_of_first_lobe(mode);
    track_mode(start, waveform().tone() ? Interval{start / 2, 2 * start} : waveform().band_above(1e-6));

    // Toward the ends of the tracked range, the profile gradually stops changing with frequency (see fields_at()).
    const Interval tracked{tracked_modes_.begin()->first, tracked_modes_.rbegin()->first};
    const Interval inner{std::lerp(tracked.low, start, 0.25), std::lerp(tracked.high, start, 0.25)};
    exact_ = {std::max(tracked.low, std::min(inner.low, wanted.low)),
              std::min(tracked.high, std::max(inner.high, wanted.high))};
    try_monitored_frequencies();
  }

  [[nodiscard]] std::optional<double> launched_power(double frequency) const override {
    if (is_partial_ && frequency < wanted_band().low) return 0;
    if (!is_well_held(frequency)) require_mode_at(frequency);
    return flux_of({2 / flow_unit(grid().polarization), 1});
  }

  void report(std::vector<std::string>& notes, std::vector<std::string>& warnings) const override {
    constexpr double kWorthAWarning = 0.01;
    if (!is_port_) port_->report(notes, warnings);  // a port's monitor does that
    const double beyond = port_->tail_shares()[0] + port_->tail_shares()[1];
    if (beyond <= kWorthAWarning || is_partial_) return;
    warnings.push_back(fmt::format(
        "{}: {:.2g}% of the mode's power lies past the ends of this line, and as much again is radiated; widen the "
        "domain, or leave more cladding beside the guide.",
        key(), 100 * beyond));
  }

 private:
  [[nodiscard]] double cut_off() const override {
    return std::max(TfsfSource::cut_off(), tracked_modes_.begin()->first);
  }

  // Toward its cut-off, an open guide's mode spreads out and keeps moving. A mode that was lost while it was still
  // confined to the line, as in a metal guide, has reached zero group velocity.
  [[nodiscard]] Interval travelling_band() const override {
    const auto& [lowest, mode] = *tracked_modes_.begin();
    const bool comes_to_rest = is_cut_off_ && mode.share_on_line > 0.99;
    return {comes_to_rest || is_partial_ ? lowest : 0,
            grid_cut_off(tracked_modes_.rbegin()->second.neff.real() / kLightSpeed)};
  }

  // A port is fed from the lowest monitored frequency at which its mode is held by the line and clear of its cut-off.
  // If that is none, or a first mode lacks only room, the usual errors follow.
  void leave_out_cut_off_frequencies() {
    constexpr double kCutOffMargin = 1.02, kShareMargin = 1.01;
    const auto is_guided = [&](double frequency) {
      return std::ssize(port_->modes(frequency / kCutOffMargin, number_)) == number_;
    };
    const auto is_left_out = [&](double frequency) {
      if (!is_guided(frequency)) return true;
      const std::vector<Mode> modes = port_->modes(frequency, number_);
      return std::ssize(modes) < number_ || modes.back().share_on_line < kShareMargin * kLeastShareWanted;
    };
    const Interval wanted = wanted_band();
    is_partial_ = (number_ == 1 ? !is_guided(wanted.low) : is_left_out(wanted.low)) && !is_left_out(wanted.high);
    std::vector<double> frequencies{wanted.low, wanted.high};
    for (const MonitorSpec& monitor : scene().model.monitors) {
      if (is_partial_) std::ranges::copy(frequencies_of(monitor), std::back_inserter(frequencies));
    }
    std::ranges::sort(frequencies);
    launch_from(is_partial_ ? *std::ranges::partition_point(frequencies, is_left_out) : wanted.low);
  }

  [[noreturn]] void refuse_cut_off(double frequency, Index guided) const {
    if (guided == 0) {
      throw InputError(key(), fmt::format("nothing is guided across this line at {:.6g} Hz; lay it across a core of "
                                          "higher index than what is at both of its ends, or between metal walls "
                                          "that are far enough apart",
                                          frequency));
    }
    throw InputError(key() + ".mode", fmt::format("mode {} is cut off at {:.6g} Hz, where this line has {} guided; "
                                                  "choose a lower mode or higher frequencies, or widen the guide",
                                                  number_, frequency, guided));
  }

  void require_line_to_hold(const Mode& mode, double frequency) const {
    if (mode.share_on_line >= kLeastShareWanted) return;
    throw InputError(key(), fmt::format("at {:.6g} Hz, {:.2g}% of the mode's power lies past the ends of this line; "
                                        "widen the domain, or leave more cladding beside the guide, to hold its tails",
                                        frequency, 100 * (1 - mode.share_on_line)));
  }

  // Whether the tracked modes on both sides of the frequency leave no doubt that the line holds the mode there.
  [[nodiscard]] bool is_well_held(double frequency) const {
    constexpr double kSafeShare = 0.97;
    const auto above = tracked_modes_.upper_bound(frequency);
    return exact_.low <= frequency && frequency < exact_.high &&
           std::min(std::prev(above)->second.share_on_line, above->second.share_on_line) >= kSafeShare;
  }

  void require_mode_at(double frequency) const {
    const std::optional<Mode> mode = tracked_mode_at(frequency);
    if (!mode || frequency < exact_.low || frequency > exact_.high) {
      require_line_to_hold(mode_at(frequency), frequency);
      refuse_cut_off(frequency, number_ - 1);
    }
    require_line_to_hold(*mode, frequency);
  }

  [[nodiscard]] Mode mode_at(double frequency) const {
    std::vector<Mode> modes = port_->modes(frequency, number_);
    if (std::ssize(modes) < number_) refuse_cut_off(frequency, std::ssize(modes));
    require_line_to_hold(modes.back(), frequency);
    return std::move(modes.back());
  }

  // Whether the line and the grid can carry the mode, and it still resembles the mode `before` at the previous
  // frequency.
  [[nodiscard]] bool is_sound(const Mode& mode, const Mode& before) const {
    Complex overlap;
    for (std::size_t n = 0; n < mode.z.size(); ++n) overlap += mode.z[n] * std::conj(before.tangent[n]);
    return mode.share_on_line >= kLeastShareFollowed && mode.wavenumber.real() * source_line_.step() < 2 &&
           std::abs(std::abs(overlap) * port_->mode_step() / 2 - mode.share_on_line) < 0.1;
  }

  // Tracks the mode up and down in frequency from `start`, and halves the step where the mode changes too quickly.
  void track_mode(double start, Interval reach) {
    constexpr double kLongestLogStep = 0.04;
    constexpr double kShortestLogStep = 0.002;
    const Interval wanted = monitored_band(scene().model).value_or(reach);
    reach = {std::max(std::min(reach.low, wanted.low) * 0.8, start / 100), std::max(reach.high, wanted.high) * 1.2};
    for (const int way : {-1, 1}) {
      double frequency = start;
      for (double log_step = kLongestLogStep;
           log_step >= kShortestLogStep && reach.low < frequency && frequency < reach.high;) {
        const double next = frequency * std::exp(way * log_step);
        std::optional<Mode> mode = port_->followed(tracked_modes_[frequency], next);
        if (mode && is_sound(*mode, tracked_modes_[frequency])) {
          tracked_modes_[frequency = next] = std::move(*mode);
        } else {
          log_step /= 2;
        }
      }
    }
    is_cut_off_ = tracked_modes_.begin()->first > reach.low;
  }

  [[nodiscard]] const Mode& tracked_mode_above(double frequency) const {
    const auto above = tracked_modes_.lower_bound(frequency);
    return above == tracked_modes_.end() ? tracked_modes_.rbegin()->second : above->second;
  }

  [[nodiscard]] std::optional<Mode> tracked_mode_at(double frequency) const {
    return port_->followed(tracked_mode_above(frequency), frequency);
  }

  [[nodiscard]] WavePlaces places() const {
    const double cell = source_line_.cell_line().position;
    return {origin_, cell, cell - source_line_.sign() * source_line_.step() / 2};
  }

  // The incident fields in some of the port's cells, for 1 W/m. Outside `exact_`, the profile is that of a frequency
  // within the tracked range.
  [[nodiscard]] std::vector<IncidentField> fields_at(double frequency, const std::vector<Index>& cells) const {
    double held = frequency;
    if (frequency < exact_.low) held = eased(frequency, exact_.low, tracked_modes_.begin()->first);
    if (frequency > exact_.high) held = eased(frequency, exact_.high, tracked_modes_.rbegin()->first);
    Mode mode = tracked_mode_at(held).value_or(tracked_mode_above(held));

    // The line cuts off the mode's tails, so only share_on_line of the amplitude goes into the mode. The scale makes up
    // for it.
    const double conserved = port_->conserved_share(mode, places());
    const Complex scale = sign_ * std::polar(1 / (std::sqrt(conserved) * mode.share_on_line), -std::arg(mode.z[peak_]));
    mode.wavenumber *= std::min(frequency / held, 1.0);
    const PortWave wave = port_->wave(mode, 1, places());
    std::vector<IncidentField> fields;
    fields.reserve(cells.size());
    for (const Index n : cells) fields.push_back({scale * wave.z[n], scale * wave.flow[n]});
    return fields;
  }

  [[nodiscard]] TfsfSurface make_surface() const override {
    constexpr double kLeastField = 1e-6;  // of the peak
    std::vector<bool> is_lit(port_->end_cell() - port_->first_cell());
    for (const auto& [frequency, mode] : tracked_modes_) {
      const PortWave wave = port_->wave(mode, 1, {places().z, places().z, places().flow});
      const double least = std::norm(kLeastField * mode.z[peak_]);
      for (std::size_t n = 0; n < is_lit.size(); ++n) {
        // A face of a tilted guide may be open though its cell is shut.
        is_lit[n] = is_lit[n] || std::norm(wave.z[n]) > least || (wave.z[n] == 0.0 && std::norm(wave.flow[n]) > least);
      }
    }
    TfsfSurface surface;
    std::vector<Index> cells;
    for (Index n = 0; n < std::ssize(is_lit); ++n) {
      if (!is_lit[n]) continue;
      surface.faces.push_back(source_line_.face(port_->first_cell() + n, std::ssize(cells)));
      cells.push_back(n);
    }
    surface.sites = {.arrivals = std::vector<double>(cells.size()),
                     .response_at = [this, cells](double frequency) -> IncidentResponse {
                       return [fields = fields_at(frequency, cells)](Index site) { return fields[site]; };
                     }};
    return surface;
  }

  SourceLine source_line_;
  std::shared_ptr<const GuidePort> port_;
  int number_;
  double origin_;  // where the wave has the waveform's own phase
  bool is_port_;
  bool is_partial_ = false;               // a port's mode is launched in only the upper part of the monitors' band
  double sign_ = 1;                       // of the field at `peak_`
  Index peak_ = 0;                        // the phase reference: one cell for all frequencies, so the sign cannot jump
  std::map<double, Mode> tracked_modes_;  // the mode at frequencies a few percent apart
  Interval exact_;                        // the band in which the profile is the mode's own
  bool is_cut_off_ = false;               // the mode was lost above the waveform's lowest frequencies
};

}  // namespace

std::unique_ptr<Source> make_source(const ModeSourceSpec& mode, const SourceContext& context) {
  return std::make_unique<ModeSource>(mode, context);
}

}  // namespace wavetile
