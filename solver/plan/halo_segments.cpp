// Finds the cell of which each halo cell is an image, and turns those pairs into segments of the state.
#include "solver/plan/halo_segments.h"

#include <utility>

namespace wavetile {
namespace {

// Halo cells from (i, j) on in one row of one page. They are the cells from (from_i, from_j) on, which are also in one
// page, times the Bloch `factor`.
struct ImageCells {
  Index i, j, from_i, from_j, length;
  Complex factor;
};

template <class Visit>
void for_each_image(const Patch& patch, int depth, Visit visit) {
  const Grid& grid = patch.grid();
  const Rect& owned = patch.owned();
  const Rect reach = patch.within_walls(owned.grown(depth));
  for (Index j = reach.y0; j < reach.y1; ++j) {
    for (Index i = reach.x0; i < reach.x1;) {
      if (owned.contains(i, j)) {
        i = owned.x1;
        continue;
      }
      const Index from = grid.x.wrap(i);
      const Index length = std::min({reach.x1 - i, grid.x.cells - from, kPageSide - floor_mod(i, kPageSide),
                                     kPageSide - floor_mod(from, kPageSide)});
      visit(ImageCells{i, j, from, grid.y.wrap(j), length, grid.x.bloch_factor(i) * grid.y.bloch_factor(j)});
      i += length;
    }
  }
}

// Merges each short segment with the one at the same place in the row before. Otherwise a period of a cell or two would
// have so many segments that their list would be larger than the fields.
class SegmentStacker {
 public:
  SegmentStacker(std::vector<HaloSegment>& segments, int longest) : segments_(segments), longest_(longest) {}

  void add(Index row, const HaloSegment& segment) {
    if (std::exchange(row_, row) != row) place_ = 0;
    if (place_ == stacks_.size()) stacks_.push_back(segments_.size());
    std::size_t& stack = stacks_[place_++];
    if (stack < segments_.size() && extend(segments_[stack], segment)) return;
    stack = segments_.size();
    append_in_pieces(segments_, segment, longest_);
  }

 private:
  bool extend(HaloSegment& stack, const HaloSegment& segment) const {
    const Index pitch = stack.rows == 1 ? segment.to - stack.to : stack.pitch;
    const bool continues = segment.length == stack.length && segment.cosine == stack.cosine &&
                           segment.sine == stack.sine && segment.to == stack.to + stack.rows * pitch &&
                           segment.from == stack.from + stack.rows * pitch;
    if (!continues || (stack.rows + 1) * segment.length > longest_ || !std::in_range<std::int16_t>(pitch)) return false;
    stack.pitch = static_cast<std::int16_t>(pitch);
    ++stack.rows;
    return true;
  }

  std::vector<HaloSegment>& segments_;
  int longest_;
  std::vector<std::size_t> stacks_;  // for each place in a row, the index of the segment that may grow
  std::size_t place_ = 0;
  Index row_ = 0;
};

}  // namespace

void append_in_pieces(std::vector<HaloSegment>& segments, const HaloSegment& segment, int longest) {
  for (int done = 0; done < segment.length; done += longest) {
    segments.push_back({segment.to + done, segment.from + done, std::min(longest, segment.length - done),
                        segment.cosine, segment.sine});
  }
}

// If a cell's page or that of its image is absent, the state is zero in both, and nothing is copied.
HaloSegments halo_segments(const Layout& layout, const Slabs& slabs, int depth, int longest) {
  const Rect& owned = layout.patch.owned();
  const std::vector<StatePlane> planes = layout.state_planes();
  HaloSegments segments;
  SegmentStacker own(segments.own, longest);
  for_each_image(layout.patch, depth, [&](const ImageCells& image) {
    for (const StatePlane plane : planes) {
      const StateSpan to = layout.state_of(plane, image.i, image.j, image.length);
      if (to.length == 0) continue;
      const auto segment_from = [&](StateSpan from) {
        return HaloSegment{to.offset, from.offset, static_cast<int>(std::min(to.length, from.length)),
                           static_cast<float>(image.factor.real()), static_cast<float>(image.factor.imag())};
      };
      const bool is_sent_to_itself = slabs.is_loopback() && image.from_j != image.j;
      if (owned.contains(image.from_i, image.from_j) && !is_sent_to_itself) {
        own.add(image.j, segment_from(layout.state_of(plane, image.from_i, image.from_j, image.length)));
        continue;
      }
      HaloImport& import = segments.imports[slabs.owner_of(image.from_j)];
      import.requests.push_back({plane, image.from_i, image.from_j, image.length, to.length});
      append_in_pieces(import.segments, segment_from({import.values, to.length}), longest);
      import.values += to.length;
    }
  });
  return segments;
}

std::vector<HaloSegment> export_segments(const Layout& layout, std::span<const HaloRequest> requests, int longest) {
  std::vector<HaloSegment> segments;
  Index place = 0;
  for (const HaloRequest& request : requests) {
    const StateSpan from = layout.state_of(request.plane, request.i, request.j, request.cells);
    append_in_pieces(segments, {place, from.offset, static_cast<int>(std::min(request.values, from.length))}, longest);
    place += request.values;
  }
  return segments;
}

}  // namespace wavetile
