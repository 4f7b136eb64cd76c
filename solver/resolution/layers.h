// The layers that span a domain, and the error that numerical dispersion makes in the fringes of a thick one.
#pragma once

#include <vector>

#include "solver/grid/grid.h"
#include "solver/model/fixed_angle.h"

namespace wavetile {

struct FlatLayer {
  int material = 0;
  double thickness = 0;
  bool is_finite = true;  // false if it runs into a PML
};

// The background and the rectangles that span the domain along x, or along y, as they lie in the finished drawing from
// low to high. Other shapes are ignored.
std::vector<FlatLayer> flat_layers(const Model& model, bool along_x);

// The material of those layers in which a plane wave at a fixed angle starts.
int starting_material(const Model& model, const FixedAngle& fixed);

// The share of a wave's amplitude that the layer's absorption leaves after a pass there and back.
double round_trip_transparency(const Model& model, const FlatLayer& layer, double frequency);

struct FringeError {
  double power = 0;  // the most that a reflected or transmitted share of the power may be off
  double phase = 0;  // in radians, for one pass through the layer
  double frequency = 0;
  FlatLayer layer;
  bool is_along_x = true;
};

// The worst error over the finite layers and the monitors' band that is left after the dispersion correction.
FringeError worst_fringe_error(const Model& model, const Grid& grid);

}  // namespace wavetile
