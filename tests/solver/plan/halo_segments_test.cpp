// Tests the lists of segments that fill a halo.
#include "solver/plan/halo_segments.h"

#include <gtest/gtest.h>

#include <numeric>

#include "solver/materials/cell_array.h"
#include "solver/validation/resolve.h"
#include "tests/support/simulate.h"

namespace wavetile {
namespace {

constexpr int kDepth = 16;

Grid strip(Index columns, Index rows) {
  constexpr Boundary kPeriodic = Boundary::kPeriodic;
  Model model{.domain = {{0, 0.01 * static_cast<double>(columns)}, {0, 0.01 * static_cast<double>(rows)}, 0.01},
              .boundaries = {kPeriodic, kPeriodic, kPeriodic, kPeriodic},
              .sources = {{.kind = CurrentSpec{}, .place = at(0, 0), .waveform = WaveformSpec{Ricker{6e8}}}}};
  resolve(model);
  return make_grid(model);
}

Layout dense_layout(const Grid& grid) {
  const Patch patch(grid, grid.all_cells());
  return {.patch = patch, .features = FeatureMap(patch.frame())};
}

TEST(HaloSegments, CopyEachImageFromItsOwnCellOnce) {
  for (const auto& [columns, longest] : {std::pair(1, 4), {1, 32}, {3, 32}, {37, 4}, {37, 32}}) {
    const Grid grid = strip(columns, 45);
    const Layout layout = dense_layout(grid);
    std::vector<float> numbers(kDensePlanes * layout.patch.frame().plane_size());
    std::iota(numbers.begin(), numbers.end(), 1.0F);
    std::vector<float> expected(numbers.size());
    const Rect reach = grid.all_cells().grown(kDepth);
    for (const StatePlane plane : layout.state_planes()) {
      for_each_cell(reach, [&](Index i, Index j) {
        if (grid.all_cells().contains(i, j)) return;
        expected[layout.state_of(plane, i, j, 1).offset] =
            numbers[layout.state_of(plane, grid.x.wrap(i), grid.y.wrap(j), 1).offset];
      });
    }

    const std::vector<HaloSegment> segments = halo_segments(layout, Slabs(grid.all_cells(), {}), kDepth, longest).own;
    std::vector<float> copied(numbers.size());
    Index values = 0;
    for (Index n = 0; n < std::ssize(segments); ++n) {
      CopyHalo{segments.data(), numbers.data(), copied.data()}(n, 0);
      EXPECT_LE(segments[n].rows * segments[n].length, longest);
      values += Index{segments[n].rows} * segments[n].length;
    }
    EXPECT_TRUE(copied == expected) << columns << " columns";
    EXPECT_EQ(values, kDensePlanes * (reach.area() - grid.cells()));
  }
}

TEST(HaloSegments, OfAOneCellPeriodAreFewBesideTheRows) {
  const Grid grid = strip(1, 2000);
  EXPECT_LT(halo_segments(dense_layout(grid), Slabs(grid.all_cells(), {}), kDepth, kPageSide).own.size(),
            4 * grid.y.cells);
}

}  // namespace
}  // namespace wavetile
