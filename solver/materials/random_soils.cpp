// A point's permittivity is linear in the fill of each material, so the soil's fill scales what the pattern adds.
#include "solver/materials/random_soils.h"

#include <algorithm>
#include <cstdint>

namespace wavetile {
namespace {

// The SoilPattern::Values of a level. The two permittivities are what it has beyond the soil's entry in the table.
enum SoilValue : std::uint8_t { kSoilEpsilonInf, kSoilShown, kSoilConductivity, kSoilDelta };
constexpr std::array kSoilTerms{kSoilConductivity, kSoilDelta};

void vary_soil_points(DispersivePoints& points, int soil, int first_term, std::span<const SoilPattern::Values> means) {
  const auto found = std::ranges::find(points.fills, soil, &MaterialFill::material);
  if (found == points.fills.end()) return;
  const std::vector<float> fill = std::move(found->fill);
  points.fills.erase(found);
  for (std::size_t n = 0; n < fill.size(); ++n)
    points.epsilon_inf[n] = static_cast<float>(points.epsilon_inf[n] + fill[n] * means[n][kSoilEpsilonInf]);
  for (const SoilValue value : kSoilTerms) {
    std::vector<float>& amounts = points.fills.emplace_back(first_term++, fill).fill;
    for (std::size_t n = 0; n < fill.size(); ++n) amounts[n] = static_cast<float>(fill[n] * means[n][value]);
  }
}

void vary_soil_element(SurfaceElement& element, int soil, int first_term, const SoilPattern::Values& mean) {
  const auto found = std::ranges::find(element.shares, soil, &SurfaceElement::Share::material);
  if (found == element.shares.end()) return;
  const double fill = found->fill;
  element.shares.erase(found);
  element.epsilon_inf = static_cast<float>(element.epsilon_inf + fill * mean[kSoilEpsilonInf]);
  for (const SoilValue value : kSoilTerms)
    element.shares.push_back({first_term++, static_cast<float>(fill * mean[value])});
}

}  // namespace

RandomSoils::RandomSoils(const Model& model, const Grid& grid, const MaterialTable& table, int first_term)
    : grid_(grid), table_(table) {
  for (const int index : materials_in_use(model)) {
    const Material& whole = model.materials[index];
    if (whole.levels.empty()) continue;
    Entry& soil =
        soils_.emplace_back(index, first_term + static_cast<int>(terms_.size()),
                            SoilPattern(*whole.soil, grid, "materials." + whole.name + ".soil"), whole.levels);
    soil.is_own.resize(model.materials.size());
    soil.is_own[index] = true;
    const ScalarMedium& entered = grid.polarization == Polarization::kEz ? table[index].z : table[index].in_plane;
    for (const int level : whole.levels) {
      const Material& material = model.materials[level];
      soil.of_levels.push_back({material.permittivity - entered.epsilon_inf,
                                material.as_drawn().permittivity - table[index].permittivity, material.conductivity,
                                material.debye[0].delta});
    }
    terms_.push_back({.name = whole.name, .conductivity = 1, .part_of = index});
    terms_.push_back({.name = whole.name, .debye = {{1, whole.debye[0].tau}}, .part_of = index});
  }
}

const RandomSoils::Entry* RandomSoils::find(int material) const {
  const auto found = std::ranges::lower_bound(soils_, material, {}, &Entry::material);
  return found != soils_.end() && found->material == material ? &*found : nullptr;
}

int RandomSoils::level_at(int material, Point point) const {
  const Entry* soil = find(material);
  return soil != nullptr ? soil->levels[soil->pattern.level_at(point)] : material;
}

void RandomSoils::vary(MediumBlock& block, const BlockGeometry& geometry) const {
  for (const Entry& soil : soils_) {
    const auto may_hold_it = [&](const BlockGeometry::Region& region) { return region.local.may_hold(soil.is_own); };
    if (std::ranges::none_of(geometry.regions(), may_hold_it)) continue;
    const auto means = [&](Point shift) { return soil.pattern.means(soil.of_levels, block.cells, shift); };
    const std::vector<SoilPattern::Values> at_z = means({0, 0});
    vary_shown(block, geometry, soil.material, at_z);
    vary_soil_points(block.z, soil.material, soil.first_term, at_z);
    if (grid_.polarization == Polarization::kEz) continue;
    const std::vector<SoilPattern::Values> at_x = means({0, 0.5}), at_y = means({0.5, 0});
    vary_soil_points(block.x_dispersive, soil.material, soil.first_term, at_x);
    vary_soil_points(block.y_dispersive, soil.material, soil.first_term, at_y);
    for (SurfaceElement& element : block.elements) {
      vary_soil_element(element, soil.material, soil.first_term,
                        (element.x_weight != 0 ? at_x : at_y)[block.cells.offset(element.i, element.j)]);
    }
  }
}

void RandomSoils::vary_shown(MediumBlock& block, const BlockGeometry& geometry, int material,
                             std::span<const SoilPattern::Values> means) const {
  Mixture mixture(table_, grid_, geometry);
  const auto share_in = [&](Index i, Index j) {
    if (const std::optional<int> only = geometry.evident_material(i, j, kCellWindow))
      return *only == material ? 1 : 0.0;
    mixture.set_window(i, j, kCellWindow);
    const auto part = std::ranges::find(mixture.parts(), material, &Mixture::Part::material);
    return part == mixture.parts().end() ? 0 : part->share * (1 - mixture.pec_share());
  };
  for_each_cell(block.cells, [&](Index i, Index j) {
    const Index n = block.cells.offset(i, j);
    block.permittivity[n] = static_cast<float>(block.permittivity[n] + share_in(i, j) * means[n][kSoilShown]);
  });
}

}  // namespace wavetile
