// An area on a CPU. It works out each face's field once, a row at a time, in loops that the compiler vectorizes.
#include "kernels/fields/area_readout.h"

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "kernels/fields/for_each_cell.h"
#include "kernels/with_fma.h"

namespace wavetile {
namespace {

// The local fields on one row of a page. The last column is apart, because it also reads the next page.
template <int Plane>
WAVETILE_INLINE void read_page_row(const FieldReader& reader, int part, int x, int y, float* faces) {
  if ((reader.tables.page_features[reader.tables.frame.page(x, y)] & kInPlaneTerms) == 0) {
    std::copy_n(&reader.dense(Plane, part, x, y), kPageSide, faces);
    return;
  }
  constexpr int kInner = Plane == kPlaneV ? kPageSide - 1 : kPageSide;
  const auto face = [&](int n) { return reader.local_field_with_terms(Plane, part, PageColumn{x, n}, y); };
#pragma omp simd
  for (int n = 0; n < kInner; ++n) faces[n] = face(n);
  if (kInner < kPageSide) faces[kInner] = reader.local_field(Plane, part, x + kInner, y);
}

// Clang cannot both clone and flatten a function.
#ifdef __clang__
#define WAVETILE_FLAT_WITH_FMA WAVETILE_WITH_FMA
#else
#define WAVETILE_FLAT_WITH_FMA WAVETILE_WITH_FMA __attribute__((flatten))
#endif

// The local fields on whole pages from column `x0` to `x1`. It is flattened because a call would keep the loops from
// being vectorized.
WAVETILE_FLAT_WITH_FMA void read_faces(const ReadArea& area, int x0, int x1, int y, float* faces) {
  const FieldReader reader = area.reader;  // a local copy, so that the compiler knows that no store changes it
  for (int x = x0; x < x1; x += kPageSide, faces += kPageSide) {
    if (area.plane == kPlaneU) {
      read_page_row<kPlaneU>(reader, area.part, x, y, faces);
    } else {
      read_page_row<kPlaneV>(reader, area.part, x, y, faces);
    }
  }
}

// The centres of `count` cells in a row, from the four rows of their faces. `update` is at the first cell, and
// `across` is the distance to the next cell along the line of interpolation.
WAVETILE_WITH_FMA void centre_row(const std::array<const float*, 4>& faces, const float* update, Index across,
                                  Index count, float* centres) {
  const float *far_low = faces[0], *low = faces[1], *high = faces[2], *far_high = faces[3];
#pragma omp simd
  for (Index n = 0; n < count; ++n) {
    centres[n] = ReadArea::centred({far_low[n], low[n], high[n], far_high[n]},
                                   {update[n - across], update[n], update[n + across]});
  }
}

WAVETILE_WITH_FMA void write_area_row(const ReadArea& area, const float* centres, Index row) {
  const ReadArea own = area;
  float* const values = own.values + row * own.pitch;
  const Index columns = own.lattice.columns();
  if (own.lattice.stride == 1) {
#pragma omp simd
    for (Index n = 0; n < columns; ++n) values[n] = own.scaled(centres[n]);
  } else {
    for (Index n = 0; n < columns; ++n) values[n] = own.scaled(centres[n * own.lattice.stride]);
  }
}

// Interpolates an in-plane field row by row. It keeps the last four rows of faces, which the x field's next row shares.
class CentredRows {
 public:
  explicit CentredRows(const ReadArea& area)
      : area_(area),
        cells_(area.lattice.cells),
        x0_(round_down(cells_.x0 - 2, kPageSide)),
        width_(round_up(cells_.x1 + 1, kPageSide) - x0_),
        faces_(rows_held_.size() * width_),
        centres_(cells_.width()) {}

  const float* at(Index y) {
    const GridTables& tables = area_.reader.tables;
    std::array<const float*, 4> faces{};
    for (int n = -2; n < 2; ++n) faces[n + 2] = area_.plane == kPlaneV ? faces_at(y) + n : faces_at(y + n);
    centre_row(faces, tables.update + y * tables.frame.width + cells_.x0,
               area_.plane == kPlaneV ? 1 : tables.frame.width, cells_.width(), centres_.data());
    return centres_.data();
  }

 private:
  // Points to the face of the area's first column.
  const float* faces_at(Index y) {
    const Index place = y % std::ssize(rows_held_);
    float* const row = faces_.data() + place * width_;
    if (std::exchange(rows_held_[place], y) != y) read_faces(area_, x0_, x0_ + width_, y, row);
    return row + (cells_.x0 - x0_);
  }

  const ReadArea& area_;
  Rect cells_;
  Index x0_, width_;  // of the whole pages that hold the faces
  std::array<Index, 4> rows_held_{-1, -1, -1, -1};
  std::vector<float> faces_, centres_;
};

}  // namespace

void read_area(Device& device, const ReadArea& area) {
  const Lattice& lattice = area.lattice;
  if (lattice.count() == 0) return;
  if (device.is_gpu()) {
    for_each_cell(device, lattice.columns(), ceil_div(lattice.rows(), ReadArea::kBandRows), area);
    return;
  }
  parallel_stretches(device.threads_for(4 * lattice.count()), lattice.rows(), [&](Index first, Index end) {
    const FlushDenormals flush;
    std::optional<CentredRows> centred;
    if (area.plane != kPlaneZ) centred.emplace(area);
    for (Index row = first; row < end; ++row) {
      const Index y = lattice.y(row);
      write_area_row(area, centred ? centred->at(y) : &area.reader.dense(kPlaneZ, area.part, lattice.cells.x0, y), row);
    }
  });
}

}  // namespace wavetile
