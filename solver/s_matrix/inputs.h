// The inputs of an S-matrix, which are its rows and columns, and the monitors that record the run of each.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "solver/model/model.h"

namespace wavetile {

inline constexpr const char* kSMatrixGroup = "/s_matrix";

// One mode of one port.
struct SMatrixInput {
  Index port = 0;  // in SMatrixSpec::ports
  int mode = 1;    // from 1
  std::string label;
};

// "left" for mode 1, and then "left_mode2" and so on.
std::string input_label(const std::string& port, int mode);

// In the order of the ports, with each port's modes together.
std::vector<SMatrixInput> inputs_of(const SMatrixSpec& spec);
std::vector<std::string> labels_of(std::span<const SMatrixInput> inputs);

// The monitors as a result holds them. One that names no input is there once for each label, as NAME_LABEL, with that
// label as its input. With no labels they are as they were given.
std::vector<MonitorSpec> recorded_monitors(const std::vector<MonitorSpec>& monitors,
                                           const std::vector<std::string>& labels);
// The same for a model whose ports, if it has an S-matrix, are written out.
std::vector<MonitorSpec> recorded_monitors(const Model& model);

}  // namespace wavetile
