// Scales a mode by its unconjugated overlap with itself, and carries its waves along the guide.
#include "solver/modes/port_waves.h"

#include <cmath>

namespace wavetile {
namespace {

// ½ ∫ (E × H) · ds along the way that the power flows, with the tails past the line as geometric series.
Complex unconjugated_power(const Mode& mode, double step) {
  Complex sum;
  double flux = 0;
  for (std::size_t n = 0; n < mode.z.size(); ++n) {
    sum += mode.z[n] * mode.tangent[n];
    flux += (mode.z[n] * std::conj(mode.tangent[n])).real();
  }
  for (const int end : {0, 1}) {
    const std::size_t last = end == 0 ? 0 : mode.z.size() - 1;
    const Complex fall = mode.tails[end].decay * mode.tails[end].decay;
    sum += mode.z[last] * mode.tangent[last] * fall / (1.0 - fall);
  }
  return sum * std::copysign(step / 2, flux);
}

}  // namespace

int sign_of_first_lobe(const Mode& mode) {
  constexpr double kLeastLobe = 1e-4;  // of the peak, and far above the solver's error
  const double least = kLeastLobe * std::abs(mode.z[mode.peak]);
  Index top = 0;
  while (top < mode.peak && (std::abs(mode.z[top]) < least || std::norm(mode.z[top + 1]) > std::norm(mode.z[top]))) {
    ++top;
  }
  return mode.z[top].real() < 0 ? -1 : 1;
}

std::array<Complex, 2> port_wave_factors(const GuidePort& port, const Mode& mode, double distance, double cell) {
  const double cosine = std::cos(port.angle() * kPi / 180);
  // On the grid E and H are half a cell apart. The amplitudes have only the real part of the factor that this gives.
  const Complex staggering = std::cos(port.wavenumber(mode) * cosine * cell / 2.0);
  const Complex power = unconjugated_power(mode, port.mode_step()) * staggering / staggering.real();
  const Complex scale = static_cast<double>(sign_of_first_lobe(mode)) * std::sqrt(power);
  const Complex advance = std::exp(Complex(0, distance / cosine) * port.wavenumber(mode));
  return {scale * advance, scale / advance};
}

}  // namespace wavetile
