#include "solver/plan/halo_runs.h"

#include <utility>

namespace wavetile {
namespace {

// Cells in a row that lie in one page, as do those they are images of.
struct ImageStretch {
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
      visit(ImageStretch{i, j, from, grid.y.wrap(j), length, grid.x.bloch_factor(i) * grid.y.bloch_factor(j)});
      i += length;
    }
  }
}

// Joins each short run to the one in the same place a row before. A period of a cell or two has so many that
// their list would be larger than the fields.
class RunStacker {
 public:
  RunStacker(std::vector<HaloRun>& runs, int longest) : runs_(runs), longest_(longest) {}

  void add(Index row, const HaloRun& run) {
    if (std::exchange(row_, row) != row) place_ = 0;
    if (place_ == stacks_.size()) stacks_.push_back(runs_.size());
    std::size_t& stack = stacks_[place_++];
    if (stack < runs_.size() && extend(runs_[stack], run)) return;
    stack = runs_.size();
    append_in_pieces(runs_, run, longest_);
  }

 private:
  bool extend(HaloRun& stack, const HaloRun& run) const {
    const Index pitch = stack.rows == 1 ? run.to - stack.to : stack.pitch;
    const bool continues = run.length == stack.length && run.cosine == stack.cosine && run.sine == stack.sine &&
                           run.to == stack.to + stack.rows * pitch && run.from == stack.from + stack.rows * pitch;
    if (!continues || (stack.rows + 1) * run.length > longest_ || !std::in_range<std::int16_t>(pitch)) return false;
    stack.pitch = static_cast<std::int16_t>(pitch);
    ++stack.rows;
    return true;
  }

  std::vector<HaloRun>& runs_;
  int longest_;
  std::vector<std::size_t> stacks_;  // in runs_, for each place in a row
  std::size_t place_ = 0;
  Index row_ = 0;
};

}  // namespace

void append_in_pieces(std::vector<HaloRun>& runs, const HaloRun& run, int longest) {
  for (int done = 0; done < run.length; done += longest) {
    runs.push_back({run.to + done, run.from + done, std::min(longest, run.length - done), run.cosine, run.sine});
  }
}

// Where either page is absent, the state is zero in both.
HaloRuns halo_runs(const Layout& layout, const Slabs& slabs, int depth, int longest) {
  const Rect& owned = layout.patch.owned();
  const std::vector<StatePlane> planes = layout.state_planes();
  HaloRuns runs;
  RunStacker own(runs.own, longest);
  for_each_image(layout.patch, depth, [&](const ImageStretch& image) {
    for (const StatePlane plane : planes) {
      const StateSpan to = layout.state_of(plane, image.i, image.j, image.length);
      if (to.length == 0) continue;
      const auto run_from = [&](StateSpan from) {
        return HaloRun{to.offset, from.offset, static_cast<int>(std::min(to.length, from.length)),
                       static_cast<float>(image.factor.real()), static_cast<float>(image.factor.imag())};
      };
      if (owned.contains(image.from_i, image.from_j)) {
        own.add(image.j, run_from(layout.state_of(plane, image.from_i, image.from_j, image.length)));
        continue;
      }
      HaloImport& import = runs.imports[slabs.owner_of(image.from_j)];
      import.stretches.push_back({plane, image.from_i, image.from_j, image.length, to.length});
      append_in_pieces(import.runs, run_from({import.values, to.length}), longest);
      import.values += to.length;
    }
  });
  return runs;
}

std::vector<HaloRun> export_runs(const Layout& layout, std::span<const StateStretch> stretches, int longest) {
  std::vector<HaloRun> runs;
  Index place = 0;
  for (const StateStretch& stretch : stretches) {
    const StateSpan from = layout.state_of(stretch.plane, stretch.i, stretch.j, stretch.cells);
    append_in_pieces(runs, {place, from.offset, static_cast<int>(std::min(stretch.values, from.length))}, longest);
    place += stretch.values;
  }
  return runs;
}

}  // namespace wavetile
