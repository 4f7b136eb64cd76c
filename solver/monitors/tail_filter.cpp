// Which runs may complete their spectra.
#include "solver/monitors/tail_filter.h"

#include <algorithm>

namespace wavetile {

bool may_sum_tails(const Scene& scene) {
  const Model& model = scene.model;
  const auto records_in_time = [](const MonitorSpec& monitor) { return monitor.traits().records_in_time(); };
  return model.format > 1 && !fixed_steps(model.run, scene.grid) &&
         std::ranges::none_of(model.monitors, records_in_time) && can_lose_energy(model, scene.grid);
}

}  // namespace wavetile
