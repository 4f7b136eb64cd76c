// Assembles the library. Each entry is a table or a model over a wide band, from which a run fits the few poles that
// its own band needs. docs/materials.md has the sources.
#include "solver/fitting/library.h"

#include <algorithm>
#include <cmath>

#include "solver/fitting/library_sets.h"
#include "solver/ground/peplinski.h"

namespace wavetile {
namespace {

// Sellmeier's formula n² = 1 + Σ B λ² / (λ² - L²), from pairs of B and L, with L in µm.
Material sellmeier(std::initializer_list<std::pair<double, double>> terms) {
  Material material;
  for (const auto& [strength, wavelength] : terms)
    material.lorentz.push_back({strength, 1e6 * kLightSpeed / wavelength, 0});
  return material;
}

// The n of a formula that has no loss, with the k of a table. Beyond the table's rows k is negligible.
DataSet with_loss(const DataSet& formula, const DataSet& table) {
  const auto n = [=](double frequency) { return std::sqrt(formula.permittivity(frequency)).real(); };
  const auto k = [=](double frequency) {
    return frequency > table.band.high ? 0 : std::sqrt(table.permittivity(frequency)).imag();
  };
  return {formula.band, permittivity_of(n, k), table.rows, formula.source + ", with k from " + table.source};
}

// The part of a formula's band that lies above the table of its loss, where it has none.
DataSet clear_part(DataSet formula, const DataSet& table) {
  formula.band.low = table.band.high;
  return formula;
}

std::vector<DataSet> silicon_sets() {
  const DataSet table = silicon_table(), infrared = with_loss(infrared_silicon(), silicon_loss());
  DataSet whole{
      {infrared.band.low, table.band.high},
      [=](double frequency) { return (frequency < table.band.low ? infrared : table).permittivity(frequency); },
      infrared.rows,
      table.source + ", and past its end " + infrared.source};
  whole.rows.insert(whole.rows.end(), table.rows.begin(), table.rows.end());
  return {clear_part(infrared_silicon(), silicon_loss()), table, infrared, whole};
}

// The Debye pole of fresh water at 25 °C.
constexpr DebyePole kWaterRelaxation{73.339, 8.0994e-12};

std::vector<DataSet> soil_sets(double sand, double clay, double water) {
  const auto set_for = [&](Interval band) {
    return model_set(peplinski_material({.sand = sand, .clay = clay, .water = {water, water}}, band, kWaterRelaxation),
                     band, "Peplinski's model");
  };
  return {set_for(kLowSoilBand), set_for(kHighSoilBand)};
}

LibraryEntry entry_of(std::string name, std::vector<std::string> other_names, std::vector<DataSet> sets,
                      std::vector<DataSet> format_1_sets = {}) {
  return {std::move(other_names),
          std::make_shared<Measurement>(Measurement{
              .library_name = std::move(name), .sets = std::move(sets), .format_1_sets = std::move(format_1_sets)})};
}

std::vector<LibraryEntry> make_library() {
  const Material silica = sellmeier({{0.6961663, 0.0684043}, {0.4079426, 0.1162414}, {0.8974794, 9.896161}});
  const Material nitride = sellmeier({{3.0249, 0.1353406}, {40314, 1239.842}});
  const Material optical_water = sellmeier({{0.5684027565, std::sqrt(5.101829712e-3)},
                                            {0.1726177391, std::sqrt(1.821153936e-2)},
                                            {2.086189578e-2, std::sqrt(2.620722293e-2)},
                                            {0.1130748688, std::sqrt(10.69792721)}});
  const DataSet clear_silica = model_set(silica, micrometres(0.21, 6.7), "Malitson 1965");
  const DataSet clear_water = model_set(optical_water, micrometres(0.182, 1.129), "Daimon and Masumura 2007");
  const DataSet radio_water = model_set({.permittivity = kWaterLimit, .debye = {kWaterRelaxation}}, {1e6, 80e9},
                                        "one Debye pole, fresh water at 25 °C");
  const Material clay_loam{
      .permittivity = 5.706, .conductivity = 3.022e-3, .debye = {{2.219, 3.1e-9}, {0.958, 1.1e-10}}};
  return {
      entry_of("gold", {"Au"}, {gold_table()}, gold_models()),
      entry_of("silver", {"Ag"}, {silver_table()}, silver_models()),
      entry_of("aluminium", {"aluminum", "Al"}, {aluminium_table()}, aluminium_models()),
      entry_of("copper", {"Cu"}, {copper_table()}, copper_models()),
      entry_of("silicon", {"Si"}, silicon_sets(), silicon_models()),
      entry_of("silica", {"SiO2", "fused_silica"},
               {clear_part(clear_silica, silica_loss()), with_loss(clear_silica, silica_loss())}, {clear_silica}),
      entry_of("silicon_nitride", {"Si3N4"}, {model_set(nitride, micrometres(0.31, 5.504), "Luke et al. 2015")}),
      entry_of("water", {"H2O"}, {with_loss(clear_water, water_table()), water_table(), radio_water},
               {clear_water, radio_water}),
      entry_of("dry_sandy_soil", {}, soil_sets(0.8, 0.05, 0.05)),
      entry_of("wet_sandy_soil", {}, soil_sets(0.8, 0.05, 0.25)),
      entry_of("dry_loam", {}, soil_sets(0.4, 0.2, 0.05)),
      entry_of("wet_loam", {}, soil_sets(0.4, 0.2, 0.25)),
      entry_of("dry_clay_soil", {}, soil_sets(0.1, 0.5, 0.05)),
      entry_of("wet_clay_soil", {}, soil_sets(0.1, 0.5, 0.25)),
      entry_of("clay_loam", {}, {model_set(clay_loam, {20e6, 2.2e9}, "Puerto Rico clay loam with 10% water")}),
  };
}

}  // namespace

DataSet infrared_silicon() {
  return model_set({.permittivity = 1.01205, .lorentz = {{0.740133, 1.86723e12, 0}, {10.6617, 9.9908e14, 0}}},
                   micrometres(1.2, 11.04), "a model within 0.027% of Green 2008, Salzberg and Villa 1957");
}

const std::vector<LibraryEntry>& material_library() {
  static const std::vector<LibraryEntry> kLibrary = make_library();
  return kLibrary;
}

}  // namespace wavetile
