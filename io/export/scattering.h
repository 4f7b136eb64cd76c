// Computes S-parameters from mode monitors. Each mode of each monitor is a port, whose reference plane is the monitor's
// line.
#pragma once

#include "io/export/saved_result.h"

namespace wavetile {

struct Port {
  std::string name;  // of its monitor, or of the S-matrix's port
  int mode = 1;
};

// The S-matrix of one device at each frequency, with time dependence exp(-iωt).
struct SMatrix {
  Index first_point = 0;  // the first point of the sweep that simulates this device
  std::vector<Port> ports;
  std::vector<double> frequencies;
  // columns[j][f * ports + i] is the wave out of port i for a unit wave into port j. Empty if no run fed j.
  std::vector<std::vector<Complex>> columns;
};

// Whether the key's axis changes the source alone, so that the points along it are runs of one device.
bool moves_only_sources(const SavedResult& result, const SweptKey& key);

// Returns an S-matrix for each combination of the sweep's axes that change more than the source. If `monitors` is
// empty, every mode monitor gives ports.
std::vector<SMatrix> s_matrices_of(SavedResult& result, const std::vector<std::string>& monitors);

}  // namespace wavetile
