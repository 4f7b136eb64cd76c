// Converts wavetile's value types and shapes to HDF5's datatypes and dataspaces. Hold a Lock while calling these.
#pragma once

#include <hdf5.h>

#include <vector>

#include "io/hdf5/handle.h"
#include "solver/results/result_sink.h"

namespace wavetile::hdf5 {

// A complex number becomes the compound {r, i}, which h5py reads as complex.
Handle make_type(ValueType type);
// Returns the ValueType that is closest to an HDF5 datatype.
ValueType value_type_of(const Handle& type);
Handle make_string_type();

inline std::vector<hsize_t> sizes_of(const Extents& extents) { return {extents.begin(), extents.end()}; }
Handle make_space(const Extents& extents, bool grows = false);
void select_block(const Handle& space, const Extents& offset, const Extents& extents, const Extents& strides = {});

// A link creation property list with which HDF5 creates the missing groups along a path.
Handle parent_creating_properties();

}  // namespace wavetile::hdf5
