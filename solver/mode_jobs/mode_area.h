// The area of a resonance: ∫ w dA / max w, where w = Re ∂(ωε)/∂ω |E|² is the electric energy density of a dispersive
// medium.
#pragma once

#include <complex>
#include <span>
#include <vector>

#include "solver/materials/scene.h"

namespace wavetile {

// `z_fields` has each mode's z field on `cells`, row by row. The areas are in m², and do not depend on `threads`.
std::vector<double> mode_areas(const Scene& scene, const Rect& cells, std::span<const std::complex<float>> z_fields,
                               std::span<const double> frequencies, int threads);

}  // namespace wavetile
