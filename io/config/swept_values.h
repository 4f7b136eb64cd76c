// The ways of writing the values of a swept key.
#pragma once

#include "io/config/keys/keys.h"

namespace wavetile::cfg {

// Expands a list, a {from, to, count} or a {through, count} into its values. `root` is the whole config, whose
// `length_unit` applies to bare numbers. Throws InputError.
std::vector<Node> read_swept_values(Entry entry, const Node& root);

}  // namespace wavetile::cfg
