// Finds the points of a set that all but coincide with another point, such as the ends of edges that join.
#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "solver/geometry/box.h"

namespace wavetile {

// The points are sorted along a direction that no drawn line is likely to be at right angles to.
class PointIndex {
 public:
  PointIndex() = default;
  // The points are place(item) for each of the items.
  template <class Items, class Place>
  PointIndex(const Items& items, Place place) {
    sorted_.reserve(items.size());
    for (const auto& item : items) sorted_.emplace_back(dot(kDirection, place(item)), static_cast<int>(sorted_.size()));
    std::ranges::sort(sorted_);
  }

  // Calls visit(number) for each item within `radius` of the point, and perhaps for others.
  template <class Visit>
  void for_each_candidate(Point point, double radius, Visit visit) const {
    const double key = dot(kDirection, point);
    auto next = std::ranges::lower_bound(sorted_, std::pair(key - radius, 0));
    for (; next != sorted_.end() && next->first <= key + radius; ++next) visit(next->second);
  }

 private:
  static constexpr Point kDirection{0.8414709, 0.5403023};  // a little shorter than 1

  std::vector<std::pair<double, int>> sorted_;
};

}  // namespace wavetile
