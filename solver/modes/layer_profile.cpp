// Solves the tridiagonal equations in two sweeps. The first runs back from the far end, which is the stable direction,
// and finds the ratios V / u and u(next) / u. The second runs forward from the incident wave.
#include "solver/modes/layer_profile.h"

namespace wavetile {

LayerProfile layer_profile(std::span<const StripCell> rows, int sign, double step, double k0, Complex stepped_along) {
  const Index count = std::ssize(rows);
  const auto cell = [&](Index m) -> const StripCell& { return rows[sign > 0 ? m : count - 1 - m]; };
  const Complex to_flow = 1.0 / Complex(0, k0 * step);
  const auto cell_phase_factor = [&](const StripCell& in) {
    const Complex stepped = forward_root(k0 * k0 * in.index_squared() - stepped_along * stepped_along);
    return std::exp(Complex(0, 1) * (wavenumber_on_grid(stepped, step) * step));
  };
  const auto flow_before = [&](Index m, Complex flow_after) {
    const Complex sideways = cell(m).across_inverse * stepped_along * stepped_along / k0;
    return flow_after - Complex(0, step) * (k0 * cell(m).epsilon - sideways);
  };

  LayerProfile profile{std::vector<Complex>(count), std::vector<Complex>(count + 1)};
  std::vector<Complex>& ratio = profile.z;          // u(m) / u(m - 1)
  std::vector<Complex>& admittance = profile.flow;  // V before row m, over u(m - 1)
  const StripCell last = cell(count - 1);
  if (!last.is_held() && last.across_inverse != 0.0) {
    admittance[count] = last.across_inverse * to_flow * (cell_phase_factor(last) - 1.0);
  }
  for (Index m = count - 1; m > 0; --m) {
    const Complex face = cell(sign > 0 ? m - 1 : m).along_inverse * to_flow;
    if (face != 0.0 && !cell(m).is_held()) ratio[m] = face / (face - flow_before(m, admittance[m + 1]));
    admittance[m] = face * (ratio[m] - 1.0);
  }

  // Before the first row, u is the incident wave plus the reflected one.
  const Complex entering = flow_before(0, admittance[1]);
  const Complex turn = cell_phase_factor(cell(0));
  profile.z[0] = (turn - 1.0 / turn) / (entering / (cell(0).across_inverse * to_flow) - 1.0 + turn);
  profile.flow[0] = entering * profile.z[0];
  for (Index m = 1; m <= count; ++m) {
    profile.flow[m] *= profile.z[m - 1];
    if (m < count) profile.z[m] *= profile.z[m - 1];
  }
  return profile;
}

}  // namespace wavetile
