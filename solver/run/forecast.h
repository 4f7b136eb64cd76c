// The steps, memory and disk that a run will take, and the check that a machine has that memory.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/run/discretization.h"
#include "solver/run/ending/ending.h"

namespace wavetile {

// The memory in use at the peak, in bytes.
struct MemoryNeed {
  double on_device = 0;  // on the device that steps, which may itself be the host
  double on_host = 0;

  [[nodiscard]] double total() const { return on_device + on_host; }
};

struct Forecast {
  Index steps = 0;  // an estimate unless `has_fixed_length`
  bool has_fixed_length = false;
  Index max_steps = 0;
  // If above 0, the run solves this many frequencies one by one, and the steps are those of normal incidence.
  Index frequencies = 0;
  MemoryNeed memory;  // on this rank, without what the result's writer takes
  OutputSize output;
  // For a job of several runs, whose steps are those of all: about how many, and how many of them can begin at once.
  Index runs = 1, first_runs = 1;
  // Sentences for the user, on resolution and the like.
  std::vector<std::string> notes, warnings;
};

// The forecast's numbers. Its notes and warnings are left empty.
Forecast forecast_of(const Discretization& discretization, const Sources& sources, const Ending& ending,
                     const Monitors& monitors);

// How many ranks divide the free memory of a GPU, and of its host.
struct MemorySharers {
  int of_gpu = 1, of_host = 1;
};

// If the device or its host lacks the memory, a phrase such as "needs 3 GB of memory, and this machine has 2 GB free".
std::optional<std::string> lack_of_memory(const MemoryNeed& need, const Device& device, MemorySharers sharers = {});

}  // namespace wavetile
