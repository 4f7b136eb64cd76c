// Derives the paged arrays from the terms' declarations, and places everything in the state.
#include "solver/plan/layout.h"

#include <algorithm>

#include "kernels/tiling/hints.h"

namespace wavetile {

int pole_components(Polarization polarization, const SteppedMedia& media) {
  return polarization == Polarization::kEz || std::ranges::all_of(media.poles(), &SteppedMedia::Pole::is_magnetic) ? 1
                                                                                                                   : 2;
}

std::vector<ArrayShape> array_shapes(Polarization polarization, const SteppedMedia& media) {
  std::vector<ArrayShape> shapes;
  PagedTerms::for_each([&]<class T>(T) { shapes.push_back({T::kFeature, T::kCoefficients, T::kStates, T::kNeutral}); });
  const bool is_hz = polarization == Polarization::kHz;
  const auto is_on_z = [&](const SteppedMedia::Pole& pole) { return pole.is_magnetic == is_hz; };
  const auto has_array = [&](const SteppedMedia::Pole& pole) { return &pole == &media.poles()[pole.stepped_as]; };
  const auto has_array_on_z = [&](const SteppedMedia::Pole& pole) { return has_array(pole) && is_on_z(pole); };
  const bool may_be_single =
      std::ranges::count_if(media.poles(), has_array_on_z) == 1 && pole_components(polarization, media) == 1;
  for (const SteppedMedia::Pole& pole : media.poles()) {
    const auto add_pole = [&](Features feature, int components) {
      const Features hints = mark_of_pole(static_cast<int>(shapes.size()) - kTermArrays) |
                             (pole.constants.has_polarization() ? kPolarized : 0);
      shapes.push_back({feature, components * PoleTerm::kCoefficients,
                        components * PoleTerm::stored_states(pole.constants), PoleTerm::kNeutral, hints});
    };
    if (has_array_on_z(pole)) {
      add_pole(may_be_single && !pole.constants.has_polarization() ? kSinglePole : kPoles, 1);
    } else if (has_array(pole) && is_hz) {
      add_pole(kInPlaneMedia, 2);
    } else {
      shapes.emplace_back();  // it shares an array, or is a magnetic pole in Ez, which only elements have
    }
  }
  return shapes;
}

Index HostArray::state_offset(const Frame& frame, int plane, int x, int y) const {
  const std::int32_t page = pages[frame.page(x, y)];
  if (page == 0) return -1;
  return PagedArray{.state = state, .state_planes = shape.state_planes}.state_offset(page, plane, Frame::in_page(x, y));
}

void FeatureMap::mark(const Rect& cells, Features features) {
  if (cells.empty()) return;
  if (!rects_.empty() && rects_.back() == cells) {
    of_rects_.back() |= features;
  } else {
    rects_.push_back(cells);
    of_rects_.push_back(features);
  }
  for_each_page(frame_, cells.grown(1), [&](Index page) { of_pages_[page] |= features; });
  if ((features & kSparseMedia) == 0) return;
  for_each_page(frame_, cells, [&](Index page) {
    const Index first_row = page / (frame_.width / kPageSide) * kPageSide;
    const auto rows_below = [&](Index y) {
      return (std::uint64_t{1} << std::clamp<Index>(y - first_row, 0, kPageSide)) - 1;
    };
    media_rows_[page] |= static_cast<std::uint32_t>(rows_below(cells.y1) & ~rows_below(cells.y0));
  });
}

void FeatureMap::clear(Features features) {
  std::size_t kept = 0;
  for (std::size_t n = 0; n < rects_.size(); ++n) {
    rects_[kept] = rects_[n];
    of_rects_[kept] = of_rects_[n] & ~features;
    if (of_rects_[kept] != 0) ++kept;
  }
  rects_.resize(kept);
  of_rects_.resize(kept);
  for (Features& of_page : of_pages_) of_page &= ~features;
}

std::span<const Element> Layout::elements_in(Index y, Index x0, Index x1) const {
  const auto place = [](const Element& element) { return std::pair<Index, Index>(element.y, element.x); };
  return {std::ranges::lower_bound(elements, std::pair(y, x0), {}, place),
          std::ranges::lower_bound(elements, std::pair(y, x1), {}, place)};
}

std::vector<StatePlane> Layout::state_planes() const {
  std::vector<StatePlane> planes{{.plane = kPlaneU}, {.plane = kPlaneV}, {.plane = kPlaneZ}};
  for (int array = 0; array < std::ssize(arrays); ++array) {
    if (arrays[array].page_count == 1) continue;
    for (int plane = 0; plane < arrays[array].shape.state_planes; ++plane) planes.push_back({array, plane});
  }
  if (!elements.empty()) planes.push_back({StatePlane::kElements});
  return planes;
}

StateSpan Layout::state_of(StatePlane plane, Index i, Index j, Index cells) const {
  const Frame frame = patch.frame();
  const int x = patch.x_of(i);
  const int y = patch.y_of(j);
  if (plane.array == StatePlane::kDense) return {plane.plane * frame.plane_size() + frame.cell(x, y), cells};
  if (plane.array == StatePlane::kElements) {
    const std::span<const Element> found = elements_in(y, x, x + cells);
    if (found.empty()) return {};
    return {found.front().state, found.back().state + found.back().state_size() - found.front().state};
  }
  const Index offset = arrays[plane.array].state_offset(frame, plane.plane, x, y);
  return offset < 0 ? StateSpan{} : StateSpan{offset, cells};
}

void Layout::place_state() {
  Index next = kDensePlanes * patch.frame().plane_size();
  for (HostArray& array : arrays) {
    array.state = next;
    next += Index{array.page_count} * array.shape.state_planes * kPageCells;
  }
  for (Element& element : elements) {
    element.state = next;
    next += element.state_size();
  }
  part_size = round_up(next, kPageCells);
}

}  // namespace wavetile
