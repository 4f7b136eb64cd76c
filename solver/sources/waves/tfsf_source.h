// The base class of the sources that launch a wave in one direction: plane waves, Gaussian beams and guided modes.
//
// They use a total-field/scattered-field (TF/SF) surface, which is made of cell faces and carries the equivalent
// currents of the incident wave (Taflove and Hagness, Computational Electrodynamics, 3rd ed., 2005, ch. 5; Oskooi and
// Johnson, "Electromagnetic wave source conditions", arXiv:1301.5366, 2013). The total field is inside the surface, and
// only the scattered field is on it and outside. Nothing leaks out if the incident wave solves the grid's own
// equations. So each source gives that solution at every frequency, and IncidentSignals transforms it to time (as for
// plane waves in Schneider, IEEE Trans. Antennas Propag. 52, 3280, 2004).
#pragma once

#include <cmath>
#include <memory>
#include <optional>
#include <vector>

#include "solver/sources/kinds.h"
#include "solver/sources/waves/incident_signals.h"

namespace wavetile {

// A face of the surface, through which the wave enters cell (i, j).
struct TfsfFace {
  Index i = 0, j = 0;
  bool is_along_x = true;  // whether the face's normal is along x
  int inward = 1;          // the sign of the direction from the face to the cell
  Index site = 0;          // faces whose fields differ only by `factor` may share an incident signal
  Complex factor = 1;
  bool has_flow = true;  // false where the wave runs along the face
};

class TfsfSource : public Source {
 public:
  [[nodiscard]] double signal_bytes() const final;
  [[nodiscard]] Index term_count() const final { return 2 * std::ssize(surface().faces); }
  [[nodiscard]] std::vector<SourceTerm> terms() const final;
  [[nodiscard]] Index channel_count() const final { return 2 * std::ssize(surface().sites.arrivals); }
  [[nodiscard]] std::unique_ptr<DeviceChannels> channels_on(Device& device) const final;
  [[nodiscard]] double wanted_floor() const final;
  [[nodiscard]] Index head_start() const final { return signals().head_start(); }
  [[nodiscard]] double end_time() const final { return waveform_.tone() ? waveform_.end_time() : signals().end_time(); }

 protected:
  struct TfsfSurface {
    std::vector<TfsfFace> faces;
    IncidentSites sites;
  };

  explicit TfsfSource(const SourceContext& context);

  // The surface and its incident fields, for an amplitude of 1. It is called once, when first needed.
  [[nodiscard]] virtual TfsfSurface make_surface() const = 0;

  // The frequency near which the incident fields change so quickly with frequency that their signals start well before
  // the waveform. For a wave with no real cut-off, that happens toward DC.
  [[nodiscard]] virtual double cut_off() const { return band_.low / 4; }

  // The band in which the wave propagates. At its ends the group velocity is zero, so power sent there would ring for
  // ever.
  [[nodiscard]] virtual Interval travelling_band() const { return {0, HUGE_VAL}; }
  // The highest frequency that the grid propagates, for a wave whose `slowness` is given in s/m.
  [[nodiscard]] double grid_cut_off(double slowness) const;

  [[nodiscard]] const Scene& scene() const { return scene_; }
  [[nodiscard]] const Grid& grid() const { return scene_.grid; }
  [[nodiscard]] const std::string& key() const { return key_; }
  [[nodiscard]] const Waveform& waveform() const { return waveform_; }
  // The band in which the waveform has at least a tenth of its peak spectrum.
  [[nodiscard]] Interval band() const { return band_; }
  [[nodiscard]] double centre_frequency() const { return band_.middle(); }
  // The range of the monitors' frequencies, or only centre_frequency() if they name none.
  [[nodiscard]] Interval wanted_band() const;
  // Raises the low end of wanted_band(), for a wave that is to be launched in only a part of the monitors' band. Even a
  // pulse is then rolled off toward the low end of travelling_band(), if it comes near that.
  void launch_from(double frequency) { lowest_launched_ = frequency; }

  // Calls launched_power() at each monitor's lowest and highest frequency, so that any InputError comes before the run.
  void try_monitored_frequencies() const;

  // The flux that the grid conserves through a face with these fields, in W/m² at the source's amplitude.
  [[nodiscard]] double flux_of(IncidentField field) const;

 private:
  [[nodiscard]] const TfsfSurface& surface() const;
  [[nodiscard]] bool rolls_off_pulse() const;
  [[nodiscard]] IncidentSites band_limited(IncidentSites sites) const;
  [[nodiscard]] SpectralTolerance tolerance() const;
  [[nodiscard]] const IncidentSignals& signals() const;

  Scene scene_;
  std::string key_;
  double amplitude_;
  Waveform waveform_;
  bool is_pulse_;
  Interval band_;
  double lowest_launched_ = 0;
  mutable std::optional<TfsfSurface> tfsf_surface_;
  mutable std::optional<IncidentSignals> signals_;
};

}  // namespace wavetile
