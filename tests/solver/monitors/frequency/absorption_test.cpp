// The `absorption` monitor against the flux into a box, for each kind of medium, and against closed forms.
#include <numeric>

#include "solver/monitors/frequency/flux_monitor.h"
#include "solver/monitors/power/absorption_monitor.h"
#include "tests/support/devices.h"
#include "tests/support/radio_scenes.h"

namespace wavetile {
namespace {

class Absorption : public testing::TestWithParam<Polarization> {};
INSTANTIATE_TEST_SUITE_P(, Absorption, testing::Values(Polarization::kEz, Polarization::kHz),
                         [](const auto& test) { return test.param == Polarization::kEz ? "Ez" : "Hz"; });

const Material kWetClay{.name = "clay", .permittivity = 3, .conductivity = 0.05, .debye = {{2, 2e-10}}};
const Material kColdPlasma{.name = "plasma", .drude = {{2.5e9, 0.3e9}}};
const Material kCopperWall{.name = "copper", .conductivity = 5.8e7};
const Material kSteelWall{.name = "steel", .permeability = 50, .conductivity = 1e6};

void add_heat(Model& model, const std::string& name, const Place& place, bool has_map = false) {
  model.monitors.push_back({name, AbsorptionSpec{.frequencies = kRadioTones, .map = has_map}, place});
}

// The sum of a dataset at each frequency.
std::vector<double> heat_totals(const MemorySink& results, const std::string& dataset, double factor = 1) {
  const std::vector<double> values = results.real("/monitors/" + dataset);
  std::vector<double> totals(kRadioTones.size());
  for (std::size_t n = 0; n < values.size(); ++n) totals[n * totals.size() / values.size()] += factor * values[n];
  return totals;
}

// How far the absorption in a box, and the sum of its map, are from the flux into it.
double imbalance_in(Model model, const Place& box, Device& device = *Device::cpu(1)) {
  model.monitors.push_back({"in", FluxSpec{kRadioTones, Direction::kIn}, box});
  add_heat(model, "heat", box);
  add_heat(model, "map", box, true);
  const MemorySink results = simulate(model, device);
  const std::vector<double> flux = results.real("/monitors/in/power");
  EXPECT_GT(flux[0], 0);
  return largest_difference(heat_totals(results, "heat/power"), flux) +
         largest_difference(heat_totals(results, "map/density", 1e-4), flux);
}

using AbsorptionOnDevices = OnEachDevice;
WAVETILE_ON_EACH_DEVICE(AbsorptionOnDevices);

TEST_P(AbsorptionOnDevices, IsTheFluxIntoOverlappingDispersiveShapes) {
  for (const Polarization polarization : {Polarization::kEz, Polarization::kHz}) {
    Model model = radiating_square(polarization);
    add_object(model, Circle{{0.152, 0.03}, 0.063}, kWetClay);
    add_object(model, Ellipse{{0.17, -0.04}, {0.07, 0.035}, 25}, kColdPlasma);
    add_object(model, Rectangle{box_of(0.1013, 0.1742, 0.0711, 0.1234)},
               {.name = "ferrite", .permeability = 2, .lorentz = {{1, 1.3e9, 0.5e9, 0.1}}});
    add_object(model, Rectangle{box_of(0.09, 0.21, -0.1231, -0.1230)}, {.name = "film", .conductivity = 20});
    EXPECT_LT(imbalance_in(model, box_of(0.0613, 0.2677, -0.1532, 0.1619), device()), 2e-4);
  }
}

TEST_P(Absorption, IsTheFluxIntoGoodConductorsAndThinWires) {
  Model model = radiating_square(GetParam());
  add_object(model, Polygon{{{0.1, -0.05}, {0.19, -0.02}, {0.12, 0.06}}}, {.name = "brass", .conductivity = 2e3});
  add_object(model, Circle{{0.163, 0.122}, 0.002}, {.name = "lead", .conductivity = 5e3});
  EXPECT_LT(imbalance_in(model, box_of(0.0613, 0.2677, -0.1532, 0.1819)), 1e-3);
}

TEST_P(Absorption, IsTheFluxIntoABoxThatCutsALayerAndEndsOnWalls) {
  for (const Boundary wall : {Boundary::kPec, Boundary::kPmc}) {
    Model model = radiating_square(GetParam());
    model.boundaries.y_min = model.boundaries.x_max = wall;
    add_object(model, Rectangle{{.y = Interval{-1, -0.1137}}}, kWetClay);
    add_object(model, Circle{{0.29, 0.05}, 0.06}, kColdPlasma);
    EXPECT_LT(imbalance_in(model, box_of(0.0713, 0.3, -0.3, 0.1519)), 2e-4);
  }
}

TEST_P(Absorption, IsWhatAGratingAcrossABlochEdgeNeitherReflectsNorTransmits) {
  Model model = lit_strip(0.13, GetParam());
  model.boundaries.bloch[1] = 0.1;
  add_object(model, Circle{{0, 0.011}, 0.043}, kColdPlasma);
  EXPECT_LT(imbalance_in(model, box_of(-0.1, 0.1, 0, 0.13)), 2e-4);
}

// 2 k κ d of a wave is lost in a slab of index 1 + iκ, which reflects nothing. The flux cannot resolve so little.
TEST_P(Absorption, OfAWeakLossSurvivesSinglePrecision) {
  constexpr double kConductivity = 1e-10, kThickness = 0.2345;
  Model model = lit_strip(0.02, GetParam());
  add_object(model, Rectangle{{.x = Interval{0, kThickness}}}, {.name = "mist", .conductivity = kConductivity});
  add_heat(model, "heat", {});
  for (const double fraction : simulate(model).real("/monitors/heat/fraction"))
    EXPECT_NEAR(fraction / (kConductivity * kVacuumImpedance * kThickness), 1, 0.006);
}

// Two films in one cell see the same field, and an area that is drawn tightly around one has all of that one's loss.
TEST_P(Absorption, SplitsACellByMaterialAndByArea) {
  Model model = lit_strip(0.02, GetParam());
  add_object(model, Rectangle{{.x = Interval{0.0011, 0.0021}}}, {.name = "first", .conductivity = 1});
  add_object(model, Rectangle{{.x = Interval{0.0021, 0.0041}}}, {.name = "second", .conductivity = 1.5});
  add_heat(model, "all", {});
  add_heat(model, "tight", {.x = Interval{0.0011, 0.0021}});
  const MemorySink results = simulate(model);
  const std::vector<double> all = results.real("/monitors/all/power"), tight = results.real("/monitors/tight/power");
  EXPECT_EQ(std::get<std::string>(results.attribute("/monitors/all", "materials")), "first, second");
  EXPECT_NEAR(all[1] / all[0], 3, 1e-4);
  EXPECT_NEAR(tight[0] / all[0], 1, 1e-6);
  EXPECT_NEAR(tight[1] / all[1], 0, 1e-6);
}

// A thick wall absorbs 4 Rs / Z₀. Under a plating t thick, the field has fallen as on a transmission line.
TEST_P(Absorption, GivesEachConductorItsOwnSurfaceResistance) {
  const auto resistance = [](const Material& metal) {
    return std::sqrt(kPi * kRadioTones[1] * kMu0 * metal.permeability / metal.conductivity);
  };
  Model model = lit_strip(0.08, GetParam());
  add_object(model, Rectangle{box_of(0.0137, 1, 0, 0.04)}, kCopperWall);
  add_object(model, Rectangle{box_of(0.0137, 1, 0.04, 0.08)}, kSteelWall);
  add_heat(model, "heat", {});
  const std::vector<double> halves = simulate(model).real("/monitors/heat/fraction");
  EXPECT_NEAR(halves[2] / (2 * resistance(kCopperWall) / kVacuumImpedance), 1, 0.02);
  EXPECT_NEAR(halves[3] / (2 * resistance(kSteelWall) / kVacuumImpedance), 1, 0.02);

  constexpr double kPlating = 1e-6;
  model.geometry[0].shape = Rectangle{{.x = Interval{0.0137, 1}}};
  model.geometry[1].shape = Rectangle{{.x = Interval{0.0137 + kPlating, 1}}};
  const std::vector<double> layers = simulate(model).real("/monitors/heat/fraction");
  const Complex across = Complex(1, -1) * resistance(kCopperWall) * kCopperWall.conductivity * kPlating;
  const Complex fall = std::cosh(across) + resistance(kSteelWall) / resistance(kCopperWall) * std::sinh(across);
  EXPECT_NEAR(layers[3] / (4 * resistance(kSteelWall) / kVacuumImpedance / std::norm(fall)), 1, 0.02);
}

TEST_P(Absorption, ReadsFewCellsOfAThickBodyAndLosesNothingByIt) {
  Model model = radiating_square(GetParam());
  model.domain.x = model.domain.y = {-0.3, 1.5};
  model.materials.push_back({.name = "haze", .conductivity = 0.005});
  model.domain.background = 2;
  add_object(model, Circle{{1.2, 0.1}, 0.08}, kColdPlasma);
  add_heat(model, "few", {});
  add_heat(model, "all", {}, true);
  const MemorySink results = simulate(model);
  EXPECT_LT(largest_difference(results.real("/monitors/few/power"), results.real("/monitors/all/power")), 2e-5);

  model.domain.x = model.domain.y = {-0.3, 10};
  const auto memory_with = [&](bool has_map) {
    model.monitors = {{"heat", AbsorptionSpec{.frequencies = std::vector(100, 1e9), .map = has_map}}};
    return describe(model).forecast.memory.on_device;
  };
  EXPECT_LT(memory_with(false), memory_with(true) / 4);
}

TEST(AbsorptionUnderAPlaneWaveBox, CountsOnlyTheTotalField) {
  Model model = open_square();
  const Place box = box_of(-0.2, 0.2, -0.2, 0.2);
  model.sources.push_back({.kind = PlaneWaveSpec{.angle = 270}, .place = box});
  add_object(model, Rectangle{{.y = Interval{-1, -0.05}}}, kWetClay);
  add_object(model, Circle{{0, 0}, 0.05}, kColdPlasma);
  add_heat(model, "all", {});
  add_heat(model, "box", box);
  const MemorySink results = simulate(model);
  EXPECT_EQ(results.real("/monitors/all/width"), results.real("/monitors/box/width"));
}

TEST(AbsorptionKeys, AreChecked) {
  Model model = radiating_square();
  add_heat(model, "heat", {});
  EXPECT_THAT(refusal_of(model), testing::StartsWith("monitors.heat: no material in the drawing absorbs"));
  model.monitors[0].kind.as<AbsorptionSpec>().materials = {kPec, kVacuum};
  EXPECT_EQ(simulate(model).real("/monitors/heat/power"), std::vector(6, 0.0));
  model.monitors[0].kind.as<AbsorptionSpec>().materials = {kPec, kPec};
  EXPECT_EQ(refusal_of(model), "monitors.heat.materials: pec is listed twice");
  model.monitors[0].place = line_at_x(0.1);
  EXPECT_THAT(refusal_of(model), testing::HasSubstr("takes an area"));
}

}  // namespace
}  // namespace wavetile
