// Tests the conversion of gprMax models into configs.
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "io/config/config.h"
#include "io/config/sweep.h"
#include "io/gprmax/import.h"
#include "io/text/text.h"
#include "solver/monitors/time/snapshot.h"
#include "solver/validation/resolve.h"
#include "tests/support/scratch_folder.h"

namespace wavetile::gprmax {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

const std::string kFrame = "#domain: 0.2 0.1 0.002\n#dx_dy_dz: 0.002 0.002 0.002\n#time_window: 3e-9\n";
const std::string kRadar = "#waveform: ricker 2 1e9 w\n#hertzian_dipole: z 0.05 0.06 0 w\n#rx: 0.07 0.06 0\n";
const std::string kBox =
    "#soil_peplinski: 0.5 0.4 1.6 2.66 0.01 0.25 soil\n#fractal_box: 0 0 0 0.2 0.04 0.002 1.5 3 1 1 20 soil b 42\n";

Imported imported(const std::string& text, Index traces = 1, const std::map<std::string, std::string>& files = {}) {
  const auto read = [&](const std::filesystem::path& file) {
    if (!files.contains(file.string())) throw TextError("no such file");
    return files.at(file.string());
  };
  return import_model(text, {.traces = traces, .read = read});
}

Model model_of(const std::string& text) {
  Model model = Config::parse(imported(text).config.text, "model.yaml").model();
  resolve(model);
  return model;
}

TEST(Gprmax, KeepsWhatThePmlLeavesAndMakesABareSideAConductor) {
  const Model model = model_of(kFrame + kRadar + "#pml_cells: 20 0 0 10 5 0\n");
  EXPECT_EQ(model.domain.x, (Interval{0.04, 0.18}));
  EXPECT_EQ(model.domain.y, (Interval{0, 0.09}));
  EXPECT_EQ(model.boundaries.y_min, Boundary::kPec);
  EXPECT_EQ(model.boundaries.y_max, Boundary::kPml);
  EXPECT_EQ(model.boundaries.pml_cells, 20);
  EXPECT_EQ(model_of(kFrame + kRadar + "#rx: 0.1 0.09 0\n").domain.y, (Interval{0.02, 0.1}));
}

TEST(Gprmax, MovesItsPmlOutwardForAnObjectThatEndsAtItOrInIt) {
  const auto domain_with = [](const std::string& box) {
    return model_of(kFrame + kRadar + "#box: " + box + " 0.002 pec\n").domain;
  };
  EXPECT_EQ(domain_with("0 0.03 0 0.2 0.04").x, (Interval{0.02, 0.18}));
  EXPECT_EQ(domain_with("0.02 0.03 0 0.2 0.04").x, (Interval{0.008, 0.18}));
  EXPECT_EQ(domain_with("0 0 0 0.2 0.016").y, (Interval{0.008, 0.08}));
  EXPECT_EQ(domain_with("0 0 0 0.2 0.004").y, (Interval{0.02, 0.08}));  // too deep to echo
}

TEST(Gprmax, ReadsVersion4sWayOfSaying2D) {
  const std::string rest = "#dx_dy_dz: 0.002 0.002 0.002\n#time_window: 3e-9\n#waveform: ricker 2 1e9 w\n";
  EXPECT_EQ(imported("#domain_mode: tm\n#domain: 0.2 0.1 inf\n" + rest +
                     "#hertzian_dipole: z 0.05 0.06 inf w\n#rx: 0.07 0.06 inf\n#box: -inf inf inf inf 0.04 inf pec\n")
                .config.text,
            imported(kFrame + kRadar + "#box: 0 0 0 0.2 0.04 0.002 pec\n").config.text);
  const Model te =
      model_of("#domain_mode: TE\n#domain: inf 0.2 0.1\n" + rest + "#hertzian_dipole: z inf 0.05 0.06 w\n");
  EXPECT_EQ(te.polarization, Polarization::kHz);
  EXPECT_EQ(std::get<CurrentSpec>(te.sources[0].kind).component, Field::kEy);
  EXPECT_EQ(te.sources[0].place.y->low, 0.061);
  EXPECT_THAT([&] { imported("#domain_mode: 3D\n" + kFrame); }, ThrowsMessage<ConfigError>(HasSubstr("TM or TE")));
}

TEST(Gprmax, WarnsOfWhatGprmaxItselfDrawsOrStepsOtherwise) {
  const std::string start = kFrame + kRadar + "#material: 4 0 1 0 m\n";
  for (const auto& [line, note] : {std::pair{"#box: 0 0.04 0 0.2 0.042 0.002 m n", "half a cell more"},
                                   {"#cylindrical_sector: z 0.1 0.05 0 0.002 0.02 0 270 m", "over 180 degrees"},
                                   {"#cylinder: 0.1 0.05 0 0.1 0.05 0.002 0.004 pec", "staircase"},
                                   {"#add_dispersion_drude: 1 1e9 2e9 m", "its code departs"},
                                   {"#box: 0 0 0 0.2 0.012 0.002 m", "lies in gprMax's PML at low y"},
                                   {"#hertzian_dipole: z 0.05 0.06 0 w 0 1.5e-9", "a jump or a corner"}}) {
    EXPECT_THAT(imported(start + line).notes,
                testing::ElementsAre(testing::AllOf(HasSubstr("model.in:8"), HasSubstr(note))));
  }
  EXPECT_THAT(imported(start + "#box: 0 0.04 0 0.2 0.042 0.002 m").notes, testing::IsEmpty());
}

TEST(Gprmax, GivesPolesTheResponseThatItsManualStates) {
  const Model model = model_of(kFrame + kRadar +
                               "#box: 0 0 0 0.2 0.04 0.002 mix\n#material: 3 0.01 2 0 mix\n"
                               "#add_dispersion_debye: 2 1 1e-9 2 1e-10 mix\n"
                               "#add_dispersion_lorentz: 1 0.5 2e9 3e8 mix\n#add_dispersion_drude: 1 1e8 4e8 mix\n");
  const Complex s(0, -kTwoPi * 1e9);  // Laplace transforms of its χ(t)
  const double lorentz = std::pow(kTwoPi * 2e9, 2);
  const Complex expected = 3.0 + 0.01 / (s * kEps0) + 1.0 / (1.0 + s * 1e-9) + 2.0 / (1.0 + s * 1e-10) +
                           0.5 * lorentz / (s * s + 2 * 3e8 * s + lorentz) +
                           std::pow(kTwoPi * 1e8, 2) / (s * (s + 4e8));
  EXPECT_LT(std::abs(model.materials[2].permittivity_at(1e9) - expected), 1e-9);
  EXPECT_EQ(model.materials[2].permeability, 2);
}

TEST(Gprmax, CutsEachObjectWithTheModelsLayer) {
  const std::string config = imported(kFrame +
                                      "#material: 4 0 1 0 a\n#material: 5 0 1 0 b\n#material: 1 inf 1 0 metal\n"
                                      "#box: 0.0209 0.0211 0 0.1 0.04 0.002 a a b\n"
                                      "#cylinder: 0.1 0.05 0 0.1 0.05 0.002 0.011 metal n\n"
                                      "#cylinder: 0.02 0.05 0 0.1 0.05 0 0.0026 a\n"
                                      "#sphere: 0.1 0.05 0.004 0.005 free_space\n"
                                      "#cylindrical_sector: z 0.1 0.04 0 0.002 0.02 330 60 a\n"
                                      "#triangle: 0 0 0 0.1 0 0 0 0.05 0 0.002 b\n"
                                      "#plate: 0.04 0.05 0 0.08 0.05 0.002 a\n")
                                 .config.text;
  for (const char* shape : {"rectangle, x: [0.02, 0.1], y: [0.022, 0.04], material: b",
                            "circle, center: [0.1, 0.05], radius: 0.011, material: pec",
                            "[[0.02, 0.0476], [0.1, 0.0476], [0.1, 0.0524], [0.02, 0.0524]], material: a",
                            "circle, center: [0.1, 0.05], radius: 0.004, material: vacuum",
                            "ring, center: [0.1, 0.04], radius: [0, 0.02], angles: [330, 390]",
                            "[[0, 0], [0.1, 0], [0, 0.05]], material: b", "x: [0.039, 0.081], y: [0.049, 0.051]"}) {
    EXPECT_THAT(config, HasSubstr(shape));
  }
}

TEST(Gprmax, MovesSourcesAndAllReceiversAsOneSweep) {
  const std::string text = kFrame + "#rx_array: 0.04 0.04 0 0.06 0.05 0 0.02 0.01 0\n" + kRadar +
                           "#src_steps: 0.004 0 0\n#rx_steps: 0.002 0.002 0\n";
  const Config config = Config::parse(imported(text, 6).config.text, "model.yaml");
  ASSERT_EQ(config.sweep()->size(), 6);
  const Model last = config.sweep()->point(5).model();
  EXPECT_DOUBLE_EQ(last.sources[0].place.x->low, 0.07);
  ASSERT_EQ(last.monitors.size(), 5);
  EXPECT_DOUBLE_EQ(last.monitors[0].place.x->low, 0.08);  // #rx is numbered before #rx_array
  EXPECT_EQ(last.monitors[2].name, "rx3");
  EXPECT_DOUBLE_EQ(last.monitors[2].place.x->low, 0.05);
  EXPECT_DOUBLE_EQ(last.monitors[2].place.y->low, 0.06);
  EXPECT_THAT([&] { imported(text, 50); }, ThrowsMessage<ConfigError>(HasSubstr("out of the domain within 50 traces")));
}

TEST(Gprmax, JoinsEvenSnapshotsIntoOneMonitor) {
  const std::string area = "#snapshot: 0 0 0 0.2 0.1 0.002 0.002 0.002 0.002 ";
  const Model even = model_of(kFrame + kRadar + area + "1e-9 a.1\n" + area + "1.5e-9 a.2\n" + area + "2e-9 a.3\n");
  ASSERT_EQ(even.monitors.size(), 2);
  EXPECT_EQ(even.monitors[1].name, "a_1");
  EXPECT_EQ(even.monitors[1].kind.as<SnapshotSpec>().every, Every(0.5e-9));
  EXPECT_EQ(model_of(kFrame + kRadar + area + "1e-9 rx1\n" + area + "1.7e-9 grid\n").monitors.size(), 3);
}

TEST(Gprmax, ReadsAFileAsPeopleSaveIt) {
  const std::string clean = imported(kFrame + kRadar).config.text;
  EXPECT_EQ(
      imported("A survey\r\n## a: note\r\n# of mine\r\n\r\n#Domain:0.2\t0.1  2E-3 \r\n#DX_DY_DZ: .002 .002 .002\r\n"
               "#time_window: 3e-9\r\n#include_file: my radar.in",
               1, {{"my radar.in", kRadar}})
          .config.text,
      clean);
  EXPECT_THAT(imported(kFrame + " #box: 0 0 0 1 1 1 pec\n").notes, testing::ElementsAre(HasSubstr("model.in:4: #box")));
}

TEST(Gprmax, DrawsAFractalBoxWithItsSoilRoughnessAndWater) {
  const std::string text = kFrame + kRadar + kBox +
                           "#add_surface_roughness: 0 0.04 0 0.1 0.04 0.002 1.2 1 1 0.03 0.044 b 7\n"
                           "#add_surface_water: 0 0.04 0 0.1 0.04 0.002 0.036 b\n"
                           "#cylinder: 0.1 0.03 0 0.1 0.03 0.002 0.004 pec\n";
  EXPECT_THAT(imported(text).notes, testing::Contains(HasSubstr("the realisation differs")));
  const Model model = model_of(text);
  ASSERT_EQ(model.geometry.size(), 3);
  EXPECT_EQ(std::get<Rectangle>(model.geometry[0].shape).place, (Place{Interval{0, 0.1}, Interval{0.03, 0.036}}));
  EXPECT_NEAR(model.materials[model.geometry[0].material].permittivity_at(1e6).real(), 80.1, 1e-3);
  const Roughness top{.range = Interval{-0.01, 0.004},
                      .along = Interval{0, 0.1},
                      .fractal = {.exponent = 2.4, .scales = {0.008, 0.075}, .seed = 7}};
  EXPECT_EQ(std::get<RoughRectangle>(model.geometry[1].shape),
            (RoughRectangle{{Interval{0, 0.2}, Interval{0, 0.04}}, {std::nullopt, std::nullopt, std::nullopt, top}}));
  const Soil soil = *model.materials[model.geometry[1].material].soil;
  EXPECT_EQ(std::tie(soil.sand, soil.clay, soil.bulk_density, soil.levels), std::tuple(0.5, 0.4, 1.6, 20));
  EXPECT_EQ(soil.water, (Interval{0.01, 0.25}));
  EXPECT_EQ(soil.weights, (std::array{3.0, 1.0}));
  EXPECT_EQ(soil.fractal.exponent, 3);
  EXPECT_EQ(soil.fractal.seed, 42);
  EXPECT_EQ(model.geometry[2].material, kPec);
}

TEST(Gprmax, LeavesOutRoughnessThatDoesNothingToItsOneLayer) {
  const std::string text = kFrame + kRadar + kBox + "#add_surface_roughness: 0 0 0 0.2 0.04 0 2 1 1 -0.001 0.001 b\n";
  EXPECT_THAT(imported(text).notes, testing::Contains(HasSubstr("#add_surface_roughness: left out")));
  EXPECT_TRUE(std::holds_alternative<Rectangle>(model_of(text).geometry[0].shape));
}

TEST(Gprmax, RefusesByNameAndLine) {
  for (const auto& [line, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"#python:\nprint(1)\n#end_python:", "#python: embedded Python"},
           {"#fractal_box: 0 0 0 1 1 1", "#fractal_box: expected two corners"},
           {"#add_grass: 0 0.1 0 0.2 0.1 0.002 1.5 0.1 0.2 10 b", "#add_grass: in 2D each blade"},
           {"#add_surface_water: 0 0.1 0 0.2 0.1 0.002 0.1 b", "#add_surface_water: no #fractal_box \"b\""},
           {"#add_surface_water: 0 0.04 0 0.2 0.04 0.002 0.04 b\n" + kBox, "#add_surface_water: it needs"},
           {"#add_surface_roughness: 0 0.03 0 0.2 0.03 0.002 1.5 1 1 0.02 0.04 b\n" + kBox,
            "#add_surface_roughness: its corners must lie on one face"},
           {"#add_surface_roughness: 0 0 0 0.2 0.04 0 1.5 1 1 0 0.002 b\n" + kBox,
            "#add_surface_roughness: it lies on a face across z"},
           {"#voltage_source: z 0.1 0.05 0 0 w 0 1e-9", "#voltage_source: a hard source"},
           {"#voltage_source: z 0.1 0.05 0 0 w\n#pml_cells: 0\n" + kRadar, "#voltage_source: with under 50 ohms"},
           {"#transmission_line: z 0 0 0 50 w", "#transmission_line:"},
           {"#cylnder: 1", "#cylnder: unknown command; did you mean \"cylinder\"?"},
           {"#box 0 0 0", "#box 0 0 0: a command needs a colon"},
           {"#box: 0 0 0 0,1 0.1 0.002 pec", "#box: \"0,1\" is not a number"},
           {"#box: 0 0 0 0.1 0.1 0 pec", "#box: it does not fill"},
           {"#box: 0 0 0 0.1 0.1 0.002 sand", "#box: no material \"sand\""},
           {"#material: 2 0 1 5 m\n#box: 0 0 0 0.1 0.1 0.002 m", "#material: magnetic loss"},
           {"#hertzian_dipole: x 0.05 0.05 0 w", "#hertzian_dipole: in this 2D model it must point along z"},
           {"#rx: 0.05 0.05 0 name Iz", "#rx: the output \"Iz\""},
           {"#rx: 0.5 0.05 0", "#rx: it lies outside"},
           {"#domain: 1 1 1", "#domain: already given at model.in:1"},
           {"#add_dispersion_debye: 1e30 1 1 m", "#add_dispersion_debye: expected the number of poles"},
           {"#include_file: model.in", "#include_file: \"model.in\" includes itself"},
           {"#include_file: absent.in", "#include_file: no such file"},
       }) {
    EXPECT_THAT([&] { imported(kFrame + line, 1, {{"model.in", kFrame}}); },
                ThrowsMessage<ConfigError>(HasSubstr("model.in:4: " + cause)));
  }
  EXPECT_THAT([] { imported("#domain: 1 1 1\n#dx_dy_dz: 0.1 0.1 0.1\n"); },
              ThrowsMessage<ConfigError>(HasSubstr("model.in:1: #domain: the model is 3D")));
}

TEST(Gprmax, LimitsIncludesThatMultiply) {
  std::map<std::string, std::string> files{{"0", ""}};
  for (int level = 1; level <= 20; ++level) {
    const std::string line = "#include_file: " + std::to_string(level - 1) + "\n";
    files[std::to_string(level)] = line + line;
  }
  EXPECT_THAT([&] { imported(files["12"], 1, files); }, ThrowsMessage<ConfigError>(HasSubstr("limit of 1000 files")));
  EXPECT_THAT([&] { imported(files["20"], 1, files); }, ThrowsMessage<ConfigError>(HasSubstr("limit of 16")));
}

TEST(Gprmax, ReplacesNeitherAnEditedConfigNorItsModel) {
  const ScratchFolder folder;
  const std::filesystem::path model = folder.write("a.in", kFrame);
  const std::filesystem::path config = folder.path() / "a.yaml";
  save(import_model(kFrame, {model, config}), false);
  save(import_model(kFrame + kRadar, {model, config}), false);
  const std::string edited = read_from_disk(config) + "# mine\n";
  EXPECT_THAT(edited, HasSubstr("rx1"));
  EXPECT_THROW(save(import_model(kFrame, {model, folder.write("a.yaml", edited)}), false), ConfigError);
  EXPECT_EQ(read_from_disk(config), edited);
  EXPECT_THROW(save(import_model(kFrame, {model, model}), true), ConfigError);
  EXPECT_EQ(read_from_disk(model), kFrame);
}

}  // namespace
}  // namespace wavetile::gprmax
