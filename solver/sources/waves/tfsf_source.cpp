// Turns a TF/SF surface into source terms, and limits the incident wave to the band in which it propagates.
#include "solver/sources/waves/tfsf_source.h"

#include <algorithm>
#include <tuple>

#include "solver/model/bands.h"
#include "solver/modes/strip.h"
#include "solver/sources/waves/incident_channels.h"

namespace wavetile {
namespace {

// A gain that rises from 1e-5 at the frequency `stop` to within 1e-5 of 1 at `pass`, with a Gaussian's short ringing.
double skirt_gain(double frequency, double stop, double pass) {
  return std::erfc(3 - 6 * (frequency - stop) / (pass - stop)) / 2;
}

}  // namespace

TfsfSource::TfsfSource(const SourceContext& context)
    : scene_(context.scene),
      key_(context.key),
      amplitude_(context.spec.amplitude),
      waveform_(context.waveform()),
      is_pulse_(std::holds_alternative<Pulse>(context.spec.waveform->shape)),
      band_(nominal_band(*context.spec.waveform)) {}

// Each face needs two corrections. The update of the cell inside must see the total field on the face, and the update
// of the face must see the scattered field in the cell.
std::vector<SourceTerm> TfsfSource::terms() const {
  const Polarization polarization = grid().polarization;
  std::vector<SourceTerm> terms;
  for (const TfsfFace& face : surface().faces) {
    const Complex weight = -amplitude_ * face.factor / (face.is_along_x ? grid().x : grid().y).step;
    const Index back = face.inward > 0 ? 1 : 0;
    const GridPoint point = face.is_along_x ? GridPoint{Component::kY, face.i - back, face.j}
                                            : GridPoint{Component::kX, face.i, face.j - back};
    terms.push_back({point, 2 * face.site, weight * (face.inward * flow_sign(polarization, face.is_along_x))});
    if (face.has_flow) {
      terms.push_back({{Component::kZ, face.i, face.j}, 2 * face.site + 1, weight * flow_unit(polarization)});
    }
  }
  return terms;
}

double TfsfSource::signal_bytes() const { return IncidentChannels::most_bytes(signals()); }

std::unique_ptr<DeviceChannels> TfsfSource::channels_on(Device& device) const {
  return std::make_unique<IncidentChannels>(signals(), device);
}

// A floor makes a pulse fall off between its own band and the cut-off. A skirt has the room up to wanted_band(), and so
// rings for a shorter time where that is much more.
bool TfsfSource::rolls_off_pulse() const {
  constexpr double kLeastRoom = 0.7;
  const double stop = travelling_band().low;
  return lowest_launched_ > 0 && band_.low - stop < kLeastRoom * (wanted_band().low - stop);
}

double TfsfSource::wanted_floor() const {
  return is_pulse_ && !rolls_off_pulse() && signals().early_share() > 2e-5 ? cut_off() : 0;
}

void TfsfSource::try_monitored_frequencies() const {
  for (const MonitorSpec& monitor : scene_.model.monitors) {
    if (frequencies_of(monitor).empty()) continue;
    const auto [lowest, highest] = std::ranges::minmax(frequencies_of(monitor));
    for (const double frequency : {lowest, highest}) std::ignore = launched_power(frequency);
  }
}

double TfsfSource::flux_of(IncidentField field) const {
  return amplitude_ * amplitude_ * flow_unit(grid().polarization) * (field.z * std::conj(field.flow)).real() / 2;
}

const TfsfSource::TfsfSurface& TfsfSource::surface() const {
  if (!tfsf_surface_) tfsf_surface_ = make_surface();
  return *tfsf_surface_;
}

Interval TfsfSource::wanted_band() const {
  const Interval band = monitored_band(scene_.model).value_or(Interval{centre_frequency(), centre_frequency()});
  return {std::max(band.low, lowest_launched_), band.high};
}

// sin(π f dt) / dt = sin(k h / 2) / (slowness × h), at k h = π.
double TfsfSource::grid_cut_off(double slowness) const {
  const double sine = grid().dt / (slowness * std::max(grid().x.step, grid().y.step));
  return std::asin(std::min(sine, 1.0)) / (kPi * grid().dt);
}

// Rolls off the response toward the ends of travelling_band(). A `pulse` needs no roll-off at the low end, because its
// own spectrum is shaped to stay clear of that.
IncidentSites TfsfSource::band_limited(IncidentSites sites) const {
  const Interval stop = travelling_band();
  const Interval wanted = wanted_band();
  const Interval pass{std::min(wanted.low, 1.5 * stop.low), std::max({wanted.high, band_.high, stop.high / 2})};
  const bool has_low_skirt = (!is_pulse_ || rolls_off_pulse()) && pass.low > stop.low;
  const bool has_high_skirt = pass.high < 0.9 * stop.high;
  sites.response_at = [=, whole = std::move(sites.response_at)](double frequency) -> IncidentResponse {
    const double gain = (has_low_skirt ? skirt_gain(frequency, stop.low, pass.low) : 1) *
                        (has_high_skirt ? skirt_gain(frequency, stop.high, pass.high) : 1);
    if (gain > 1 - 1e-9) return whole(frequency);
    if (gain < 1e-9) return [](Index /*site*/) { return IncidentField{}; };
    return [gain, response = whole(frequency)](Index site) { return response(site).times(gain); };
  };
  return sites;
}

// Results are divided by the waveform's spectrum, so the tolerance is tighter if that spectrum is weak at a wanted
// frequency.
SpectralTolerance TfsfSource::tolerance() const {
  constexpr double kError = 3e-5;
  constexpr double kWeakest = 0.01;  // under this, the error would be that of single precision
  const Interval wanted = wanted_band();
  if (waveform_.tone()) return {wanted, kError};
  const double weakest = std::min(std::abs(waveform_.spectrum(wanted.low)), std::abs(waveform_.spectrum(wanted.high)));
  return {wanted, kError * std::max(weakest / waveform_.peak_spectrum(), kWeakest)};
}

const IncidentSignals& TfsfSource::signals() const {
  if (signals_) return *signals_;
  if (scene_.model.format == 1) {
    signals_.emplace(waveform_, grid().dt, centre_frequency(), surface().sites, std::nullopt);
  } else {
    signals_.emplace(waveform_, grid().dt, centre_frequency(), band_limited(surface().sites), tolerance());
  }
  return *signals_;
}

}  // namespace wavetile
