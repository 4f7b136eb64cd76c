// Writes the mixing model as a conductivity and a Debye pole with water's relaxation time, as gprMax does. That form
// has the model's loss exactly. Its static permittivity is the model's real part at 1.3 GHz.
#include "solver/ground/peplinski.h"

#include <algorithm>
#include <cmath>

namespace wavetile {

Material peplinski_material(const Soil& soil, Interval band, DebyePole relaxation) {
  constexpr double kPower = 0.65;
  const double sand = soil.sand, clay = soil.clay, water = soil.water.middle();
  const double packing = soil.bulk_density / soil.particle_density;
  const double grains = std::pow(1.01 + 0.44 * soil.particle_density, 2) - 0.062;
  const double free_water = kWaterLimit + relaxation.susceptibility(kLowSoilBand.high).real();
  const double held = std::pow(water, 1.2748 - 0.519 * sand - 0.152 * clay) * std::pow(free_water, kPower);
  const double mixed = std::pow(1 + packing * (std::pow(grains, kPower) - 1) + held - water, 1 / kPower);
  const bool is_low = band == kLowSoilBand;
  const double permittivity = is_low ? 1.15 * mixed - 0.68 : mixed;
  if (water == 0) return {.permittivity = permittivity};

  // The fitted conductivity turns negative for loose sand, which would be gain.
  const double conductivity = is_low ? 0.0467 + 0.2204 * soil.bulk_density - 0.411 * sand + 0.6614 * clay
                                     : -1.645 + 1.939 * soil.bulk_density - 2.25622 * sand + 1.594 * clay;
  const double lossy_share = std::pow(water, (1.33797 - 0.603 * sand - 0.166 * clay) / kPower);
  const DebyePole pole{lossy_share * relaxation.delta, relaxation.tau};
  return {.permittivity = permittivity - pole.delta,
          .conductivity = lossy_share * std::max(conductivity, 0.0) * (1 - packing) / water,
          .debye = {pole}};
}

}  // namespace wavetile
