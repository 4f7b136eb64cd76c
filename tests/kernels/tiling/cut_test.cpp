// Tests that a cut gives each cell one tile, of a class that has all its terms.
#include "kernels/tiling/cut.h"

#include <gtest/gtest.h>

#include <random>

#include "kernels/tiling/active_tiles.h"
#include "kernels/tiling/gpu_classes.h"
#include "tests/support/devices.h"

namespace wavetile {
namespace {

constexpr int kHopperRows = 32;  // scratch rows in shared memory

struct Marks {
  std::vector<Rect> rects;
  std::vector<Features> features;

  [[nodiscard]] Features within(const Rect& cells) const {
    Features found = 0;
    for (std::size_t n = 0; n < rects.size(); ++n) found |= rects[n].clipped(cells).empty() ? 0 : features[n];
    return found;
  }
};

Marks random_marks(const Rect& own, std::mt19937& random) {
  Marks marks;
  for (int n = 0; n < 25; ++n) {
    const Index x = random() % own.x1;
    const Index y = random() % own.y1;
    marks.rects.push_back({x, y, x + 1 + static_cast<Index>(random() % 30), y + 1 + static_cast<Index>(random() % 30)});
    const Features feature = 1U << (random() % 12);
    const Features poles = feature & (kZPoles | kInPlaneMedia) ? random() & (kHints & ~kUnmarkedPoles) & random() : 0;
    marks.features.push_back(feature | poles | (random() & kVaried));
  }
  return marks;
}

void expect_covered_once(const std::vector<Tile>& tiles, const Rect& own) {
  std::vector<int> owners(own.area());
  for (const Tile& tile : tiles) {
    const Rect cells{tile.x0, tile.y0, tile.x1, tile.y1};
    ASSERT_EQ(cells.clipped(own), cells);
    for (Index n = 0; n < cells.area(); ++n)
      ++owners[own.offset(tile.x0 + n % cells.width(), tile.y0 + n / cells.width())];
  }
  EXPECT_EQ(std::ranges::count(owners, 1), own.area());
}

using Cut = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(Cut);

TEST_P(Cut, GivesEachCellOneGpuTileWhoseClassHoldsItsHaloAndItsTerms) {
  std::mt19937 random(3);
  for (int n = 0; n < 2 * kMostGpuDepth; ++n) {
    const int depth = n / 2 + 1;
    const bool is_resident = n % 2 == 1;
    const Rect own{28, 31, 32 + kQuad * static_cast<Index>(random() % 130), 32 + static_cast<Index>(random() % 400)};
    const Marks marks = random_marks(own, random);
    const int shared_rows = n % 5 == 0 ? 5 : kHopperRows;
    CutRule rule = gpu_cut_rule(depth, depth % 2 == 0 ? 1000 : 100, shared_rows, is_resident);
    rule.live = depth % 3 == 0 ? own.grown(kPageSide) : own;
    const std::vector<Tile> tiles =
        cut_into_tiles(device(), RectIndex(device(), marks.rects, marks.features), own, rule);
    expect_covered_once(tiles, own);
    EXPECT_TRUE(std::ranges::is_sorted(tiles, {}, &Tile::tile_class));
    for (const Tile& tile : tiles) {
      const GpuClass& listed = kGpuClasses[tile.tile_class];
      const GpuClass shape = is_resident && listed.resident_rows > 0 ? listed.resident() : listed;
      const Rect cells{tile.x0, tile.y0, tile.x1, tile.y1};
      EXPECT_EQ((marks.within(cells) | (marks.within(cells.grown(depth)) & ~kProbes)) & ~tile.features, 0U);
      EXPECT_EQ(tile.features & ~shape.features & ~kPoleMarks, 0U);
      EXPECT_LE(std::popcount(tile.features & kPoleMarks), shape.poles);
      EXPECT_LE(shape.shared_rows(), shared_rows);
      EXPECT_EQ(tile.x0 % kQuad, 0);
      EXPECT_LE(tile.x1 - tile.x0 + 2 * gpu_halo_x(depth), shape.lanes * kQuad);
      EXPECT_LE(halo_top(tile.y1, depth, rule.live) - halo_bottom(tile.y0, depth, rule.live),
                shape.rows * kGpuWarps * kLanes / shape.lanes);
    }
  }
}

TEST_P(Cut, KeepsTilesFarFromEveryFeaturePlain) {
  const Marks marks{{{500, 500, 510, 510}}, {kSurface}};
  const std::vector<Tile> tiles = cut_into_tiles(device(), RectIndex(device(), marks.rects, marks.features),
                                                 {0, 0, 1000, 1000}, gpu_cut_rule(8, 1000, kHopperRows));
  EXPECT_LE(std::ranges::count_if(
                tiles, [](const Tile& tile) { return (kGpuClasses[tile.tile_class].features & ~kVaried) != 0; }),
            4);
}

TEST_P(Cut, LetsTilesStayResidentUnlessOneHasTooManyTermsOrTheyAreTooMany) {
  const auto can_stay = [&](Features in_the_middle, int multiprocessors) {
    const Marks marks{{{0, 0, 12, 400}, {0, 0, 400, 12}, {200, 200, 210, 210}}, {kPmlX, kPmlY, in_the_middle}};
    const RectIndex index(device(), marks.rects, marks.features);
    return can_be_resident(cut_into_tiles(device(), index, {0, 0, 400, 400}, gpu_cut_rule(8, 1000, kHopperRows, true)),
                           multiprocessors);
  };
  EXPECT_TRUE(can_stay(kTensor, 100));
  EXPECT_FALSE(can_stay(kTensor, 40));
  EXPECT_FALSE(can_stay(kInPlaneMedia, 100));
}

TEST_P(Cut, LeavesOutOnlyTilesFarFromTheActiveCells) {
  const Marks marks{{{500, 0, 510, 2000}}, {kLoss}};
  const std::vector<Tile> tiles = cut_into_tiles(device(), RectIndex(device(), marks.rects, marks.features),
                                                 {0, 0, 2048, 2048}, gpu_cut_rule(8, 1000, kHopperRows));
  const Buffer<Tile> all(device(), tiles);
  ActiveTiles active(device(), {.tiles = all.data(), .count = all.size()}, {2048, 2048});
  // The last is a new run on the same tiles.
  for (const Rect cells :
       {Rect{400, 900, 420, 910}, Rect{390, 890, 430, 920}, Rect{0, 700, 900, 1300}, Rect{1900, 0, 1950, 40}}) {
    active.cover(cells);
    std::vector<Tile> kept(active.lists().count);
    device().download(kept.data(), active.lists().tiles, kept.size() * sizeof(Tile));
    Index area = 0;
    for (const Tile& tile : kept) area += cells.clipped({tile.x0, tile.y0, tile.x1, tile.y1}).area();
    EXPECT_EQ(area, cells.area());
    EXPECT_LT(kept.size(), tiles.size() / 3);
    EXPECT_EQ(active.lists().class_ends[kept.back().tile_class], std::ssize(kept));
  }
}

TEST(CpuCut, GivesEachCellOneTileAndEachThreadWork) {
  const std::unique_ptr<Device> cpu = Device::cpu(1);
  const Rect own{28, 31, 1532, 777};
  for (const int threads : {1, 3, 16}) {
    const std::vector<Tile> tiles = cut_into_tiles(*cpu, RectIndex(*cpu, {}), own, cpu_cut_rule(16, own, threads, 4));
    expect_covered_once(tiles, own);
    EXPECT_GE(std::ssize(tiles), threads);
  }
}

}  // namespace
}  // namespace wavetile
