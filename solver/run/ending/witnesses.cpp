// The device only gathers the points. The host projects many readings at once, so that it seldom waits.
#include "solver/run/ending/witnesses.h"

#include <algorithm>
#include <cmath>
#include <random>

#include "solver/run/ending/field_sample.h"

namespace wavetile {
namespace {

constexpr Index kWitnesses = SeriesRows::kWidth;

}  // namespace

Witnesses::Witnesses(const Scene& scene, FieldAccess& fields, Index spacing)
    : fields_(fields), spacing_(spacing), latest_(kWitnesses) {
  constexpr Index kFewestCells = 256, kMostCells = 1024;
  constexpr Index kMostWaiting = 64;
  const FieldSample sample(scene, kFewestCells, kMostCells);
  point_set_ = fields.add_point_set(sample.stencils);
  std::mt19937 random;  // NOLINT(cert-msc32-c, cert-msc51-cpp): every run must draw the same signs
  for (int part = 0; part < scene.grid.parts(); ++part) {
    for (const double weight : sample.weights)
      weights_.push_back((random() % 2 == 0 ? 1 : -1) * std::sqrt(std::abs(weight)));
  }
  readings_ = Buffer<float>(fields.device(), kMostWaiting * std::ssize(weights_));
}

void Witnesses::read() {
  fields_.read_point_set(point_set_, readings_.data() + waiting_ * std::ssize(weights_));
  if (++waiting_ * std::ssize(weights_) == readings_.size()) collect();
}

void Witnesses::collect() {
  if (waiting_ == 0) return;
  fields_.complete_point_reads();
  const Index count = std::ssize(weights_);
  const Fetched<float> fetched(readings_.device(), readings_.data(), std::exchange(waiting_, 0) * count);
  for (std::span<const float> values = fetched.wait(); !values.empty(); values = values.subspan(count)) {
    std::vector<double> now(kWitnesses);
    for (Index first = 0; first < count; first += kWitnesses) {
      const Index width = std::min(kWitnesses, count - first);
#pragma omp simd
      for (Index k = 0; k < width; ++k) now[k] += weights_[first + k] * values[first + k];
    }
    double power = 0;
    for (Index k = 0; k < kWitnesses; ++k) {
      changes_.push_back(now[k] - latest_[k]);
      power += changes_.back() * changes_.back();
    }
    peak_power_ = std::max(peak_power_, power);
    latest_ = std::move(now);
  }
}

void Witnesses::double_spacing() {
  collect();
  spacing_ *= 2;
  const Index count = std::ssize(changes_) / 2;
  for (Index n = 0; n < count; ++n) {
    const Index earlier = n + round_down(n, kWitnesses);
    changes_[n] = changes_[earlier] + changes_[earlier + kWitnesses];
  }
  changes_.resize(count);
}

SeriesRows Witnesses::changes() {
  collect();
  return {changes_};
}

void Witnesses::serialize(Archive& archive) {
  collect();
  archive.serialize(spacing_, changes_, latest_, peak_power_);
}

}  // namespace wavetile
