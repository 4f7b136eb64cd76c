// The `ldos` monitor against uniform media, images in a mirror, and the conservation of energy.
#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/power/absorption_monitor.h"
#include "solver/monitors/power/ldos_monitor.h"
#include "tests/support/devices.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

class Ldos : public testing::TestWithParam<Field> {};
INSTANTIATE_TEST_SUITE_P(, Ldos,
                         testing::Values(Field::kEz, Field::kHx, Field::kHy, Field::kHz, Field::kEx, Field::kEy),
                         [](const auto& test) { return std::string(name_of(test.param)); });

Model emitter_in_square(Field field) {
  const bool is_ez = (component_of(field) == Component::kZ) == is_electric(field);
  Model model = radiating_square(is_ez ? Polarization::kEz : Polarization::kHz);
  model.domain.x = model.domain.y = {-0.15, 0.15};
  model.sources[0].kind = CurrentSpec{field};
  model.monitors.push_back({"emitter", LdosSpec{kRadioTones}});
  return model;
}

void fill_with(Model& model, const Material& host) {
  model.domain.background = static_cast<int>(model.materials.size());
  model.materials.push_back(host);
}

double purcell_off_one(const Model& model) {
  return largest_difference(simulate(model).real("/monitors/emitter/purcell"), std::vector(3, 1.0));
}

// There are only ten cells to a wavelength.
TEST_P(Ldos, IsOneInAUniformMediumForAPointALineOrAnArea) {
  Model model = emitter_in_square(GetParam());
  fill_with(model, {.name = "host", .permittivity = 3, .permeability = 1.5, .lorentz = {{1, 3e9, 0}}});
  model.sources[0].amplitude = -3;
  model.sources[0].delay = 0.3e-9;
  EXPECT_LT(purcell_off_one(model), 2e-4);
  model.sources[0].place = line_at_y(0.004, Interval{-0.031, 0.042});
  EXPECT_LT(purcell_off_one(model), 5e-3);
  model.sources[0].place = box_of(-0.031, 0.012, 0.004, 0.039);
  EXPECT_LT(purcell_off_one(model), 5e-3);
}

// The image at the distance 2d adds J₀(2kd) for a current along z. For one in the plane it adds J₀ - J₂ if that is
// parallel to the mirror, and J₀ + J₂ if it is normal to it.
TEST_P(Ldos, OverAMirrorFollowsFromTheImage) {
  constexpr double kMirror = -0.0637;
  Model model = emitter_in_square(GetParam());
  model.geometry.push_back({Rectangle{{.y = Interval{-1, kMirror}}}, kPec});
  const std::vector<double> purcell = simulate(model).real("/monitors/emitter/purcell");
  const Component component = component_of(GetParam());
  const double sign = is_electric(GetParam()) == (component == Component::kY) ? 1 : -1;
  const double second = component == Component::kZ ? 0 : component == Component::kY ? 1 : -1;
  for (int f = 0; f < 3; ++f) {
    const double phase = 2 * kTwoPi * kRadioTones[f] / kLightSpeed * (kRadioSource.y - kMirror);
    EXPECT_NEAR(purcell[f], 1 + sign * (std::cyl_bessel_j(0, phase) + second * std::cyl_bessel_j(2, phase)), 0.005);
  }
}

TEST_P(Ldos, OfASheetWithABlochPhaseIsOne) {
  Model model = emitter_in_square(GetParam());
  model.domain.y = {0, 0.04};
  model.boundaries = {.y_min = Boundary::kPeriodic, .y_max = Boundary::kPeriodic, .bloch = {0, 0.04}};
  model.sources[0].place = line_at_x(0.013);
  EXPECT_LT(purcell_off_one(model), 1e-3);
}

using LdosOnDevices = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(LdosOnDevices);

TEST_P(LdosOnDevices, IsWhatIsRadiatedAndAbsorbed) {
  for (const Field field : {Field::kEz, Field::kHx, Field::kHz, Field::kEx}) {
    Model model = emitter_in_square(field);
    add_object(model, Circle{{0.06, 0.01}, 0.038}, {.name = "plasma", .drude = {{2.5e9, 0.3e9}}});
    model.monitors.push_back({"out", FluxSpec{kRadioTones}, box_of(-0.1, 0.13, -0.1, 0.1)});
    model.monitors.push_back({"heat", AbsorptionSpec{kRadioTones}});
    const MemorySink results = simulate(model, device());
    std::vector<double> spent = results.real("/monitors/out/power");
    for (int f = 0; f < 3; ++f) spent[f] += results.real("/monitors/heat/power")[f];
    EXPECT_LT(largest_difference(results.real("/monitors/emitter/power"), spent), 2e-4) << name_of(field);
  }
}

TEST(LdosOfANormalDipole, IsDoubledOnAFaceThatTheMirrorCuts) {
  for (const double height : {0.001, 0.004, 0.006}) {
    Model model = emitter_in_square(Field::kEy);
    model.geometry.push_back({Rectangle{{.y = Interval{-1, kRadioSource.y - height}}}, kPec});
    EXPECT_NEAR(simulate(model).real("/monitors/emitter/purcell")[1], 2, 0.02) << height;
  }
}

// Over a lossy half-space, the quasi-static image adds Im[(ε - 1) / (ε + 1)] / (π k² d²).
TEST(LdosBesideALossySurface, GetsACellThatResolvesItsQuenching) {
  constexpr double kHeight = 0.001;
  const Material absorber{.name = "absorber", .permittivity = 2, .conductivity = 0.2};
  Model model = emitter_in_square(Field::kEx);
  model.domain = {.x = {-0.004, 0.004}, .y = {-0.002, 0.003}};
  model.sources[0].place = at(0.0001, kHeight);
  add_object(model, Rectangle{{.y = Interval{-1, 0}}}, absorber);
  EXPECT_THAT(describe(model).forecast.notes, testing::Contains(testing::HasSubstr("near field of sources.0")));
  const Complex epsilon = absorber.permittivity_at(kRadioTones[1]);
  const double quenching =
      ((epsilon - 1.0) / (epsilon + 1.0)).imag() / (kPi * std::pow(kTwoPi * kRadioTones[1] / kLightSpeed * kHeight, 2));
  EXPECT_NEAR(simulate(model).real("/monitors/emitter/purcell")[1] / quenching, 1, 0.03);

  model.sources[0].place = at(0.0001, 0);
  EXPECT_THAT(refusal_of(model), testing::HasSubstr("out of reach"));
}

TEST(LdosInALossyHost, IsOnlyForALineCurrentAlongZ) {
  const Material soil{.name = "soil", .permittivity = 2, .conductivity = 0.05};
  Model model = emitter_in_square(Field::kEz);
  fill_with(model, soil);
  EXPECT_LT(purcell_off_one(model), 0.01);
  model = emitter_in_square(Field::kEx);
  fill_with(model, soil);
  EXPECT_THAT(refusal_of(model), testing::StartsWith("sources.0: the current lies in soil, which absorbs"));
}

TEST(LdosSources, AreChecked) {
  Model model = emitter_in_square(Field::kEz);
  model.sources[0].place = line_at_x(0.013);
  EXPECT_THAT(refusal_of(model), testing::StartsWith("sources.0.y: this current runs on through the PML"));
  model.sources[0].place = line_at_x(0.013, Interval{-0.1, 0.1});
  add_object(model, Circle{{0, 0}, 0.05}, {.name = "glass", .permittivity = 2});
  EXPECT_THAT(refusal_of(model), testing::HasSubstr("lies in both glass and vacuum"));
  model.monitors[0].place = at(0.1, 0.1);
  EXPECT_THAT(refusal_of(model), testing::StartsWith("monitors.emitter.x: ldos is taken where the current is"));
  model.sources.push_back(model.sources[0]);
  EXPECT_THAT(refusal_of(model), testing::HasSubstr("exactly one source"));
}

}  // namespace
}  // namespace wavetile
