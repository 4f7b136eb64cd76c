// The table that `wavetile modes` prints.
#pragma once

#include <string>

#include "io/export/saved_result.h"

namespace wavetile {

// For each mode monitor, a row for each point of the sweep, frequency and guided mode. A long table is thinned out.
std::string mode_listing(SavedResult& result);

}  // namespace wavetile
