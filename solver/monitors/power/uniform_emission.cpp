// Sums the power over the plane waves that the grid carries.
//
// With K = (2 / h) sin(k h / 2) along each axis and Ω = (2 / dt) sin(ω dt / 2), those waves lie on the circle
// Kx² + Ky² = Ω² a b. Here a is the z field's ε or μ, and b is the in-plane fields' μ or ε. The imaginary part of the
// grid's Green's function is a delta function on that circle, so a current with the spatial spectrum W gives
//
//   P = (Ω / 8) × the mean over the circle of c |W|² / (cos(kx dx / 2) cos(ky dy / 2)).
//
// For a current along z, c = b. For one along x, c = a Ky² / K², and for one along y, c = a Kx² / K².
#include "solver/monitors/power/uniform_emission.h"

#include <cmath>

#include "solver/interpolation/interpolation.h"

namespace wavetile {
namespace {

// One axis's factor of |W|² / cos(k h / 2). A point is spread by cubic interpolation.
class AxisSpectrum {
 public:
  AxisSpectrum(const Axis& axis, Interval range, bool is_on_faces) : step_(axis.step), length_(range.length()) {
    const double at = axis.index_at(range.low) - (is_on_faces ? 0.5 : 0);
    if (range.is_number()) weights_ = lagrange_weights(at - std::floor(at), -1, 4);
  }

  [[nodiscard]] double at(double stepped_wavenumber) const {
    const double phase = 2 * std::asin(stepped_wavenumber * step_ / 2), across = phase * length_ / (2 * step_);
    Complex sum = across == 0 ? length_ : length_ * std::sin(across) / across;
    for (const auto& [index, weight] : weights_) sum += weight * std::polar(1.0, phase * static_cast<double>(index));
    return std::norm(sum) / std::cos(phase / 2);
  }

 private:
  double step_, length_;
  std::vector<AxisWeight> weights_;
};

}  // namespace

bool fills_axis(const Axis& axis, Interval range) {
  return axis.pml_low == 0 && axis.pml_high == 0 && range.length() > axis.domain.length() - 1e-6 * axis.step;
}

double uniform_emission(const Grid& grid, const Material& host, const Emitter& emitter, double frequency) {
  const Complex permittivity = host.permittivity_at(grid.warped_frequency(frequency));
  const double electric = kEps0 * std::abs(permittivity), magnetic = kMu0 * host.permeability;
  const auto [of_z, in_plane] =
      grid.polarization == Polarization::kEz ? std::pair(electric, magnetic) : std::pair(magnetic, electric);
  const double omega = grid.stepped_omega(frequency), radius = omega * std::sqrt(electric * magnetic);
  const auto coupling = [&, a = of_z, b = in_plane](double kx, double ky) {
    return emitter.component == Component::kZ
               ? b
               : a * std::pow((emitter.component == Component::kX ? ky : kx) / radius, 2);
  };
  const AxisSpectrum x(grid.x, emitter.x, emitter.component == Component::kY);
  const AxisSpectrum y(grid.y, emitter.y, emitter.component == Component::kX);

  // A sheet sends out just two waves, which have its Bloch phase.
  for (const bool is_along_x : {true, false}) {
    const Axis& axis = is_along_x ? grid.x : grid.y;
    if (!fills_axis(axis, is_along_x ? emitter.x : emitter.y)) continue;
    const double period = axis.domain.length(), along = 2 / axis.step * std::sin(kPi * axis.bloch * axis.step / period);
    const double across = std::sqrt(radius * radius - along * along);
    return omega / 4 * period / across *
           (is_along_x ? coupling(along, across) * y.at(across) : coupling(across, along) * x.at(across));
  }

  // The terms are periodic and smooth, so the midpoint rule over a quarter of the circle converges exponentially.
  const int angles = 16 + static_cast<int>(radius * (emitter.x.length() + emitter.y.length()) / 2);
  double sum = 0;
  for (int n = 0; n < angles; ++n) {
    const Complex wave = std::polar(radius, kPi / 2 * (n + 0.5) / angles);
    sum += coupling(wave.real(), wave.imag()) * x.at(wave.real()) * y.at(wave.imag());
  }
  // A line current's own field goes as the Hankel function H₀(kr), whose real part tends to 1 - (2 / π) arg k.
  return omega / 8 * sum / angles * (1 - std::abs(std::arg(permittivity)) / kPi);
}

}  // namespace wavetile
