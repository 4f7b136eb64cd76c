// Reads sums of the z field and the flux densities in one rank's own cells, between passes.
#pragma once

#include "kernels/device/buffer.h"
#include "kernels/fields/readout.h"
#include "solver/monitors/field_access.h"
#include "solver/plan/plan.h"

namespace wavetile {

class FluxSet {
 public:
  FluxSet(const Plan& plan, const FluxSums& sums);

  // Writes the real part of each sum, and then in a Bloch run each imaginary part.
  void read(FieldReader reader, float* values) const;

 private:
  Buffer<Index> starts_;
  Buffer<PointTerm> terms_;
};

}  // namespace wavetile
