// Tests the reading of measured refractive indices, and the fitting of poles to them.
#include <gmock/gmock.h>
#include <spdlog/fmt/fmt.h>

#include <cmath>
#include <random>

#include "io/config/config.h"
#include "io/optical/index_file.h"
#include "io/text/text.h"
#include "solver/fitting/library.h"
#include "solver/fitting/poles/pole_fit.h"
#include "solver/model/bands.h"
#include "solver/validation/resolve.h"
#include "tests/support/scratch_folder.h"

namespace wavetile {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

double hertz(double micrometres) { return kLightSpeed / (micrometres * 1e-6); }

Complex index_in(const std::string& text, double micrometres, const std::string& file = "data.csv") {
  return std::sqrt(parse_index_file(text, file, LengthUnit::kNm).permittivity(hertz(micrometres)));
}

PermittivitySamples sampled(const Material& material, Interval band) {
  PermittivitySamples samples;
  for (int i = 0; i <= 40; ++i) {
    samples.frequencies.push_back(band.low * std::pow(band.high / band.low, i / 40.0));
    samples.shares.push_back(1);
    samples.values.push_back(material.permittivity_at(samples.frequencies.back()));
  }
  return samples;
}

// With a slab of `material` and a monitor at `frequencies`.
Model resolved_with(const std::string& material, const std::string& frequencies, const std::string& more = "") {
  Model model = Config::parse("domain: {x: [0, 1 um], y: [0, 1 um], background: m}\nmaterials: {m: " + material +
                                  "}\nmonitors: {at: {type: dft, frequencies: " + frequencies + "}}\n" + more,
                              "job.yaml")
                    .model();
  resolve(model);
  return model;
}

TEST(IndexTable, GivesTheSameHoweverItIsSaved) {
  for (const char* text : {
           "wavelength (um),n,k\n0.5,1.5,0.25\n0.6,2,0.5\n",
           "# Wavelength (um) k n\n0.5 0.25 1.5\n0.6 0.5 2\n",
           "Gold on glass\n500 1.5 0.25\n600 2 0.5\n",
           "500 1.5 0.25\n600 2 0.5\n",
           "My film\r\n\r\nWavelength [nm];N;K\r\n600;2;0,5\r\n500;1,5;0,25\r\n",
           "k\tn\tlambda_µm\n0.25\t1.5\t0.5\n0.5\t2\t0.6\n",
           "wl,n\n0.5,1.5\n0.6,2\n\nwl,k\n0.4,0\n0.5,0.25\n0.7,1\n",
           "Energy (eV),n,k\n2,2,0.5\n2.479683969,1.5,0.25\n3,1,0\n",
           "wavenumber (cm-1),n,k\n10000,2,0.5\n20000,1.5,0.25\n",
           "wavelength (nm),eps1,eps2\n500,2.1875,0.75\n600,3.75,2\n",
           "wavelength (nm),alpha (1/cm),n,k\n500,62832,1.5,0.25\n600,104720,2,0.5\n",
           "Wavelength (Å),n,k\n5000,1.5,0.25\n6000,2,0.5\n",
           "Permittivity study\neV\nNK\n2\t2\t0.5\n2.479683969\t1.5\t0.25\n",
           "Film\nAngstroms\nE1E2\n5000\t2.1875\t0.75\n6000\t3.75\t2\n",
           "# Relative permittivity\nnm,real,imaginary\n500,2.1875,0.75\n600,3.75,2\n",
           "nm,dielectric (real),dielectric (imaginary)\n500,2.1875,0.75\n600,3.75,2\n",
           "wavelength (nm),n (SiO2 at 100 C),k_avg [1]\n500,1.5,0.25\n600,2,0.5\n",
           "wavenumber (1/cm),n_x,k_x\n10000,2,0.5\n20000,1.5,0.25\n",
           "My dielectric film\n500 1.5 0.25\n600 2 0.5\n",
       }) {
    EXPECT_LT(std::abs(index_in(text, 0.5) - Complex(1.5, 0.25)), 1e-7) << text;
  }
}

TEST(IndexTable, NamesWhatIsAmbiguousOrUnphysical) {
  for (const auto& [text, cause] : std::initializer_list<std::pair<std::string, std::string>>{
           {"nm,n,k\n500,1.5,-0.25\n600,2,-0.01\n", "data.csv:2: -0.25 as k means gain"},
           {"nm,n,k\n500,1.5,-3e-6\n600,2,-1e-6\n700,2,0\n", "data.csv:2: -3e-06 as k means gain"},
           {"The dielectric function of my film\n500,2,1\n600,3,1\n", "may be a permittivity"},
           {"500,-5,1\n600,-9,1\n", "data.csv:2: -9 is no refractive index"},
           {"energy,n,k\n1,2,0\n2,2,0\n", "needs its unit"},
           {"1,2,3,4\n2,2,3,4\n", "which column is which"},
           {"nm,psi,delta\n500,20,30\n600,21,31\n", "which column is which"},
           {"nm,k\n500,1\n600,1\n", "no refractive index n"},
           {"0,1,1\n600,1,1\n", "data.csv:1: a wavelength or frequency must be above 0"},
           {"DATA:\n  - type: formula 12\n", "data.csv:2: the type \"formula 12\""},
           {"DATA:\n  - type: formula 1\n    coefficients: 0 1 0.1\n", "no `wavelength_range`"},
           {"DATA:\n  - type: tabulated nk\n    data: |\n      0.5 1 1\n      0.6 1 1\n      0.7 1", "data.csv:6:"},
       }) {
    EXPECT_THAT([&] { index_in(text, 0.5); }, ThrowsMessage<TextError>(HasSubstr(cause))) << text;
  }
}

TEST(IndexTable, RefusesAHeadingThatChangesTheValues) {
  const auto table = [](const std::string& header) { return header + "\n500,2,10\n600,2,10\n"; };
  EXPECT_THAT([&] { index_in(table("nm,n,k (x1e-3)"), 0.5); }, ThrowsMessage<TextError>(HasSubstr("factor \"x1e-3\"")));
  for (const char* header :
       {"nm,n,k x 1000", "nm,n,k * 1e3", "nm,n,k (10^-3)", "nm,n,k (×10⁻³)", "nm,n,1000 k", "nm,n,k/1000",
        "nm,n,k [E-3]", "nm,n,k (%)", "nm,n,k (ppm)", "nm,n,log10(k)", "nm,n,k (1/cm)", "nm,n-1,k",
        "nm,eps1,eps2 (x100)", "wavelength x10 (nm),n,k", "wavenumber (1000 cm-1),n,k"}) {
    EXPECT_THAT([&] { index_in(table(header), 0.5); }, ThrowsMessage<TextError>(HasSubstr("the heading"))) << header;
  }
  EXPECT_NO_THROW(parse_index_file(table("nm,n,k (x1e-3)"), "data.csv", LengthUnit::kNm, 1));
}

TEST(IndexTable, IsReadInFormat1ByItsHeaderAlone) {
  const DataSet set = parse_index_file("Film\neV\nE1E2\n500\t2\t1\n600\t2\t1\n", "data.csv", LengthUnit::kNm, 1);
  EXPECT_EQ(set.permittivity(hertz(0.55)), Complex(3, 4));
  EXPECT_DOUBLE_EQ(set.band.high, hertz(0.5));
}

TEST(DatabaseFile, HasAllNineFormulas) {
  const std::vector<std::pair<std::string, double>> at_two_micrometres{
      {"1 3 1", std::sqrt(1 + 1 + 3 * 4 / 3.0)},
      {"1 3 2", std::sqrt(1 + 1 + 3 * 4 / 2.0)},
      {"2 1 2 4 -2", std::sqrt(2 + 4 + 1.0)},
      {"1 3 2 0.5 1 1 0 2 1 0.5 3", std::sqrt(1 + 3 * 4 / 3.5 + 1 / 2.0 + 0.5 * 8)},
      {"1.5 0.4 -2", 1.6},
      {"0.1 1 2.25", 1.6},
      {"1 3.972 0 0.1 0.01 0.001", 1 + 1 + 0.4 + 0.16 + 0.064},
      {"0.1 0.1 2 0.05", 2},
      {"2 3 1 4 1 1", std::sqrt(2 + 1 + 2.0)},
  };
  int formula = 0;
  for (const auto& [coefficients, index] : at_two_micrometres) {
    const std::string text = fmt::format(
        "DATA:\n  - type: formula {}\n    wavelength_range: 1.8 3\n    coefficients: {}\n"
        "  - type: tabulated k\n    data: |\n      1 0.1\n      4 0.4\n",
        ++formula, coefficients);
    EXPECT_LT(std::abs(index_in(text, 2, "data.yml") - Complex(index, 0.2)), 1e-12) << text;
  }
}

TEST(PoleFit, RecoversTheKindAndNumberOfPolesThatMadeTheData) {
  const Material metal{.permittivity = 4, .drude = {{2e15, 2e13}}, .lorentz = {{1.5, 6e14, 9e13}}};
  const Material soil{.permittivity = 4, .conductivity = 0.01, .debye = {{6, 3e-10}}};
  const Material glass{.permittivity = 1.2, .lorentz = {{1, 3e15, 0}}};
  for (const auto& [truth, band] : std::initializer_list<std::pair<Material, Interval>>{
           {metal, {3e14, 8e14}}, {soil, {1e8, 2e9}}, {glass, {3e14, 8e14}}, {{.permittivity = 2}, {1e9, 2e9}}}) {
    const Material fit = fit_poles(sampled(truth, band), 1e-4, kFormat);
    EXPECT_NEAR(fit.permittivity, truth.permittivity, 0.05);
    EXPECT_EQ(fit.lorentz.size(), truth.lorentz.size());
    EXPECT_EQ(fit.debye.size() + fit.drude.size(), truth.debye.size() + truth.drude.size());
    EXPECT_LT(rms_error(fit, sampled(truth, {band.low * 1.01, band.high * 0.98})), 2e-4);
  }
}

TEST(PoleFit, IsPassiveWhateverTheData) {
  std::mt19937 random(7);
  std::uniform_real_distribution<double> value(-10, 10);
  for (int trial = 0; trial < 4; ++trial) {
    PermittivitySamples samples = sampled({}, {1e14, 3e14});
    for (Complex& sample : samples.values) sample = {value(random) + 4 * (trial - 2), value(random)};
    const Material fit = fit_poles(samples, std::nullopt, kFormat);
    EXPECT_GE(fit.permittivity, 1);
    for (const Complex permittivity : sampled(fit, {1e11, 1e17}).values) EXPECT_GE(permittivity.imag(), 0);
  }
}

TEST(MeasuredMaterial, ResolvesToAConfigThatGivesTheSamePoles) {
  for (const char* frequencies : {"[500 nm, 777 nm]", "633 nm"}) {
    const Model first = resolved_with("{library: gold}", frequencies, "sources: [{type: current, x: 0, y: 0}]");
    Model second = Config::parse(to_yaml(first), "again.yaml").model();
    resolve(second);
    EXPECT_EQ(to_yaml(second), to_yaml(first));
    EXPECT_EQ(second.materials[2].permittivity_at(5e14), first.materials[2].permittivity_at(5e14));
  }
}

TEST(MeasuredMaterial, IsRefusedOutsideItsDataOrWhereNoPolesFit) {
  const ScratchFolder folder;
  const std::string file = folder.write("odd.csv", "nm,n,k\n400,1,0\n450,4,0\n500,1,0\n600,4,0\n700,1,0\n").string();
  EXPECT_THAT([&] { resolved_with("{file: " + file + "}", "[500 nm, 800 nm]"); },
              ThrowsMessage<InputError>(HasSubstr("asks for 500 nm to 800 nm, but the data cover 400 nm to 700 nm")));
  EXPECT_THAT([&] { resolved_with("{file: " + file + "}", "[400 nm, 700 nm]"); },
              ThrowsMessage<InputError>(HasSubstr("passive poles miss these data")));
  EXPECT_THAT([&] { resolved_with("{file: " + file + ", index: 2}", "500 nm"); },
              ThrowsMessage<ConfigError>(HasSubstr("give file or index, not both")));
}

TEST(MeasuredMaterial, IsRefusedForARowWithGainOnlyWhereTheRunComesNearIt) {
  const ScratchFolder folder;
  const std::string far = folder.write("far.csv", "nm,n,k\n500,2,0.01\n600,2,0.01\n700,2,0.01\n800,2,-0.1\n").string();
  const Material fit = resolved_with("{file: " + far + "}", "[500 nm, 700 nm]").materials[2];
  EXPECT_NEAR(std::sqrt(fit.permittivity_at(hertz(0.7))).imag(), 0.01, 3e-4);
  EXPECT_THAT([&] { resolved_with("{file: " + far + "}", "[500 nm, 710 nm]"); },
              ThrowsMessage<InputError>(HasSubstr("far.csv:5: -0.1 as k means gain")));
  const std::string stray = folder.write("stray.csv", "nm,n,k\n500,2,-0\n600,2,-0\n700,2,-4e-6\n").string();
  EXPECT_EQ(resolved_with("{file: " + stray + "}", "[500 nm, 700 nm]").materials[2].permittivity_at(5e14).imag(), 0);
}

TEST(MeasuredMaterial, HasTheSamePolesThroughoutItsOwnBand) {
  const std::string gold = "{library: gold, band: [600 nm, 900 nm]}";
  EXPECT_EQ(resolved_with(gold, "650 nm").materials[2].permittivity_at(4e14),
            resolved_with(gold, "[700 nm, 800 nm]").materials[2].permittivity_at(4e14));
}

TEST(MeasuredMaterial, KeepsTheDispersionOfAGlassAndAddsNoLoss) {
  const Material silica = resolved_with("{library: silica}", "[1.5 um, 1.6 um]").materials[2];
  const auto index = [&](double micrometres) { return std::sqrt(silica.permittivity_at(hertz(micrometres))); };
  EXPECT_NEAR(index(1.55).real(), 1.44402, 5e-5);
  EXPECT_NEAR((index(1.55) - 1.55 * (index(1.56) - index(1.54)) / 0.02).real(), 1.4626, 2e-3);  // the group index
  EXPECT_EQ(index(1.55).imag(), 0);
}

TEST(MeasuredMaterial, IsOneLosslessDrudePoleOnlyOverANarrowBand) {
  const Material silicon = resolved_with("{library: silicon}", "[1.5 um, 1.6 um]").materials[2];
  ASSERT_EQ(silicon.pole_count(), 1);
  EXPECT_EQ(silicon.drude.at(0).damping, 0);
  const Material close = resolved_with("{library: silicon, tolerance: 1e-6}", "[1.5 um, 1.6 um]").materials[2];
  const auto error = [&](double micrometres) {
    return std::sqrt(silicon.permittivity_at(hertz(micrometres)) / close.permittivity_at(hertz(micrometres))).real() -
           1;
  };
  for (const double micrometres : {1.5, 1.55, 1.6}) EXPECT_NEAR(error(micrometres), 0, 1e-4);
  EXPECT_NEAR(1.55 * (error(1.56) - error(1.54)) / 0.02, 0, 3e-4);  // in the group index
  EXPECT_TRUE(resolved_with("{library: silicon}", "[1.3 um, 1.7 um]").materials[2].drude.empty());
}

TEST(MeasuredMaterial, HasNoPolesIfOneFrequencyIsAskedFor) {
  const Material silicon = resolved_with("{library: silicon}", "600 nm").materials[2];
  EXPECT_EQ(silicon.pole_count(), 0);
  EXPECT_LT(std::abs(std::sqrt(silicon.permittivity_at(hertz(0.6))) - Complex(3.94, 0.02)), 1e-3);
  EXPECT_FALSE(resolved_with("{library: silica}", "1.55 um").materials[2].is_dispersive());
  EXPECT_GT(resolved_with("{library: gold}", "600 nm").materials[2].pole_count(), 0);
}

TEST(Library, HasTheKnownIndices) {
  struct Known {
    std::string name, frequency;
    Complex index;
  };
  for (const auto& [name, frequency, index] : std::initializer_list<Known>{{"Au", "659.5 nm", {0.14, 3.697}},
                                                                           {"silver", "1088 nm", {0.04, 7.795}},
                                                                           {"aluminum", "516.6 nm", {0.873, 6.242}},
                                                                           {"copper", "821.1 nm", {0.26, 5.18}},
                                                                           {"silicon", "600 nm", {3.94, 0.02}},
                                                                           {"Si", "1550 nm", {3.478, 0}},
                                                                           {"silicon nitride", "1550 nm", {1.996, 0}},
                                                                           {"water", "589 nm", {1.333, 0}},
                                                                           {"water", "1 GHz", {8.84, 0.21}}}) {
    const Model model = resolved_with("{library: " + name + "}", frequency);
    const Complex found = std::sqrt(model.materials[2].permittivity_at(monitored_band(model)->low));
    EXPECT_LT(std::abs(found / index - 1.0), index.imag() > 1 ? 0.02 : 0.003) << name << " has " << found;
  }
}

// Each is asked for beside the strongest loss of its material.
TEST(Library, HasThePublishedWeakLosses) {
  struct Known {
    std::string name;
    double beside, micrometres;
    Complex index;
  };
  for (const auto& [name, beside, micrometres, index] :
       std::initializer_list<Known>{{"silicon", 0.3, 1.1, {3.542, 3.0637e-5}},
                                    {"silicon", 0.37, 0.8, {3.675, 5.4113e-3}},
                                    {"silicon", 3, 10, {3.418, 7.4e-5}},
                                    {"silver", 0.3, 0.756, {0.03, 5.242}},
                                    {"gold", 0.4, 0.7045, {0.13, 4.103}},
                                    {"copper", 0.4, 0.7045, {0.21, 4.205}},
                                    {"aluminium", 0.8, 0.20664, {0.12677, 2.3563}},
                                    {"water", 0.5, 0.975, {1.326, 3.48e-6}},
                                    {"water", 1.45, 1.0691, {1.3204, 1.259e-6}},
                                    {"silica", 5.35, 4.003, {1.389, 6.08e-5}}}) {
    const Model model = resolved_with("{library: " + name + "}", fmt::format("[{} um, {} um]", beside, micrometres));
    const Complex found = model.materials[2].permittivity_at(hertz(micrometres)), value = index * index;
    EXPECT_NEAR(found.real() / value.real(), 1, value.real() > 0 ? 0.006 : 0.03) << name << " at " << micrometres;
    EXPECT_NEAR(found.imag() / value.imag(), 1, 0.08) << name << " at " << micrometres;
  }
}

TEST(Library, CanBeFittedOverTheWholeOfEachRange) {
  for (const LibraryEntry& entry : material_library()) {
    for (const DataSet& set : entry.measurement->sets) {
      const std::string& name = entry.measurement->library_name;
      const double middle = std::sqrt(set.band.low * set.band.high);
      const std::string frequencies = fmt::format("[{}, {}, {}]", set.band.low, middle, set.band.high);
      const Material fit = resolved_with("{library: " + name + "}", frequencies).materials[2];
      EXPECT_LT(std::abs(fit.permittivity_at(middle) / set.permittivity(middle) - 1.0), 0.03) << name;
    }
  }
}

}  // namespace
}  // namespace wavetile
