// Discretises each kind of pole by the trapezoidal rule, and keeps the rounded result passive.
#include "solver/plan/stepped_media.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "solver/model/passivity.h"

namespace wavetile {
namespace {

// P'' + γ P' + ω₀² P = ω_p² E, with each frequency in radians per step.
SteppedMedia::Pole oscillator(double plasma_squared, double resonance_squared, double damping) {
  const double divisor = 2 + damping + resonance_squared / 2;
  return {.constants = {.damping = static_cast<float>((damping + resonance_squared / 2) / divisor),
                        .restoring = static_cast<float>(resonance_squared / divisor),
                        .inertia = 1},
          .strength = plasma_squared / (2 * divisor)};
}

// P'' + γ P' + ω₀² P = a E + b E'. This P is a X + b X' for an oscillator X that E drives, so over a step δP = a X' +
// (a + 2b) × impulse, with the impulse of next_pole(). The state is scaled by a + 2b, so that only the factor of X',
// the inertia, differs from an ordinary oscillator's.
SteppedMedia::Pole skewed_oscillator(double a, double b, double resonance_squared, double damping) {
  constexpr double kLeastScale = 1e-9;  // relative to a; its effect is below a float's rounding
  const double scale = std::abs(a + 2 * b) > kLeastScale * std::abs(a) ? a + 2 * b : kLeastScale * a;
  SteppedMedia::Pole pole = oscillator(scale, resonance_squared, damping);
  if (b != 0) pole.constants.inertia = static_cast<float>(a / scale);
  return pole;
}

// τ P' + P = Δ E, with τ in steps.
SteppedMedia::Pole relaxation(double delta, double tau) {
  const double rate = 1 / (tau + 0.5);
  return {.constants = {.damping = static_cast<float>(rate)}, .strength = delta * rate / 2};
}

// The material that the rounded constants stand for. This inverts the three functions above.
Material as_rounded(std::span<const SteppedMedia::Pole> poles, double conductivity, double dt) {
  Material material{.conductivity = conductivity};
  const double hertz = 1 / (kTwoPi * dt);
  for (const auto& [constants, strength, is_magnetic, stepped_as] : poles) {
    const double loss = constants.damping, restoring = constants.restoring, inertia = constants.inertia;
    const double divisor = 2 / (1 - std::min(loss, 1 - 0x1p-25));
    const double scale = 2 * divisor * strength;
    const double resonance = std::sqrt(restoring * divisor), damping = (loss - restoring / 2) * divisor;
    if (constants.has_polarization()) {
      material.lorentz.push_back({scale * inertia / (resonance * resonance), resonance * hertz, damping * hertz,
                                  scale * (1 - inertia) / (2 * resonance)});
    } else if (inertia != 0) {
      material.drude.push_back({std::sqrt(scale) * hertz, damping * hertz});
    } else {
      material.debye.push_back({2 * strength / loss, (1 / loss - 0.5) * dt});
    }
  }
  return material;
}

}  // namespace

SteppedMedia::SteppedMedia(const std::vector<Material>& materials, const std::vector<int>& used, double dt,
                           int format) {
  const auto radians = [&](double frequency) { return kTwoPi * frequency * dt; };
  const auto squared = [&](double frequency) { return radians(frequency) * radians(frequency); };
  for (int m = 0; m < std::ssize(materials); ++m) {
    const Material& material = materials[m];
    first_poles_.push_back(static_cast<int>(poles_.size()));
    half_conductances_.push_back(material.conductivity * dt / (2 * kEps0));
    if (!std::ranges::binary_search(used, m)) continue;
    for (const DebyePole& pole : material.debye) poles_.push_back(relaxation(pole.delta, pole.tau / dt));
    for (Pole& pole : std::span(poles_).subspan(first_poles_.back())) pole.is_magnetic = material.is_magnetic;
    for (const DrudePole& pole : material.drude) {
      poles_.push_back(oscillator(squared(pole.plasma), 0, radians(pole.damping)));
    }
    for (const LorentzPole& pole : material.lorentz) {
      const double resonance = squared(pole.resonance);
      poles_.push_back(skewed_oscillator(pole.delta * resonance, pole.skew.value_or(0) * radians(pole.resonance),
                                         resonance, radians(pole.damping)));
    }
    if (!material.has_pairs()) continue;
    // Pole pairs are passive only as a sum, and rounding their constants, or their strengths in a cell, could give that
    // sum a slight gain. A trace of conductivity makes up for the worst case.
    const Material rounded = as_rounded(std::span(poles_).subspan(first_poles_.back()), material.conductivity, dt);
    half_conductances_.back() +=
        worst_gain(rounded, std::numeric_limits<float>::epsilon()).conductivity * dt / (2 * kEps0);
  }
  first_poles_.push_back(static_cast<int>(poles_.size()));
  for (Pole& pole : poles_) {
    const auto is_alike = [&](const Pole& other) {
      return other.constants == pole.constants && other.is_magnetic == pole.is_magnetic;
    };
    pole.stepped_as =
        static_cast<int>((format == 1 ? &pole : &*std::ranges::find_if(poles_, is_alike)) - poles_.data());
  }
}

// It sums the rounded strengths, because those are what the poles will use.
double SteppedMedia::half_loss(int material, double amount) const {
  double sum = half_conductances_[material] * amount;
  for (int pole = first_pole(material); pole < end_pole(material); ++pole) sum += strength(pole, amount);
  return sum;
}

// A loss rounded down would act as a negative conductivity, and an update coefficient rounded up as an ε∞ too small for
// the time step.
MediumUpdate medium_update(double epsilon_inf, double half_loss) {
  if (half_loss == 0 || std::isinf(epsilon_inf)) return {.update = static_cast<float>(1 / epsilon_inf)};
  auto loss = static_cast<float>(2 * half_loss);
  if (loss < 2 * half_loss) loss = std::nextafter(loss, std::numeric_limits<float>::infinity());
  const double exact_update = 1 / (epsilon_inf + loss / 2.0);
  const auto update = static_cast<float>(exact_update);
  return {update > exact_update ? std::nextafter(update, 0.0F) : update, loss};
}

}  // namespace wavetile
