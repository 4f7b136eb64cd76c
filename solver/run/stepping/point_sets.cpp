// With one rank, a kernel evaluates the stencils directly. With several, each rank reads its own points, and the
// stencils are summed after an all-gather.
#include "solver/run/stepping/point_sets.h"

#include <algorithm>
#include <numeric>
#include <span>
#include <utility>

#include "kernels/fields/for_each_cell.h"

namespace wavetile {

PointSetId PointSets::add(const std::vector<Stencil>& stencils) {
  Device& device = plan_.device();
  PointSums sums = point_sums(plan_, stencils);
  if (comm_.size() > 1) {
    SharedPoints points(sums, plan_.patch(), comm_);
    gathered_sums_.push_back({Buffer<float>(device, points.count), Buffer<Index>(device, sums.starts),
                              Buffer<SignalTerm>(device, points.terms)});
    sums = {std::vector<Index>(points.own.size() + 1), std::move(points.own)};
    std::iota(sums.starts.begin(), sums.starts.end(), 0);
  }
  sums_.push_back({Buffer<Index>(device, sums.starts), Buffer<PointTerm>(device, sums.terms)});
  return static_cast<PointSetId>(sums_.size() - 1);
}

void PointSets::read(PointSetId id, const FieldReader& reader, float* values) {
  const auto point_set = static_cast<std::size_t>(id);
  const OwnSums& sums = sums_[point_set];
  const Index count = sums.starts.size() - 1;
  float* const target = gathered_sums_.empty() ? values : gathered_sums_[point_set].points.data();
  if (unlaunched_ == 0) next_launch_.reader = reader;
  next_launch_.readings[unlaunched_++] = {count, sums.starts.data(), sums.terms.data(), target};
  if (unlaunched_ == ReadPoints::kMostReadings || !gathered_sums_.empty()) launch_reads();
  if (!gathered_sums_.empty()) pending_.push_back({point_set, Fetched<float>(plan_.device(), target, count), values});
}

void PointSets::launch_reads() {
  const std::span readings(next_launch_.readings, std::exchange(unlaunched_, 0));
  if (readings.empty()) return;
  const Index longest = std::ranges::max(readings, {}, &PointReading::count).count;
  for_each_cell(plan_.device(), longest, std::ssize(readings), next_launch_);
}

void PointSets::complete_reads() {
  launch_reads();
  if (pending_.empty()) return;
  std::vector<Index> own_counts;
  std::vector<float> own;
  for (const Reading& reading : pending_) {
    const std::span<const float> points = reading.own.wait();
    own_counts.push_back(std::ssize(points));
    own.insert(own.end(), points.begin(), points.end());
  }
  // Both arrays are ordered by rank, and within a rank by reading.
  const std::vector<Index> counts = comm_.all_gather(own_counts);
  const std::vector<float> all = comm_.all_gather(own);
  std::vector<std::vector<float>> points(pending_.size());
  auto next = all.begin();
  for (std::size_t n = 0; n < counts.size(); next += counts[n++]) {
    points[n % points.size()].insert(points[n % points.size()].end(), next, next + counts[n]);
  }
  for (std::size_t n = 0; n < points.size(); ++n) {
    GatheredSums& gathered = gathered_sums_[pending_[n].point_set];
    gathered.points.upload(points[n]);
    add_up(plan_.device(), {.count = gathered.starts.size() - 1,
                            .starts = gathered.starts.data(),
                            .terms = gathered.terms.data(),
                            .signals = {gathered.points.data(), gathered.points.size(), 1},
                            .to = pending_[n].values,
                            .sum_pitch = 1});
  }
  pending_.clear();
}

}  // namespace wavetile
