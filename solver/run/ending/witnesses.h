// A record of the whole field, small enough to fit a filter to: a few random projections of it, at even intervals.
#pragma once

#include <vector>

#include "kernels/device/buffer.h"
#include "solver/checkpoint/archive.h"
#include "solver/materials/scene.h"
#include "solver/monitors/field_access.h"
#include "solver/numerics/linear_prediction.h"

namespace wavetile {

// Each witness is a sum, with random signs, of √ε E and √μ H at points all over the domain. So every mode shows in
// every witness, about in proportion to the root of its energy. The record holds the witnesses' changes from one
// reading to the next, in which a static field has no part.
class Witnesses {
 public:
  // The readings are at the multiples of `spacing` steps.
  Witnesses(const Scene& scene, FieldAccess& fields, Index spacing);

  [[nodiscard]] Index spacing() const { return spacing_; }
  void read();
  // The latest reading must have been at a multiple of the new spacing.
  void double_spacing();

  // Waits for the device. Row n is the change from the step n × spacing() to the next reading.
  [[nodiscard]] SeriesRows changes();
  // The largest sum of squares that any row has had, up to the last call of changes().
  [[nodiscard]] double peak_power() const { return peak_power_; }

  void serialize(Archive& archive);

 private:
  void collect();

  FieldAccess& fields_;
  PointSetId point_set_{};
  std::vector<double> weights_;  // for each value of a reading
  Buffer<float> readings_;       // that wait for collect()
  Index waiting_ = 0;

  Index spacing_;
  std::vector<double> changes_;
  std::vector<double> latest_;  // the witnesses at the latest reading that was collected
  double peak_power_ = 0;
};

}  // namespace wavetile
