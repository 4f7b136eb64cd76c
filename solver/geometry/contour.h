// A closed outline, cut into monotone chains under a bounding volume hierarchy. A query costs about the logarithm of
// its vertices, plus the chains that it finds.
#pragma once

#include <span>
#include <vector>

#include "solver/geometry/local_geometry.h"

namespace wavetile {

class Contour {
 public:
  // The outline must not be empty.
  explicit Contour(std::span<const Point> outline);

  // The outline, with its first point repeated at the end.
  [[nodiscard]] std::span<const Point> points() const { return std::span(points_).subspan(1, points_.size() - 2); }

  // Adds it to `local` as the next shape down, moved by `offset`. Returns whether it hides all below it. The contour
  // must outlive `local`.
  bool paint(int material, Point offset, LocalGeometry& local) const;

 private:
  // The chains from `first` to `end`. The two halves of group n are the groups 2n + 1 and 2n + 2.
  struct Group {
    std::size_t number = 0, first = 0, end = 0;

    [[nodiscard]] bool is_leaf() const { return end - first <= 8; }
    [[nodiscard]] Group half(int which) const {
      const std::size_t middle = (first + end) / 2;
      return which == 0 ? Group{2 * number + 1, first, middle} : Group{2 * number + 2, middle, end};
    }
  };

  [[nodiscard]] Group all_chains() const { return {0, 0, starts_.size() - 1}; }
  Box find_bounds(const Group& group);
  int add_chains(const Group& group, Point offset, LocalGeometry& local) const;

  std::vector<Point> points_;  // with one more point beyond each end
  std::vector<int> starts_;    // in points_, of each chain, and then the end of the last
  std::vector<Box> bounds_;    // by Group::number; empty if there is only one group
};

}  // namespace wavetile
