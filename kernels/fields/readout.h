// Reads the fields from the state between passes, at points or over an area. These are jobs for for_each_cell.
#pragma once

#include "kernels/storage/grid_tables.h"

namespace wavetile {

// The state's halo must be up to date.
struct FieldReader {
  GridTables tables;
  const float* state = nullptr;

  // The x, y or z field, for `plane` kPlaneU, kPlaneV or kPlaneZ, as the pass steps it.
  [[nodiscard]] WAVETILE_INLINE float field(int plane, int part, int x, int y) const {
    const float stored = dense(plane, part, x, y);
    if (plane == kPlaneZ || (tables.page_features[tables.frame.page(x, y)] & kInPlaneTerms) == 0) return stored;
    const Cell cell{*this, part, x, y};
    if (plane == kPlaneV) return y_field(cell, stored, coupled_y(part, x, y).high, coupled_y(part, x + 1, y).low);
    return whole_x_field(cell, x_field_from_below(cell, stored, coupled_x(part, x, y).high),
                         coupled_x(part, x, y + 1).low);
  }

  // An in-plane field at the middle of its link, which differs from field() where the link is widened.
  [[nodiscard]] WAVETILE_INLINE float local_field(int plane, int part, int x, int y) const {
    const float value = field(plane, part, x, y);
    static_assert(kPlaneU == kAxisX && kPlaneV == kAxisY);
    return tables.features & kInPlaneTerms ? WideningTerm::local_field(Cell{*this, part, x, y}, plane, value) : value;
  }

  // The value of u, v or z itself.
  [[nodiscard]] WAVETILE_INLINE float dense(int plane, int part, int x, int y) const {
    return state[part * tables.part_size + plane * tables.frame.plane_size() + tables.frame.cell(x, y)];
  }

 private:
  // The Cell of kernels/physics/equations.h. It has all the problem's terms, since an absent page reads as neutral.
  struct Cell {
    static constexpr bool kSumsDispersiveFieldsFirst = true;

    const FieldReader& reader;
    int part, x, y;

    [[nodiscard]] WAVETILE_INLINE bool has(Features features) const { return (reader.tables.features & features) != 0; }
    [[nodiscard]] WAVETILE_INLINE float aspect() const { return reader.tables.aspect; }

    template <class Plane>
    [[nodiscard]] WAVETILE_INLINE float load(Plane plane) const {
      const PagedArray& array = reader.tables.array<Plane>();
      const std::int32_t page = array.pages[reader.tables.frame.page(x, y)];
      if constexpr (PagedTerms::kIsState<Plane>) {
        return reader.state[part * reader.tables.part_size + array.state_offset(page, plane, Frame::in_page(x, y))];
      } else {
        return *array.coefficient(page, plane, Frame::in_page(x, y));
      }
    }
  };

  [[nodiscard]] WAVETILE_INLINE FacePair<float> coupled_x(int part, int x, int y) const {
    return coupled_fields<Cell, float>({*this, part, x, y}, kAxisX,
                                       {dense(kPlaneV, part, x, y), dense(kPlaneV, part, x - 1, y)});
  }
  [[nodiscard]] WAVETILE_INLINE FacePair<float> coupled_y(int part, int x, int y) const {
    return coupled_fields<Cell, float>({*this, part, x, y}, kAxisY,
                                       {dense(kPlaneU, part, x, y), dense(kPlaneU, part, x, y - 1)});
  }
};

// One field of one cell, and its weight in a sum.
struct alignas(16) PointTerm {
  std::int32_t x = 0, y = 0;
  std::int16_t plane = 0, part = 0;
  float weight = 0;
};

// values[n] = Σ weight × field, over the terms from starts[n] to starts[n + 1].
struct ReadPoints {
  FieldReader reader;
  const Index* starts;
  const PointTerm* terms;
  float* values;

  WAVETILE_INLINE void operator()(Index n, Index /*row*/) const {
    // A GPU overlaps loads only if no branch lies between them, so the common case has a loop without any.
    const auto stored = [&](PointTerm term) { return reader.dense(term.plane, term.part, term.x, term.y); };
    const auto worked_out = [&](PointTerm term) { return reader.field(term.plane, term.part, term.x, term.y); };
    values[n] = reader.tables.features & kInPlaneTerms ? sum_of(n, worked_out) : sum_of(n, stored);
  }

  template <class Read>
  [[nodiscard]] WAVETILE_INLINE float sum_of(Index n, Read read) const {
    constexpr int kAtOnce = 4;
    float sum = 0;
    for (Index first = starts[n], last = starts[n + 1] - 1; first <= last; first += kAtOnce) {
      float products[kAtOnce];
      for (int k = 0; k < kAtOnce; ++k) {
        const PointTerm term = terms[std::min(first + k, last)];
        products[k] = term.weight * read(term);
      }
      for (int k = 0; k < kAtOnce; ++k) sum += first + k <= last ? products[k] : 0;
    }
    return sum;
  }
};

// One field at the centres of a rectangle of cells, times `scale`.
struct ReadArea {
  FieldReader reader;
  Rect cells;
  int plane, part;
  float scale;
  float* values;

  WAVETILE_INLINE void operator()(Index column, Index row) const {
    const int x = static_cast<int>(cells.x0 + column);
    const int y = static_cast<int>(cells.y0 + row);
    // Adding zero turns -0, which depends on the terms that a tile dropped, into +0.
    values[row * cells.width() + column] =
        scale * (plane == kPlaneZ ? reader.field(plane, part, x, y) : centred(x, y)) + 0.0F;
  }

 private:
  // Interpolates an in-plane field from the faces to a cell's centre: by a cubic through four faces, but linearly
  // beside a wall or a cell whose z field is held at zero.
  [[nodiscard]] WAVETILE_INLINE float centred(int x, int y) const {
    const int dx = plane == kPlaneV ? 1 : 0;
    const int dy = 1 - dx;
    const auto face = [&](int n) { return reader.local_field(plane, part, x + n * dx, y + n * dy); };
    const auto is_held = [&](int n) {
      return reader.tables.update[reader.tables.frame.cell(x + n * dx, y + n * dy)] == 0;
    };
    const float near = face(-1) + face(0);
    if (is_held(-1) || is_held(0) || is_held(1)) return near / 2;
    return (9 * near - (face(-2) + face(1))) / 16;
  }
};

}  // namespace wavetile
