// The `dft` monitor over an area.
#pragma once

#include "solver/monitors/monitor.h"

namespace wavetile {

// It gives the `fields` at the centre of every `stride`-th cell along each axis.
std::unique_ptr<Monitor> make_area_dft(const std::vector<Field>& fields, Index stride, const MonitorSpec& spec,
                                       const MonitorContext& context);

}  // namespace wavetile
