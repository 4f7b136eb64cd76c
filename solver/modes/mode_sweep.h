// A port's modes at many frequencies, for little more than the price of a few searches.
#pragma once

#include <functional>
#include <span>
#include <vector>

#include "solver/modes/guide_port.h"

namespace wavetile {

using VisitModes = std::function<void(Index frequency, const std::vector<Mode>& modes)>;

// Calls visit() with the index of each frequency and with what port.modes() gives there, in any order and from up to
// `threads` threads at once. The modes do not depend on the number of threads.
void for_each_frequency(const GuidePort& port, std::span<const double> frequencies, int count, int threads,
                        const VisitModes& visit);

}  // namespace wavetile
