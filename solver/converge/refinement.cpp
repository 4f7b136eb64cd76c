// Chooses the factors of refinement, and rescales whatever a model counts in steps.
#include "solver/converge/refinement.h"

#include <cmath>

namespace wavetile {
namespace {

// Whether the axis can be refined by 1.5. With a small odd number of cells, rounding the new number would change the
// cells' shape, and with that the time step's share of the error.
bool takes_half_steps(const Axis& axis, bool is_centred) {
  constexpr Index kManyCells = 32;
  const Index count = (axis.end() - axis.first()) / (is_centred ? 2 : 1);  // which stays whole
  return count % 2 == 0 || count > kManyCells;
}

void stretch_taps(WaveformSpec& waveform, double factor) {
  auto* const filter = waveform.filter ? std::get_if<BandFilter>(&*waveform.filter) : nullptr;
  if (filter == nullptr || !filter->taps) return;
  filter->taps = 2 * static_cast<int>(std::lround(factor * (*filter->taps - 1) / 2)) + 1;
}

}  // namespace

std::vector<double> refinements(const Grid& grid, int most) {
  const bool may_halve = takes_half_steps(grid.x, grid.is_centred) && takes_half_steps(grid.y, grid.is_centred);
  std::vector<double> factors;
  for (int power = 1; power <= most; power *= 2) {
    factors.push_back(power);
    if (1.5 * power <= most && (power > 1 || may_halve)) factors.push_back(1.5 * power);
  }
  return factors;
}

Model refined(Model model, const Grid& grid, double refinement) {
  model.domain.refinement = refinement;
  const double step_factor = grid.dt / make_grid(model).dt;
  for (std::optional<Index>* steps : {&model.run.steps, &model.run.max_steps}) {
    constexpr double kMostSteps = 1e18;
    if (*steps) *steps = std::llround(std::min(static_cast<double>(**steps) * step_factor, kMostSteps));
  }
  for (SourceSpec& source : model.sources) {
    if (source.waveform) stretch_taps(*source.waveform, step_factor);
  }
  model.figures.clear();  // they may read a monitor that is left out
  std::erase_if(model.monitors, [](const MonitorSpec& monitor) { return !has_limit(monitor); });
  return model;
}

double relative_cell(const Grid& fine, const Grid& coarse) {
  return std::sqrt(fine.x.step / coarse.x.step * fine.y.step / coarse.y.step);
}

bool has_limit(const MonitorSpec& monitor) { return !monitor.traits().records_in_time(); }

}  // namespace wavetile
