// Chooses the line along which a window that is crowded with edges is halved.
#pragma once

#include <optional>
#include <span>

#include "solver/geometry/convex_window.h"

namespace wavetile {

// The line, along or across one of the edges, that best parts them. They must be clipped to the window. Returns nothing
// if the window cannot be halved.
std::optional<HalfPlane> halving_line(const ConvexWindow& window, std::span<const Edge> edges);

}  // namespace wavetile
