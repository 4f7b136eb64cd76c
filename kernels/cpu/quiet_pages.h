// Spares a CPU the pages that no wave has reached yet. Their state is exactly zero and a pass leaves it so, which makes
// skipping them change no result.
//
// A page is *reached* once any of its state is not zero, or if it has a source. A pass is no deeper than a page is
// wide, so it need step only the reached pages and their neighbours, and those with probes.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "kernels/pass/pass.h"

namespace wavetile::cpu {

class QuietPages {
 public:
  QuietPages(const GridTables& tables, const TileLists& lists);

  // Call it before each run, so that a run that resumes is not taken for the rest of the last one.
  void forget_run() { next_step_ = 0; }
  // Looks for newly reached pages. Both states must be zero at step 0. If a run begins later, or a pass does not follow
  // the one before, all pages count as reached.
  void begin_pass(const Pass& pass, int threads);

  // Calls visit(piece) for the rectangles of a tile that this pass must step, which do not overlap and are within
  // Pass::active. Until begin_pass() is first called, all pages count as reached.
  void for_each_stepped_piece(const Tile& tile, const Rect& active,
                              const std::function<void(const Tile&)>& visit) const;

 private:
  enum class Status : std::uint8_t { kQuiet, kProbed, kBesideReached, kReached };

  void find_foreign_pages(const TileLists& lists);
  void restart();
  void mark_reached(Index page);
  [[nodiscard]] Rect cells_of(Index page) const;
  [[nodiscard]] bool may_hold_fields(Index page, const float* state) const;

  GridTables tables_;
  Rect pages_;  // the whole frame, in pages
  std::vector<PagedArray> arrays_;
  // The pages in the tiles' halos that have cells of no tile. A halo exchange or other tiles write to them.
  std::vector<Index> foreign_;
  std::vector<char> is_owned_;  // whether a tile has cells in the page
  std::vector<Status> statuses_;
  std::vector<Index> watched_;  // the pages that are not reached, but whose state may have changed in the last pass
  Index unstepped_ = 0;         // the number of owned pages that are quiet or probed
  Index next_step_ = 0;
};

}  // namespace wavetile::cpu
