// A direct solver for many sparse complex systems that have one pattern, by the multifrontal method. The unknowns are
// eliminated in groups. Each group forms a dense "front" with the later unknowns that it is coupled to, and hands the
// Schur complement on to the first group among those.
#pragma once

#include <span>
#include <vector>

#include "kernels/portable.h"
#include "solver/model/constants.h"
#include "solver/steady/dense_front.h"

namespace wavetile {

// Entries with the same row and column add up.
struct MatrixEntry {
  int row = 0, column = 0;
  Complex value;
};

class Multifrontal {
 public:
  // `groups` holds each unknown once, in the order of elimination. The values of `pattern` are not used.
  Multifrontal(std::vector<std::vector<int>> groups, std::span<const MatrixEntry> pattern);

  // The memory of one solve(). A thread that keeps it for the next is spared the first touch of its pages.
  struct Workspace {
    std::vector<std::vector<double>> fronts;
    std::vector<double> eliminated_rows;
  };

  // The x of A x = b. The entries must be in the pattern's order. Pivots are chosen within a group.
  [[nodiscard]] std::vector<Complex> solve(std::span<const MatrixEntry> entries, std::span<const Complex> b,
                                           Workspace& memory) const;

  // About the most memory that one call takes.
  [[nodiscard]] double bytes() const;

 private:
  // Where one of the entries goes in a front.
  struct Place {
    int entry, row, column;
  };
  // Neighbouring columns of a Schur complement that stay neighbours in the front that gets it.
  struct ColumnRun {
    int from, to, count;
  };
  struct Front {
    std::vector<int> own, later;  // unknowns
    std::vector<Place> places;
    std::vector<int> children;
    std::vector<int> in_parent;   // the place of each of `later` in the front that gets the Schur complement
    std::vector<ColumnRun> runs;  // the same, and then b
    int buffer = 0;               // of Workspace::fronts
    Index first_eliminated = 0;   // in Workspace::eliminated_rows

    [[nodiscard]] Index size() const { return std::ssize(own) + std::ssize(later); }
  };

  static void place_in_parent(Front& child, const Front& parent, std::span<const int> place_of);
  void assign_memory();
  static void add_complement(const Front& child, const DenseFront& from, const DenseFront& to);

  std::vector<Front> fronts_;
  std::vector<Index> buffer_sizes_;
  Index eliminated_size_ = 0;
};

}  // namespace wavetile
