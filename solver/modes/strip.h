// The grid's equations at one frequency, and their coefficients along a strip: one row or column of cells. Both
// polarizations take one form. u is the z field, and V is the in-plane field, turned to point along the flow of power
// and divided by flow_unit():
//
//   div V = i k₀ epsilon × u,   V = inverse × grad u / (i k₀).
//
// For Ez, epsilon is ε(ω) and inverse is 1 / μ. For Hz they are μ and 1 / ε(ω). div and grad are differences between
// neighbours, and V across a face lies on that face.
#pragma once

#include <vector>

#include "solver/materials/scene.h"

namespace wavetile {

// k₀, in rad/m.
inline double vacuum_wavenumber(const Grid& grid, double frequency) {
  return grid.stepped_omega(frequency) / kLightSpeed;
}

// The flux of power is ½ Re(u conj V) × this.
inline double flow_unit(Polarization polarization) {
  return polarization == Polarization::kEz ? 1 / kVacuumImpedance : kVacuumImpedance;
}

// V along +x is this × the y field / flow_unit(), and V along +y likewise with the x field.
inline double flow_sign(Polarization polarization, bool is_along_x) {
  return (polarization == Polarization::kHz) == is_along_x ? 1 : -1;
}

// The root that belongs to a wave that travels or decays forward.
Complex forward_root(Complex squared);

// The wavenumber k on a grid with this step, from (2 / step) sin(k step / 2) = `stepped`.
Complex wavenumber_on_grid(Complex stepped, double step);

struct StripCell {
  Complex epsilon;
  Complex along_inverse;   // for V along the strip, on the face to the next cell
  Complex across_inverse;  // for V across it

  bool operator==(const StripCell&) const = default;
  // In `pec` and past a wall u is held at zero.
  [[nodiscard]] bool is_held() const { return std::isinf(epsilon.real()); }
  // The product ε μ.
  [[nodiscard]] Complex index_squared() const { return epsilon / across_inverse; }
};

// The coefficients of a cell that is far from any surface.
StripCell bulk_cell(const Grid& grid, const Material& material, double frequency);

// Whether two cells are equal to within a float's rounding.
bool are_alike(const StripCell& a, const StripCell& b);

// The materials of a row or a column of cells. The coupling between the two in-plane fields is left out, since surfaces
// along or across the strip have none.
class Strip {
 public:
  // The cells first <= n < end of column `level` if it is vertical, or else of that row. The scene must outlive it.
  Strip(const Scene& scene, bool is_vertical, Index level, Index first, Index end);

  [[nodiscard]] std::vector<StripCell> at(double frequency) const;

 private:
  using Share = SurfaceElement::Share;
  // Adds weight / (epsilon_inf + Σ fill × susceptibility) to one of a cell's inverses.
  struct InverseTerm {
    Index cell = 0;
    Complex StripCell::* inverse = nullptr;
    double weight = 1, epsilon_inf = 1;
    std::vector<Share> shares;
  };
  struct EpsilonTerm {
    Index cell = 0;
    Share share;
  };

  void add_inverse(Complex StripCell::* inverse, double constant, const DispersivePoints& points, Index offset);

  Scene scene_;
  std::vector<StripCell> constant_;
  std::vector<EpsilonTerm> epsilon_terms_;
  std::vector<InverseTerm> inverse_terms_;
};

}  // namespace wavetile
