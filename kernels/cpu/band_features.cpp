// Marks the features' rectangles on the bands that they affect.
#include "kernels/cpu/band_features.h"

#include "kernels/tiling/hints.h"

namespace wavetile::cpu {

// A rectangle bounds a feature within a page, and so holds many more cells than an oblique surface does. Beside a metal
// those cells are the costliest of all, so there the surface itself is marked.
BandFeatures::BandFeatures(const Rect& cells, const Tile& tile, const GridTables& tables, const TileLists& lists,
                           const FeaturePlaces& places, std::span<const Index> nearby)
    : cells_(cells), chunks_(cells.width() / kChunk), features_(cells.height() * chunks_) {
  Features possible = tile.z_poles > 0 ? tile.features : tile.features & ~kZPoles;
  if ((possible & (kZMedia | kLocalInPlane)) != 0) possible |= kVaried;
  const Features marked_closely = (possible & kSurface) != 0 ? kSurface | kCorners : 0;
  // The fast loops with coupling have the diagonal too.
  const auto with_diagonal = [&](Features features) {
    return (features & kCoupling) != 0 ? features | (possible & kInverse) : features;
  };
  for (const Index n : nearby) {
    const Features features = places.features[n] & possible;
    mark(places.rects[n], with_diagonal(features & ~marked_closely));
    if ((features & marked_closely & kCorners) != 0) mark_corners(places.rects[n], tables, with_diagonal(kCorners));
  }
  for (const TileElement& entry : std::span(lists.elements + tile.elements.first, tile.elements.count)) {
    const Element& element = tables.elements[entry.element];
    mark({element.v_x, element.y, element.x + 1, element.v_y + 1}, kSurface);
  }
}

// A row steps the v of the row above, and in-plane terms change the fields of all neighbours.
void BandFeatures::mark(const Rect& cells, Features features) {
  if (features == 0) return;
  Rect bands = (features & kInPlaneTerms) != 0 ? cells.grown(1) : Rect{cells.x0, cells.y0 - 1, cells.x1, cells.y1};
  bands.y0 -= kBand - 1;
  bands = bands.clipped(cells_);
  for (Index y = bands.y0; y < bands.y1; ++y) {
    for (Index x = round_down(bands.x0, kChunk); x < bands.x1; x += kChunk) {
      features_[(y - cells_.y0) * chunks_ + (x - cells_.x0) / kChunk] |= features;
    }
  }
}

// Marks, in each row of `cells`, the stretch that has corner terms.
void BandFeatures::mark_corners(const Rect& cells, const GridTables& tables, Features features) {
  const PagedArray& array = tables.array<CornerTerm>();
  const auto has_corners = [&](int x, int y) {
    const std::int32_t page = array.pages[tables.frame.page(x, y)];
    bool is_so = false;
    for (int p = 0; p < CornerTerm::kCoefficients; ++p) is_so |= *array.coefficient(page, p, Frame::in_page(x, y)) != 0;
    return is_so;
  };
  for (auto y = static_cast<int>(cells.y0); y < cells.y1; ++y) {
    auto first = static_cast<int>(cells.x0), end = static_cast<int>(cells.x1);
    while (first < end && !has_corners(first, y)) ++first;
    while (first < end && !has_corners(end - 1, y)) --end;
    if (first < end) mark({first, y, end, y + 1}, features);
  }
}

}  // namespace wavetile::cpu
