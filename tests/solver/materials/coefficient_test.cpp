// The coefficients that simple drawings give, and what must hold for those of any drawing.
#include <gmock/gmock.h>

#include "solver/materials/cell_array.h"
#include "tests/solver/materials/scenes.h"

namespace wavetile {
namespace {

Model holding(Polarization polarization, std::vector<GeometryEntry> geometry, Boundary edges = Boundary::kPeriodic) {
  Model model = empty_scene(polarization, 16, 16, edges);
  model.geometry = std::move(geometry);
  return model;
}

TEST(Medium, GivesOneMaterialExactlyTheSameFloatsHoweverItIsDrawn) {
  Model model = holding(Polarization::kHz, {{disc(5.1, 6.2, 4), kGlass}, {strip(8, 8, 0.3, 9, 2), kGlass}});
  model.domain.background = kGlass;
  const MediumBlock block = Sampled(model).block;
  EXPECT_THAT(block.x_inverse, testing::Each(static_cast<float>(1 / 2.25)));
  EXPECT_THAT(block.y_inverse, testing::Each(static_cast<float>(1 / 2.25)));
  EXPECT_THAT(block.z.epsilon_inf, testing::Each(1.0F));
  EXPECT_TRUE(block.cross.empty());
  EXPECT_TRUE(block.x_dispersive.epsilon_inf.empty());
}

TEST(Medium, FindsTheDirectionOfALayerThinnerThanACell) {
  const double angle = 0.5, width = 0.02, share = width / std::cos(angle);
  const double along = 1 / (1 + 1.25 * share), across = 1 - share + share / 2.25;
  const Sampled sampled(holding(Polarization::kHz, {{strip(8.5, 8.5, angle, 10, width), kGlass}}));
  EXPECT_NEAR(sampled.at(sampled.block.cross, 8, 8), (along - across) * std::sin(angle) * std::cos(angle), 1e-7);
}

TEST(Medium, SmoothsPermeabilityAsItsDualPermittivity) {
  Model electric = holding(Polarization::kHz, {{disc(8.2, 7.9, 5), kGlass}}), magnetic = electric;
  magnetic.polarization = Polarization::kEz;
  std::swap(magnetic.materials[kGlass].permittivity, magnetic.materials[kGlass].permeability);
  const MediumBlock a = Sampled(electric).block, b = Sampled(magnetic).block;
  EXPECT_EQ(a.x_inverse, b.x_inverse);
  EXPECT_EQ(a.cross, b.cross);
  EXPECT_EQ(a.z.epsilon_inf, b.z.epsilon_inf);
  EXPECT_FALSE(a.cross.empty());
}

TEST(Medium, NeedsElementsOnlyInDispersiveTriangles) {
  Model model = holding(Polarization::kHz, {{disc(4.2, 4.9, 3), kCeramic}, {disc(11, 11.3, 3), kGlass}});
  const MediumBlock dielectrics = Sampled(model).block;
  EXPECT_TRUE(dielectrics.elements.empty());
  EXPECT_TRUE(dielectrics.cross.empty());
  EXPECT_THAT(dielectrics.corners, testing::Each(testing::Not(testing::IsEmpty())));
  model.geometry[0].material = kMetal;
  const MediumBlock metal = Sampled(model).block;
  EXPECT_FALSE(metal.elements.empty());
  for (const SurfaceElement& element : metal.elements) EXPECT_FALSE(element.shares.empty());
}

TEST(Medium, NeedsNoElementsForAMetalSurfaceAlongAnAxis) {
  const Model model = holding(Polarization::kHz, {{block_of(4.3, 9, 0, 16), kMetal}});
  const Sampled sampled(model);
  const MediumBlock& block = sampled.block;
  EXPECT_TRUE(block.elements.empty());
  // Ex, across the surface, sees 0.7 / ε in the cut cell, whose 0.3 of vacuum goes to the cell beside it. Ey, along
  // the surface, sees 0.8 + 0.2 ε.
  EXPECT_EQ(sampled.at(block.x_inverse, 4, 2), 0);
  EXPECT_FLOAT_EQ(sampled.at(block.x_inverse, 3, 2), 1.3);
  EXPECT_FLOAT_EQ(sampled.at(block.x_widening, 3, 2), 0.3);
  EXPECT_FLOAT_EQ(sampled.at(block.x_dispersive.epsilon_inf, 4, 2), 1 / 0.7);
  EXPECT_FLOAT_EQ(sampled.at(block.x_dispersive.fills.at(0).fill, 4, 2), 1 / 0.7);
  EXPECT_EQ(sampled.at(block.y_inverse, 3, 2), 0);
  EXPECT_FLOAT_EQ(sampled.at(block.y_dispersive.epsilon_inf, 3, 2), 1);
  EXPECT_FLOAT_EQ(sampled.at(block.y_dispersive.fills.at(0).fill, 3, 2), 0.2);
}

TEST(Medium, MakesWallsOfCoefficients) {
  for (const auto& [edge, factor] : {std::pair{Boundary::kPml, 1}, {Boundary::kPec, 0}, {Boundary::kPmc, 2}}) {
    Model model = holding(Polarization::kHz, {}, edge);
    model.domain.background = kGlass;
    const Grid grid = make_grid(model);
    const MediumBlock block = Medium(model, grid).sample(grid.all_cells().grown(40));
    for (const Index face : {Index{-1}, grid.x.cells - 1}) {
      EXPECT_FLOAT_EQ(block.y_inverse[block.cells.offset(face, 3)], factor / 2.25);
      EXPECT_FLOAT_EQ(block.x_inverse[block.cells.offset(3, face)], factor / 2.25);
    }
    for_each_cell(block.cells, [&](Index i, Index j) {
      ASSERT_EQ(block.z.epsilon_inf[block.cells.offset(i, j)], grid.all_cells().contains(i, j) ? 1 : INFINITY);
    });
  }
}

TEST(Medium, PutsAMirrorOnlyBehindAPmlThatALineSourceRunsInto) {
  Model model = holding(Polarization::kHz, {}, Boundary::kPml);
  model.sources = {{.kind = CurrentSpec{}, .place = {.x = Interval{5 * kCell, 5 * kCell}}}};
  const Sampled sampled(model);
  EXPECT_EQ(sampled.block.x_inverse[sampled.block.cells.offset(3, -1)], 0);
  EXPECT_EQ(sampled.block.y_inverse[sampled.block.cells.offset(-1, 3)], 1);
}

// Whether a chain of live cells and links leads from one cell to the other.
bool are_joined(const Sampled& sampled, std::pair<Index, Index> from, std::pair<Index, Index> to) {
  const MediumBlock& block = sampled.block;
  CellArray<char> reached(block.cells);
  for (std::vector pending{from}; !pending.empty();) {
    const auto [i, j] = pending.back();
    pending.pop_back();
    if (reached(i, j) != 0 || std::isinf(sampled.at(block.z.epsilon_inf, i, j))) continue;
    reached(i, j) = 1;
    for (const Index side : {-1, 0}) {
      if (sampled.at(block.x_inverse, i, j + side) > 0) pending.emplace_back(i, j + 2 * side + 1);
      if (sampled.at(block.y_inverse, i + side, j) > 0) pending.emplace_back(i + 2 * side + 1, j);
    }
  }
  return reached(to.first, to.second) != 0;
}

TEST(Medium, LetsNothingThroughAPecSheetHoweverThin) {
  for (const Polarization polarization : kBothPolarizations) {
    for (const double width : {1e-4, 0.3, 0.9}) {
      for (const double y : {8.0, 8.2, 8.5}) {
        for (const double angle : {0.0, 0.01, 0.4, kPi / 4}) {
          const Sampled sampled(holding(polarization, {{strip(8, y, angle, 40, width), kPec}}, Boundary::kPec));
          EXPECT_FALSE(are_joined(sampled, {8, 1}, {8, 14})) << width << " " << y << " " << angle;
          EXPECT_TRUE(are_joined(sampled, {8, 1}, {8, 5}));
        }
      }
    }
  }
}

TEST(Medium, KeepsFieldsOutOfCopperUnlessItsSkinOrTheFieldThroughItMatters) {
  const auto copper = [](Polarization polarization, double cell, double thickness, int material, int format = kFormat) {
    Model model{.polarization = polarization, .domain = {.x = {0, 9 * cell}, .y = {0, 9 * cell}, .cell = cell}};
    model.format = format;
    model.materials.push_back({.name = "copper", .conductivity = 5.8e7});
    model.geometry = {{Ring{{4 * cell, 4 * cell}, {3 * cell - thickness, 3 * cell}}, material}};
    return Sampled(model).block;
  };
  for (const Polarization polarization : kBothPolarizations) {
    const MediumBlock pec = copper(polarization, 1e-3, 2e-3, kPec), thick = copper(polarization, 1e-3, 2e-3, 2);
    EXPECT_TRUE(std::ranges::equal(thick.z.epsilon_inf, pec.z.epsilon_inf,
                                   [](float a, float b) { return std::isinf(a) == std::isinf(b); }));
    const MediumBlock lossless = copper(polarization, 1e-3, 2e-3, 2, 1);
    EXPECT_EQ(lossless.z.epsilon_inf, pec.z.epsilon_inf);
    EXPECT_EQ(lossless.x_inverse, pec.x_inverse);
  }
  EXPECT_FALSE(copper(Polarization::kEz, 1e-3, 5e-9, 2).z.fills.empty());
  EXPECT_FALSE(copper(Polarization::kEz, 1e-8, 2e-8, 2).z.fills.empty());
}

}  // namespace
}  // namespace wavetile
