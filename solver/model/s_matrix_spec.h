// The settings of an S-matrix: its frequencies and its ports. Lengths are in metres, and frequencies in Hz.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/model/place.h"

namespace wavetile {

// A line across a guide, on which the phases of that guide's waves are taken.
struct PortSpec {
  std::string name;
  Place place;
  std::optional<Direction> direction;  // into the device
  std::optional<int> modes;
  std::optional<double> angle;  // of the guide, in degrees counter-clockwise from `direction`

  // Its path in a config, for errors.
  [[nodiscard]] std::string key() const { return "s_matrix.ports." + name; }
};

struct SMatrixSpec {
  std::vector<double> frequencies;
  std::vector<PortSpec> ports;  // if there are none, they are found in the drawing
  int modes = 1;                // of each port that does not give its own number
};

}  // namespace wavetile
