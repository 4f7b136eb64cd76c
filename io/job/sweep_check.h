// Validates every point of a sweep before any runs, and adds up what they will take.
#pragma once

#include <map>

#include "io/config/sweep.h"
#include "io/job/request.h"
#include "io/sweep/point_store.h"
#include "solver/study/cuda_start.h"

namespace wavetile {

// A point with more output than this streams it to a file of its own.
inline constexpr double kMostSmallPointBytes = 64 << 20;

struct PointCost {
  Index cells = 0, steps = 0;
  double memory_bytes = 0, output_bytes = 0;
  CpuWork cpu_work;
};

struct CheckedSweep {
  std::string config;        // resolved
  Checksum fingerprint = 0;  // of that config and of the files that it reads
  int format = kFormat;
  bool is_for_converge = false;
  std::vector<std::filesystem::path> inputs;
  std::string input_record;          // the inputs' sizes and checksums
  Model first_model;                 // resolved
  std::map<Index, PointCost> costs;  // of the shard's points
  // Lines of text for the user.
  std::vector<std::string> description, warnings;
  double seconds = 0;
};

// Reads and resolves every point. A Job is also made of each point of the shard, or with an aim a convergence study,
// which validates it against its grid. Throws the ConfigError of the first point that has one.
CheckedSweep check_sweep(const Sweep& sweep, const ConfigRequest& request, const std::optional<Shard>& shard,
                         int threads, const std::optional<ConvergenceAim>& aim = {});

}  // namespace wavetile
