// The projection monitor, against the fields of line currents, and its fast sums against plain ones.
#include <random>

#include "solver/monitors/frequency/dft_monitor.h"
#include "solver/monitors/radiation/hankel.h"
#include "solver/monitors/radiation/projection_monitor.h"
#include "solver/monitors/radiation/source_sheet.h"
#include "tests/support/devices.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

using testing::HasSubstr;

class Projection : public testing::TestWithParam<Polarization> {
 protected:
  static std::vector<Field> all_fields() {
    return {field_of(GetParam(), Component::kX), field_of(GetParam(), Component::kY),
            field_of(GetParam(), Component::kZ)};
  }
  static std::vector<Complex> field(const MemorySink& results, const std::string& monitor,
                                    Component component = Component::kZ) {
    return results.complex("/monitors/" + monitor + "/" + std::string(name_of(field_of(GetParam(), component))));
  }
};
INSTANTIATE_TEST_SUITE_P(, Projection, testing::Values(Polarization::kEz, Polarization::kHz),
                         [](const auto& test) { return test.param == Polarization::kEz ? "Ez" : "Hz"; });

TEST(Hankel, AgreesWithTheStandardLibraryOnBothAxes) {
  for (double z = 0.01; z < 600; z *= 1.13) {
    for (const int order : {0, 1}) {
      const Complex real(std::cyl_bessel_j(order, z), std::cyl_neumann(order, z));
      const Complex imaginary = 2 / kPi * std::cyl_bessel_k(order, z) * (order == 0 ? Complex(0, -1) : -1);
      EXPECT_LT(std::abs(HankelFunctions(2).at(z / 2)[order] / real - 1.0), 2e-7) << z;
      EXPECT_LT(std::abs(HankelFunctions({0, 2}).at(z / 2)[order] / imaginary - 1.0), 2e-7) << z;
    }
  }
}

// A single point is summed source by source.
TEST(SourceSheet, FastSumsAgreeWithPlainOnesNearAndFar) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  SourceSheet sheet;
  for (int n = 0; n < 2000; ++n) {
    sheet.sources.push_back(
        {0.05 * n - 50, {normal(random), normal(random)}, {normal(random) / 6, normal(random) / 6}});
  }
  for (const Complex wavenumber : {Complex(kTwoPi), Complex(kTwoPi, 0.01)}) {
    for (const auto& [size, nearest] : {std::pair{2.0, 0.1}, {150.0, 0.1}, {150.0, -70.0}, {3e4, 100.0}}) {
      SamplePoints points;
      for (int n = 0; n < 90; ++n) {
        points.x.push_back(size * (n / 90.0 - 0.4));
        points.y.push_back(nearest + size * n / 91.0);
      }
      FieldMap fast(points.count());
      add_radiated_field(sheet, wavenumber, points, 2, fast);
      std::vector<Complex> got;
      std::vector<Complex> expected;
      for (Index n = 0; n < points.count(); n += 283) {
        FieldMap plain(1);
        add_radiated_field(sheet, wavenumber, {{points.x[n % 90]}, {points.y[n / 90]}}, 1, plain);
        got.insert(got.end(), {kTwoPi * fast[n].z, fast[n].d_dx, fast[n].d_dy});
        expected.insert(expected.end(), {kTwoPi * plain[0].z, plain[0].d_dx, plain[0].d_dy});
      }
      EXPECT_LT(largest_difference(got, expected), 1e-5) << size;
    }
  }
}

TEST_P(Projection, OfACurrentIsItsHankelFunctionFromTheBoxToAThousandKilometres) {
  Model model = radiating_square(GetParam());
  model.domain.dispersion_correction = true;
  const Place box = box_of(-0.103, 0.121, -0.11, 0.096);
  model.monitors = {
      {"far", ProjectionSpec{kRadioTones, box}, at(-6e5, 8e5)},
      {"area", ProjectionSpec{{1e9}, box}, box_of(0.121, 3, -1, 0.5)},
      {"line", ProjectionSpec{.frequencies = {1e9}, .from = box, .peak = true}, line_at_x(-30, {{-40, 30}})}};
  const MemorySink results = simulate(model);
  for (int f = 0; f < 3; ++f) {
    EXPECT_LT(std::abs(field(results, "far")[f] / line_current_field(GetParam(), kRadioTones[f], {-6e5, 8e5}) - 1.0),
              0.01);
  }
  std::vector<Complex> expected;
  for (const double y : results.real("/monitors/area/y")) {
    for (const double x : results.real("/monitors/area/x"))
      expected.push_back(line_current_field(GetParam(), 1e9, {x, y}));
  }
  EXPECT_LT(largest_difference(field(results, "area"), expected), 0.01);

  const double per_radian = kTwoPi * 1e9 * (GetParam() == Polarization::kEz ? kMu0 : kEps0) / (16 * kPi);
  const double radians = std::atan(40.0 / 30) + kPi / 4;
  EXPECT_NEAR(results.real("/monitors/line/power")[0] / (per_radian * radians), 1, 0.01);
  EXPECT_NEAR(std::ranges::max(results.real("/monitors/line/intensity")) * 30 / per_radian, 1, 0.01);
}

// Images stand for the walls.
TEST_P(Projection, AgreesWithADftInALossyCorner) {
  Model model = radiating_square(GetParam());
  add_object(model, Rectangle{}, {.name = "soil", .permittivity = 1.5, .permeability = 1.2, .conductivity = 0.02});
  model.domain = {.x = {-0.1, 0.3}, .y = {-0.3, 0.08}, .cell = 0.005};
  model.boundaries = {.x_min = Boundary::kPec, .y_max = Boundary::kPmc};
  const Place point = at(0.231, -0.187);
  model.monitors = {{"dft", DftSpec{kRadioTones, all_fields()}, point},
                    {"standing", ProjectionSpec{kRadioTones, box_of(-0.1, 0.1, -0.1, 0.08), all_fields()}, point},
                    {"free", ProjectionSpec{kRadioTones, box_of(-0.05, 0.1, -0.1, 0.05), all_fields()}, point}};
  const MemorySink results = simulate(model);
  for (const Component component : {Component::kX, Component::kY, Component::kZ}) {
    for (const char* const name : {"standing", "free"}) {
      EXPECT_LT(largest_difference(field(results, name, component), field(results, "dft", component)), 0.01) << name;
    }
  }
}

// By Poisson's formula, a row of currents radiates the orders -(ωμ / 2κ period) exp(i (βs + κ distance)).
TEST_P(Projection, AcrossAPeriodIsASumOfOrders) {
  constexpr double kPeriod = 0.48, kBloch = 0.13;
  Model model = lit_strip(kPeriod, GetParam());
  model.domain.x = {-0.2, 0.2};
  model.boundaries.bloch[1] = kBloch;
  model.sources = {{.kind = CurrentSpec{}, .place = at(0.013, 0.1)}};
  model.monitors = {
      {"area", ProjectionSpec{{1e9}, line_at_x(-0.042), all_fields(), {12.3, 0.11}}, box_of(-50, -0.042, -1, 1)}};
  const MemorySink results = simulate(model);
  const double k = kTwoPi * 1e9 / kLightSpeed;
  const double impedance = GetParam() == Polarization::kEz ? kVacuumImpedance : 1 / kVacuumImpedance;
  std::vector<Complex> z;
  std::vector<Complex> y_field;
  for (const double y : results.real("/monitors/area/y")) {
    for (const double x : results.real("/monitors/area/x")) {
      z.emplace_back();
      y_field.emplace_back();
      for (int order = -20; order <= 20; ++order) {
        const double along = kTwoPi * (order + kBloch) / kPeriod;
        const Complex across = std::sqrt(Complex(k * k - along * along));
        const Complex wave = std::exp(Complex(0, 1) * (along * (y - 0.1) + across * (0.013 - x))) / (2 * kPeriod);
        z.back() -= k * impedance / across * wave;
        y_field.back() += GetParam() == Polarization::kEz ? -wave : wave;
      }
    }
  }
  EXPECT_LT(largest_difference(field(results, "area"), z), 0.01);
  EXPECT_LT(largest_difference(field(results, "area", Component::kY), y_field), 0.01);
}

TEST_P(Projection, OfAWaveAtAFixedAngleKeepsThatAngle) {
  Model model = lit_strip(0.1, GetParam());
  model.sources[0].kind = PlaneWaveSpec{.angle = 50, .direction = Direction::kPlusX};
  model.monitors = {{"far", ProjectionSpec{kRadioTones, line_at_x(-0.26)}, at(700, 300)}};
  const std::vector<Complex> z = field(simulate(model), "far");
  for (int f = 0; f < 3; ++f) {
    const double way = (700 + 0.303) * std::cos(50 * kPi / 180) + 300 * std::sin(50 * kPi / 180);
    const Complex wave = std::polar(GetParam() == Polarization::kEz ? 1 : 1 / kVacuumImpedance,
                                    kTwoPi * kRadioTones[f] / kLightSpeed * way);
    EXPECT_LT(std::abs(z[f] / wave - 1.0), 0.01);
  }
}

using ProjectedBeam = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(ProjectedBeam);

TEST_P(ProjectedBeam, HasItsFocusAndItsPower) {
  constexpr double kWaist = 0.9, kFocus = 12;
  Model model{.polarization = Polarization::kHz, .domain = {.x = {-0.1, 0.1}, .y = {-5, 5}, .cell = 0.02}};
  model.sources = {
      {.kind = GaussianBeamSpec{.direction = Direction::kPlusX, .waist = kWaist, .focus = Point{kFocus, 0.2}},
       .place = line_at_x(-0.06)}};
  const ProjectionSpec projection{.frequencies = {1e9}, .from = line_at_x(0.04), .peak = true};
  model.monitors = {{"plane", projection, line_at_x(kFocus, {{-4, 4}})}, {"area", projection, box_of(9, 15, -1, 1)}};
  const MemorySink results = simulate(model, device());
  EXPECT_NEAR(results.real("/monitors/plane/fraction")[0], 1, 1e-3);
  EXPECT_NEAR(results.real("/monitors/plane/peak_y")[0], 0.2, 1e-3);
  EXPECT_NEAR(results.real("/monitors/plane/peak_width")[0] / (kWaist * std::sqrt(2 * std::log(2))), 1, 0.01);
  // The source curves its wavefront for the grid, on which a beam spreads faster by kh / sin(kh).
  const double turn = kTwoPi * 1e9 / kLightSpeed * 0.02;
  EXPECT_NEAR(results.real("/monitors/area/peak_x")[0], kFocus * turn / std::sin(turn), 0.06);
}

TEST(ProjectionInput, WarnsOfALinePastAPlaneWavesBox) {
  const auto warnings_at = [](double angle) {
    Model model = radiating_square();
    model.sources = {{.kind = PlaneWaveSpec{.angle = angle}, .place = box_of(-0.05, 0.05, -0.05, 0.05)}};
    model.monitors = {{"p", ProjectionSpec{{1e9}, line_at_y(0.1)}, at(0, 5)}};
    return wavetile::Run(model).description().forecast.warnings;
  };
  EXPECT_THAT(warnings_at(90), testing::Contains(HasSubstr("the scattered field alone")));
  EXPECT_THAT(warnings_at(270), testing::IsEmpty());
}

TEST(ProjectionInput, IsRefusedOnTheWrongSideOrThroughLayers) {
  const auto refusal = [](const Place& from, const Place& place, Model model = radiating_square()) {
    model.monitors = {{"p", ProjectionSpec{{1e9}, from}, place}};
    return refusal_of(model);
  };
  const Place box = box_of(-0.1, 0.1, -0.1, 0.1);
  EXPECT_THAT(refusal(box, line_at_y(0.05, {{-5, 5}})), HasSubstr("monitors.p: the place reaches into the box"));
  EXPECT_THAT(refusal(line_at_y(0.1), line_at_x(0, {{0, 5}})),
              HasSubstr("monitors.p.y: the place must lie to one side"));
  EXPECT_THAT(refusal(line_at_y(0.1), at(0, -5)), HasSubstr("monitors.p.from: no wave crosses this line toward -y"));
  EXPECT_THAT(refusal(at(0, 0), at(0, 5)), HasSubstr("monitors.p.from: `from` takes a box or a line"));
  EXPECT_THAT(refusal(box, at(0, 1e12)), HasSubstr("wavelengths away"));

  Model model = radiating_square();
  add_object(model, Rectangle{{.y = Interval{-1, -0.05}}}, {.name = "glass", .permittivity = 2});
  EXPECT_THAT(refusal(box, at(0, 5), model), HasSubstr("one uniform medium"));
  EXPECT_THAT(refusal(line_at_y(0.1), at(0, -5), model), HasSubstr("layers lie between"));
  EXPECT_EQ(refusal(line_at_y(-0.1), at(0, -5), model), "");
  model = radiating_square();
  model.boundaries.y_min = Boundary::kPec;
  EXPECT_THAT(refusal(box, at(0, -5), model), HasSubstr("monitors.p.y: this reaches behind the wall"));
}

}  // namespace
}  // namespace wavetile
