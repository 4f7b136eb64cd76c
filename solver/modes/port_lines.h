// Where the port of an S-matrix is fed and read. Both lines lie a few cells behind the port's own, so that a port may
// sit right on a junction, and the monitor sees the launched wave as well as all that comes back.
#pragma once

#include "solver/interpolation/interpolation.h"

namespace wavetile {

struct PortLines {
  Line source, monitor;
};

// `direction` points into the device. Near the domain's edge both lines move forward, past the port's if need be. Their
// ends follow a tilted guide.
PortLines port_lines(const Scene& scene, const Place& port, Direction direction);

}  // namespace wavetile
