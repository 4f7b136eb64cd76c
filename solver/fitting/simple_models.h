// Models of a measured material that step faster than a general pole, for runs that ask for a narrow band.
#pragma once

#include <optional>

#include "solver/fitting/poles/pole_fit.h"

namespace wavetile {

// The constant ε and conductivity that give `value` at `frequency`. There is none if ε would be under 1, or if the
// model strays far from the samples around that frequency.
std::optional<Material> constant_model(double frequency, Complex value, const PermittivitySamples& samples);

// ε∞ - f_p² / f² through lossless samples, if it follows them closely. It has their index and their group index, yet
// its pole needs no polarization plane, and is the same pole in every material.
std::optional<Material> lossless_drude_model(const PermittivitySamples& samples);

}  // namespace wavetile
