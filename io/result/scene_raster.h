// Samples a drawing at the pixels of a picture, and chooses where a large scene needs a closer look.
#pragma once

#include <optional>
#include <vector>

#include "solver/materials/medium.h"

namespace wavetile {

struct SceneRaster {
  Interval x, y;
  Index width = 0, height = 0;
  std::vector<Index> materials;  // (height, width), from the lowest y
};

// The longer side gets `most_pixels`, and the other at least a quarter of that, since a long strip is drawn stretched.
SceneRaster raster_of(const Medium& medium, Interval x, Interval y, double most_pixels);

// A window that shows some tens of the drawing's typical features, if those are too small to see in `whole`.
// It is at least `narrowest` wide. The levels of a map or a soil count as one material.
std::optional<Place> close_up_of(const SceneRaster& whole, const std::vector<Material>& materials, double narrowest);

}  // namespace wavetile
