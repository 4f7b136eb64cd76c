// Modes that are followed through a band, against a search at every frequency.
#include "solver/modes/mode_sweep.h"

#include <gtest/gtest.h>

#include <cmath>

namespace wavetile {
namespace {

// A thick, weak guide and a thin, strong one, too far apart to couple much. Between 0.6 and 1.4 times the frequency of
// a unit wavelength their modes cross, and a third is cut off.
Model unequal_guides(Polarization polarization, double conductivity) {
  Model model;
  model.polarization = polarization;
  model.domain = {.x = {0, 0.16}, .y = {-3, 3}, .cell = 0.04};
  for (const auto& [permittivity, y] :
       {std::pair(1.6, Interval{-2, -1.3}), {4.0, Interval{1.6, polarization == Polarization::kEz ? 1.68 : 1.76}}}) {
    model.materials.push_back({.permittivity = permittivity, .conductivity = conductivity});
    model.geometry.push_back({Rectangle{{.y = y}}, static_cast<int>(model.materials.size()) - 1});
  }
  return model;
}

void expect_the_same_modes(const std::vector<Mode>& modes, const std::vector<Mode>& searched) {
  ASSERT_EQ(modes.size(), searched.size());
  for (std::size_t m = 0; m < modes.size(); ++m) {
    EXPECT_LT(std::abs(modes[m].neff - searched[m].neff), 1e-9);
    const Index peak = searched[m].peak;
    EXPECT_LT(std::abs(modes[m].z[peak] / searched[m].z[peak] - 1.0), 1e-6);
  }
}

TEST(ModeSweep, GivesWhatASearchDoesThroughCrossingsAndCutOffs) {
  std::vector<double> frequencies;
  for (int n = 160; n >= 0; --n) frequencies.push_back(kLightSpeed * (0.6 + 0.005 * n));
  for (const auto& [polarization, conductivity] : {std::pair(Polarization::kEz, 1e-4), {Polarization::kHz, 0.0}}) {
    const Model model = unequal_guides(polarization, conductivity);
    const Grid grid = make_grid(model);
    const Medium medium(model, grid);
    const GuidePort port({model, grid, medium}, {true, 0.08, model.domain.y},
                         {.key = "port", .modes = 3, .band = {frequencies.back(), frequencies.front()}});
    std::vector<std::vector<Mode>> swept(frequencies.size());
    for_each_frequency(port, frequencies, 3, 2, [&](Index f, const std::vector<Mode>& modes) { swept[f] = modes; });
    ASSERT_EQ(swept.front().size(), 3);
    ASSERT_EQ(swept.back().size(), 2);
    const auto is_in_thin_guide = [](const Mode& mode) { return 2 * mode.peak > std::ssize(mode.z); };
    ASSERT_NE(is_in_thin_guide(swept.front()[0]), is_in_thin_guide(swept.back()[0]));
    for (std::size_t f = 0; f < frequencies.size(); ++f) expect_the_same_modes(swept[f], port.modes(frequencies[f], 3));
  }
}

}  // namespace
}  // namespace wavetile
