// Solves runs one after another on one device. Where a run has the same structure as the one before, as the traces of a
// B-scan do, it takes over that run's Problem. Its results are the same, to the bit, as if it had run alone.
#pragma once

#include <optional>

#include "solver/results/memory_sink.h"
#include "solver/run/problem.h"

namespace wavetile {

class RunSeries {
 public:
  // The device must outlive it.
  RunSeries(Device& device, const Schedule& schedule) : device_(device), schedule_(schedule) {}

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] const Schedule& schedule() const { return schedule_; }
  [[nodiscard]] Index problems_made() const { return problems_made_; }

  // The last run's, or null. A Run that is made with it shares it if it can.
  [[nodiscard]] std::shared_ptr<const Discretization> discretization() const;

  // Does what simulate() does, but on the last run's Problem if that fits.
  RunSummary solve(Run run, ResultSink& sink, const RunControl& control = {});
  // The last run's Problem if it fits this run, or else a new one; and the /grid that it wrote.
  Problem& problem_for(const Run& run);
  [[nodiscard]] const MemorySink& grid() const { return grid_; }

 private:
  Device& device_;
  Schedule schedule_;
  std::optional<Problem> problem_;
  MemorySink grid_;  // what the problem wrote, which every result needs
  Index problems_made_ = 0;
};

}  // namespace wavetile
