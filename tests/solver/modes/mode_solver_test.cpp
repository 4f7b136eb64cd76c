// The modes of slabs, plasmonic guides and metal walls, against closed forms.
#include "solver/modes/mode_solver.h"

#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numeric>

#include "solver/model/errors.h"
#include "tests/solver/modes/guides.h"

namespace wavetile {
namespace {

TEST(ModeSolver, FindsEveryModeOfASlabOnceAndInOrder) {
  for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
    Guide guide(polarization, 20, 0.01);
    guide.add({.permittivity = 4}, {-0.6013, 0.6287});
    const std::vector<Mode> modes = guide.modes(20);
    ASSERT_EQ(modes.size(), 5);  // 2 × 1.23 × √3 = 4.26
    for (std::size_t m = 0; m < modes.size(); ++m) {
      EXPECT_LT(std::abs(modes[m].neff - slab_index(polarization, 4, 1, 1.23, m % 2 == 1, modes[m].neff)), 2e-3) << m;
      EXPECT_LT(modes[m].neff.real(), m > 0 ? modes[m - 1].neff.real() - 0.01 : 2);
    }
  }
}

TEST(ModeSolver, ModesCarryOneWattAndAreOrthogonal) {
  Guide guide(Polarization::kHz, 4, 0.02);
  guide.add({.permittivity = 4, .conductivity = 0.1 * kTwoPi * kFrequency * kEps0}, {-0.41, 0.4});
  const std::vector<Mode> modes = guide.modes(3);
  ASSERT_EQ(modes.size(), 3);
  for (const Mode& mode : modes) {
    Complex power;
    Complex overlap;
    for (std::size_t n = 0; n < mode.z.size(); ++n) {
      power += 0.02 * mode.z[n] * std::conj(mode.tangent[n]) / 2.0;
      overlap += 0.02 * mode.z[n] * modes[&mode == modes.data() ? 2 : 0].tangent[n];
    }
    EXPECT_NEAR(power.real(), 1, 1e-9);
    EXPECT_LT(std::abs(overlap), 1e-9);
    EXPECT_NEAR(std::arg(mode.z[mode.peak]), 0, 1e-12);
  }
  EXPECT_LT(std::abs(modes[0].neff - slab_index(Polarization::kHz, {4, 0.1}, 1, 0.81, false, modes[0].neff)), 1e-3);
}

TEST(ModeSolver, AShortLineGivesTheIndexOfALongOne) {
  Guide guide(Polarization::kEz, 60, 0.025);
  guide.add({.permittivity = 1.05}, {-0.15, 0.15});
  const Mode whole = guide.modes(2).at(0);
  const Mode part = guide.modes(1, Interval{-0.5, 0.7}).at(0);
  EXPECT_NEAR(whole.neff.real(), slab_index(Polarization::kEz, 1.05, 1, 0.3, false, 1.001).real(), 1e-6);
  EXPECT_NEAR(part.neff.real(), whole.neff.real(), 1e-10);
  EXPECT_NEAR(std::abs(part.z[part.peak] / whole.z[whole.peak]), 1, 1e-4);
  EXPECT_LT(part.share_on_line, 0.5);
}

TEST(ModeSolver, FindsAModeWhoseTailsUnderflow) {
  for (int cells = 1; cells <= 8; ++cells) {
    Guide guide(Polarization::kEz, 75, 0.0375);
    guide.add({.permittivity = 4}, {0, 0.0375 * cells});
    EXPECT_EQ(guide.modes(1).size(), 1) << cells;
  }
}

TEST(ModeSolver, FindsBothModesOfAWeakCoupler) {
  Guide guide(Polarization::kEz, 3, 0.02);
  guide.add({.permittivity = 4}, {-0.9, -0.7});
  guide.add({.permittivity = 4}, {0.7, 0.9});
  const std::vector<Mode> modes = guide.modes(4);
  ASSERT_EQ(modes.size(), 2);
  EXPECT_NEAR((modes[0].z[110] / modes[0].z[189]).real(), 1, 1e-3);
  EXPECT_NEAR((modes[1].z[110] / modes[1].z[189]).real(), -1, 1e-3);
}

// As the gap widens, the split between their indices falls from a thousandth to under rounding.
TEST(ModeSolver, FindsAnOrthogonalModeForEachOfSeveralEqualGuides) {
  for (const int guides : {2, 3, 8}) {
    for (int gap = 16; gap <= 112; gap += 8) {
      SCOPED_TRACE(testing::Message() << guides << " guides, " << gap << " cells apart");
      const double pitch = 0.02 * (gap + 12);
      Guide array(Polarization::kEz, guides * pitch / 2 + 1, 0.02);
      for (int k = 0; k < guides; ++k) {
        const double middle = (k - (guides - 1) / 2.0) * pitch;
        array.add({.permittivity = 12}, {middle - 0.12, middle + 0.12});
      }
      const std::vector<Mode> modes = array.modes(guides);
      ASSERT_EQ(modes.size(), guides);
      for (int a = 0; a < guides; ++a) {
        EXPECT_NEAR(modes[a].neff.real(), modes[0].neff.real(), 0.01);  // the next order is 1 lower
        for (int b = 0; b < a; ++b) {
          const Complex overlap =
              std::inner_product(modes[a].z.begin(), modes[a].z.end(), modes[b].tangent.begin(), Complex());
          EXPECT_LT(0.02 * std::abs(overlap), 1e-4);
        }
      }
    }
  }
}

TEST(ModeSolver, FindsASurfacePlasmonAloneWhereverTheSurfaceCutsItsCell) {
  for (const double plasma : {4.5, 10.0}) {
    Material metal = silver();
    metal.drude[0].plasma = plasma * kFrequency;
    const Complex permittivity = metal.permittivity_at(kFrequency);
    for (int percent = 2; percent < 100; percent += 4) {
      Guide guide(Polarization::kHz, 0.3, 0.005);
      guide.add(metal, {-1, 0.00005 * percent});
      const std::vector<Mode> modes = guide.modes(3);
      ASSERT_EQ(modes.size(), 1) << percent;
      EXPECT_LT(std::abs(modes[0].neff - std::sqrt(permittivity / (permittivity + 1.0))), 2e-4) << percent;
    }
  }
}

TEST(ModeSolver, FindsThePlasmonsOfAGapAndOfAFilm) {
  const Complex metal = silver().permittivity_at(kFrequency);
  Guide gap(Polarization::kHz, 0.3, 0.001);
  gap.add(silver(), {-1, -0.0052});
  gap.add(silver(), {0.0048, 1});
  const Complex in_gap = gap.modes(1).at(0).neff;
  EXPECT_LT(std::abs(in_gap - slab_index(Polarization::kHz, 1, metal, 0.01, false, 3)), 0.01);

  Guide film(Polarization::kHz, 1, 0.002);
  film.add(silver(), {-0.0103, 0.0097});
  const std::vector<Mode> modes = film.modes(3);
  ASSERT_EQ(modes.size(), 2);
  EXPECT_LT(std::abs(modes[0].neff - slab_index(Polarization::kHz, metal, 1, 0.02, true, 1.3)), 3e-3);
  EXPECT_LT(std::abs(modes[1].neff - slab_index(Polarization::kHz, metal, 1, 0.02, false, 1.002)), 1e-4);
}

TEST(ModeSolver, MetalWallsGuideModesFasterThanLight) {
  const auto index_of = [](int half_waves, double width) {
    return std::sqrt(1 - std::pow(half_waves / (2 * width), 2));
  };
  Guide walls(Polarization::kHz, 0.4, 0.01);
  walls.model.boundaries.y_min = walls.model.boundaries.y_max = Boundary::kPec;
  const std::vector<Mode> between_walls = walls.modes(5);
  ASSERT_EQ(between_walls.size(), 2);
  EXPECT_NEAR(between_walls[0].neff.real(), 1, 1e-6);
  EXPECT_NEAR(between_walls[1].neff.real(), index_of(1, 0.8), 1e-3);

  for (const Material& metal : {Material{.is_pec = true}, Material{.conductivity = 6e7}}) {
    Guide drawn(Polarization::kEz, 1, 0.01);
    drawn.add(metal, {-0.5, -0.403});
    drawn.add(metal, {0.412, 0.5});
    const std::vector<Mode> modes = drawn.modes(5, metal.is_pec ? Interval{-1, 1} : Interval{-0.403, 0.412});
    ASSERT_EQ(modes.size(), 1);
    EXPECT_NEAR(modes[0].neff.real(), index_of(1, 0.815), metal.is_pec ? 1e-3 : 1e-2);
  }
}

TEST(ModeSolver, AGuideAcrossAPeriodicEdgeHasTheSameMode) {
  const auto index_at = [](double middle) {
    Guide guide(Polarization::kEz, 0.4, 0.02);
    guide.model.boundaries.y_min = guide.model.boundaries.y_max = Boundary::kPeriodic;
    guide.add({.permittivity = 2}, {middle - 0.1, middle + 0.1});
    return guide.modes(1).at(0).neff.real();
  };
  EXPECT_NEAR(index_at(0.36), index_at(0), 1e-6);
  EXPECT_GT(index_at(0), slab_index(Polarization::kEz, 2, 1, 0.2, false, 1.1).real() + 0.005);
}

TEST(ModeSolver, AUniformMediumOrOneSurfaceGuidesNothing) {
  Guide guide(Polarization::kHz, 2, 0.02);
  EXPECT_TRUE(guide.modes(1).empty());
  guide.add({.permittivity = 2.1}, {-3, 0.013});
  EXPECT_TRUE(guide.modes(1).empty());
}

}  // namespace
}  // namespace wavetile
