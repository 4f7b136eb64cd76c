// The keys of `s_matrix` and of its ports.
#include "io/config/declarations.h"
#include "io/config/parameter_keys.h"

namespace wavetile::cfg {
namespace {

constexpr Integer kModesOfAPort{1, 1000};

void declare_port(Keys& keys, PortSpec& port) {
  declare_place(keys, port.place);
  ParameterKeys parameters(keys);
  parameters.optional("direction", port.direction, param::DirectionChoice{}, "away from the nearer edge",
                      "The way across its line that leads into the device.");
  keys.optional("modes", port.modes, kModesOfAPort, "the S-matrix's `modes`",
                "How many modes, from the highest effective index down.");
  declare_guide_angle(parameters, port.angle);
}

}  // namespace

void declare_s_matrix(Keys& keys, SMatrixSpec& s_matrix) {
  ParameterKeys parameters(keys);
  declare_frequencies(parameters, s_matrix.frequencies);
  keys.defaulted("modes", s_matrix.modes, kModesOfAPort,
                 "How many modes a port has unless it says. A found port has fewer if its guide does.");
  keys.optional("ports", s_matrix.ports, Named<PortSpec>{{"Port", declare_port}},
                "[found at the domain's edge](s_matrix.md#found-ports)",
                "Lines across the guides, in the order of the matrix's rows and columns.");
}

}  // namespace wavetile::cfg
