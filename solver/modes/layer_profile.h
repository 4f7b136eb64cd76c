// The grid's plane wave in a stack of flat layers. u and V are the fields of strip.h.
#pragma once

#include <span>
#include <vector>

#include "solver/modes/strip.h"

namespace wavetile {

// In the order that the wave meets the rows: u in each, and V forward on the face before each and after the last.
struct LayerProfile {
  std::vector<Complex> z, flow;
};

// The fields of a wave that enters the first of the `rows` if `sign` is 1, or the last if it is -1, and whose incident
// part is u = 1 there. The media of both end rows go on for ever. `step` is the rows' thickness, and `stepped_along` is
// the wave's stepped_wavenumber() along them.
LayerProfile layer_profile(std::span<const StripCell> rows, int sign, double step, double k0, Complex stepped_along);

}  // namespace wavetile
