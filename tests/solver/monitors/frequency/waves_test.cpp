// The monitors that split a field into waves: diffraction and mode.
#include <numeric>

#include "solver/monitors/frequency/diffraction_monitor.h"
#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/frequency/mode_monitor.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

using testing::HasSubstr;

class Waves : public testing::TestWithParam<Polarization> {};
INSTANTIATE_TEST_SUITE_P(, Waves, testing::Values(Polarization::kEz, Polarization::kHz),
                         [](const auto& test) { return test.param == Polarization::kEz ? "Ez" : "Hz"; });

// Its orders -1, 0 and 1 travel at 1 GHz.
Model blazed_grating(Polarization polarization) {
  Model model = lit_strip(0.45, polarization);
  add_object(model, Polygon{{{0, 0}, {0.12, 0.4}, {0, 0.4}}}, {.name = "glass", .permittivity = 2});
  return model;
}

TEST_P(Waves, DiffractionOrdersObeyTheGratingEquationAndCarryAllThePower) {
  for (const double bloch : {0.0, 0.1}) {
    Model model = blazed_grating(GetParam());
    model.boundaries.bloch[1] = bloch;
    const auto orders = [](Direction direction) { return DiffractionSpec{{1e9}, direction, {-2, 2}}; };
    model.monitors = {{"through", orders(Direction::kPlusX), line_at_x(0.317)},
                      {"back", orders(Direction::kMinusX), line_at_x(-0.411)},
                      {"back_in_the_light", orders(Direction::kMinusX), line_at_x(-0.2)}};
    const MemorySink results = simulate(model);
    const std::vector<double> through = results.real("/monitors/through/fraction");
    const std::vector<double> back = results.real("/monitors/back/fraction");
    const std::vector<double> angles = results.real("/monitors/through/angle");
    EXPECT_NEAR(std::reduce(through.begin(), through.end()) + std::reduce(back.begin(), back.end()), 1, 3e-4);
    EXPECT_THAT(results.real("/monitors/back_in_the_light/fraction"),
                testing::Pointwise(testing::DoubleNear(1e-4), back));
    EXPECT_NEAR(std::sin(angles[3] * kPi / 180), (1 + bloch) * kLightSpeed / 1e9 / 0.45, 1e-12);
    EXPECT_TRUE(std::isnan(angles[0]) && std::isnan(angles[4]));
    EXPECT_EQ(through[0] + through[4], 0);
  }
}

// Two currents a quarter of a period and a quarter of a cycle apart add in order 1, and cancel in order -1.
TEST(Diffraction, GivesTheOrdersOfAPhasedArrayAlongEitherAxis) {
  constexpr double kPeriod = 0.48;
  for (const bool along_y : {true, false}) {
    const auto place = [&](double across, double along) { return along_y ? at(across, along) : at(along, across); };
    Model model = lit_strip(kPeriod);
    model.sources = {{.kind = CurrentSpec{}, .place = place(0.013, 0.1)},
                     {.kind = CurrentSpec{}, .place = place(0.013, 0.1 + kPeriod / 4), .delay = 0.25e-9}};
    model.monitors = {{"orders", DiffractionSpec{{1e9}, {}, {-1, 1}}, along_y ? line_at_x(0.1) : line_at_y(0.1)}};
    if (!along_y) {
      std::swap(model.domain.x, model.domain.y);
      model.boundaries = {.x_min = Boundary::kPeriodic, .x_max = Boundary::kPeriodic};
    }
    const double one_current = kVacuumImpedance / (8 * kPeriod);
    const double cosine = std::cos(std::asin(kLightSpeed / 1e9 / kPeriod));
    EXPECT_LT(largest_difference(simulate(model).real("/monitors/orders/power"),
                                 {0, 2 * one_current, 4 * one_current / cosine}),
              0.005);
  }
}

TEST(Diffraction, RefusesALineThroughTheGrating) {
  Model model = blazed_grating(Polarization::kEz);
  model.monitors = {{"orders", DiffractionSpec{{1e9}}, line_at_x(0.05)}};
  EXPECT_THAT(refusal_of(model), HasSubstr("monitors.orders: this must lie in one uniform medium"));
}

// A slab along x that guides one mode at 0.8 GHz and two at 1.2 GHz.
Model lit_guide(Polarization polarization) {
  Model model = open_square(polarization);
  model.domain.y = {-0.5, 0.5};
  add_object(model, Rectangle{{.y = Interval{-0.052, 0.053}}}, {.name = "core", .permittivity = 3.6});
  model.sources = {{.kind = ModeSourceSpec{Direction::kPlusX}, .place = line_at_x(-0.203), .amplitude = 2}};
  return model;
}

TEST_P(Waves, AModeArrivesWholeWithItsPhaseAndAllTheFlux) {
  Model model = lit_guide(GetParam());
  const std::vector<double> tones{0.8e9, 1.2e9};
  model.monitors = {{"ahead", ModeMonitorSpec{tones, Direction::kPlusX, 2}, line_at_x(0.1137)},
                    {"facing", ModeMonitorSpec{tones, Direction::kMinusX, 2}, line_at_x(0.1137)},
                    {"flux", FluxSpec{tones}, line_at_x(0.1137)}};
  const MemorySink results = simulate(model);
  const std::vector<Complex>& neff = results.complex("/monitors/ahead/neff");
  const std::vector<Complex>& forward = results.complex("/monitors/ahead/forward");
  for (int f = 0; f < 2; ++f) {
    const double phase = kTwoPi * tones[f] / kLightSpeed * neff[2 * f].real() * (0.1137 + 0.203);
    EXPECT_NEAR(std::norm(forward[2 * f]), 1, 5e-4);
    EXPECT_LT(std::abs(forward[2 * f] - std::polar(1.0, phase)), 0.12);
    EXPECT_LT(std::norm(results.complex("/monitors/ahead/backward")[2 * f]), 1e-6);
    EXPECT_NEAR(results.real("/monitors/flux/fraction")[f], 1, 5e-4);
  }
  EXPECT_LT(largest_difference(results.complex("/monitors/facing/backward"), forward), 1e-9);
  EXPECT_TRUE(std::isnan(neff[1].real()));
  EXPECT_EQ(forward[1], 0.0);
  EXPECT_GT(neff[3].real(), 1);
  EXPECT_LT(std::norm(forward[3]), 1e-6);
}

}  // namespace
}  // namespace wavetile
