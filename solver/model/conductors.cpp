// Compares a conductor's skin depth, index and transmission with the limits within which a surface impedance holds.
#include "solver/model/conductors.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wavetile {
namespace {

// A surface impedance is exact for a wave that enters along the normal. At other angles it is off by up to 1 / (2
// contrast²), where the contrast is that of SkinExtremes.
constexpr double kLeastContrast = 5, kAccurateContrast = 20;

Complex refractive_index(const Material& material, double frequency) {
  return std::sqrt(material.permittivity_at(frequency) * material.permeability);
}

// Whether a wave in a medium of this index falls by 1/e within a third of its wavelength.
bool stops_waves(Complex index) { return std::abs(index.imag()) > index.real() / 2; }

// The worst values of a conductor's properties over a band.
struct SkinExtremes {
  double least_depth = std::numeric_limits<double>::infinity(), most_depth = 0;
  // The conductor's |n| over that of the densest medium that carries waves. It is 0 if the conductor carries waves too.
  double contrast = std::numeric_limits<double>::infinity();
  double transmission = 0;  // of the field, through the thinnest shape

  [[nodiscard]] bool is_opaque() const { return transmission < 1e-3; }
};

SkinExtremes skin_extremes(const Model& model, int material, Interval band, double thinnest) {
  constexpr int kIntervals = 32;
  const Material& conductor = model.materials[material];
  if (conductor.is_lumped || !conductor.is_dispersive() || !stops_waves(refractive_index(conductor, band.high)))
    return {.contrast = 0};
  const std::vector<int> in_use = materials_in_use(model);
  SkinExtremes skin;
  for (int k = 0; k <= kIntervals; ++k) {
    const double frequency = band.low * std::pow(band.high / band.low, static_cast<double>(k) / kIntervals);
    double densest = 1;
    for (const int other : in_use) {
      const Complex index = refractive_index(model.materials[other], frequency);
      if (!stops_waves(index)) densest = std::max(densest, std::abs(index));
    }
    const Complex index = refractive_index(conductor, frequency), decay = decay_constant(conductor, frequency);
    if (!stops_waves(index)) return {.contrast = 0};
    skin.contrast = std::min(skin.contrast, std::abs(index) / densest);
    skin.least_depth = std::min(skin.least_depth, 1 / decay.real());
    skin.most_depth = std::max(skin.most_depth, 1 / decay.real());
    // A slab whose impedance is ζ times vacuum's passes 2 ζ / sinh(κ t).
    if (decay.real() * thinnest > 50) continue;
    skin.transmission =
        std::max(skin.transmission, 2 * conductor.permeability / std::abs(index * std::sinh(decay * thinnest)));
  }
  return skin;
}

// Whether the skin is thinner than `depth`. For a metal it is enough that half the skin depth is so at the top of the
// band. Ground or brine may hide an object within a skin depth, so there the skin must be thinner over the whole band.
bool is_skin_under(double depth, const SkinExtremes& skin) {
  constexpr double kMetalContrast = 100;
  return (skin.contrast > kMetalContrast ? skin.least_depth / 2 : skin.most_depth) < depth;
}

}  // namespace

Complex decay_constant(const Material& material, double frequency) {
  return kTwoPi * frequency / kLightSpeed * std::sqrt(-material.permittivity_at(frequency) * material.permeability);
}

bool is_treated_by_impedance(const Model& model, int material, Interval band, double cell, double thinnest) {
  const SkinExtremes skin = skin_extremes(model, material, band, thinnest);
  return skin.contrast > kLeastContrast && skin.is_opaque() && is_skin_under(cell, skin);
}

// A radius of curvature R changes the loss by the share δ / 2R, for a skin depth δ, so a shape must be far thicker than
// its skin. A sheet that is thinner than a cell is exempt, since it gets the impedance of its own thickness.
bool is_accurate_by_impedance(const Model& model, int material, Interval band, double cell, double thinnest) {
  const SkinExtremes skin = skin_extremes(model, material, band, thinnest);
  return skin.contrast > kAccurateContrast && skin.is_opaque() && is_skin_under(cell / 2, skin) &&
         (thinnest > 10 * skin.most_depth || thinnest < cell / 2);
}

// For Hz, a thin wire of a poorer conductor absorbs through the electric field within it, which only cells can give.
bool makes_thin_wires(const Model& model, int material, Interval band) {
  const double least_contrast = model.polarization == Polarization::kEz ? 10 : 100;
  return model.materials[material].is_pec ||
         skin_extremes(model, material, band, std::numeric_limits<double>::infinity()).contrast > least_contrast;
}

}  // namespace wavetile
