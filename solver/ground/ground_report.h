// Tells the user what their soils and rough surfaces have come to.
#pragma once

#include <string>
#include <vector>

#include "solver/grid/grid.h"

namespace wavetile {

// Adds a note for each soil in use and each rough side, and warns of a soil that is outside its model's range.
void report_ground(const Model& model, const Grid& grid, std::vector<std::string>& notes,
                   std::vector<std::string>& warnings);

}  // namespace wavetile
