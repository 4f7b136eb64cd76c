// The place of a projection: where it may lie, and the points at which it is sampled.
#pragma once

#include <span>
#include <string>

#include "solver/monitors/radiation/projector.h"

namespace wavetile {

// Throws an InputError on `key` if `place` reaches into the box `from`, to both sides of the line `from`, or through a
// wall.
void require_place_beyond(const Place& place, const Place& from, const Model& model, const std::string& key);

// The period of the finest fringes that the intensity can have at the projector's place, in m.
double finest_fringe(const Projector& projector, const Place& from, const Grid& grid, double frequency);

// Evenly spaced points over x × y, with both ends of each range. `spacing` is as in ProjectionSpec. Throws an
// InputError on `key` if they are too many, or too far away for their phase to be computed.
SamplePoints projection_points(Interval x, Interval y, std::span<const double> spacing, double wavelength,
                               double fringe, const std::string& key);

}  // namespace wavetile
