// Estimates what each row of a grid costs to step, so that ranks can be given equal shares of the work.
#pragma once

#include <vector>

#include "solver/materials/scene.h"

namespace wavetile {

// In units of a row of plain cells. The estimate is rough, and the same for every device.
std::vector<double> row_costs(const Scene& scene);

}  // namespace wavetile
