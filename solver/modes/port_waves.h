// The scale, sign and phase that an S-matrix gives to a mode's waves.
#pragma once

#include <array>

#include "solver/modes/guide_port.h"

namespace wavetile {

// +1 or -1: the sign of the z field in the mode's first lobe, at low x or y. Unlike the highest lobe, the first cannot
// pass to another as the frequency or the cell changes.
int sign_of_first_lobe(const Mode& mode);

// The factors that turn a mode's forward and backward amplitudes into the waves of an S-matrix, on a line that is
// `distance` further along the port's direction. `cell` is the grid's step that way.
//
// Those waves belong to a mode with ½ ∫ (E × H) · ds = 1 W/m, with no complex conjugate. That is the product in Lorentz
// reciprocity, so S is symmetric between lossy guides too. Without loss it is the mode's power.
std::array<Complex, 2> port_wave_factors(const GuidePort& port, const Mode& mode, double distance, double cell);

}  // namespace wavetile
