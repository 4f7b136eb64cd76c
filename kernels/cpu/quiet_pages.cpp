// Follows the front of the fields from page to page, by reading the state of the pages just ahead of it.
#include "kernels/cpu/quiet_pages.h"

#include <algorithm>
#include <bit>
#include <set>
#include <span>
#include <utility>

#include "kernels/device/threads.h"
#include "kernels/tiling/cpu_limits.h"

namespace wavetile::cpu {
namespace {

static_assert(kMostCpuDepth <= kPageSide);

// Calls visit(x, y) for each page, counted in pages.
template <class Visit>
void for_each_page_in(const Rect& pages, Visit visit) {
  for (Index y = pages.y0; y < pages.y1; ++y) {
    for (Index x = pages.x0; x < pages.x1; ++x) visit(x, y);
  }
}

Rect pages_under(const Rect& cells) {
  return {floor_div(cells.x0, kPageSide), floor_div(cells.y0, kPageSide), ceil_div(cells.x1, kPageSide),
          ceil_div(cells.y1, kPageSide)};
}

// Of either sign. `count` floats are read.
bool are_all_zero(const float* values, int count) {
  std::uint32_t bits = 0;
#pragma omp simd reduction(| : bits)
  for (int n = 0; n < count; ++n) bits |= std::bit_cast<std::uint32_t>(values[n]);
  return bits << 1 == 0;
}

}  // namespace

QuietPages::QuietPages(const GridTables& tables, const TileLists& lists)
    : tables_(tables),
      pages_(pages_under({0, 0, tables.frame.width, tables.frame.height})),
      arrays_(std::begin(tables.arrays), std::end(tables.arrays)),
      is_owned_(pages_.area()) {
  std::set<std::int32_t> poles;
  for (const Tile& tile : std::span(lists.tiles, lists.count)) {
    for (int n = 0; n < tile.poles.count; ++n) poles.insert(lists.poles[tile.poles.first + n]);
  }
  for (const std::int32_t pole : poles) arrays_.push_back(tables.poles[pole].array);
  find_foreign_pages(lists);
}

void QuietPages::find_foreign_pages(const TileLists& lists) {
  std::vector<Index> owned_cells(pages_.area());
  std::vector<char> is_read(pages_.area());
  for (const Tile& tile : std::span(lists.tiles, lists.count)) {
    if (tile.part != 0) continue;
    const Rect own{tile.x0, tile.y0, tile.x1, tile.y1};
    for_each_page_in(pages_under(own.grown(lists.depth)).clipped(pages_), [&](Index x, Index y) {
      const Index page = pages_.offset(x, y);
      is_read[page] = 1;
      if (!cells_of(page).clipped(own).empty()) is_owned_[page] = 1;
      owned_cells[page] += cells_of(page).clipped(own).clipped(tables_.live).area();
    });
  }
  const auto has_other_cells = [&](Index page) {
    return page < pages_.area() && is_read[page] != 0 &&
           owned_cells[page] < cells_of(page).clipped(tables_.live).area();
  };
  // Tiles end on whole quads, so a periodic halo may begin in the page to the left of such cells.
  for (Index page = 0; page < pages_.area(); ++page) {
    if (has_other_cells(page) || has_other_cells(page + 1)) foreign_.push_back(page);
  }
}

Rect QuietPages::cells_of(Index page) const {
  const Index x = page % pages_.width() * kPageSide, y = page / pages_.width() * kPageSide;
  return {x, y, x + kPageSide, y + kPageSide};
}

void QuietPages::restart() {
  statuses_.assign(pages_.area(), Status::kQuiet);
  watched_ = foreign_;
  unstepped_ = std::ranges::count(is_owned_, 1);
  for (Index page = 0; page < pages_.area(); ++page) {
    const Features features = tables_.page_features[page];
    if ((features & kProbes) != 0) statuses_[page] = std::max(statuses_[page], Status::kProbed);
    if ((features & kDrive) != 0) mark_reached(page);
  }
}

void QuietPages::mark_reached(Index page) {
  for_each_page_in(pages_under(cells_of(page)).grown(1).clipped(pages_), [&](Index x, Index y) {
    const Index beside = pages_.offset(x, y);
    if (statuses_[beside] >= Status::kBesideReached) return;
    statuses_[beside] = Status::kBesideReached;
    if (is_owned_[beside] == 0) return;
    --unstepped_;
    if (!std::ranges::binary_search(foreign_, beside)) watched_.push_back(beside);
  });
  statuses_[page] = Status::kReached;
}

// The states of surface elements are not read, so a page that has some is taken to hold fields.
bool QuietPages::may_hold_fields(Index page, const float* state) const {
  if ((tables_.page_features[page] & kSurface) != 0) return true;
  const Frame& frame = tables_.frame;
  const Rect cells = cells_of(page);
  for (const float* part = state; part < state + tables_.parts * tables_.part_size; part += tables_.part_size) {
    for (int plane = 0; plane < kDensePlanes; ++plane) {
      const float* first = part + plane * frame.plane_size() + cells.y0 * frame.width + cells.x0;
      for (Index row = 0; row < kPageSide; ++row) {
        if (!are_all_zero(first + row * frame.width, kPageSide)) return true;
      }
    }
    for (const PagedArray& array : arrays_) {
      const std::int32_t number = array.pages[page];
      if (number != 0 && !are_all_zero(part + array.state_offset(number, 0, 0), array.state_planes * kPageCells))
        return true;
    }
  }
  return false;
}

void QuietPages::begin_pass(const Pass& pass, int threads) {
  constexpr int kPagesAtOnce = 32;
  if (pass.first_step == 0) {
    restart();
  } else if (pass.first_step != next_step_) {
    unstepped_ = 0;
  } else if (unstepped_ > 0) {
    const std::vector<Index> watched = std::exchange(watched_, {});
    std::vector<char> is_reached(watched.size());
    parallel_for(threads, std::ssize(watched), kPagesAtOnce, [&](Index n) {
      is_reached[n] =
          static_cast<char>(statuses_[watched[n]] == Status::kReached || may_hold_fields(watched[n], pass.from));
    });
    for (std::size_t n = 0; n < watched.size(); ++n)
      is_reached[n] != 0 ? mark_reached(watched[n]) : watched_.push_back(watched[n]);
  }
  next_step_ = pass.first_step + pass.steps;
}

// A gap of one row of pages is stepped too, since the halos of two pieces would cost as much.
void QuietPages::for_each_stepped_piece(const Tile& tile, const Rect& active,
                                        const std::function<void(const Tile&)>& visit) const {
  const Rect own = active.clipped({tile.x0, tile.y0, tile.x1, tile.y1});
  if (own.empty()) return;
  Rect stepped = unstepped_ == 0 ? own : Rect{};
  const auto finish_piece = [&] {
    if (stepped.empty()) return;
    const Rect cells = std::exchange(stepped, {}).clipped(own);
    Tile piece = tile;
    piece.x0 = static_cast<int>(cells.x0);
    piece.y0 = static_cast<int>(cells.y0);
    piece.x1 = static_cast<int>(cells.x1);
    piece.y1 = static_cast<int>(cells.y1);
    visit(piece);
  };
  if (unstepped_ == 0) {
    finish_piece();
    return;
  }
  for_each_page_in(pages_under(own), [&](Index x, Index y) {
    if (statuses_[pages_.offset(x, y)] == Status::kQuiet) return;
    if (y * kPageSide > stepped.y1 + kPageSide) finish_piece();
    stepped = stepped.joined(cells_of(pages_.offset(x, y)));
  });
  finish_piece();
}

}  // namespace wavetile::cpu
