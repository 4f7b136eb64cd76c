// The domain decomposition: which rows of the grid each rank steps.
#pragma once

#include <span>
#include <vector>

#include "kernels/rect.h"
#include "solver/parallel/communicator.h"

namespace wavetile {

// A grid cut into slabs of whole rows, one for each rank, from the lowest up.
class Slabs {
 public:
  // How many ranks a grid of that many rows has work for.
  static int count_for(Index rows, int ranks);

  // Cuts a grid into count_for() slabs so that the dearest costs as little as it can, given the cost of each row.
  Slabs(Index columns, std::span<const double> row_costs, int ranks);
  // Learns the other ranks' slabs. It is collective.
  Slabs(const Rect& own, const Communicator& comm);

  [[nodiscard]] Rect cells_of(int rank) const { return {0, rank > 0 ? ends_[rank - 1] : 0, columns_, ends_[rank]}; }
  // The rank that holds a row. Row -1, which holds the faces on the grid's low edge, belongs to rank 0.
  [[nodiscard]] int owner_of(Index row) const;
  // As Communicator::is_loopback().
  [[nodiscard]] bool is_loopback() const { return is_loopback_; }

 private:
  Index columns_;
  std::vector<Index> ends_;  // of each slab's rows
  bool is_loopback_ = false;
};

}  // namespace wavetile
