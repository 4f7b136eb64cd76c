// The power that the fields on a box or a line radiate to infinity, at one frequency.
#pragma once

#include <span>
#include <vector>

#include "solver/modes/layer_profile.h"
#include "solver/monitors/frequency/fourier_series.h"
#include "solver/monitors/radiation/surroundings.h"

namespace wavetile {

// Whether a medium lets waves of that frequency get far: it is no metal, and has next to no loss.
bool is_transparent(const Material& material, double frequency);

// The material that a ray toward `degrees` ends in, or null if it meets a wall.
const Material* material_toward(const Surroundings& surroundings, double degrees, double frequency);

class RadiationPattern {
 public:
  // `amplitudes` are those of the sides' stencils. The first two arguments must outlive it.
  RadiationPattern(const Grid& grid, const Surroundings& surroundings, double frequency,
                   std::span<const Complex> amplitudes);

  // In W/m per radian, toward `degrees` from +x. Any thread may ask.
  [[nodiscard]] double intensity(double degrees) const;

 private:
  [[nodiscard]] Complex uniform_side(Index number, Point wavevector, double impedance) const;
  [[nodiscard]] Complex uniform_integral(Point wavevector, double impedance) const;
  [[nodiscard]] Complex layered_side(Index number, double along, const LayerProfile& wave) const;
  [[nodiscard]] Complex layered_integral(Point wavevector) const;
  [[nodiscard]] Complex image_factor(bool is_on_x, double wavenumber) const;

  const Grid& grid_;
  const Surroundings& surroundings_;
  double frequency_;
  std::vector<std::vector<Complex>> weighted_;  // z and then the tangent of each side, times their lengths
  FourierSeries transforms_;                    // of those
  std::vector<StripCell> rows_;                 // of the layers
};

}  // namespace wavetile
