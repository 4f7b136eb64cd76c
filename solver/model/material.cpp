// Evaluates the susceptibility of each kind of pole, and their sum.
#include "solver/model/material.h"

#include <algorithm>
#include <tuple>

namespace wavetile {

Complex DebyePole::susceptibility(double f) const { return delta / Complex(1, -kTwoPi * f * tau); }

Complex DrudePole::susceptibility(double f) const { return -(plasma * plasma / Complex(f * f, f * damping)); }

Complex LorentzPole::susceptibility(double f) const {
  const double squared = resonance * resonance;
  return Complex(delta * squared, 0 - f * resonance * skew.value_or(0)) / Complex(squared - f * f, -f * damping);
}

bool Material::has_pairs() const { return std::ranges::any_of(lorentz, &LorentzPole::is_pair); }

Complex Material::susceptibility(double frequency) const {
  Complex sum(0, conductivity == 0 ? 0 : conductivity / (kTwoPi * frequency * kEps0));
  for (const DebyePole& pole : debye) sum += pole.susceptibility(frequency);
  for (const DrudePole& pole : drude) sum += pole.susceptibility(frequency);
  for (const LorentzPole& pole : lorentz) sum += pole.susceptibility(frequency);
  return sum;
}

bool Material::operator==(const Material& other) const {
  const auto response = [](const Material& material) {
    return std::tie(material.name, material.is_pec, material.permittivity, material.permeability, material.conductivity,
                    material.debye, material.drude, material.lorentz, material.is_map_level, material.is_magnetic,
                    material.is_lumped, material.soil, material.levels, material.part_of);
  };
  return response(*this) == response(other) && response(as_drawn()) == response(other.as_drawn());
}

}  // namespace wavetile
