// The cells that the tips of metals need, in the finished drawing: the free ends of thin strips, and small teeth.
#pragma once

#include <optional>

#include "solver/resolution/cell_limits.h"

namespace wavetile {

struct TipLimits {
  // For the narrowest strip of pec or a good conductor that is thinner than a cell and has a free end. The error in
  // what it scatters falls as its width in cells rises. A thin wire is not counted, since it has a model of its own.
  std::optional<CellLimit> strip;
  // For the smallest tooth or fin that is a cell or more across. In Hz it gets the cell of a metal shape of its size.
  std::optional<CellLimit> tooth;
};

TipLimits limits_of_tips(const Model& model, const Grid& grid, Interval band);

}  // namespace wavetile
