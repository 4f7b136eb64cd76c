// Loads a tile's rows into the ring, steps them, prefetches the rows to come, and stores the finished ones.
#include "kernels/cpu/row_ring.h"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "kernels/cpu/simd/row_copy.h"

namespace wavetile::cpu {

RowRing::RowRing(Device& cpu, const GridTables& tables, const TileLists& lists, RowCode code)
    : tables_(tables), code_(code), size_(ring_rows(lists.depth)), rows_(2 * size_) {
  memory_ =
      Buffer<float>(cpu, ring_row_size(ring_pole_plane(lists.most_poles, PoleTerm::kCurrent, PoleSide::kZ)) * size_);
}

void RowRing::begin_tile(const Tile& tile, const TileProgram& program, const Pass& pass) {
  element_states_.resize(std::max(std::ssize(element_states_), program.elements.state_size()));
  spans_ = &program.spans;
  work_ = {.tables = &tables_,
           .pass = &pass,
           .tile = &tile,
           .left = static_cast<int>(spans_->cells().x0),
           .aspect = tables_.aspect,
           .features = pass.drive != nullptr ? tile.features : tile.features & ~kDrive,
           .from = pass.from + tile.part * tables_.part_size,
           .to = pass.to + tile.part * tables_.part_size,
           .arrays = program.arrays.uses(),
           .poles = program.arrays.poles(),
           .uniform_values = program.arrays.uniform_values(),
           .elements = &program.elements.lists(),
           .element_states = element_states_.data(),
           .ring = memory_.data()};
  const Rect needed = TileSpans::cells_of(tile, pass.steps, tables_);
  begin_ = static_cast<int>(needed.x0) - work_.left;
  end_ = static_cast<int>(needed.x1) - work_.left;
  for (Index n = 0; n < std::ssize(rows_); ++n)
    rows_[n].planes = memory_.data() + n % size_ * program.arrays.row_size();
}

void RowRing::store(const RingRow& row) const {
  const Pass& pass = *work_.pass;
  const int begin = work_.tile->x0 - work_.left;
  const int end = work_.tile->x1 - work_.left;
  if (code_.store(work_, row, spans_->of_row(row.y), begin, end)) return;
  if (std::atomic_ref(pass.overflow->found).exchange(1) != 0) return;
  const float* bad =
      std::find_if_not(row[YeeTerm::kZ] + begin, row[YeeTerm::kZ] + end, [](float z) { return std::isfinite(z); });
  pass.overflow->x = work_.left + static_cast<int>(bad - row[YeeTerm::kZ]);
  pass.overflow->y = row.y;
  pass.overflow->step = pass.first_step + pass.steps;
}

// Lists the memory that will be loaded and stored once the band at `front` has been through its steps. A core drops
// prefetches that come all at once, so they are spread out: each step prefetches one whole row within its loop, and a
// share of the remaining blocks.
void RowRing::list_prefetches(int front) {
  const Frame& frame = tables_.frame;
  const int steps = work_.pass->steps;
  const int y_in = std::min(front + kBand + 1, frame.height - kBand);
  const int y_out = std::clamp(front - steps + 1, 0, frame.height - kBand);
  prefetch_rows_.clear();
  const auto add_band = [&](const float* plane, int y) {
    for (int r = 0; r < kBand; ++r) prefetch_rows_.push_back(plane + frame.cell(work_.left, y + r));
  };
  add_band(tables_.update, y_in);
  for (int plane = 0; plane < kDensePlanes; ++plane) add_band(work_.from + plane * frame.plane_size(), y_in);
  for (int plane = 0; plane < kDensePlanes; ++plane) add_band(work_.to + plane * frame.plane_size(), y_out);

  constexpr int kBlock = PrefetchQueue::kBlockFloats;
  prefetch_blocks_.clear();
  for (; std::ssize(prefetch_rows_) > steps; prefetch_rows_.pop_back()) {
    for (int x = begin_; x < end_; x += kBlock)
      prefetch_blocks_.push_back(prefetch_rows_.back() + std::max(std::min(x, end_ - kBlock), begin_));
  }
  prefetch_rows_.resize(steps, prefetch_rows_.back());
  const auto y_block = [](int y) { return static_cast<int>(round_up(y, kBand)); };
  if (y_block(y_in) < work_.tile->y1 + steps) list_paged_prefetches(y_block(y_in), true);
  if (y_block(y_out) >= work_.tile->y0 && y_block(y_out) < work_.tile->y1) list_paged_prefetches(y_block(y_out), false);
}

// A block is kBand rows of one plane of a page.
void RowRing::list_paged_prefetches(int y, bool is_load) {
  const float* state = is_load ? work_.from : work_.to;
  const auto add = [&](const Span& span, const ArrayUse& use, std::int32_t page, int in_page, int /*x*/,
                       int /*count*/) {
    if (page == 0) return;
    const PagedArray& array = use.array;
    const int first = in_page & -kPageSide;
    for (int p = 0; p < array.coefficient_planes && is_load && !span.medium.is_uniform(); ++p)
      prefetch_blocks_.push_back(array.coefficient(page, p, first));
    for (int p = 0; p < array.state_planes; ++p) prefetch_blocks_.push_back(state + array.state_offset(page, p, first));
  };
  for_each_piece(work_, y, spans_->of_row(y), begin_, end_, add);
}

// Advances each step of the pass by one band. `rows` points to the row `front`, and the ring's lower rows precede it.
void RowRing::step_levels(int front, const RingRow* rows) const {
  const Tile& tile = *work_.tile;
  const Rect& live = tables_.live;
  const int steps = work_.pass->steps;
  const Index blocks = std::ssize(prefetch_blocks_), blocks_a_step = ceil_div(blocks, steps);
  PrefetchQueue prefetches{prefetch_blocks_.data(), prefetch_blocks_.data()};
  for (int step = 0; step < steps; ++step) {
    prefetches.end = prefetch_blocks_.data() + std::min((step + 1) * blocks_a_step, blocks);
    // A step with m more to come must leave z correct up to m cells beyond the tile's own. It starts two rows lower
    // still, because a row's v is stepped with the row below, and its z needs the fluxes of the row below too.
    const int reach = steps - step;
    const int bottom = front - step;
    const int first = std::max(bottom, std::max<int>(tile.y0 - reach, live.y0) - 1);
    const int end = std::min({bottom + kBand, tile.y1 + reach - 1, static_cast<int>(live.y1)});
    if (first >= end) continue;
    code_.step(work_, {.rows = rows + (first - front),
                       .y = first,
                       .count = end - first,
                       .step = step,
                       .begin = std::max<int>(tile.x0 - reach, live.x0) - work_.left,
                       .end = std::min<int>(tile.x1 + reach, live.x1 + 1) - work_.left,
                       .spans = spans_->of_band(bottom),
                       .plain_below = spans_->plain_below(bottom),
                       .prefetch_row = prefetch_rows_[step],
                       .prefetches = &prefetches});
    while (prefetches.next != prefetches.end) prefetches.fetch_one();
  }
}

void RowRing::sweep(const Tile& tile, const TileProgram& program, const Pass& pass) {
  begin_tile(tile, program, pass);
  program.elements.load(work_.from, work_.element_states);

  const int first_row = std::max<int>(tile.y0 - pass.steps, tables_.live.y0) - 1;
  const int end_front = tile.y1 + pass.steps - 1;
  const int last_row = std::min<int>(end_front, tables_.live.y1);
  // Where row y is in rows_, with room for the rows of every step before it and for one band after it.
  const auto place_of = [&](int y) { return static_cast<int>(floor_mod(y + kBand, size_)) + size_ - kBand; };
  const auto enter = [&](int y) {
    const int place = place_of(y) % size_;
    // A row outside the frame is too far from the tile's own cells to affect them, so any values will do.
    rows_[place].y = std::clamp(y, 0, tables_.frame.height - 1);
    code_.load(work_, rows_[place], spans_->of_row(y), begin_, end_);
    rows_[place + size_] = rows_[place];
  };

  for (const int y : {first_row - 1, first_row}) enter(y);
  for (int front = first_row; front < end_front; front += kBand) {
    for (int y = front + 1; y <= std::min(front + kBand, last_row); ++y) enter(y);
    list_prefetches(front);
    step_levels(front, &rows_[place_of(front)]);
    const int done = front - pass.steps + 1;
    for (int y = std::max(done, tile.y0); y < std::min(done + kBand, tile.y1); ++y) store(rows_[place_of(y)]);
  }
  program.elements.store(work_.element_states, tile, work_.to);
}

}  // namespace wavetile::cpu
