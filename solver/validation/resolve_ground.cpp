// Checks soils, fractals and rough sides, and makes a material of each level of a random soil.
#include "solver/validation/resolve_ground.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/ground/fractal_noise.h"
#include "solver/ground/peplinski.h"
#include "solver/ground/rough_outline.h"
#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

constexpr double kMostScaleRatio = 1e6, kMostVerticesOfASide = 1e6;

// `farthest` is the largest coordinate at which the fractal is read.
void resolve_fractal(Fractal& fractal, double farthest, const std::string& key) {
  if (!fractal.exponent && !fractal.dimension) fractal.dimension = Fractal::kDefaultDimension;
  const double ratio = fractal.scales.high / fractal.scales.low;
  if (!(ratio >= 2 && ratio <= kMostScaleRatio))
    throw InputError(key + ".scales", "the longest scale must be from 2 to a million times the shortest");
  if (farthest > 1e11 * fractal.scales.low)
    throw InputError(key + ".scales", "the shortest scale is lost in the rounding of the coordinates; raise it");
}

double farthest_in(Interval range) { return std::max(std::abs(range.low), std::abs(range.high)); }

void check_soil(const Soil& soil, const std::string& key) {
  if (soil.sand + soil.clay > 1 + 1e-9)
    throw InputError(key + ".clay", "sand and clay are shares of the solids, and add up to more than 1");
  if (soil.bulk_density >= soil.particle_density)
    throw InputError(key + ".bulk_density", "a soil has pores, so this must be below its particle_density");
}

Material with_water(Material material, Soil soil, double water, const std::string& key) {
  soil.water = {water, water};
  Material mixture = peplinski_material(soil);
  material.permittivity = mixture.permittivity;
  material.conductivity = mixture.conductivity;
  material.debye = std::move(mixture.debye);
  if (material.permittivity >= 1) return material;
  throw InputError(key, fmt::format("with {:.3g} of water the mixing model gives ε∞ = {:.3g}, which is under 1; check "
                                    "the densities, which are in g/cm³",
                                    water, material.permittivity));
}

// Each level has the water of the middle of its part of the range.
void add_soil_levels(Model& model, int index, const std::string& key) {
  const Material whole = model.materials[index];
  const Soil& soil = *whole.soil;
  for (int level = 0; level < soil.levels; ++level) {
    const double water = std::lerp(soil.water.low, soil.water.high, (level + 0.5) / soil.levels);
    model.materials[index].levels.push_back(static_cast<int>(model.materials.size()));
    model.materials.push_back(with_water({.name = fmt::format("{} with {:.3g}% water", whole.name, 100 * water),
                                          .permeability = whole.permeability,
                                          .is_map_level = true,
                                          .part_of = index},
                                         soil, water, key));
  }
}

void resolve_rough_side(Roughness& roughness, const SideExtent& extent, const Model& model, const std::string& key) {
  if (!roughness.rms && !roughness.range)
    throw InputError(key + ".rms", "this key is missing; give the side's rms height, or its `range` of heights");
  const Interval part = extent.part(roughness);
  if (!(part.length() > 0)) throw InputError(key + ".along", "this range misses the side");
  resolve_fractal(roughness.fractal, farthest_in(part), key);
  const double shortest = roughness.fractal.scales.low;
  if (part.length() < 2 * shortest) {
    throw InputError(key + ".scales",
                     fmt::format("the rough side is {} long, which is under twice the shortest scale of {}; give "
                                 "scales to suit it",
                                 length_text(model, part.length()), length_text(model, shortest)));
  }
  if (part.length() > kMostVerticesOfASide * kPitchInWavelengths * shortest) {
    throw InputError(key + ".scales",
                     fmt::format("the rough side is {} long, and the limit is {:g} times the shortest scale; raise "
                                 "that scale, or shorten the side",
                                 length_text(model, part.length()), kMostVerticesOfASide * kPitchInWavelengths));
  }
}

void resolve_rough_sides(RoughRectangle& rectangle, const Model& model, const std::string& key) {
  const SideExtent x(rectangle.place.x, model.domain.x, model.boundaries.x_min == Boundary::kPeriodic);
  const SideExtent y(rectangle.place.y, model.domain.y, model.boundaries.y_min == Boundary::kPeriodic);
  for (int side = 0; side < std::ssize(kSideNames); ++side) {
    std::optional<Roughness>& roughness = rectangle.sides.at(side);
    if (!roughness) continue;
    const bool is_level = runs_along_x(side);
    const std::string side_key = fmt::format("{}.{}", key, kSideNames.at(side));
    if (!(is_level ? rectangle.place.y : rectangle.place.x) || (is_level ? y : x).is_period) {
      throw InputError(side_key, fmt::format("the rectangle covers all of {0}, and so has no such side; give its {0}",
                                             is_level ? 'y' : 'x'));
    }
    resolve_rough_side(*roughness, is_level ? x : y, model, side_key);
  }
}

}  // namespace

void resolve_soils(Model& model) {
  constexpr std::size_t kMostLevels = 50'000;
  const double farthest = std::max(farthest_in(model.domain.x), farthest_in(model.domain.y));
  std::size_t levels = 0;
  for (int index = 0; index < std::ssize(model.materials); ++index) {
    Material& material = model.materials[index];
    if (!material.soil || !material.levels.empty()) continue;
    const std::string key = "materials." + material.name + ".soil";
    check_soil(*material.soil, key);
    material = with_water(material, *material.soil, material.soil->water.middle(), key);
    if (!material.soil->is_random()) continue;
    if (model.boundaries.is_centred()) {
      throw InputError(
          key + ".water",
          "a random soil does not repeat with a centred or triangular lattice; give it one share of water");
    }
    resolve_fractal(material.soil->fractal, farthest / std::ranges::min(material.soil->weights), key);
    levels += material.soil->levels;
    if (levels > kMostLevels)
      throw InputError(key + ".levels", fmt::format("the soils have more than the limit of {} levels", kMostLevels));
    add_soil_levels(model, index, key);
  }
}

void resolve_rough_rectangles(Model& model) {
  for (std::size_t index = 0; index < model.geometry.size(); ++index) {
    if (auto* rectangle = std::get_if<RoughRectangle>(&model.geometry[index].shape))
      resolve_rough_sides(*rectangle, model, "geometry." + std::to_string(index));
  }
}

}  // namespace wavetile
