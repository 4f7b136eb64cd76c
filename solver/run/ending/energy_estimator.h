// Measures how much of the field is still oscillating, to tell when a run has decayed.
#pragma once

#include <vector>

#include "kernels/device/buffer.h"
#include "solver/checkpoint/archive.h"
#include "solver/materials/scene.h"
#include "solver/monitors/field_access.h"

namespace wavetile {

// The energy of the field's change between two steps, up to a constant factor, from a sample of the
// domain's cells. A static field has none.
class EnergyEstimator {
 public:
  EnergyEstimator(const Scene& scene, FieldAccess& fields);

  // Reads the earlier of the two steps.
  void remember();
  struct Reading {
    double energy = 0;
    double largest_field = 0;  // in V/m: the field in vacuum with the energy density of the strongest sample
  };
  // Reads the later step, and waits for the device.
  [[nodiscard]] Reading measure();

  void serialize(Archive& archive);

 private:
  FieldAccess& fields_;
  std::vector<double> weights_;  // ε or μ for each stencil
  PointSetId point_set_{};
  Buffer<float> readings_;  // of the earlier step, and then of the later step
};

}  // namespace wavetile
