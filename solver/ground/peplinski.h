// Soil as a mixture of grains, air and water (Peplinski, Ulaby and Dobson, IEEE Trans. Geosci. Remote Sens. 33, 803,
// 1995). docs/ground.md has the equations.
#pragma once

#include "solver/model/material.h"

namespace wavetile {

// The model was fitted to measurements over each of these bands.
inline constexpr Interval kLowSoilBand{0.3e9, 1.3e9}, kHighSoilBand{1.4e9, 18e9};

// The ε∞ of fresh water, and its Debye pole at 20 °C.
inline constexpr double kWaterLimit = 4.9;
inline constexpr DebyePole kWaterAt20Degrees{75.2, 9.231e-12};

// The ε∞, the conductivity and the one Debye pole of a soil, for the middle of its range of water. `band` is one of the
// two above, and `relaxation` is the water's.
Material peplinski_material(const Soil& soil, Interval band = kLowSoilBand, DebyePole relaxation = kWaterAt20Degrees);

}  // namespace wavetile
