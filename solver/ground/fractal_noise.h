// A seeded random function of position with a power-law spectrum. It is defined over the whole plane, and is worked out
// where it is asked for, so it depends on neither the grid nor the domain.
//
// It is a sum of octaves. Each is a cubic B-spline on a square lattice, whose coefficients are hashes of the seed, the
// octave and the node. The lattices' pitches are whole powers of 2 in metres, so a change of the fractal's scales adds
// or removes octaves and leaves the others as they are.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "solver/model/ground_spec.h"

namespace wavetile {

// The pitch of the lattice that carries a wavelength, and of samples that resolve it, as a share of that wavelength.
inline constexpr double kPitchInWavelengths = 0.25;

struct NoiseAxis {
  double stretch = 1;              // the factor on all lengths along this axis
  std::optional<Interval> period;  // over which the noise repeats
};

// Evenly spaced places along an axis, close enough to resolve a fractal's shortest wavelength.
struct SampleLattice {
  SampleLattice(const Fractal& fractal, const NoiseAxis& axis);

  [[nodiscard]] double position(double index) const { return origin + index * pitch; }
  [[nodiscard]] double index_at(double position) const { return (position - origin) / pitch; }

  double origin = 0, pitch = 0;
};

class FractalNoise {
 public:
  // `dimensions` is 1 for a profile, which is read along y = 0, and 2 for a field. Each `stream` is independent of the
  // others for the same seed.
  FractalNoise(const Fractal& fractal, int dimensions, int stream, const std::array<NoiseAxis, 2>& axes);

  // The values at every pair of an x and a y, row by row. Over all seeds they have a mean of 0 and a variance of 1, and
  // are nearly Gaussian. A value's bits do not depend on the other places that are asked for.
  [[nodiscard]] std::vector<double> values(std::span<const double> xs, std::span<const double> ys) const;

 private:
  // The nodes of one octave along one axis.
  struct Nodes {
    double origin = 0, pitch = 0;
    Index period = 0;  // in nodes; 0 if they do not repeat
  };
  struct Octave {
    std::uint64_t key = 0;
    double amplitude = 0;
    std::array<Nodes, 2> nodes;
  };
  struct SplineTaps;

  std::vector<Octave> octaves_;
};

}  // namespace wavetile
