// Layered guides for the tests of modes, and the closed form of a slab's.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "solver/modes/mode_solver.h"

namespace wavetile {

// Lengths are in vacuum wavelengths.
inline constexpr double kFrequency = kLightSpeed;

struct Guide {
  Model model;

  Guide(Polarization polarization, double half_height, double cell) {
    model.polarization = polarization;
    model.domain = {.x = {0, 4 * cell}, .y = {-half_height, half_height}, .cell = cell};
  }
  void add(const Material& material, Interval y) {
    model.materials.push_back(material);
    model.geometry.push_back({Rectangle{{.y = y}}, static_cast<int>(model.materials.size()) - 1});
  }
  [[nodiscard]] std::vector<Mode> modes(int count, std::optional<Interval> span = {}) const {
    const Grid grid = make_grid(model);
    const Medium medium(model, grid);
    const Line line{true, model.domain.x.middle(), span.value_or(model.domain.y)};
    return ModeSolver({model, grid, medium}, line, Direction::kPlusX, "line").modes(kFrequency, count);
  }
};

// The root near `guess` of a symmetric slab's equation for its even modes, or its odd ones.
inline Complex slab_index(Polarization polarization, Complex core, Complex cladding, double thickness, bool is_odd,
                          Complex guess) {
  const Complex contrast = polarization == Polarization::kHz ? core / cladding : 1;
  const auto mismatch = [&](Complex n) {
    const Complex inside = std::sqrt(core - n * n);
    const Complex half_phase = kPi * thickness * inside;
    return (is_odd ? -inside / std::tan(half_phase) : inside * std::tan(half_phase)) -
           contrast * std::sqrt(n * n - cladding);
  };
  for (int round = 0; round < 30; ++round) guess -= 1e-8 * mismatch(guess) / (mismatch(guess + 1e-8) - mismatch(guess));
  return guess;
}

inline Material silver() { return {.drude = {{.plasma = 4.5 * kFrequency, .damping = 0.03 * kFrequency}}}; }

}  // namespace wavetile
