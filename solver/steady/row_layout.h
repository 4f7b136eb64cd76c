// Divides the grid's rows into uniform ones, which are solved order by order, and patterned ones, whose cells are the
// unknowns of a sparse system.
#pragma once

#include <vector>

#include "solver/steady/uniform_rows.h"

namespace wavetile {

struct RowLayout {
  RowLayout(const PeriodicMedium& medium, double frequency);

  // The number of a patterned row's first unknown, or -1 for any other row, even one outside the grid.
  [[nodiscard]] int first_unknown(Index row) const;
  // The unknowns in groups, in the order of a nested dissection.
  [[nodiscard]] std::vector<std::vector<int>> elimination_order() const;

  // Both rise. Together they are the domain's rows and some of the PML's: all of a PML that the pattern runs into, and
  // otherwise the few that a monitor's stencils may reach.
  std::vector<RowRange> uniform, patterned;
  Index columns;
  int unknowns = 0;
  std::array<bool, 2> uses_pml{};  // on the low and the high side

 private:
  std::vector<int> first_unknowns_;
};

// About the memory that one frequency's solution takes, found without sampling the medium. Throws InputError if the
// period has too many cells.
double steady_solve_bytes(const Scene& scene, bool is_vertical);

}  // namespace wavetile
