// The `plane_wave` source on a line across a period. A Bloch phase fixes the wavenumber along the line, so the wave's
// angle varies with frequency, and under the frequency at which it grazes the line it is evanescent. An `angle` fixes
// the direction instead; see model/fixed_angle.h.
#pragma once

#include <optional>
#include <vector>

#include "solver/sources/waves/source_line.h"

namespace wavetile {

class LinePlaneWave final : public TfsfSource {
 public:
  LinePlaneWave(Direction direction, const SourceContext& context);

  [[nodiscard]] std::optional<double> launched_power(double frequency) const override;

  [[nodiscard]] const SourceLine& source_line() const { return source_line_; }
  // FixedAngle::sine, if the angle is fixed.
  [[nodiscard]] std::optional<double> fixed_sine() const { return fixed_sine_; }
  // The frequencies at which a fixed angle is solved: all those that a monitor names, in rising order.
  [[nodiscard]] std::vector<double> solved_frequencies() const;
  // The wavenumber along the line, in rad/m, on the grid and in the continuum. They differ at a fixed angle.
  [[nodiscard]] double wavenumber_along(double frequency) const;
  [[nodiscard]] double true_wavenumber_along(double frequency) const;
  // The fields at a face and its cell, for an amplitude of 1 and that wavenumber along the line, without their phase
  // along it.
  [[nodiscard]] IncidentField field_at(double frequency, double along) const;

 private:
  [[nodiscard]] double grazing_at(double frequency) const;
  [[nodiscard]] Interval travelling_band() const override;
  void require_travel_at(double frequency) const;
  [[nodiscard]] TfsfSurface make_surface() const override;

  SourceLine source_line_;
  double bloch_wavenumber_;
  std::optional<double> fixed_sine_;
  const Material& material_;
};

// The source that has a fixed angle, or else null. It is the only one.
const LinePlaneWave* fixed_angle_wave(const Sources& sources);

}  // namespace wavetile
