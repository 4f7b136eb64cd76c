// Random soils. The drawing has each as one material, so that its outline is smoothed like any other, and it has no
// surfaces within. Each point of a block that holds some of it then gets the mean ε∞, conductivity and pole strength of
// the soil's levels around that point. All levels have water's relaxation time, so they are stepped as one pole.
#pragma once

#include <vector>

#include "solver/ground/soil_pattern.h"
#include "solver/materials/material_table.h"
#include "solver/materials/mixture.h"

namespace wavetile {

class RandomSoils {
 public:
  // The grid and the table must outlive it. Its terms are numbered from `first_term`. Throws InputError.
  RandomSoils(const Model& model, const Grid& grid, const MaterialTable& table, int first_term);

  // For each soil, a conductivity of 1 S/m and then a pole with Δ = 1.
  [[nodiscard]] const std::vector<Material>& terms() const { return terms_; }

  [[nodiscard]] bool is_random(int material) const { return find(material) != nullptr; }
  // The level of a random soil at a point of the domain. Any other material is returned as it is.
  [[nodiscard]] int level_at(int material, Point point) const;

  // Replaces each soil in the block by its terms. This lowers no ε∞, so a bound on the time step stays true.
  void vary(MediumBlock& block, const BlockGeometry& geometry) const;

 private:
  struct Entry {
    int material = 0, first_term = 0;
    SoilPattern pattern;
    std::vector<int> levels;
    std::vector<SoilPattern::Values> of_levels;
    std::vector<bool> is_own;  // by material
  };

  [[nodiscard]] const Entry* find(int material) const;
  void vary_shown(MediumBlock& block, const BlockGeometry& geometry, int material,
                  std::span<const SoilPattern::Values> means) const;

  const Grid& grid_;
  const MaterialTable& table_;
  std::vector<Entry> soils_;  // by rising material
  std::vector<Material> terms_;
};

}  // namespace wavetile
