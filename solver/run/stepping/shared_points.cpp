// Finds the distinct points of some sums, and numbers them by the rank that owns them.
#include "solver/run/stepping/shared_points.h"

#include <algorithm>
#include <tuple>

#include "solver/parallel/slabs.h"

namespace wavetile {

SharedPoints::SharedPoints(const PointSums& sums, const Patch& patch, const Communicator& comm) {
  const Slabs slabs(patch.cells(), comm);
  const auto owner = [&](const PointTerm& term) { return slabs.owner_of(patch.stored().y0 + term.y); };
  // Within a rank this is the order of the record.
  const auto place = [&](const PointTerm& term) {
    return std::tuple(owner(term), term.part, term.x / kQuad, term.y, term.plane, term.x);
  };
  std::vector<PointTerm> points = sums.terms;
  std::ranges::sort(points, {}, place);
  points.erase(std::ranges::unique(points, {}, place).begin(), points.end());
  count = std::ssize(points);

  terms.reserve(sums.terms.size());
  for (const PointTerm& term : sums.terms) {
    const auto point = std::ranges::lower_bound(points, place(term), {}, place);
    terms.push_back({static_cast<std::int32_t>(point - points.begin()), term.weight});
  }

  const auto own_points = std::ranges::equal_range(points, comm.rank(), {}, owner);
  first_own = own_points.begin() - points.begin();
  own.assign(own_points.begin(), own_points.end());
  for (PointTerm& point : own) point.weight = 1;
}

}  // namespace wavetile
