// The limits that a model's features put on the cell size: skin depths, gaps, small metal shapes, plasmons, curved
// films, and thin layers around point sources and monitors.
#pragma once

#include <string>
#include <vector>

#include "solver/materials/metal_thickness.h"

namespace wavetile {

struct CellLimit {
  double cell = 0;    // the largest that resolves it well
  std::string cause;  // such as "a gap of 5 nm at (0 nm, 0 nm)"
  bool is_of_near_field = false;
};

struct CellLimits {
  std::vector<CellLimit> limits;
  std::vector<MetalThickness> thicknesses;  // by material; empty if there is no metal
};

// The cell for a metal shape in Hz. Its thickness is twice its area over its perimeter. `is_shut` tells whether the
// fields stay out of it.
double cell_for_shape(double length, double thickness, bool is_shut);

// The limits that call for cells near or under this grid's, the tightest first. The model must be resolved. With
// `may_refine`, conductors are judged at the cell that the other limits call for.
CellLimits cell_limits(const Model& model, const Grid& grid, Interval band, bool may_refine);

}  // namespace wavetile
