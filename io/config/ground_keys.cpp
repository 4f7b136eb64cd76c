// The keys of a soil, and of a rectangle with rough sides.
#include "io/config/declarations.h"
#include "solver/ground/rough_outline.h"

namespace wavetile::cfg {
namespace {

constexpr Number kShareOfSoil = kPlain.not_negative().at_most(1);
constexpr Number kSoilDensity = kPlain.positive().at_most(10);

void declare_fractal(Keys& keys, Fractal& fractal) {
  keys.exclusive("dimension", "exponent");
  keys.optional("dimension", fractal.dimension, Number{.low = 1, .high = 2}, "`1.5`",
                "The fractal dimension. A higher one gives the short scales more of the variance.");
  keys.optional("exponent", fractal.exponent, kPlain.not_negative().at_most(7), "none",
                "Instead, β in the power spectrum k^−β.");
  keys.defaulted("scales", fractal.scales, Range{kLength.positive()},
                 "The shortest and the longest wavelength of the fractal. The default is in metres.");
  keys.defaulted("seed", fractal.seed, Integer{.low = 0}, "Which realisation.");
}

void declare_roughness(Keys& keys, Roughness& roughness) {
  keys.exclusive("rms", "range");
  keys.optional("rms", roughness.rms, kLength.not_negative(), "none",
                "The side's rms departure from its straight line, over all seeds.");
  keys.optional("range", roughness.range, Range{kLength}, "none",
                "Instead, its least and its greatest departure, along +x or +y.");
  keys.optional("along", roughness.along, Range{kLength}, "the whole side", "The part of the side that is rough.");
  declare_fractal(keys, roughness.fractal);
}

}  // namespace

void declare_soil(Keys& keys, Soil& soil) {
  keys.required("sand", soil.sand, kShareOfSoil, "The share of sand in the solids' mass.");
  keys.required("clay", soil.clay, kShareOfSoil, "The share of clay.");
  keys.required("water", soil.water, Range{kShareOfSoil, Range::Style::kRisingOrNumber},
                "The share of water in the volume. A range makes the soil random.");
  keys.defaulted("bulk_density", soil.bulk_density, kSoilDensity, "The dry soil's density in g/cm³.");
  keys.defaulted("particle_density", soil.particle_density, kSoilDensity, "Its grains' density in g/cm³.");
  declare_fractal(keys, soil.fractal);
  keys.defaulted("weights", soil.weights, Pair<Number>{{.low = 1e-4, .high = 1e4}, "[wx, wy]"},
                 "The factors by which the pattern is stretched along x and y.");
  keys.defaulted("levels", soil.levels, Integer{2, 1000}, "How many equal steps the range of water is cut into.");
}

void declare_kind(Keys& keys, RoughRectangle& rectangle) {
  constexpr std::array kHelp{"Makes the side at low x [rough](ground.md#rough-surfaces).", "The same at high x.",
                             "The same at low y.", "The same at high y."};
  declare_place(keys, rectangle.place);
  for (std::size_t side = 0; side < kSideNames.size(); ++side) {
    keys.optional(kSideNames.at(side), rectangle.sides.at(side), Record<Roughness>{"Rough side", declare_roughness},
                  "straight", kHelp.at(side));
  }
}

}  // namespace wavetile::cfg
