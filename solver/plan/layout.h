// The host's description of everything that a patch stores. Allocation, halos, checkpoints, tiles and the memory
// estimate all follow from it.
#pragma once

#include <span>
#include <vector>

#include "solver/plan/patch.h"
#include "solver/plan/stepped_media.h"

namespace wavetile {

// What each page of a paged array holds, and the feature that marks where it is needed.
struct ArrayShape {
  Features feature = 0;
  int coefficient_planes = 0, state_planes = 0;
  float neutral = 0;   // the coefficient that changes nothing
  Features hints = 0;  // that are marked with the feature (kernels/tiling/hints.h)
};

// The value of GridTables::pole_components.
int pole_components(Polarization polarization, const SteppedMedia& media);

// The shapes of the paged arrays, by their numbers: one for each of PagedTerms, and then one for each pole.
std::vector<ArrayShape> array_shapes(Polarization polarization, const SteppedMedia& media);

// The host's counterpart of a PagedArray.
struct HostArray {
  ArrayShape shape;
  std::vector<std::int32_t> pages;  // the page table
  std::int32_t page_count = 1;      // page 0 included
  Index state = 0;

  // Where a cell's state is, or -1 if its page is absent.
  [[nodiscard]] Index state_offset(const Frame& frame, int plane, int x, int y) const;
};

// Which features are where, in the frame's cells.
class FeatureMap {
 public:
  explicit FeatureMap(const Frame& frame)
      : frame_(frame), of_pages_(frame.page_count()), media_rows_(frame.page_count()) {}

  void mark(const Rect& cells, Features features);
  // Removes every mark of these features.
  void clear(Features features);

  [[nodiscard]] std::span<const Rect> rects() const { return rects_; }
  [[nodiscard]] std::span<const Features> of_rects() const { return of_rects_; }
  // For each page, the features of its cells and of the cells next to it.
  [[nodiscard]] std::span<const Features> of_pages() const { return of_pages_; }
  // For each page, a bit for each row that may have any of kSparseMedia.
  [[nodiscard]] std::span<const std::uint32_t> media_rows() const { return media_rows_; }

 private:
  Frame frame_;
  std::vector<Rect> rects_;
  std::vector<Features> of_rects_, of_pages_;
  std::vector<std::uint32_t> media_rows_;
};

// Calls visit(page) for each page of the frame that `cells` touch.
template <class Visit>
void for_each_page(const Frame& frame, const Rect& cells, Visit visit) {
  const Rect within = cells.clipped({0, 0, frame.width, frame.height});
  if (within.empty()) return;
  for (Index y = round_down(within.y0, kPageSide); y < within.y1; y += kPageSide) {
    for (Index x = round_down(within.x0, kPageSide); x < within.x1; x += kPageSide) {
      visit(frame.page(static_cast<int>(x), static_cast<int>(y)));
    }
  }
}

// One of the pieces of the state: a dense plane, a plane of a paged array, or the surface elements.
struct StatePlane {
  static constexpr int kDense = -1, kElements = -2;
  int array = kDense, plane = 0;
};

// Consecutive floats in one part of the state.
struct StateSpan {
  Index offset = 0, length = 0;
};

struct Layout {
  Patch patch;
  FeatureMap features;
  std::vector<HostArray> arrays;
  std::vector<Element> elements;  // sorted by row and then column
  Index part_size = 0;

  // The elements whose u is in row y, from column x0 to x1.
  [[nodiscard]] std::span<const Element> elements_in(Index y, Index x0, Index x1) const;
  // The pieces of the state that the patch has anywhere.
  [[nodiscard]] std::vector<StatePlane> state_planes() const;
  // Where one plane's state is for `cells` cells from the grid's cell (i, j) on, which must be in one row of one page.
  // The span is empty if they have no such state.
  [[nodiscard]] StateSpan state_of(StatePlane plane, Index i, Index j, Index cells) const;
  // Gives the arrays and the elements their places in the state.
  void place_state();
};

}  // namespace wavetile
