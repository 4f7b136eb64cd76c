// Cuts a stack into pieces, and sums their closed forms.
#include "solver/modes/layer_equations.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "solver/modes/strip.h"
#include "solver/numerics/tridiagonal.h"

namespace wavetile {
namespace {

// The γ of a wave that decays, or else travels, away from the stack.
Complex outward_decay(Complex squared) { return Complex(0, -1) * forward_root(-squared); }

// The stiffness of a piece has poles where it is half a wave thick, so no piece spans more than about a radian. A wave
// that is strongly damped cannot resonate.
Index pieces_for(const LayerMedium& medium, double thickness, double lowest) {
  constexpr double kMargin = 0.03;
  const Complex wavenumber = std::sqrt(medium.squared - lowest + kMargin * std::abs(lowest));
  if (medium.inverse == 0.0 || 2 * std::abs(wavenumber.imag()) > wavenumber.real()) return 1;
  return std::llround(std::floor(thickness * wavenumber.real())) + 1;
}

}  // namespace

LayerEquations::LayerEquations(std::span<const LayerMedium> layers, std::span<const double> bounds,
                               std::array<StackEnd, 2> ends, double lowest) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  const bool is_ring = ends[0] == StackEnd::kPeriodic;
  const Index first = ends[0] == StackEnd::kOpen ? 1 : 0,
              end = std::ssize(layers) - (ends[1] == StackEnd::kOpen ? 1 : 0);
  if (first > end) return;
  nodes_.push_back(bounds[first]);
  if (ends[0] == StackEnd::kOpen) pieces_.push_back({layers.front(), 0, 0, -kEndless, nodes_.back()});
  for (Index n = first; n < end; ++n) {
    const Index pieces = pieces_for(layers[n], bounds[n + 1] - bounds[n], lowest);
    add_layer(layers[n], bounds[n], bounds[n + 1], is_ring ? std::max<Index>(pieces, 3) : pieces);
  }
  const Index last = std::ssize(nodes_) - 1;
  if (ends[1] == StackEnd::kOpen) pieces_.push_back({layers.back(), last, last, nodes_.back(), kEndless});
  if (is_ring) {
    pieces_.back().last = 0;
    nodes_.pop_back();
  }
  if (ends[0] == StackEnd::kZeroValue) held_.push_back(0);
  if (ends[1] == StackEnd::kZeroValue) held_.push_back(last);
  for (const Piece& piece : pieces_) {
    if (piece.medium.holds_zero) held_.insert(held_.end(), {piece.first, piece.last});
  }
}

void LayerEquations::add_layer(const LayerMedium& medium, double low, double high, Index pieces) {
  for (Index n = 1; n <= pieces; ++n) {
    const double next = std::lerp(low, high, static_cast<double>(n) / static_cast<double>(pieces));
    pieces_.push_back({medium, std::ssize(nodes_) - 1, std::ssize(nodes_), nodes_.back(), next});
    nodes_.push_back(next);
  }
}

Complex LayerEquations::Stiffness::of(const Piece& piece, const Vector& u, const Vector& v) const {
  const Index a = piece.first, b = piece.last;
  return (even * (u[a] + u[b]) * (v[a] + v[b]) + odd * (u[a] - u[b]) * (v[a] - v[b])) / 2.0;
}

// With h half the thickness, `even` is γ tanh(γh) and `odd` is γ coth(γh).
std::array<LayerEquations::Stiffness, 2> LayerEquations::stiffness_of(const Piece& piece, Complex lambda) {
  constexpr double kSmallPhase = 1e-3;
  const Complex squared = lambda - piece.medium.squared;
  const double half = (piece.high - piece.low) / 2;
  if (std::isinf(half)) {
    const Complex decay = outward_decay(squared);
    return {{{.even = decay / 2.0}, {.even = finite_reciprocal(4.0 * decay)}}};
  }
  const Complex phase = std::sqrt(squared) * half, tangent = std::tanh(phase), tangent_squared = tangent * tangent;
  const bool is_small = std::abs(phase) < kSmallPhase;
  const Complex ratio = is_small ? 1.0 - phase * phase / 3.0 : tangent / phase;
  const Complex odd_rate =
      is_small ? 1.0 / 3 - phase * phase * (2.0 / 45) : (ratio - 1.0 + tangent_squared) / (2.0 * tangent_squared);
  return {{{squared * half * ratio, 1.0 / (half * ratio)},
           {half * (ratio + 1.0 - tangent_squared) / 2.0, half * odd_rate}}};
}

LayerEquations::Vector LayerEquations::iterated(const Vector& u, Complex lambda, Complex shift) const {
  Vector diagonal(u.size()), coupling(u.size()), load(u.size());  // the last coupling closes a ring
  for (const Piece& piece : pieces_) {
    const Index a = piece.first, b = piece.last;
    const Complex weight = piece.medium.inverse / 2.0;
    const Stiffness stiffness = stiffness_of(piece, shift)[0], mass = stiffness_of(piece, lambda)[1];
    const Complex even = weight * mass.even * (u[a] + u[b]), odd = weight * mass.odd * (u[a] - u[b]);
    load[a] += even + odd;
    load[b] += even - odd;
    diagonal[a] += weight * (stiffness.even + stiffness.odd);
    diagonal[b] += weight * (stiffness.even + stiffness.odd);
    if (a == b) {
      diagonal[a] += 2.0 * weight * stiffness.even;
    } else {
      coupling[a] = weight * (stiffness.even - stiffness.odd);
    }
  }
  for (const Index node : held_) {
    diagonal[node] = 1;
    load[node] = coupling[node] = coupling[floor_mod(node - 1, std::ssize(u))] = 0;
  }
  TridiagonalInverse(std::move(diagonal), coupling, coupling.back()).apply(load);
  return load;
}

Complex LayerEquations::action(const Vector& u, Complex lambda) const {
  Complex sum;
  for (const Piece& piece : pieces_) sum += piece.medium.inverse * stiffness_of(piece, lambda)[0].of(piece, u, u);
  return sum;
}

Complex LayerEquations::overlap(const Vector& u, const Vector& v, Complex lambda) const {
  Complex sum;
  for (const Piece& piece : pieces_) sum += piece.medium.inverse * stiffness_of(piece, lambda)[1].of(piece, u, v);
  return sum;
}

// conj(u) solves the equation with conj(γ²), so by Green's identity ∫ |u|² dt is the stiffness's divided difference
// between γ² and conj(γ²).
Complex LayerEquations::flux(const Vector& u, Complex lambda) const {
  Vector conjugate(u.size());
  std::ranges::transform(u, conjugate.begin(), [](Complex value) { return std::conj(value); });
  Complex sum;
  for (const Piece& piece : pieces_) {
    const Complex squared = lambda - piece.medium.squared;
    const bool leaks = std::isinf(piece.high - piece.low) && -squared.real() > std::abs(squared.imag());
    if (leaks) continue;
    const auto [stiffness, mass] = stiffness_of(piece, lambda);
    const bool is_lossy = std::abs(squared.imag()) > 1e-6 * std::abs(squared);
    const Stiffness divided =
        is_lossy ? Stiffness{stiffness.even.imag() / squared.imag(), stiffness.odd.imag() / squared.imag()}
                 : Stiffness{mass.even.real(), mass.odd.real()};
    sum += piece.medium.inverse * divided.of(piece, u, conjugate);
  }
  return sum;
}

// The action stays zero as the frequency moves, and is stationary in u (the Hellmann-Feynman theorem). In metres,
// γ² = β² - k₀² εμ.
Complex LayerEquations::group_index(const Vector& u, Complex lambda) const {
  Complex sum;
  for (const Piece& piece : pieces_) {
    const LayerMedium& medium = piece.medium;
    const auto [stiffness, mass] = stiffness_of(piece, lambda);
    sum += medium.inverse * (2.0 * medium.squared + medium.squared_rate) * mass.of(piece, u, u) -
           medium.inverse_rate * stiffness.of(piece, u, u);
  }
  return sum / (2.0 * std::sqrt(lambda) * overlap(u, u, lambda));
}

bool LayerEquations::is_real_at(double lambda) const {
  return std::ranges::all_of(pieces_, [&](const Piece& piece) {
    const LayerMedium& medium = piece.medium;
    const bool leaks = std::isinf(piece.high - piece.low) && medium.inverse != 0.0 && medium.squared.real() > lambda;
    return medium.squared.imag() == 0 && !leaks;
  });
}

// A position on an interface counts as in the layer above it.
LayerEquations::Value LayerEquations::at(const Vector& u, Complex lambda, double position) const {
  constexpr double kLeastPhase = 1e-6;
  const Piece& piece = *std::ranges::upper_bound(pieces_.begin(), pieces_.end() - 1, position, {}, &Piece::high);
  const Complex inverse = piece.medium.inverse, squared = lambda - piece.medium.squared;
  if (inverse == 0.0) return {};
  const double thickness = piece.high - piece.low;
  if (std::isinf(thickness)) {
    const Complex rate = outward_decay(squared) * (std::isinf(piece.low) ? 1.0 : -1.0);
    const Complex value = u[piece.first] * std::exp(rate * (position - nodes_[piece.first]));
    return {value, rate * value, inverse};
  }
  const Complex decay =
      std::sqrt(std::abs(squared)) * thickness < kLeastPhase ? kLeastPhase / thickness : std::sqrt(squared);
  const Complex rising = std::exp(decay * (position - piece.high)), falling = std::exp(decay * (piece.low - position));
  const Complex across = std::exp(-decay * thickness);
  const Complex even = (u[piece.last] + u[piece.first]) / (2.0 * (1.0 + across));
  const Complex odd = (u[piece.last] - u[piece.first]) / (2.0 * (1.0 - across));
  return {even * (rising + falling) + odd * (rising - falling),
          decay * (even * (rising - falling) + odd * (rising + falling)), inverse};
}

}  // namespace wavetile
