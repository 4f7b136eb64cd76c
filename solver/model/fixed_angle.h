// A plane wave from a line at one angle over the whole band. Its Bloch phase differs at each frequency, so no one run
// in time can give it, and solver/steady solves the grid's equations at each frequency instead.
#pragma once

#include <optional>
#include <vector>

#include "solver/model/model.h"

namespace wavetile {

struct FixedAngle {
  std::size_t source = 0;  // its index in the model
  double sine = 0;         // of the angle, positive if the wave moves toward higher x or y along its line
};

// The first plane wave on a line whose `angle` is not 0, if there is one.
std::optional<FixedAngle> fixed_angle_of(const Model& model);

// The frequencies in rising order, without repeats, which is how they are solved.
std::vector<double> rising_frequencies(std::vector<double> frequencies);

}  // namespace wavetile
