// Loads a tile's rows into the ring, steps them, prefetches the rows to come, and stores the finished ones.
#include "kernels/cpu/row_ring.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstring>
#include <memory>
#include <span>

namespace wavetile::cpu {
namespace {

// The items of `range` that are in row y. They must be sorted by row.
template <class Item, class RowOf>
ListRange items_in_row(const Item* items, ListRange range, int y, RowOf row_of) {
  const auto found = std::ranges::equal_range(std::span(items + range.first, range.count), y, {}, row_of);
  return {static_cast<std::int32_t>(std::to_address(found.begin()) - items), static_cast<std::int32_t>(found.size())};
}

// Most copies are one whole chunk, which a constant size turns into a few vector moves.
WAVETILE_INLINE void copy_in_chunk(float* to, const float* from, int count) {
  if (count == kChunk) {
    std::memcpy(to, from, kChunk * sizeof(float));
  } else {
    std::memcpy(to, from, count * sizeof(float));
  }
}

// An odd number of planes spreads the rows over the sets of the caches.
Index row_size_for(int planes) { return Index{planes | 1} * kPitch; }

}  // namespace

RowRing::RowRing(Device& cpu, const GridTables& tables, const TileLists& lists, RowCode code)
    : tables_(tables),
      lists_(lists),
      code_(code),
      element_states_(lists.most_element_state),
      size_(lists.depth + kBand + 1),
      rows_(2 * size_) {
  const int most_planes = RingPlanes::kPlanes + planes_of_poles(lists.most_poles, tables.pole_components);
  memory_ = Buffer<float>(cpu, row_size_for(most_planes) * size_);
}

void RowRing::begin_tile(const Tile& tile, const TileSpans& spans, const Pass& pass) {
  const Features features = pass.drive != nullptr ? tile.features : tile.features & ~kDrive;
  work_ = {&tables_, &lists_, &pass, &tile, spans.left(), tables_.aspect, features, element_states_.data()};
  spans_ = &spans;
  from_ = pass.from + tile.part * tables_.part_size;
  to_ = pass.to + tile.part * tables_.part_size;
  const Rect needed = TileSpans::cells_of(tile, pass.steps, tables_);
  begin_ = static_cast<int>(needed.x0) - work_.left;
  end_ = static_cast<int>(needed.x1) - work_.left;

  const Index row_size = row_size_for(list_arrays(tile));
  for (Index n = 0; n < std::ssize(rows_); ++n) rows_[n].planes = memory_.data() + n % size_ * row_size;
}

// Lists the paged arrays that the tile uses, and returns how many planes a row of the ring then needs.
int RowRing::list_arrays(const Tile& tile) {
  arrays_.clear();
  int planes = TermList<YeeTerm>::kPlanes;
  SteppedTerms::for_each([&]<class T>(T) {
    constexpr Features kNeededBy = T::kFeature | T::kAlsoReadBy;
    if ((tile.features & kNeededBy) == 0) return;
    arrays_.push_back({&tables_.array<T>(), kNeededBy, RingPlanes::kFirstPlane<typename T::Coefficient>,
                       RingPlanes::kFirstPlane<typename T::State>});
    planes = RingPlanes::planes_through(T::kFeature);
  });
  const int components = tables_.pole_components;
  for (int n = 0; n < tile.poles.count; ++n) {
    arrays_.push_back({&tables_.poles[lists_.poles[tile.poles.first + n]].array, kZPoles | kInPlaneMedia,
                       ring_pole_plane(n, PoleTerm::kStrength, components),
                       ring_pole_plane(n, PoleTerm::kCurrent, components)});
    planes = RingPlanes::kPlanes + planes_of_poles(n + 1, components);
  }
  return planes;
}

// Calls visit(use, page, in_page, x, count) for each paged array and each chunk that needs it, between the columns
// `begin` and `end` of row y.
template <class Visit>
void RowRing::for_each_array_piece(int y, int begin, int end, Visit visit) const {
  const int frame_y = std::clamp(y, 0, tables_.frame.height - 1);
  for (const Span& span : spans_->of_row(y)) {
    const int span_end = std::min(span.end, end);
    for (const ArrayUse& use : arrays_) {
      if ((span.features & use.needed_by) == 0) continue;
      const std::int32_t* pages = use.array->pages + tables_.frame.page(0, frame_y);
      for (int x = std::max(span.begin, begin); x < span_end; x = (x | (kChunk - 1)) + 1) {
        const int frame_x = work_.left + x;
        visit(use, pages[tables_.frame.page(frame_x, 0)], Frame::in_page(frame_x, frame_y), x,
              std::min(span_end, (x | (kChunk - 1)) + 1) - x);
      }
    }
  }
}

void RowRing::load(RingRow& row, int y) const {
  const Frame& frame = tables_.frame;
  const Tile& tile = *work_.tile;
  // A row outside the frame is too far from the tile's own cells to affect them, so any values will do.
  row.y = std::clamp(y, 0, frame.height - 1);
  const Index first = frame.cell(work_.left, row.y);
  code_.load(row, from_ + first, frame.plane_size(), tables_.update + first, begin_, end_);
  // The loops read these planes one cell beyond what is loaded.
  row[YeeTerm::kV][begin_ - 1] = row[YeeTerm::kU][end_] = row[YeeTerm::kZ][end_] = 0;
  for (const Span& span : spans_->of_row(y)) {
    if (span.features & kCross) row[CrossTerm::kOffDiagonal][span.end] = 0;
    if (span.features & kCorners) row[CornerTerm::kUpperLeft][span.end] = row[CornerTerm::kLowerLeft][span.end] = 0;
  }
  for_each_array_piece(y, begin_, end_, [&](const ArrayUse& use, std::int32_t page, int in_page, int x, int /*count*/) {
    const PagedArray& array = *use.array;
    for (int p = 0; p < array.coefficient_planes; ++p) {
      copy_in_chunk(row.at(use.coefficient_plane + p) + x, array.coefficient(page, p, in_page), kChunk);
    }
    for (int p = 0; p < array.state_planes; ++p) {
      copy_in_chunk(row.at(use.state_plane + p) + x, from_ + array.state_offset(page, p, in_page), kChunk);
    }
  });
  if ((tile.features & kSurface) == 0) return;
  row.elements = items_in_row(lists_.elements, tile.elements, y,
                              [&](const TileElement& entry) { return tables_.elements[entry.element].y; });
  row.points = items_in_row(lists_.points, tile.points, y, &SurfacePoint::y);
}

void RowRing::store(const RingRow& row) const {
  const Pass& pass = *work_.pass;
  const int begin = work_.tile->x0 - work_.left;
  const int end = work_.tile->x1 - work_.left;
  for_each_array_piece(row.y, begin, end, [&](const ArrayUse& use, std::int32_t page, int in_page, int x, int count) {
    for (int p = 0; p < use.array->state_planes && page != 0; ++p) {
      copy_in_chunk(to_ + use.array->state_offset(page, p, in_page), row.at(use.state_plane + p) + x, count);
    }
  });
  if (code_.store(row, to_ + tables_.frame.cell(work_.left, row.y), tables_.frame.plane_size(), begin, end)) return;
  if (std::atomic_ref(pass.overflow->found).exchange(1) != 0) return;
  const float* bad =
      std::find_if_not(row[YeeTerm::kZ] + begin, row[YeeTerm::kZ] + end, [](float z) { return std::isfinite(z); });
  pass.overflow->x = work_.left + static_cast<int>(bad - row[YeeTerm::kZ]);
  pass.overflow->y = row.y;
  pass.overflow->step = pass.first_step + pass.steps;
}

// Lists the memory that will be loaded and stored once the band at `front` has been through its steps. A core drops
// prefetches that come all at once, so they are spread out: each step prefetches one whole row within its loop, and a
// share of the remaining cache lines before it.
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
  for (int plane = 0; plane < kDensePlanes; ++plane) add_band(from_ + plane * frame.plane_size(), y_in);
  for (int plane = 0; plane < kDensePlanes; ++plane) add_band(to_ + plane * frame.plane_size(), y_out);

  prefetch_lines_.clear();
  for (; std::ssize(prefetch_rows_) > steps; prefetch_rows_.pop_back()) {
    for (int x = begin_; x < end_; x += kChunk) prefetch_lines_.push_back(prefetch_rows_.back() + x);
  }
  prefetch_rows_.resize(steps, prefetch_rows_.back());
  for (int y = y_in; y < std::min(y_in + kBand, work_.tile->y1 + steps) && !arrays_.empty(); ++y) {
    for_each_array_piece(y, begin_, end_, [&](const ArrayUse& use, std::int32_t page, int in_page, int, int) {
      const PagedArray& array = *use.array;
      for (int p = 0; p < array.coefficient_planes; ++p) prefetch_lines_.push_back(array.coefficient(page, p, in_page));
      for (int p = 0; p < array.state_planes; ++p) {
        prefetch_lines_.push_back(from_ + array.state_offset(page, p, in_page));
        prefetch_lines_.push_back(to_ + array.state_offset(page, p, in_page));
      }
    });
  }
}

// Advances each step of the pass by one band. `rows` points to the row `front`, and the ring's lower rows precede it.
void RowRing::step_levels(int front, const RingRow* rows) const {
  const Tile& tile = *work_.tile;
  const Rect& live = tables_.live;
  const int steps = work_.pass->steps;
  const std::size_t lines_a_step = ceil_div(std::ssize(prefetch_lines_), steps);
  for (int step = 0; step < steps; ++step) {
    for (std::size_t n = step * lines_a_step; n < std::min((step + 1) * lines_a_step, prefetch_lines_.size()); ++n) {
      prefetch_line(prefetch_lines_[n]);
    }
    // A step with m more to come must leave z correct up to m cells beyond the tile's own. It starts two rows lower
    // still, because a row's v is stepped with the row below, and its z needs the fluxes of the row below too.
    const int reach = steps - step;
    const int bottom = front - step;
    const int first = std::max(bottom, std::max<int>(tile.y0 - reach, live.y0) - 1);
    const int end = std::min({bottom + kBand, tile.y1 + reach - 1, static_cast<int>(live.y1)});
    if (first >= end) continue;
    code_.step(work_, {.rows = rows + (first - front),
                       .count = end - first,
                       .step = step,
                       .begin = std::max<int>(tile.x0 - reach, live.x0) - work_.left,
                       .end = std::min<int>(tile.x1 + reach, live.x1 + 1) - work_.left,
                       .spans = spans_->of_band(bottom),
                       .plain_below = spans_->plain_below(bottom),
                       .prefetch_row = prefetch_rows_[step]});
  }
}

void RowRing::copy_element_states(bool is_load) {
  const Tile& tile = *work_.tile;
  for (const TileElement& entry : std::span(lists_.elements + tile.elements.first, tile.elements.count)) {
    const Element& element = tables_.elements[entry.element];
    if (is_load) {
      std::copy_n(from_ + element.state, element.state_size(), &element_states_[entry.state]);
    } else if (tile.owns(element.x, element.y)) {
      std::copy_n(&element_states_[entry.state], element.state_size(), to_ + element.state);
    }
  }
}

void RowRing::sweep(const Tile& tile, const TileSpans& spans, const Pass& pass) {
  begin_tile(tile, spans, pass);
  copy_element_states(true);

  const int first_row = std::max<int>(tile.y0 - pass.steps, tables_.live.y0) - 1;
  const int end_front = tile.y1 + pass.steps - 1;
  const int last_row = std::min<int>(end_front, tables_.live.y1);
  // Where row y is in rows_, with room for the rows of every step before it and for one band after it.
  const auto place_of = [&](int y) { return (y - first_row + 1) % size_ + size_ - kBand; };
  const auto enter = [&](int y) {
    const int place = place_of(y) % size_;
    load(rows_[place], y);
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
  copy_element_states(false);
}

}  // namespace wavetile::cpu
