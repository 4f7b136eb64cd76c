// Sums ε ΔE² + μ ΔH² over a quasi-random sample of the cells.
#include "solver/run/ending/energy_estimator.h"

#include <algorithm>
#include <cmath>

#include "solver/model/constants.h"
#include "solver/run/ending/field_sample.h"

namespace wavetile {

EnergyEstimator::EnergyEstimator(const Scene& scene, FieldAccess& fields) : fields_(fields) {
  constexpr Index kFewestCells = 1024, kMostCells = 30000;
  FieldSample sample(scene, kFewestCells, kMostCells);
  weights_ = std::move(sample.weights);
  point_set_ = fields.add_point_set(sample.stencils);
  readings_ = Buffer<float>(fields.device(), std::ssize(sample.stencils) * scene.grid.parts() * 2);
}

void EnergyEstimator::remember() { fields_.read_point_set(point_set_, readings_.data()); }

void EnergyEstimator::serialize(Archive& archive) {
  fields_.complete_point_reads();
  archive.serialize(readings_);
}

EnergyEstimator::Reading EnergyEstimator::measure() {
  const Index count = readings_.size() / 2;
  fields_.read_point_set(point_set_, readings_.data() + count);
  fields_.complete_point_reads();
  const std::vector<float> readings = readings_.download();
  double energy = 0, largest = 0;
  for (Index part = 0; part < count; part += std::ssize(weights_)) {
    for (Index n = 0; n < std::ssize(weights_); ++n) {
      const double change = static_cast<double>(readings[count + part + n]) - readings[part + n];
      const double density = weights_[n] * change * change;
      energy += density;
      largest = std::max(largest, density);
    }
  }
  return {energy, std::sqrt(largest / kEps0)};
}

}  // namespace wavetile
