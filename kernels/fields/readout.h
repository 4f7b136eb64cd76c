// Reads the fields from the state between passes, and sums them over stencils.
#pragma once

#include <algorithm>
#include <type_traits>

#include "kernels/storage/grid_tables.h"

namespace wavetile {

// Column `offset` of the page that begins at column `first`. In a loop over the offset, the compiler can see that the
// page stays the same. A neighbour is taken to be in that page too, which matters only for what is stored in pages.
struct PageColumn {
  int first, offset;

  WAVETILE_INLINE PageColumn operator+(int columns) const { return {first, offset + columns}; }
  WAVETILE_INLINE PageColumn operator-(int columns) const { return {first, offset - columns}; }
};
WAVETILE_INLINE PageColumn page_column(int x) { return {x & -kPageSide, x & (kPageSide - 1)}; }
WAVETILE_INLINE PageColumn page_column(PageColumn x) { return x; }

// The state's halo must be up to date. A `Column` is an int or a PageColumn.
struct FieldReader {
  GridTables tables;
  const float* state = nullptr;

  // The x, y or z field, for `plane` kPlaneU, kPlaneV or kPlaneZ, as the pass steps it.
  [[nodiscard]] WAVETILE_INLINE float field(int plane, int part, int x, int y) const {
    return is_stored(plane, x, y) ? dense(plane, part, x, y) : field_with_terms(plane, part, x, y);
  }

  // An in-plane field at the middle of its link, which differs from field() where the link is widened.
  [[nodiscard]] WAVETILE_INLINE float local_field(int plane, int part, int x, int y) const {
    return is_stored(plane, x, y) ? dense(plane, part, x, y) : local_field_with_terms(plane, part, x, y);
  }
  // The same, with no short cut for a page that has no in-plane terms.
  template <class Column>
  [[nodiscard]] WAVETILE_INLINE float local_field_with_terms(int plane, int part, Column x, int y) const {
    static_assert(kPlaneU == kAxisX && kPlaneV == kAxisY);
    return WideningTerm::local_field(cell_at(part, x, y), plane, field_with_terms(plane, part, x, y));
  }

  // The value of u, v or z itself.
  [[nodiscard]] WAVETILE_INLINE const float& dense(int plane, int part, int x, int y) const {
    return state[part * tables.part_size + plane * tables.frame.plane_size() + tables.frame.cell(x, y)];
  }
  [[nodiscard]] WAVETILE_INLINE const float& dense(int plane, int part, PageColumn x, int y) const {
    return (&dense(plane, part, x.first, y))[x.offset];
  }

 private:
  // The Cell of kernels/physics/equations.h. It has all the problem's terms, since an absent page reads as neutral. In
  // a loop over a page's columns it has every term there is, because a branch would keep the loop from being
  // vectorized.
  template <class Column>
  struct Cell {
    static constexpr bool kSumsDispersiveFieldsFirst = true;

    const FieldReader& reader;
    int part;
    PageColumn x;
    int y;

    [[nodiscard]] WAVETILE_INLINE bool has(Features features) const {
      return std::is_same_v<Column, PageColumn> || (reader.tables.features & features) != 0;
    }
    [[nodiscard]] WAVETILE_INLINE float aspect() const { return reader.tables.aspect; }

    template <class Plane>
    [[nodiscard]] WAVETILE_INLINE float load(Plane plane) const {
      const PagedArray& array = reader.tables.array<Plane>();
      const std::int32_t page = array.pages[reader.tables.frame.page(x.first, y)];
      const int in_page = Frame::in_page(0, y) + x.offset;
      if constexpr (PagedTerms::kIsState<Plane>) {
        return reader.state[part * reader.tables.part_size + array.state_offset(page, plane, in_page)];
      } else {
        return *array.coefficient(page, plane, in_page);
      }
    }
  };

  template <class Column>
  [[nodiscard]] WAVETILE_INLINE Cell<Column> cell_at(int part, Column x, int y) const {
    return {*this, part, page_column(x), y};
  }
  [[nodiscard]] WAVETILE_INLINE bool is_stored(int plane, int x, int y) const {
    return plane == kPlaneZ || (tables.page_features[tables.frame.page(x, y)] & kInPlaneTerms) == 0;
  }

  template <class Column>
  [[nodiscard]] WAVETILE_INLINE float field_with_terms(int plane, int part, Column x, int y) const {
    const float stored = dense(plane, part, x, y);
    const Cell<Column> cell = cell_at(part, x, y);
    if (plane == kPlaneV) return y_field(cell, stored, coupled_y(part, x, y).high, coupled_y(part, x + 1, y).low);
    return whole_x_field(cell, x_field_from_below(cell, stored, coupled_x(part, x, y).high),
                         coupled_x(part, x, y + 1).low);
  }
  template <class Column>
  [[nodiscard]] WAVETILE_INLINE FacePair<float> coupled_x(int part, Column x, int y) const {
    return coupled_fields(cell_at(part, x, y), kAxisX,
                          FacePair<float>{dense(kPlaneV, part, x, y), dense(kPlaneV, part, x - 1, y)});
  }
  template <class Column>
  [[nodiscard]] WAVETILE_INLINE FacePair<float> coupled_y(int part, Column x, int y) const {
    return coupled_fields(cell_at(part, x, y), kAxisY,
                          FacePair<float>{dense(kPlaneU, part, x, y), dense(kPlaneU, part, x, y - 1)});
  }
};

// One field of one cell, and its weight in a sum.
struct alignas(16) PointTerm {
  std::int32_t x = 0, y = 0;
  std::int16_t plane = 0, part = 0;
  float weight = 0;
};

// values[n] = Σ weight × field, over the terms from starts[n] to starts[n + 1], for each n under `count`.
struct PointReading {
  Index count = 0;
  const Index* starts = nullptr;
  const PointTerm* terms = nullptr;
  float* values = nullptr;
};

// A job of for_each_cell with a row for each of several readings, so that they share one launch.
struct ReadPoints {
  static constexpr int kMostReadings = 16;

  FieldReader reader;
  PointReading readings[kMostReadings];

  WAVETILE_INLINE void operator()(Index n, Index row) const {
    const PointReading& reading = readings[row];
    if (n >= reading.count) return;
    // A GPU overlaps loads only if no branch lies between them, so the common case has a loop without any.
    const auto stored = [&](PointTerm term) { return reader.dense(term.plane, term.part, term.x, term.y); };
    const auto worked_out = [&](PointTerm term) { return reader.field(term.plane, term.part, term.x, term.y); };
    reading.values[n] =
        reader.tables.features & kInPlaneTerms ? sum_of(reading, n, worked_out) : sum_of(reading, n, stored);
  }

  template <class Read>
  [[nodiscard]] static WAVETILE_INLINE float sum_of(const PointReading& reading, Index n, Read read) {
    constexpr int kAtOnce = 4;
    float sum = 0;
    for (Index first = reading.starts[n], last = reading.starts[n + 1] - 1; first <= last; first += kAtOnce) {
      float products[kAtOnce] = {};
      for (int k = 0; k < kAtOnce; ++k) {
#ifndef __CUDA_ARCH__
        if (first + k > last) break;  // a CPU gains nothing from a load that it does not need
#endif
        const PointTerm term = reading.terms[std::min(first + k, last)];
        products[k] = term.weight * read(term);
      }
      for (int k = 0; k < kAtOnce; ++k) sum += first + k <= last ? products[k] : 0;
    }
    return sum;
  }
};

}  // namespace wavetile
