// Adds up what the grid, the sources and the monitors say that they will take.
#include "solver/run/forecast.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "kernels/device/host_memory.h"
#include "solver/model/si_prefix.h"
#include "solver/run/stepping/drive.h"
#include "solver/run/stepping/narrow_choice.h"
#include "solver/sources/waves/plane_wave.h"
#include "solver/steady/row_layout.h"

namespace wavetile {

Forecast forecast_of(const Discretization& discretization, const Sources& sources, const Ending& ending,
                     const Monitors& monitors) {
  Forecast forecast{
      .steps = ending.expected_steps(), .has_fixed_length = ending.has_fixed_length(), .max_steps = ending.max_steps()};
  const Patch& patch = discretization.patch();
  MemoryNeed& memory = forecast.memory;
  OutputSize& output = forecast.output;
  memory.on_device = discretization.grid_bytes() + Drive::memory_bytes(sources, patch);
  memory.on_host = bytes_of_lines(patch, discretization.grid_bytes());
  output.bytes = static_cast<double>(patch.grid().domain_cells().area()) * sizeof(float);
  for (const auto& source : sources) memory.on_device += source->signal_bytes();
  double most_transient = 0;
  for (const auto& monitor : monitors) {
    const MonitorCost cost = monitor->cost(forecast.steps);
    memory.on_device += cost.memory_bytes;
    memory.on_host += cost.host_bytes;
    most_transient = std::max(most_transient, cost.transient_bytes);
    output.bytes += cost.output_bytes;
    output.growing.insert(output.growing.end(), cost.growing.begin(), cost.growing.end());
    if (cost.series.frames > 0) output.series.push_back(cost.series);
  }
  memory.on_host += most_transient;
  const Scene scene = discretization.scene();
  if (const LinePlaneWave* wave = fixed_angle_wave(sources)) {
    forecast.frequencies = std::ssize(wave->solved_frequencies());
    memory.on_host += steady_solve_bytes(scene, wave->source_line().line().is_vertical);
  }
  return forecast;
}

std::optional<std::string> lack_of_memory(const MemoryNeed& need, const Device& device, MemorySharers sharers) {
  const auto lack = [](double needed, std::size_t all_free, int ranks,
                       const std::string& owner) -> std::optional<std::string> {
    const double free = static_cast<double>(all_free) / ranks;
    if (needed <= free) return std::nullopt;
    return fmt::format("needs {} of memory, and {}{} has {} free", with_si_prefix(needed, "B"),
                       ranks > 1 ? "each rank on " : "", owner, with_si_prefix(free, "B"));
  };
  if (device.is_gpu()) {
    if (auto on_gpu = lack(need.on_device, device.free_bytes(), sharers.of_gpu, device.name())) return on_gpu;
  }
  return lack(device.is_gpu() ? need.on_host : need.total(), free_host_bytes(), sharers.of_host, "this machine");
}

}  // namespace wavetile
