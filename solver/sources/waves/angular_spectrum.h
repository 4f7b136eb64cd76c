// A sum of plane waves with evenly spaced wavenumbers along a line of cells.
#pragma once

#include <vector>

#include "solver/sources/waves/incident_signals.h"

namespace wavetile {

// From one cell to the next, wave n gains the phase first_phase + n × phase_spacing.
struct AngularSpectrum {
  std::vector<IncidentField> waves;  // in the first cell
  double first_phase = 0, phase_spacing = 0;

  // The spectrum, at the same wavenumbers, of the part of the sum that lies in the first `cells` cells.
  [[nodiscard]] std::vector<IncidentField> clipped_to(Index cells) const;
  // The sum in each of those cells, at a cost that does not depend on the number of waves.
  [[nodiscard]] IncidentResponse sum_in(Index cells) const;
};

}  // namespace wavetile
