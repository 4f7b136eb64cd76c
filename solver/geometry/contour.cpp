// Finds where an outline turns back along an axis, and walks the hierarchy of its chains.
#include "solver/geometry/contour.h"

#include <array>

namespace wavetile {

Contour::Contour(std::span<const Point> outline) : starts_{1} {
  points_.reserve(outline.size() + 3);
  points_.push_back(outline.back());
  points_.insert(points_.end(), outline.begin(), outline.end());
  points_.insert(points_.end(), {outline.front(), outline[1 % outline.size()]});
  const int last = static_cast<int>(points_.size()) - 2;
  for (int k = 2; k < last; ++k) {
    const Point so_far = points_[k] - points_[starts_.back()], next = points_[k + 1] - points_[k];
    if (so_far.x * next.x < 0 || so_far.y * next.y < 0) starts_.push_back(k);
  }
  starts_.push_back(last);
  if (!all_chains().is_leaf()) find_bounds(all_chains());
}

Box Contour::find_bounds(const Group& group) {
  Box box;
  if (group.is_leaf()) {
    box = Box::around(std::span(points_).first(starts_[group.end] + 1).subspan(starts_[group.first]));
  } else {
    const Box one = find_bounds(group.half(0)), other = find_bounds(group.half(1));
    box = Box::around(std::array{one.low, one.high, other.low, other.high});
  }
  bounds_.resize(std::max(bounds_.size(), group.number + 1));
  return bounds_[group.number] = box;
}

bool Contour::paint(int material, Point offset, LocalGeometry& local) const {
  return local.finish_shape(material, add_chains(all_chains(), offset, local));
}

// Returns the group's share of the winding number at the anchor.
int Contour::add_chains(const Group& group, Point offset, LocalGeometry& local) const {
  const Point anchor = local.anchor();
  if (const Box box = bounds_.empty() ? local.box() : bounds_[group.number].moved(offset); !box.touches(local.box())) {
    // A path that lies wholly to the right crosses the ray as often, on balance, as it crosses the ray's line.
    const auto is_above = [&](std::size_t chain) { return points_[starts_[chain]].y + offset.y > anchor.y ? 1 : 0; };
    return box.low.x > anchor.x ? is_above(group.end) - is_above(group.first) : 0;
  }
  if (!group.is_leaf()) {
    const int winding = add_chains(group.half(0), offset, local);
    return winding + add_chains(group.half(1), offset, local);
  }
  int winding = 0;
  for (std::size_t k = group.first; k < group.end; ++k) {
    const Chain chain{&points_[starts_[k]], offset, starts_[k + 1] - starts_[k]};
    winding += chain.ray_crossing(anchor);
    local.add_chain(chain);
  }
  return winding;
}

}  // namespace wavetile
