// Merges or refuses the copies of a shape that overlap heavily. Where n outlines cross in a cell, they may cut it into
// n² pieces.
#pragma once

#include <array>
#include <string>

#include "solver/geometry/outline.h"

namespace wavetile {

// If the copies along an axis lie so close that their union is the shape swept from the first to the last, `outline`
// becomes that union, and the count along that axis becomes 1.
void merge_close_copies(Outline& outline, Repeat& repeat, const Grid& grid);

// The offsets, in cells, at which a shape is drawn along x and along y.
using CopyOffsets = std::array<std::vector<double>, 2>;

// Throws InputError with `key` if too many copies cover one cell, or have edges that pass through one.
void refuse_dense_overlap(const Outline& outline, CopyOffsets lattice, const std::string& key);

}  // namespace wavetile
