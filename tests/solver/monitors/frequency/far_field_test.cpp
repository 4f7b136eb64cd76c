// The far_field monitor: in open space, over layers and walls, and from a line.
#include <numeric>

#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/radiation/far_field_monitor.h"
#include "solver/numerics/peak.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

using testing::HasSubstr;

class FarField : public testing::TestWithParam<Polarization> {};
INSTANTIATE_TEST_SUITE_P(, FarField, testing::Values(Polarization::kEz, Polarization::kHz),
                         [](const auto& test) { return test.param == Polarization::kEz ? "Ez" : "Hz"; });

FarFieldSpec all_round(double frequency) {
  FarFieldSpec spec{.frequencies = {frequency}};
  for (int degrees = 0; degrees < 360; degrees += 10) spec.angles.push_back(degrees);
  return spec;
}

TEST_P(FarField, OfTwoCurrentsIsTheirArrayFactorForAnyBox) {
  constexpr double kFrequency = 1e9;
  constexpr double kDelay = 0.25e-9;
  constexpr Point kOffset{0.06, 0.045};
  Model model = radiating_square(GetParam());
  model.sources.push_back(
      {.kind = CurrentSpec{}, .place = at(kRadioSource.x + kOffset.x, kRadioSource.y + kOffset.y), .delay = kDelay});
  model.monitors = {{"near", all_round(kFrequency), box_of(-0.053, 0.121, -0.068, 0.109)},
                    {"far", all_round(kFrequency), box_of(-0.3, 0.2777, -0.2113, 0.3)},
                    {"flux", FluxSpec{{kFrequency}}, box_of(-0.2, 0.2, -0.2, 0.2)}};
  const MemorySink results = simulate(model);
  const double omega = kTwoPi * kFrequency;
  std::vector<double> expected;
  for (const double degrees : results.real("/monitors/far/angle")) {
    const double lead = kOffset.x * std::cos(degrees * kPi / 180) + kOffset.y * std::sin(degrees * kPi / 180);
    expected.push_back(omega * (GetParam() == Polarization::kEz ? kMu0 : kEps0) / (16 * kPi) *
                       std::norm(1.0 + std::polar(1.0, omega * (kDelay - lead / kLightSpeed))));
  }
  const std::vector<double> intensity = results.real("/monitors/far/intensity");
  EXPECT_LT(largest_difference(intensity, expected), 0.007);
  EXPECT_LT(largest_difference(results.real("/monitors/near/intensity"), intensity), 1e-4);
  const double total = std::reduce(intensity.begin(), intensity.end()) * kTwoPi / 36;
  EXPECT_NEAR(total / results.real("/monitors/flux/power")[0], 1, 1e-4);
}

// What a line current of 1 A or 1 V radiates into a radian of vacuum, at 1 GHz.
double free_intensity(Polarization polarization) {
  return kTwoPi * 1e9 * (polarization == Polarization::kEz ? kMu0 : kEps0) / (16 * kPi);
}

// The pattern of that current at `height` in vacuum, over a film on a half-space. By reciprocity it is the squared z
// field there of a plane wave from that direction, by Airy's formula. `elevation` is in degrees from the surface.
double intensity_over_film(Polarization polarization, double elevation, double height, Complex film, double thickness,
                           Complex substrate) {
  const double k = kTwoPi * 1e9 / kLightSpeed;
  const bool is_up = std::sin(elevation * kPi / 180) > 0;
  if (!is_up && substrate.imag() > 0) return 0;
  const double along = std::cos(elevation * kPi / 180) * (is_up ? 1 : std::sqrt(substrate.real()));
  const auto across = [&](Complex epsilon) { return k * std::sqrt(epsilon - along * along); };
  const auto admittance = [&](Complex epsilon) {
    return across(epsilon) / (polarization == Polarization::kEz ? 1.0 : epsilon);
  };
  const auto fresnel = [&](Complex from, Complex to) {
    return (admittance(from) - admittance(to)) / (admittance(from) + admittance(to));
  };
  const Complex i(0, 1);
  const Complex pass = std::exp(i * across(film) * thickness);
  const Complex rise = std::exp(i * across(1) * height);
  const Complex echoes = 1.0 + fresnel(1, film) * fresnel(film, substrate) * pass * pass;
  if (is_up) {
    const Complex reflected = (fresnel(1, film) + fresnel(film, substrate) * pass * pass) / echoes;
    return free_intensity(polarization) * std::norm(1.0 + reflected * rise * rise);
  }
  const Complex transmitted = (1.0 + fresnel(substrate, film)) * (1.0 + fresnel(film, 1)) * pass / echoes;
  return free_intensity(polarization) * (polarization == Polarization::kEz ? 1 : substrate.real()) *
         std::norm(transmitted * rise);
}

// The film guides a wave out through the boxes' sides.
TEST_P(FarField, OverAGuidingFilmFollowsAirysFormulaAlongEitherAxis) {
  constexpr double kTop = -0.043, kBottom = -0.096;
  for (const bool is_along_y : {true, false}) {
    const auto layer = [&](double low, double high) {
      return is_along_y ? Rectangle{{.y = Interval{low, high}}} : Rectangle{{.x = Interval{low, high}}};
    };
    Model model = radiating_square(GetParam());
    model.domain.cell = 0.006;
    add_object(model, layer(-1, kBottom), {.name = "glass", .permittivity = 2});
    add_object(model, layer(kBottom, kTop), {.name = "film", .permittivity = 4});
    model.monitors = {{"small", all_round(1e9), box_of(-0.071, 0.121, -0.068, 0.109)},
                      {"large", all_round(1e9), box_of(-0.3, 0.2777, -0.2113, 0.3)}};
    const MemorySink results = simulate(model);
    std::vector<double> expected;
    for (const double degrees : results.real("/monitors/large/angle")) {
      const double elevation = (is_along_y ? degrees : 90 - degrees) + 1e-6;
      expected.push_back(intensity_over_film(
          GetParam(), elevation, (is_along_y ? kRadioSource.y : kRadioSource.x) - kTop, 4, kTop - kBottom, 2));
    }
    const std::vector<double> intensity = results.real("/monitors/large/intensity");
    EXPECT_LT(largest_difference(intensity, expected), 0.02);
    EXPECT_LT(largest_difference(results.real("/monitors/small/intensity"), intensity), 1e-4);
  }
}

TEST_P(FarField, OverLossyGroundIsZeroInIt) {
  Model model = radiating_square(GetParam());
  const Material soil{.name = "soil", .permittivity = 3, .conductivity = 0.05};
  add_object(model, Rectangle{{.y = Interval{-1, -0.1}}}, soil);
  model.monitors = {{"far", all_round(1e9), box_of(-0.2, 0.2, -0.2, 0.2)}};
  const MemorySink results = simulate(model);
  std::vector<double> expected;
  for (const double degrees : results.real("/monitors/far/angle")) {
    expected.push_back(
        intensity_over_film(GetParam(), degrees + 1e-6, kRadioSource.y + 0.1, 1, 0, soil.permittivity_at(1e9)));
  }
  EXPECT_LT(largest_difference(results.real("/monitors/far/intensity"), expected), 0.015);
  EXPECT_EQ(results.real("/monitors/far/intensity")[27], 0);
}

// The floor is a wall or a drawn conductor, and the box stands in the corner or free of it.
TEST_P(FarField, InACornerIsThatOfFourImages) {
  for (const bool is_drawn : {false, true}) {
    Model model = radiating_square(GetParam());
    const double floor = is_drawn ? -0.1037 : -0.1;
    model.domain.x.high = 0.12;
    model.boundaries.x_max = Boundary::kPmc;
    if (is_drawn) {
      model.geometry.push_back({.shape = Rectangle{{.y = Interval{-1, floor}}}, .material = kPec});
    } else {
      model.domain.y.low = floor;
      model.boundaries.y_min = Boundary::kPec;
    }
    model.monitors = {{"standing", all_round(1e9), box_of(-0.2, 0.12, model.domain.y.low, 0.2)},
                      {"free", all_round(1e9), box_of(-0.063, 0.08, -0.06, 0.071)}};
    const MemorySink results = simulate(model);
    const double k = kTwoPi * 1e9 / kLightSpeed;
    std::vector<double> expected;
    for (const double degrees : results.real("/monitors/free/angle")) {
      const double x = k * (0.12 - kRadioSource.x) * std::cos(degrees * kPi / 180);
      const double y = k * (kRadioSource.y - floor) * std::sin(degrees * kPi / 180);
      const double factor = GetParam() == Polarization::kEz ? std::cos(x) * std::sin(y) : std::sin(x) * std::cos(y);
      expected.push_back(90 <= degrees && degrees <= 180 ? 16 * free_intensity(GetParam()) * factor * factor : 0);
    }
    const std::vector<double> intensity = results.real("/monitors/standing/intensity");
    EXPECT_LT(largest_difference(intensity, expected), 0.015);
    EXPECT_LT(largest_difference(results.real("/monitors/free/intensity"), intensity), 1e-4);
  }
}

TEST_P(FarField, WidthOverASubstrateIsThatOfTheScatteredPower) {
  Model model = open_square(GetParam());
  add_object(model, Rectangle{{.y = Interval{-1, -0.003}}}, {.name = "glass", .permittivity = 2});
  add_object(model, Circle{{0, 0.04}, 0.04}, {.name = "rod", .permittivity = 3});
  model.sources = {{.kind = PlaneWaveSpec{.angle = -70}, .place = box_of(-0.1, 0.1, -0.06, 0.14)}};
  FarFieldSpec fine{.frequencies = {1e9}};
  for (int degrees = 0; degrees < 360; ++degrees) fine.angles.push_back(degrees);
  model.monitors = {{"far", fine, box_of(-0.15, 0.15, -0.12, 0.2)},
                    {"flux", FluxSpec{{1e9}}, box_of(-0.15, 0.15, -0.12, 0.2)}};
  const MemorySink results = simulate(model);
  const std::vector<double> width = results.real("/monitors/far/width");
  EXPECT_NEAR(std::reduce(width.begin(), width.end()) / 360 / results.real("/monitors/flux/width")[0], 1, 0.005);
}

// The beam is refracted by glass that lies ahead of the line.
TEST_P(FarField, FromALineHasABeamsPowerAndItsRefractedAngle) {
  Model model{.polarization = GetParam(), .domain = {.x = {-2.4, 2.4}, .y = {-0.2, 0.15}, .cell = 0.0125}};
  add_object(model, Rectangle{{.y = Interval{-1, -0.1}}}, {.name = "glass", .permittivity = 2});
  model.sources = {
      {.kind = GaussianBeamSpec{.direction = Direction::kMinusY, .waist = 0.6, .angle = 20}, .place = line_at_y(0.1)}};
  FarFieldSpec fan{.frequencies = {1e9}, .peak = true};
  for (int degrees = 180; degrees <= 360; ++degrees) fan.angles.push_back(degrees);
  model.monitors = {{"above", fan, line_at_y(0.013)},
                    {"inside", fan, line_at_y(-0.15)},
                    {"flux", FluxSpec{{1e9}, Direction::kMinusY}, line_at_y(-0.15)}};
  const MemorySink results = simulate(model);
  const std::vector<double> intensity = results.real("/monitors/above/intensity");
  EXPECT_LT(largest_difference(results.real("/monitors/inside/intensity"), intensity), 1e-3);
  EXPECT_NEAR(std::reduce(intensity.begin(), intensity.end()) * kPi / 180 / results.real("/monitors/flux/power")[0], 1,
              1e-3);
  const double refracted = std::asin(std::sin(20 * kPi / 180) / std::numbers::sqrt2) * 180 / kPi;
  EXPECT_NEAR(results.real("/monitors/above/peak_angle")[0], 270 + refracted, 0.3);
}

TEST(FarFieldPeak, IsFoundAcrossTheEndsOfAFullCircle) {
  std::vector<double> angles;
  std::vector<double> values;
  for (int degrees = 360; degrees >= 0; degrees -= 2) {
    angles.push_back(degrees);
    values.push_back(std::exp2(-std::pow(std::remainder(degrees - 0.7, 360) / 15, 2)));
  }
  EXPECT_NEAR(peak_over_angles(angles, values).position, 0.7, 0.01);
  EXPECT_NEAR(peak_over_angles(angles, values).width, 30, 0.05);
  EXPECT_TRUE(std::isnan(peak_over_angles(std::span(angles).last(90), std::span(values).last(90)).width));
}

TEST(FarFieldInput, IsRefusedIfTheWavesHaveNoPlainWayOut) {
  Model open = radiating_square();
  open.monitors = {{"far", all_round(1e9), box_of(-0.1, 0.1, -0.1, 0.1)}};
  const auto with = [&](const Shape& shape, const Material& material) {
    Model model = open;
    add_object(model, shape, material);
    return refusal_of(model);
  };
  const Material glass{.name = "glass", .permittivity = 2};
  EXPECT_EQ(with(Circle{{0, 0}, 0.05}, glass), "");
  EXPECT_THAT(with(Circle{{0.1, 0}, 0.05}, glass), HasSubstr("monitors.far: an object cuts this box"));
  EXPECT_THAT(with(Rectangle{box_of(-1, 0, -0.05, -0.02)}, glass), HasSubstr("use a line"));
  EXPECT_THAT(with(Rectangle{}, {.name = "soil", .conductivity = 0.01}), HasSubstr("lossless"));

  Model walled = open;
  walled.boundaries.y_min = walled.boundaries.y_max = Boundary::kPec;
  EXPECT_THAT(refusal_of(walled), HasSubstr("face each other"));
  Model lit = open;
  lit.sources[0] = {.kind = PlaneWaveSpec{}, .place = box_of(-0.2, 0.05, -0.05, 0.05)};
  EXPECT_THAT(refusal_of(lit), HasSubstr("must enclose the box of sources.0"));

  open.monitors[0].place = line_at_y(0.1);
  EXPECT_THAT(refusal_of(open), HasSubstr("monitors.far.angles: 190 degrees points behind this line"));
  open.monitors[0].kind = FarFieldSpec{{1e9}, {90}};
  EXPECT_EQ(with(Rectangle{box_of(-1, 0, -0.05, -0.02)}, glass), "");
  EXPECT_THAT(with(Circle{{0.1, 0.2}, 0.02}, glass), HasSubstr("an object lies on the line or on that side"));
}

}  // namespace
}  // namespace wavetile
