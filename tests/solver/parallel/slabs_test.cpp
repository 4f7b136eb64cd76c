// Tests the division of a grid's rows among ranks.
#include "solver/parallel/slabs.h"

#include <gmock/gmock.h>

#include <numeric>
#include <random>

#include "io/config/config.h"
#include "solver/run/run.h"
#include "tests/solver/parallel/thread_ranks.h"

namespace wavetile {
namespace {

TEST(Slabs, HaveEqualCostsToWithinARow) {
  std::mt19937 random(1);
  std::vector<double> costs(1000);
  for (std::size_t j = 0; j < costs.size(); ++j)
    costs[j] = std::uniform_real_distribution(1.0, j < 300 ? 3.0 : 2.0)(random);
  for (const int ranks : {1, 2, 3, 7}) {
    const Slabs slabs(10, costs, ranks);
    const double share = std::reduce(costs.begin(), costs.end()) / ranks;
    Index next = 0;
    for (int rank = 0; rank < ranks; ++rank) {
      const Rect cells = slabs.cells_of(rank);
      EXPECT_EQ(std::exchange(next, cells.y1), cells.y0);
      EXPECT_LE(std::reduce(costs.begin() + cells.y0, costs.begin() + cells.y1), share + 3);
      EXPECT_EQ(slabs.owner_of(cells.y0), rank);
      EXPECT_EQ(slabs.owner_of(cells.y1 - 1), rank);
    }
    EXPECT_EQ(next, 1000);
    EXPECT_EQ(slabs.owner_of(-1), 0);
  }
}

TEST(Slabs, KeepFourRowsBesideOneThatOutweighsAllOthers) {
  for (const int costly : {0, 6, 12}) {
    std::vector<double> costs(13, 1);
    costs[costly] = 1000;
    const Slabs slabs(10, costs, 5);
    ASSERT_EQ(Slabs::count_for(13, 5), 3);
    for (int rank = 0; rank < 3; ++rank) EXPECT_GE(slabs.cells_of(rank).height(), 4);
    EXPECT_EQ(slabs.cells_of(2).y1, 13);
  }
}

TEST(Slabs, HaveAtMostAThirdMoreRowsThanTheMean) {
  std::vector<double> costs(1200, 1);
  std::fill_n(costs.begin(), 100, 50);
  const Slabs slabs(10, costs, 4);
  for (int rank = 0; rank < 4; ++rank) EXPECT_LE(slabs.cells_of(rank).height(), 400);
  EXPECT_EQ(slabs.cells_of(3).y1, 1200);
  EXPECT_NEAR(slabs.cells_of(0).y1, 53, 1);  // half the cost of the 400 rows that two slabs are left with
}

TEST(Slabs, AreThinnerWhereThereArePoles) {
  const auto rows_of_lower_rank = [](const std::string& material) {
    const std::string text = R"(
domain: {x: [0, 0.64], y: [0, 6.4], cell: 0.01}
materials: {glass: {index: 2}, soil: {permittivity: 4, debye: [{delta: 1, tau: 1 ns}, {delta: 1, tau: 0.1 ns}]}}
geometry: [{shape: rectangle, y: [0, 3.2], material: glass}]
sources: [{type: current, x: 0.3, y: 4, waveform: {shape: ricker, frequency: 0.3 GHz}}]
)";
    const Model model = Config::parse(text, "ground", {"geometry.0.material=" + material}).model();
    double share = 0;
    const auto failures = on_thread_ranks(2, [&](const Communicator& comm) {
      const wavetile::Run run(model, comm);
      const Patch& patch = run.discretization()->patch();
      if (comm.is_root()) share = static_cast<double>(patch.cells().y1) / static_cast<double>(patch.grid().y.cells);
    });
    EXPECT_THAT(failures, testing::Each(""));
    return share;
  };
  EXPECT_NEAR(rows_of_lower_rank("glass"), 0.5, 0.01);
  EXPECT_THAT(rows_of_lower_rank("soil"), testing::AllOf(testing::Gt(0.25), testing::Lt(0.4)));
}

}  // namespace
}  // namespace wavetile
