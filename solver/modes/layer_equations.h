// The exact equations of a stack of uniform layers at one frequency (the dynamic stiffness method). Lengths are in
// units of 1 / k₀, and λ = neff². In the terms of strip.h, with p = `inverse`, a wave u(t) exp(i neff s) obeys
//
//   u″ = γ² u,   γ² = λ - εμ,   with u and p u′ continuous.
//
// Between two nodes that has a closed-form solution, so the stack's "action" Σ p ∫ (u′² + γ² u²) dt is a quadratic form
// uᵀ T(λ) u in the values at the nodes. A mode makes it stationary: T(λ) u = 0. T is complex symmetric and tridiagonal.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "kernels/portable.h"
#include "solver/model/constants.h"

namespace wavetile {

// A layer's coefficients. A `rate` is the derivative by the logarithm of the frequency.
struct LayerMedium {
  Complex inverse, inverse_rate;  // p, which is 0 in pec
  Complex squared, squared_rate;  // εμ
  bool holds_zero = false;        // whether u vanishes on its faces, as Ez does on pec
};

// What lies past an end of the stack: the last layer for ever, a wall on which u or u′ vanishes, or the other end.
enum class StackEnd : std::uint8_t { kOpen, kZeroValue, kZeroSlope, kPeriodic };

class LayerEquations {
 public:
  using Vector = std::vector<Complex>;

  // Layer n lies between bounds[n] and bounds[n + 1]. The nodes serve any Re λ from about `lowest` up.
  LayerEquations(std::span<const LayerMedium> layers, std::span<const double> bounds, std::array<StackEnd, 2> ends,
                 double lowest);

  // Their rising positions. There are none if one open layer is all.
  [[nodiscard]] const std::vector<double>& nodes() const { return nodes_; }

  // T(`shift`)⁻¹ T′(λ) u: a step of inverse iteration.
  [[nodiscard]] Vector iterated(const Vector& u, Complex lambda, Complex shift) const;
  // uᵀ T(λ) u, which is zero for a mode.
  [[nodiscard]] Complex action(const Vector& u, Complex lambda) const;
  // uᵀ T′(λ) v, which is ∫ p u v dt.
  [[nodiscard]] Complex overlap(const Vector& u, const Vector& v, Complex lambda) const;
  // ∫ p |u|² dt, without what a leaky mode has sent into an open end.
  [[nodiscard]] Complex flux(const Vector& u, Complex lambda) const;
  // A mode's dβ / dk₀.
  [[nodiscard]] Complex group_index(const Vector& u, Complex lambda) const;
  // Whether T is real at a real λ: no layer absorbs, and no wave leaks.
  [[nodiscard]] bool is_real_at(double lambda) const;

  struct Value {
    Complex u, slope, inverse;  // u, u′ and p
  };
  [[nodiscard]] Value at(const Vector& u, Complex lambda, double position) const;

 private:
  // A uniform stretch between two nodes. The tail past an open end has one node, and an infinite bound.
  struct Piece {
    LayerMedium medium;
    Index first = 0, last = 0;
    double low = 0, high = 0;
  };
  // A piece's ∫ (u′ v′ + γ² u v) dt is ½ even (u₀ + u₁) (v₀ + v₁) + ½ odd (u₀ - u₁) (v₀ - v₁).
  struct Stiffness {
    Complex even, odd;

    [[nodiscard]] Complex of(const Piece& piece, const Vector& u, const Vector& v) const;
  };

  // The stiffness, and its derivative by λ, which gives ∫ u v dt.
  static std::array<Stiffness, 2> stiffness_of(const Piece& piece, Complex lambda);
  void add_layer(const LayerMedium& medium, double low, double high, Index pieces);

  std::vector<double> nodes_;
  std::vector<Piece> pieces_;
  std::vector<Index> held_;  // the nodes at which u = 0
};

}  // namespace wavetile
