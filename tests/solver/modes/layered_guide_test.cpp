// The exact modes of drawn layers against closed forms, on cells that are far too coarse for such accuracy.
#include "solver/modes/layered_guide.h"

#include <gtest/gtest.h>

#include <cmath>
#include <numeric>

#include "solver/resolution/dispersion_correction.h"
#include "tests/solver/modes/guides.h"
#include "tests/support/polarizations.h"

namespace wavetile {
namespace {

std::vector<DrawnMode> drawn_modes(Guide guide, int count, std::span<const double> positions = {}) {
  guide.model.domain.dispersion_correction = true;
  guide.model.sources = {{.waveform = WaveformSpec{Pulse{{0.9 * kFrequency, 1.1 * kFrequency}}}}};
  guide.model.sources[0].place = {Interval{}, Interval{}};
  const Grid grid = make_grid(guide.model);
  const Model stepped = with_dispersion_correction(guide.model, grid);
  const Medium medium(stepped, grid);
  const Scene scene{stepped, grid, medium};
  const Line line{true, stepped.domain.x.middle(), stepped.domain.y};
  const GuidePort port(scene, line, {.key = "line", .modes = count, .band = {kFrequency, kFrequency}});
  return LayeredGuide(scene, line, Direction::kPlusX, port).modes(kFrequency, port.modes(kFrequency, count), positions);
}

// d(f neff) / df, from neff as a function of the frequency over kFrequency.
template <class IndexAt>
double group_index_of(const IndexAt& index_at) {
  constexpr double kStep = 1e-4;
  return ((1 + kStep) * index_at(1 + kStep) - (1 - kStep) * index_at(1 - kStep)).real() / (2 * kStep);
}

TEST(LayeredGuide, ADispersiveLossySlabHasItsExactModes) {
  const Material core{.permittivity = 2, .lorentz = {{2, 3 * kFrequency, 0.02 * kFrequency}}};
  for (const Polarization polarization : kBothPolarizations) {
    for (const double thickness : {0.31, 1.237, 6.1}) {
      Guide guide(polarization, 5, 0.025);
      guide.add(core, {0.013 - thickness / 2, 0.013 + thickness / 2});
      const std::vector<Mode> on_grid = guide.modes(20);
      const std::vector<DrawnMode> modes = drawn_modes(guide, 20);
      ASSERT_EQ(modes.size(), on_grid.size());
      for (std::size_t m = 0; m < modes.size(); ++m) {
        const auto index_at = [&](double f) {
          return slab_index(polarization, core.permittivity_at(f * kFrequency), 1, f * thickness, m % 2 == 1,
                            modes[m].neff);
        };
        EXPECT_LT(std::abs(modes[m].neff - index_at(1)), 1e-9) << thickness << ", " << m;
        EXPECT_NEAR(modes[m].group_index, group_index_of(index_at), 1e-5) << thickness << ", " << m;
        EXPECT_LT(std::abs(modes[m].neff - on_grid[m].neff), 0.03) << thickness << ", " << m;
        EXPECT_LT(modes[m].neff.real(), m > 0 ? modes[m - 1].neff.real() - 1e-3 : 3);
      }
    }
  }
}

TEST(LayeredGuide, AContrastUnderTheDispersionCorrectionIsEnough) {
  Guide guide(Polarization::kHz, 20, 0.04);
  guide.add({.permittivity = 2.1}, {-30, 30});
  guide.add({.permittivity = 2.102}, {-1.5, 1.5});
  const DrawnMode mode = drawn_modes(guide, 1).at(0);
  EXPECT_NEAR(mode.neff.real(), slab_index(Polarization::kHz, 2.102, 2.1, 3, false, 1.4493).real(), 1e-10);
  EXPECT_EQ(mode.neff.imag(), 0);
}

TEST(LayeredGuide, APlasmonHasItsExactGroupIndexAndCarriesOneWatt) {
  Guide guide(Polarization::kHz, 1, 0.01);
  guide.add(silver(), {-2, 0.0037});
  constexpr double kSpacing = 1e-4;
  std::vector<double> positions(80000);
  for (std::size_t n = 0; n < positions.size(); ++n) positions[n] = -1 + (static_cast<double>(n) + 0.5) * kSpacing;
  const DrawnMode mode = drawn_modes(guide, 1, positions).at(0);
  const auto index_at = [](double f) {
    const Complex metal = silver().permittivity_at(f * kFrequency);
    return std::sqrt(metal / (metal + 1.0));
  };
  EXPECT_LT(std::abs(mode.neff - index_at(1)), 1e-10);
  EXPECT_NEAR(mode.group_index, group_index_of(index_at), 1e-6);
  const auto& [ex, ey, hz] = mode.fields;
  Complex power;
  for (std::size_t n = 0; n < positions.size(); ++n) power += kSpacing * ey[n] * std::conj(hz[n]) / 2.0;
  EXPECT_NEAR(power.real(), 1, 1e-5);
  // Ampère's law above the metal: ∂Hz/∂y = -iωε₀ Ex.
  EXPECT_LT(
      std::abs((hz[12001] - hz[11999]) / (2 * kSpacing) / (Complex(0, -kTwoPi / kVacuumImpedance) * ex[12000]) - 1.0),
      1e-6);
}

// Each guide falls on the grid in its own way, which splits the pair by more than their coupling does.
TEST(LayeredGuide, AWeakCouplerHasBothItsSupermodes) {
  for (const double gap : {0.313, 0.613, 0.913, 3.013}) {
    Guide guide(Polarization::kEz, 4, 0.025);
    guide.add({.permittivity = 4}, {-0.21, 0});
    guide.add({.permittivity = 4}, {gap, gap + 0.21});
    const std::vector<DrawnMode> modes = drawn_modes(guide, 2, std::vector{-0.105, gap + 0.105});
    ASSERT_EQ(modes.size(), 2);
    const double alone = slab_index(Polarization::kEz, 4, 1, 0.21, false, 1.6).real();
    const double decay = kTwoPi * std::sqrt(alone * alone - 1), inside = kTwoPi * std::sqrt(4 - alone * alone);
    // Twice the coupling coefficient of coupled-mode theory, over k₀.
    const double split = 4 * std::pow(decay * inside, 2) * std::exp(-decay * gap) /
                         (kTwoPi * kTwoPi * alone * (0.21 * decay + 2) * (decay * decay + inside * inside));
    EXPECT_NEAR(std::abs(modes[0].neff - modes[1].neff), split, 0.02 * split + 1e-9) << gap;
    const std::vector<Complex>&first = modes[0].fields[2], &second = modes[1].fields[2];
    EXPECT_LT(std::abs(first[0] * second[0] + first[1] * second[1]), 0.05 * (std::norm(first[0]) + std::norm(first[1])))
        << gap;
  }
}

TEST(LayeredGuide, WallsOfEachKindAndAPeriodCloseAGuide) {
  for (const Polarization polarization : kBothPolarizations) {
    for (const Boundary edge : {Boundary::kPec, Boundary::kPmc, Boundary::kPml}) {
      Guide guide(polarization, edge == Boundary::kPml ? 1 : 0.4, 0.05);
      guide.model.boundaries.y_min = guide.model.boundaries.y_max = edge;
      if (edge == Boundary::kPml) {
        guide.add({.is_pec = true}, {-0.7, -0.387});
        guide.add({.is_pec = true}, {0.413, 0.7});
      }
      const std::vector<DrawnMode> modes = drawn_modes(guide, 2);
      const bool has_flat_mode = (edge == Boundary::kPmc) == (polarization == Polarization::kEz);
      ASSERT_EQ(modes.size(), has_flat_mode ? 2 : 1);
      EXPECT_NEAR(modes.back().neff.real(), std::sqrt(1 - 1 / 2.56), 1e-10);
      for (const DrawnMode& mode : modes) EXPECT_NEAR(mode.group_index * mode.neff.real(), 1, 1e-9);
    }
  }
  // The Kronig-Penney relation at the centre of the zone.
  Guide period(Polarization::kEz, 0.4, 0.04);
  period.model.boundaries.y_min = period.model.boundaries.y_max = Boundary::kPeriodic;
  period.add({.permittivity = 2}, {0.27, 0.47});
  const double square = std::norm(drawn_modes(period, 1).at(0).neff);
  const double inside = kTwoPi * std::sqrt(2 - square), outside = kTwoPi * std::sqrt(square - 1);
  EXPECT_NEAR(inside * std::tan(0.1 * inside), outside * std::tanh(0.3 * outside), 1e-8);
}

TEST(LayeredGuide, CopperPlatesHaveTheLossOfTheirSkin) {
  constexpr double kConductivity = 5.8e7, kGap = 0.313;
  Guide guide(Polarization::kHz, 0.4, 0.04);
  guide.add({.conductivity = kConductivity}, {-1, -0.15});
  guide.add({.conductivity = kConductivity}, {kGap - 0.15, 1});
  const double resistance = std::sqrt(kPi * kFrequency * kMu0 / kConductivity);
  EXPECT_NEAR(kTwoPi * drawn_modes(guide, 1).at(0).neff.imag() / (resistance / (kVacuumImpedance * kGap)), 1, 1e-4);
}

// To first order, the tail that reaches the substrate is reflected by it with r, which changes neff as a second guide
// would.
TEST(LayeredGuide, AModeLeaksIntoADenserSubstrate) {
  constexpr double kBuffer = 0.7;
  Guide guide(Polarization::kEz, 2, 0.025);
  guide.add({.permittivity = 4}, {0, 0.21});
  guide.add({.permittivity = 4}, {-3, -kBuffer});
  const double alone = slab_index(Polarization::kEz, 4, 1, 0.21, false, 1.6).real();
  const double decay = kTwoPi * std::sqrt(alone * alone - 1), inside = kTwoPi * std::sqrt(4 - alone * alone);
  const Complex reflection = Complex(decay, inside) / Complex(decay, -inside);
  const double leak = 2 * std::pow(decay * inside, 2) * std::exp(-2 * decay * kBuffer) * reflection.imag() /
                      (kTwoPi * kTwoPi * alone * (0.21 * decay + 2) * (decay * decay + inside * inside));
  EXPECT_NEAR(drawn_modes(guide, 1).at(0).neff.imag() / leak, 1, 1e-3);
}

}  // namespace
}  // namespace wavetile
