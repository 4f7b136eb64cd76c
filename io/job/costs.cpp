// Adds the writer's costs to the solver's forecast, and puts it into words.
#include "io/job/costs.h"

#include <spdlog/fmt/fmt.h>

#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"

namespace wavetile {
namespace {

std::string steps_in_words(const RunDescription& run) {
  const Forecast& forecast = run.forecast;
  if (forecast.frequencies > 0) {
    return fmt::format("none; at a fixed angle each frequency is solved directly, {} in all", forecast.frequencies);
  }
  const double dt = run.grid.dt;
  std::string length = fmt::format("{} of {}, {} in all", forecast.steps, with_si_prefix(dt, "s"),
                                   with_si_prefix(dt * static_cast<double>(forecast.steps), "s"));
  if (forecast.runs == 0) return "none";
  if (forecast.runs > 1) length += fmt::format(", over {} runs", forecast.runs);
  if (forecast.has_fixed_length) return length;
  if (run.model.run.time || run.model.run.steps) return "about " + length;  // its later runs have yet to be planned
  return fmt::format("about {}; until the fields have died away, at most {}", length, forecast.max_steps);
}

}  // namespace

WriterCost writer_cost_of(const RunDescription& run) {
  return writer_cost(run.forecast.output, std::ssize(run.model.monitors));
}

std::vector<std::string> describe_forecast(const RunDescription& run) {
  const Grid& grid = run.grid;
  const Forecast& forecast = run.forecast;
  const int ranks = run.comm.size();
  std::vector<std::string> lines{
      fmt::format("grid: {} x {} cells of {} x {}, PML included", grid.x.cells, grid.y.cells,
                  length_text(run.model, grid.x.step, 3), length_text(run.model, grid.y.step, 3)),
      "steps: " + steps_in_words(run),
      fmt::format("memory: {}{}; disk: {}", with_si_prefix(memory_need(run).total(), "B"),
                  ranks > 1 ? fmt::format(" on each of {} ranks", ranks) : "",
                  with_si_prefix(writer_cost_of(run).disk_bytes, "B")),
  };
  lines.insert(lines.end(), forecast.notes.begin(), forecast.notes.end());
  return lines;
}

MemoryNeed memory_need(const RunDescription& run) {
  constexpr double kProgramBytes = 20e6;  // with its libraries
  MemoryNeed need = run.forecast.memory;
  need.on_host += kProgramBytes + writer_cost_of(run).memory_bytes;
  return need;
}

void require_disk(const RunDescription& run, const OutputClaim& output) {
  const double needed = writer_cost_of(run).disk_bytes, free_bytes = output.free_bytes();
  if (needed <= free_bytes) return;
  throw InputError("monitors", fmt::format("the result needs {} of disk (and the run {} of memory), and its folder has "
                                           "{} free; record less, take a larger cell, or choose another disk with -o",
                                           with_si_prefix(needed, "B"), with_si_prefix(memory_need(run).total(), "B"),
                                           with_si_prefix(free_bytes, "B")));
}

}  // namespace wavetile
