// Finds, by bisection, the least cost within which the slabs can cover the grid.
#include "solver/parallel/slabs.h"

#include <algorithm>
#include <numeric>

namespace wavetile {
namespace {

constexpr Index kFewestSlabRows = 4;

// Gives each slab in turn as many rows as `most_cost` allows. The last may then end short of the grid's edge.
std::vector<Index> slab_ends(const std::vector<double>& costs_below, int count, double most_cost) {
  const Index rows = std::ssize(costs_below) - 1;
  // A grid is often shared because it is too large for one device, so no slab has over a third more rows than the mean.
  const Index most_rows = ceil_div(4 * rows, Index{3} * count);
  std::vector<Index> ends;
  Index end = 0;
  for (int later = count - 1; later >= 0; --later) {
    const Index affordable =
        std::ranges::upper_bound(costs_below, costs_below[end] + most_cost) - costs_below.begin() - 1;
    end = std::min({std::max(affordable, end + kFewestSlabRows), end + most_rows, rows - later * kFewestSlabRows});
    ends.push_back(end);
  }
  return ends;
}

}  // namespace

int Slabs::count_for(Index rows, int ranks) {
  return static_cast<int>(std::clamp<Index>(rows / kFewestSlabRows, 1, ranks));
}

Slabs::Slabs(Index columns, std::span<const double> row_costs, int ranks) : columns_(columns) {
  const Index rows = std::ssize(row_costs);
  std::vector<double> costs_below(rows + 1);
  std::partial_sum(row_costs.begin(), row_costs.end(), costs_below.begin() + 1);
  const int count = count_for(rows, ranks);
  double too_little = 0, enough = 2 * costs_below.back();
  for (int halving = 0; halving < 50; ++halving) {
    const double middle = (too_little + enough) / 2;
    (slab_ends(costs_below, count, middle).back() == rows ? enough : too_little) = middle;
  }
  ends_ = slab_ends(costs_below, count, enough);
}

Slabs::Slabs(const Rect& own, const Communicator& comm)
    : columns_(own.width()), ends_(comm.all_gather<Index>({own.y1})), is_loopback_(comm.is_loopback()) {
  if (cells_of(comm.rank()) != own)
    throw RunError("the ranks have cut the grid differently; run the same build on all");
}

int Slabs::owner_of(Index row) const { return static_cast<int>(std::ranges::upper_bound(ends_, row) - ends_.begin()); }

}  // namespace wavetile
