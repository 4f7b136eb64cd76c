// Words each soil's permittivity and speed, and each rough side's heights.
#include "solver/ground/ground_report.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/ground/peplinski.h"
#include "solver/ground/rough_outline.h"
#include "solver/model/bands.h"
#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

std::string describe_soil(const Model& model, const Material& material, double frequency) {
  const Complex permittivity = material.permittivity_at(frequency), index = std::sqrt(permittivity);
  constexpr double kDecibelsInANeper = 8.685889638;
  std::string text = fmt::format("materials.{}: at {}, permittivity {:.4g}", material.name,
                                 with_si_prefix(frequency, "Hz"), permittivity.real());
  if (!material.levels.empty()) {
    text +=
        fmt::format(" ({:.3g} to {:.3g})", model.materials[material.levels.front()].permittivity_at(frequency).real(),
                    model.materials[material.levels.back()].permittivity_at(frequency).real());
  }
  return text + fmt::format(", speed {:.3g} m/ns and loss {:.3g} dB/m", 1e-9 * kLightSpeed / index.real(),
                            kDecibelsInANeper * kTwoPi * frequency / kLightSpeed * index.imag());
}

void warn_of_soil(const Material& material, const std::optional<Interval>& band, std::vector<std::string>& warnings) {
  constexpr double kRoundedWater = 0.01;
  const Soil& soil = *material.soil;
  if (const double pores = 1 - soil.bulk_density / soil.particle_density; soil.water.high > pores + kRoundedWater) {
    warnings.push_back(
        fmt::format("The soil {} holds up to {:.3g} of water, but its densities leave pores for only "
                    "{:.3g}; lower its water or its bulk_density.",
                    material.name, soil.water.high, pores));
  }
  if (band && (band->high < kLowSoilBand.low || band->low > kLowSoilBand.high)) {
    warnings.push_back(
        fmt::format("The model of the soil {} was fitted from 0.3 to 1.3 GHz, and is extrapolated to "
                    "this run's {} to {}.",
                    material.name, with_si_prefix(band->low, "Hz"), with_si_prefix(band->high, "Hz")));
  }
}

std::string describe_profile(const Model& model, const std::vector<Point>& profile) {
  double sum = 0, squares = 0;
  for (const Point vertex : profile) {
    sum += vertex.y;
    squares += vertex.y * vertex.y;
  }
  const auto count = static_cast<double>(profile.size());
  const auto [lowest, highest] = std::ranges::minmax(profile, {}, &Point::y);
  return fmt::format("departs from its line by {} to {}, with a mean of {} and an rms of {}",
                     length_text(model, lowest.y, 3), length_text(model, highest.y, 3),
                     length_text(model, sum / count, 2), length_text(model, std::sqrt(squares / count), 3));
}

}  // namespace

void report_ground(const Model& model, const Grid& grid, std::vector<std::string>& notes,
                   std::vector<std::string>& warnings) {
  const std::optional<Interval> band = asked_band(model);
  for (const int index : materials_in_use(model)) {
    const Material& material = model.materials[index];
    if (!material.soil) continue;
    notes.push_back(describe_soil(model, material, band.value_or(kLowSoilBand).middle()));
    warn_of_soil(material, band, warnings);
  }
  constexpr int kMostSidesNoted = 16;
  int noted = 0;
  for (std::size_t index = 0; index < model.geometry.size(); ++index) {
    const auto* rectangle = std::get_if<RoughRectangle>(&model.geometry[index].shape);
    for (int side = 0; rectangle != nullptr && side < std::ssize(kSideNames); ++side) {
      if (!rectangle->sides.at(side) || noted == kMostSidesNoted) continue;
      ++noted;
      notes.push_back(fmt::format("geometry.{}.{}: {}", index, kSideNames.at(side),
                                  describe_profile(model, rough_profile(*rectangle, side, grid))));
    }
  }
}

}  // namespace wavetile
