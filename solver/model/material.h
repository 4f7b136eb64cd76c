// A material: its constant ε∞ and μ, its conductivity, and its Debye, Drude and Lorentz poles.
// Each pole adds a susceptibility to the relative permittivity. The time dependence is exp(-iωt), so loss has Im ε > 0.
// Frequencies and dampings are in Hz, not rad/s.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "solver/model/constants.h"
#include "solver/model/ground_spec.h"
#include "solver/model/place.h"

namespace wavetile {

struct DebyePole {  // Δ / (1 - iωτ)
  double delta = 0, tau = 0;
  [[nodiscard]] Complex susceptibility(double f) const;
  bool operator==(const DebyePole&) const = default;
};
struct DrudePole {  // -f_p² / (f² + i f γ)
  double plasma = 0, damping = 0;
  [[nodiscard]] Complex susceptibility(double f) const;
  bool operator==(const DrudePole&) const = default;
};
// With a skew s this is a pole pair: two conjugate poles with complex residues. Δ and s may then have either sign, so
// only the sum of a material's poles is passive, and a weak loss is a small difference between them. Code that changes
// one pair must therefore change all of the material's terms alike: every strength (Δ and s) by one factor, or every
// frequency by one factor.
struct LorentzPole {  // (Δ f₀² - i f f₀ s) / (f₀² - f² - i f γ)
  double delta = 0, resonance = 0, damping = 0;
  std::optional<double> skew;

  [[nodiscard]] bool is_pair() const { return skew.has_value(); }
  [[nodiscard]] Complex susceptibility(double f) const;
  bool operator==(const LorentzPole&) const = default;
};

struct Measurement;

struct Material {
  std::string name;
  bool is_pec = false;
  double permittivity = 1;  // ε∞
  double permeability = 1;
  double conductivity = 0;  // S/m
  std::vector<DebyePole> debye;
  std::vector<DrudePole> drude;
  std::vector<LorentzPole> lorentz;
  bool is_map_level = false;  // made by resolve() for a map or a random soil, and no part of a config
  bool is_magnetic = false;   // made for a surface impedance: its poles and conductivity add to μ, not to ε
  bool is_lumped = false;     // a resistor's: always averaged over the cells, and never a thin wire or a skin

  // If there are data, resolve() fits ε∞, the conductivity and the poles to them.
  std::shared_ptr<const Measurement> measured;
  std::optional<Interval> fit_band;  // in place of the sources' band
  std::optional<double> fit_tolerance;

  // If it is a soil, resolve() sets ε∞, the conductivity and the pole for the middle of its range of water.
  std::optional<Soil> soil;
  std::vector<int> levels;     // of a random soil: the materials that resolve() makes for it, from dry to wet
  std::optional<int> part_of;  // the random soil that this is a level or a term of

  // The material before the dispersion correction. It is set only in the corrected model that a Scene refers to.
  std::shared_ptr<const Material> uncorrected;
  [[nodiscard]] const Material& as_drawn() const { return uncorrected ? *uncorrected : *this; }

  // Whether its permittivity depends on frequency, through a pole or a conductivity.
  [[nodiscard]] bool is_dispersive() const {
    return conductivity != 0 || !debye.empty() || !drude.empty() || !lorentz.empty();
  }
  [[nodiscard]] std::size_t pole_count() const { return debye.size() + drude.size() + lorentz.size(); }
  [[nodiscard]] bool has_pairs() const;
  // What the poles and the conductivity add to ε∞.
  [[nodiscard]] Complex susceptibility(double frequency) const;
  [[nodiscard]] Complex permittivity_at(double frequency) const { return permittivity + susceptibility(frequency); }

  // Compares the responses, and not the data that they were fitted to.
  bool operator==(const Material& other) const;
};

}  // namespace wavetile
