// The settings of soils and of rough surfaces. Lengths are in metres.
#pragma once

#include <array>
#include <optional>

#include "kernels/portable.h"
#include "solver/model/place.h"

namespace wavetile {

// A seeded random function of position, whose power spectrum falls as a power of the wavenumber.
struct Fractal {
  static constexpr double kDefaultDimension = 1.5;

  // At most one is given: the dimension of a profile or of a field's contours, or β in the spectrum k^-β.
  std::optional<double> dimension, exponent;
  Interval scales{0.02, 1};  // the shortest and the longest wavelength of the power law
  Index seed = 1;
  bool operator==(const Fractal&) const = default;
};

// A mixture of sand, silt, clay, air and water.
struct Soil {
  double sand = 0, clay = 0;                           // shares of the solids' mass
  double bulk_density = 1.5, particle_density = 2.66;  // g/cm³
  Interval water;                                      // share of the volume; a range makes the soil random

  // These are for a random soil.
  Fractal fractal;
  std::array<double, 2> weights{1, 1};  // the factors by which the pattern is stretched along x and y
  int levels = 50;

  [[nodiscard]] bool is_random() const { return !water.is_number(); }
  bool operator==(const Soil&) const = default;
};

// How one side of a rectangle departs from its straight line, along +x or +y.
struct Roughness {
  // One of these two is given. `range` holds the least and the greatest departure.
  std::optional<double> rms;
  std::optional<Interval> range;
  std::optional<Interval> along;  // the part of the side that is rough; all of it without
  Fractal fractal;
  bool operator==(const Roughness&) const = default;
};

}  // namespace wavetile
