// The coefficients of a block of cells. These words are used throughout the folder:
//
//   z point      The centre of a cell, where the z field lies.
//   link         The segment between two neighbouring z points. One in-plane component lies on it, at right angles.
//   epsilon_inf  A field's constant coefficient: the relative ε∞ for an electric field, and μ for a magnetic one.
//   inverse      The factor from an in-plane flux to its field: 1 / ε for Hz, and 1 / μ for Ez.
//   open         Not in pec.
//
// The two polarizations are duals, so formulas are written with ε, and hold with μ for a magnetic field.
#pragma once

#include <array>
#include <vector>

#include "kernels/rect.h"

namespace wavetile {

// How much of a dispersive material's susceptibility (poles and conductivity) each point has.
struct MaterialFill {
  int material = 0;
  std::vector<float> fill;
};

// Points whose permittivity is epsilon_inf + Σ fill × susceptibility(ω).
struct DispersivePoints {
  std::vector<float> epsilon_inf;
  std::vector<MaterialFill> fills;
};

// A term of rank one in the inverse permittivity tensor, for oblique surfaces and walls. It is a scalar medium that
// sees the flux d = x_weight Dx + y_weight Dy, and adds x_weight d / ε(ω) to Ex and y_weight d / ε(ω) to Ey. Any sum of
// such terms is symmetric and passive. One that is not dispersive has no shares, and is mostly given as
// MediumBlock::corners instead.
struct SurfaceElement {
  // The share of one material's susceptibility.
  struct Share {
    int material = 0;
    float fill = 0;
    bool operator==(const Share&) const = default;
  };
  // Dx is that of cell (i, j), and Dy that of cell (i + di, j + dj), with di = -1 or 0 and dj = 0 or 1.
  Index i = 0, j = 0;
  int di = 0, dj = 0;
  float x_weight = 0, y_weight = 0;
  float epsilon_inf = 1;  // ε(ω) = epsilon_inf + Σ fill × susceptibility(ω)
  std::vector<Share> shares;
};

// Numbers the four pairs of an x link and a y link that meet at a z point, as the kernels' CornerTerm does.
constexpr int corner_number(bool is_lower, bool is_left) { return (is_lower ? 2 : 0) + (is_left ? 1 : 0); }

// Arrays are row-major over `cells`. With F the in-plane flux over its vacuum constant (B / μ₀ or D / ε₀),
//
//   x field(i, j) = x_inverse Fx(i, j) + Fx(i, j) / x_dispersive(ω) + its surface elements
//                   + ¼ Σ over the cells (i, j) and (i, j + 1) of cross × (the Fy on both faces of that cell)
//                   + Σ over the four corners on this face of their coefficient × the Fy on their other face,
//
// and likewise for y, with the cells (i, j) and (i + 1, j). Walls and `pec` are part of these numbers.
struct MediumBlock {
  Rect cells;
  // This is never empty. An infinite epsilon_inf holds the z field at zero.
  DispersivePoints z;
  // These are never empty.
  std::vector<float> x_inverse, y_inverse;
  // The off-diagonal term of the inverse tensor, at the z points. It is empty if it is zero throughout.
  std::vector<float> cross;
  // Off-diagonal terms that couple one x link of a z point to one of its y links, by corner_number(). Each is empty if
  // it is zero throughout.
  std::array<std::vector<float>, 4> corners;
  // These are empty if no point has such a term. Otherwise a point that has none has an infinite epsilon_inf.
  DispersivePoints x_dispersive, y_dispersive;
  // The elements whose (i, j) is in `cells`, in an order that does not depend on the block.
  std::vector<SurfaceElement> elements;
  // A link that the fitted mesh or a metal's strips have widened by w cells holds (1 + w) × the field that is there.
  // Empty where it is zero throughout.
  std::vector<float> x_widening, y_widening;
  // The values that a result shows as /grid/permittivity, at the cell centres.
  std::vector<float> permittivity;
};

}  // namespace wavetile
