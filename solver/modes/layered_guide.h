// The modes of a guide as it was drawn: exact layers, of materials with their measured permittivities. The grid only
// finds each mode, so these have no error from the cell, from the dispersion correction or from a fit of poles.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <span>
#include <vector>

#include "solver/modes/guide_port.h"

namespace wavetile {

struct DrawnMode {
  Complex neff;
  double group_index = 0;  // NaN if the drawn layers have no mode near the grid's, whose neff then stands
  // Each Component at the positions asked for, as the mode travels along the port's direction with 1 W/m.
  std::array<std::vector<Complex>, 3> fields;
};

class LayeredGuide {
 public:
  // `line` is the one that the port was made for. The scene and the port must outlive it.
  LayeredGuide(const Scene& scene, const Line& line, Direction direction, const GuidePort& port);

  // The counterpart of each of the port's modes at this frequency, with its fields at `positions` on the line. Any
  // thread may ask.
  [[nodiscard]] std::vector<DrawnMode> modes(double frequency, std::span<const Mode> on_grid,
                                             std::span<const double> positions = {}) const;

 private:
  class Solver;

  // A material's permittivity, which is known within `band`.
  struct Permittivity {
    std::function<Complex(double)> at;
    Interval band;
  };

  Scene scene_;
  Line line_;
  int sign_;
  const GuidePort& port_;
  Interval span_;  // the line, and what the port has added to it
  Layering layering_;
  std::map<int, Permittivity> permittivities_;  // of each material in the layering
};

}  // namespace wavetile
