// The names of the points of high symmetry in a lattice's Brillouin zone, which may stand for a Bloch vector.
#pragma once

#include <array>

#include "io/config/document.h"
#include "io/config/keys/types.h"

namespace wavetile::cfg {

// The type of `boundaries.bloch`: [a, b], or a point's name. The domain and the lattice must have been read.
struct BlochVector {
  static void read(const Entry& entry, std::array<double, 2>& turns);
  static Node write(const std::array<double, 2>& turns, const Model& model);
  static TypeDoc doc(Catalog& catalog);
};

// The values of a swept Bloch vector as they were written, with the numbers of each point that they name in its place.
// `document` is the config without its sweep.
Node with_points_as_numbers(const Entry& values, const Document& document);

}  // namespace wavetile::cfg
