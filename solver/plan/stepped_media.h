// The materials' conductivities and poles as the constants of kernels/physics/loss.h and poles.h.
#pragma once

#include <vector>

#include "kernels/physics/poles.h"
#include "solver/model/model.h"

namespace wavetile {

// The update coefficient and the loss of one point.
struct MediumUpdate {
  float update = 0, loss = 0;
};

class SteppedMedia {
 public:
  struct Pole {
    PoleConstants constants;
    double strength = 0;
    bool is_magnetic = false;
    // The first pole with the same constants. The equations are linear, so such poles are stepped as that one, with the
    // sum of their strengths. In format 1 every pole is its own.
    int stepped_as = 0;
  };

  // `used` lists indices into `materials`, in rising order. `format` is Model::format.
  SteppedMedia(const std::vector<Material>& materials, const std::vector<int>& used, double dt, int format);

  // The poles of all the materials in use, material after material.
  [[nodiscard]] const std::vector<Pole>& poles() const { return poles_; }
  // The range of one material's poles in poles().
  [[nodiscard]] int first_pole(int material) const { return first_poles_[material]; }
  [[nodiscard]] int end_pole(int material) const { return first_poles_[material + 1]; }

  // A pole's strength at one point. `amount` is the material's fill there, times the factor by which the point's whole
  // permittivity is scaled to the kernels' units.
  [[nodiscard]] float strength(int pole, double amount) const {
    return static_cast<float>(poles_[pole].strength * amount);
  }
  // What that amount of a material adds to half the loss: σ dt / 2ε₀ + Σ strength.
  [[nodiscard]] double half_loss(int material, double amount) const;

 private:
  std::vector<Pole> poles_;
  std::vector<int> first_poles_;
  std::vector<double> half_conductances_;  // σ dt / 2ε₀
};

// Rounds the two coefficients to floats in the direction that keeps the medium passive.
MediumUpdate medium_update(double epsilon_inf, double half_loss);

}  // namespace wavetile
