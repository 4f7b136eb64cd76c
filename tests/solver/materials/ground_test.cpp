// Soils and rough surfaces: their laws and statistics, and that no grid changes them.
#include <gmock/gmock.h>

#include <numeric>
#include <set>

#include "solver/geometry/outline.h"
#include "solver/ground/fractal_noise.h"
#include "solver/ground/peplinski.h"
#include "solver/ground/rough_outline.h"
#include "solver/materials/cell_array.h"
#include "solver/model/errors.h"
#include "solver/plan/layout.h"
#include "solver/run/run.h"
#include "solver/validation/resolve.h"
#include "tests/solver/materials/scenes.h"

namespace wavetile {
namespace {

constexpr int kLoam = 2;
constexpr double kRadarFrequency = 6e8;
const Soil kRandomLoam{.sand = 0.4, .clay = 0.2, .water = {0.05, 0.3}, .fractal = {.scales = {0.02, 0.3}}};

// 24 cm square, and all of random loam.
Model loam_scene(Polarization polarization, double cell, Boundary edges = Boundary::kPml) {
  Model model{.polarization = polarization,
              .domain = {.x = {-0.12, 0.12}, .y = {0, 0.24}, .cell = cell, .background = kLoam},
              .boundaries = {edges, edges, edges, edges, 4}};
  model.materials.push_back({.name = "loam", .soil = kRandomLoam});
  return model;
}

// A model's medium, and the permittivity that its electric field meets at kRadarFrequency.
struct SampledGround {
  explicit SampledGround(Model drawn)
      : model((resolve(drawn), drawn)),
        grid(make_grid(model)),
        medium(model, grid),
        block(medium.sample(grid.all_cells())) {}

  // (i, j) counts from the domain's first cell. In Hz this is for Ex.
  [[nodiscard]] Complex at(Index i, Index j) const {
    const DispersivePoints& points = grid.polarization == Polarization::kEz ? block.z : block.x_dispersive;
    const Index n = block.cells.offset(i + grid.x.first(), j + grid.y.first());
    Complex sum = points.epsilon_inf[n];
    for (const auto& [material, fill] : points.fills)
      sum += double{fill[n]} * medium.materials()[material].susceptibility(kRadarFrequency);
    return sum;
  }

  Model model;
  Grid grid;
  Medium medium;
  MediumBlock block;
};

std::vector<double> evenly_spaced(std::size_t count, double step) {
  std::vector<double> places(count);
  for (std::size_t k = 0; k < count; ++k) places[k] = static_cast<double>(k) * step;
  return places;
}

// The mean square of the difference between values that are `lag` apart.
double structure_function(const std::vector<double>& values, std::size_t lag) {
  double sum = 0;
  for (std::size_t k = lag; k < values.size(); ++k) sum += std::pow(values[k] - values[k - lag], 2);
  return sum / static_cast<double>(values.size() - lag);
}

// The paper's own form, in which the real and the imaginary part are mixed apart.
TEST(Soil, FollowsPeplinskisEquations) {
  const double sand = 0.3, clay = 0.135, water = 0.2, bulk = 1.5, grains = 2.66;
  const Material soil = peplinski_material({.sand = sand, .clay = clay, .water = {water, water}});
  for (const double frequency : {0.3e9, 0.8e9, 1.3e9}) {
    const double x = 0.58e-10 * frequency, sigma = 0.0467 + 0.2204 * bulk - 0.4111 * sand + 0.6614 * clay;
    const double free_real = 4.9 + 75.2 / (1 + x * x);
    const double free_loss =
        75.2 * x / (1 + x * x) + sigma / (kTwoPi * kEps0 * frequency) * (grains - bulk) / (grains * water);
    const double mixed = 1 + bulk / grains * (std::pow(4.692, 0.65) - 1) - water +
                         std::pow(water, 1.2748 - 0.519 * sand - 0.152 * clay) * std::pow(free_real, 0.65);
    const double loss = std::pow(water, 1.33797 - 0.603 * sand - 0.166 * clay) * std::pow(free_loss, 0.65);
    EXPECT_NEAR(soil.permittivity_at(frequency).real() / (1.15 * std::pow(mixed, 1 / 0.65) - 0.68), 1, 0.005);
    EXPECT_NEAR(soil.permittivity_at(frequency).imag() / std::pow(loss, 1 / 0.65), 1, 0.001);
  }
  EXPECT_FALSE(peplinski_material({.sand = sand, .clay = clay}).is_dispersive());
  EXPECT_EQ(peplinski_material({.sand = 1, .bulk_density = 1.2, .water = {0.1, 0.1}}).conductivity, 0);
}

TEST(FractalNoise, HasUnitVarianceAndTheDimensionAskedFor) {
  for (const double dimension : {1.3, 1.5, 1.7}) {
    const FractalNoise noise({.dimension = dimension, .scales = {1e-5, 10}}, 1, 0, {});
    const std::vector<double> far_apart = noise.values(evenly_spaced(4000, 20), std::array{0.0});
    EXPECT_NEAR(std::reduce(far_apart.begin(), far_apart.end()) / 4000, 0, 0.05);
    EXPECT_NEAR(structure_function(far_apart, 1) / 2, 1, 0.08);
    // Between the scales the structure function goes as lag^2H, and the dimension is 2 - H.
    const std::vector<double> close = noise.values(evenly_spaced(20000, 2e-3), std::array{0.0});
    const double hurst = std::log2(structure_function(close, 8) / structure_function(close, 1)) / 6;
    EXPECT_NEAR(2 - hurst, dimension, 0.03);
  }
}

TEST(FractalNoise, IsStretchedByItsWeights) {
  const FractalNoise round({}, 2, 0, {}), stretched({}, 2, 0, {{{.stretch = 8}, {.stretch = 1}}});
  EXPECT_EQ(stretched.values(evenly_spaced(9, 0.8), evenly_spaced(9, 0.1)),
            round.values(evenly_spaced(9, 0.1), evenly_spaced(9, 0.1)));
}

// Users publish their seeds, so no change of code, library or machine may move these.
TEST(FractalNoise, KeepsItsRealisations) {
  EXPECT_THAT(FractalNoise({}, 2, 0, {}).values(std::array{-3.7, 0.25}, std::array{1.5}),
              testing::Pointwise(testing::DoubleNear(1e-12), std::array{1.33421473959431, -0.925181437316928}));
}

TEST(RandomSoil, IsTheSameGroundOnFinerCellsAndInALargerDomain) {
  for (const Boundary edges : {Boundary::kPml, Boundary::kPeriodic}) {
    const SampledGround coarse(loam_scene(Polarization::kEz, 0.012, edges));
    const SampledGround fine(loam_scene(Polarization::kEz, 0.004, edges));
    for_each_cell({0, 0, 20, 20}, [&](Index i, Index j) {
      Complex mean;
      for_each_cell({3 * i, 3 * j, 3 * i + 3, 3 * j + 3}, [&](Index a, Index b) { mean += fine.at(a, b) / 9.0; });
      ASSERT_LT(std::abs(mean - coarse.at(i, j)), 1e-5);
    });
  }
  Model wider = loam_scene(Polarization::kEz, 0.012);
  wider.domain.x.low -= 0.06;
  const SampledGround small(loam_scene(Polarization::kEz, 0.012)), large(wider);
  for_each_cell({0, 0, 20, 20},
                [&](Index i, Index j) { ASSERT_LT(std::abs(small.at(i, j) - large.at(i + 5, j)), 1e-5); });
}

// The cells are a quarter of the pattern's 5 mm pixels, so most windows lie within one pixel.
TEST(RandomSoil, GivesEachFieldTheLevelAtItsPlace) {
  for (const Polarization polarization : kBothPolarizations) {
    Model model = loam_scene(polarization, 0.00125);
    model.domain.x = {0, 0.06};
    const SampledGround ground(model);
    std::set<int> levels;
    for_each_cell({0, 0, 12, 48}, [&](Index i, Index j) {
      const int level = ground.medium.material_at({0.005 * (i + 0.5), 0.005 * (j + 0.5)});
      levels.insert(level);
      ASSERT_LT(std::abs(ground.at(4 * i, 4 * j + 2) - ground.model.materials[level].permittivity_at(kRadarFrequency)),
                1e-5);
    });
    EXPECT_GT(levels.size(), 20);
    EXPECT_TRUE(ground.block.elements.empty());
  }
}

TEST(RandomSoil, GoesStraightThroughThePmlAndHasNoSeamOnAPeriodicAxis) {
  const SampledGround open(loam_scene(Polarization::kEz, 0.004));
  for (Index j = 0; j < 60; ++j) ASSERT_EQ(open.at(-1, j), open.at(-4, j));
  const SampledGround closed(loam_scene(Polarization::kEz, 0.004, Boundary::kPeriodic));
  // The jump from the last column to the first, over the mean jump between neighbouring columns.
  const auto seam_of = [](const SampledGround& ground) {
    double seam = 0, inside = 0;
    for_each_cell({0, 0, 60, 60}, [&](Index i, Index j) {
      (i == 59 ? seam : inside) += std::abs(ground.at(i, j) - ground.at((i + 1) % 60, j));
    });
    return seam / (inside / 59);
  };
  EXPECT_LT(seam_of(closed), 2);
  EXPECT_GT(seam_of(open), 2);
}

TEST(RandomSoil, IsSteppedAsOnePoleHoweverManyItsLevels) {
  Model model = loam_scene(Polarization::kEz, 0.012);
  model.materials.push_back({.name = "sand", .soil = Soil{.sand = 0.9, .water = {0, 0.1}, .levels = 200}});
  model.geometry = {{Circle{{0, 0.1}, 0.05}, 3}};
  const SampledGround ground(model);
  const SteppedMedia media(ground.medium.materials(), ground.medium.stepped_materials(), ground.grid.dt, kFormat);
  EXPECT_EQ(std::ranges::count(array_shapes(Polarization::kEz, media), kSinglePole, &ArrayShape::feature), 1);
  EXPECT_EQ(ground.block.z.fills.size(), 4);
}

TEST(RandomSoil, IsSharedByTheTracesOfAScanButNotByAnotherSeed) {
  Model model = loam_scene(Polarization::kEz, 0.004);
  model.sources = {{.place = {Interval{0, 0}, Interval{0.1, 0.1}}, .waveform = WaveformSpec{Ricker{4e8}}}};
  const wavetile::Run first(model);
  model.sources[0].place.x = Interval{0.05, 0.05};
  EXPECT_EQ(wavetile::Run(model, {}, first.discretization()).discretization(), first.discretization());
  model.materials[kLoam].soil->fractal.seed = 2;
  EXPECT_NE(wavetile::Run(model, {}, first.discretization()).discretization(), first.discretization());
}

Model rough_scene(const Roughness& roughness, Interval x, Boundary x_edges = Boundary::kPml) {
  Model model{.domain = {.x = x, .y = {-0.2, 0.2}, .cell = 0.01}, .boundaries = {x_edges, x_edges}};
  model.geometry = {
      {RoughRectangle{{.y = Interval{-0.1, 0}}, {std::nullopt, std::nullopt, std::nullopt, roughness}}, kPec}};
  resolve(model);
  return model;
}

std::vector<Point> top_of(const Model& model) {
  return rough_profile(std::get<RoughRectangle>(model.geometry[0].shape), 3, make_grid(model));
}

TEST(RoughSide, HasItsRmsOrItsRangeAndClosesOnAPeriodicAxis) {
  const std::vector<Point> long_side = top_of(rough_scene({.rms = 0.01}, {0, 200}));
  double squares = 0;
  for (const Point vertex : long_side) squares += vertex.y * vertex.y / static_cast<double>(long_side.size());
  EXPECT_NEAR(std::sqrt(squares), 0.01, 6e-4);

  const std::vector<Point> period =
      top_of(rough_scene({.range = Interval{-0.02, 0.01}}, {0.1, 0.43}, Boundary::kPeriodic));
  EXPECT_EQ(std::ranges::min(period, {}, &Point::y).y, -0.02);
  EXPECT_EQ(std::ranges::max(period, {}, &Point::y).y, 0.01);
  EXPECT_EQ(period.front().y, period.back().y);
  EXPECT_NEAR(period[period.size() - 2].y, period[1].y, 0.01);
}

TEST(RoughSide, StaysInPlaceWhenTheDomainOrTheCellChanges) {
  Model wider = rough_scene({.rms = 0.01}, {-1, 2});
  wider.domain.cell = 0.003;
  EXPECT_THAT(top_of(wider), testing::IsSupersetOf(top_of(rough_scene({.rms = 0.01}, {0, 0.1}))));
}

// Where the valleys go below the bottom, nothing is left.
TEST(RoughSide, IsSmoothedByAreaAndPinchesOut) {
  Model model = rough_scene({.range = Interval{-0.15, 0.05}}, {0, 1});
  model.materials.push_back({.name = "rock", .permittivity = 2});
  model.geometry[0].material = 2;
  const std::vector<Point> top = top_of(model);
  double expected = 0;
  for (std::size_t k = 1; k < top.size(); ++k)
    expected += (top[k].x - top[k - 1].x) * (std::max(top[k].y + 0.1, 0.0) + std::max(top[k - 1].y + 0.1, 0.0)) / 2;
  const Sampled sampled(model);
  double area = 0;
  for_each_cell({0, 0, 100, 40},
                [&](Index i, Index j) { area += 1e-4 * (sampled.at(sampled.block.permittivity, i, j) - 1); });
  EXPECT_NEAR(area, expected, 1e-7);
}

TEST(RoughSide, MayBeAnyOfTheFourAndMovesAlongItsAxis) {
  Model model = rough_scene({.rms = 0}, {-1, 1});
  const Roughness shifted{.range = Interval{0.01, 0.02}};
  const Grid grid = make_grid(model);
  const Outline outline = rough_outline({{Interval{0, 0.5}, Interval{0, 0.3}}, {shifted, shifted, shifted, shifted}},
                                        {{{0, 0.5}, {0, 0.3}}}, grid);
  const auto [low, high] = Box::around(outline);
  EXPECT_THAT((std::array{low.x, low.y, high.x, high.y}),
              testing::Pointwise(testing::DoubleNear(0.003), std::array{0.01, 0.01, 0.52, 0.32}));
  EXPECT_NEAR(area_of(outline), 0.15, 0.004);
}

TEST(Ground, RefusesWhatCannotBeByItsKey) {
  const auto key_of = [](Model model) -> std::string {
    try {
      const SampledGround ground(std::move(model));
    } catch (const InputError& error) {
      return error.key();
    }
    return "";
  };
  for (const auto& [soil, key] : std::initializer_list<std::pair<Soil, std::string>>{
           {{.sand = 0.7, .clay = 0.4}, ".clay"},
           {{.bulk_density = 2.7}, ".bulk_density"},
           {{.bulk_density = 0.1}, ""},
           {{.water = {0, 0.1}, .fractal = {.scales = {1, 1}}}, ".scales"},
           {{.water = {0, 0.1}, .fractal = {.scales = {1e-4, 1}}}, ".scales"}}) {
    Model model = loam_scene(Polarization::kEz, 0.012);
    model.materials[kLoam].soil = soil;
    EXPECT_EQ(key_of(model), "materials.loam.soil" + key);
  }
  for (const auto& [top, key] : std::initializer_list<std::pair<Roughness, std::string>>{
           {{}, ".rms"},
           {{.rms = 0.01, .along = Interval{1, 2}}, ".along"},
           {{.rms = 0.01, .fractal = {.scales = {0.2, 1}}}, ".scales"},
           {{.rms = 0.01, .fractal = {.scales = {1e-7, 1e-2}}}, ".scales"}}) {
    Model model = loam_scene(Polarization::kEz, 0.012);
    model.geometry = {{RoughRectangle{{.y = Interval{0, 0.1}}, {std::nullopt, std::nullopt, std::nullopt, top}}}};
    EXPECT_EQ(key_of(model), "geometry.0.top" + key);
    model.geometry = {{RoughRectangle{{.y = Interval{0, 0.1}}, {top}}}};
    EXPECT_EQ(key_of(model), "geometry.0.left");
  }
}

}  // namespace
}  // namespace wavetile
