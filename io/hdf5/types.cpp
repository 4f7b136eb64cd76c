// Makes HDF5's datatypes, dataspaces and selections.
#include "io/hdf5/types.h"

namespace wavetile::hdf5 {
namespace {

Handle make_complex_type(hid_t part) {
  const std::size_t size = H5Tget_size(part);
  Handle type(H5Tcreate(H5T_COMPOUND, 2 * size));
  check(H5Tinsert(type, "r", 0, part));
  check(H5Tinsert(type, "i", size, part));
  return type;
}

}  // namespace

Handle make_type(ValueType type) {
  if (type == ValueType::kInteger) return Handle(H5Tcopy(H5T_NATIVE_INT64));
  const bool is_single = type == ValueType::kFloat || type == ValueType::kComplexFloat;
  const hid_t part = is_single ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  return is_complex(type) ? make_complex_type(part) : Handle(H5Tcopy(part));
}

ValueType value_type_of(const Handle& type) {
  const std::size_t size = H5Tget_size(type);
  switch (check(H5Tget_class(type))) {
    case H5T_INTEGER:
      return ValueType::kInteger;
    case H5T_FLOAT:
      return size <= sizeof(float) ? ValueType::kFloat : ValueType::kDouble;
    case H5T_COMPOUND:
      return size <= 2 * sizeof(float) ? ValueType::kComplexFloat : ValueType::kComplexDouble;
    default:
      throw Error("a dataset holds something other than numbers");
  }
}

Handle make_string_type() {
  Handle type(H5Tcopy(H5T_C_S1));
  check(H5Tset_size(type, H5T_VARIABLE));
  check(H5Tset_cset(type, H5T_CSET_UTF8));
  return type;
}

Handle make_space(const Extents& extents, bool grows) {
  std::vector<hsize_t> most = sizes_of(extents);
  if (grows) most.at(0) = H5S_UNLIMITED;
  return Handle(H5Screate_simple(static_cast<int>(extents.size()), sizes_of(extents).data(), most.data()));
}

void select_block(const Handle& space, const Extents& offset, const Extents& extents, const Extents& strides) {
  if (extents.empty()) return;  // a scalar is selected already
  check(H5Sselect_hyperslab(space, H5S_SELECT_SET, sizes_of(offset).data(),
                            strides.empty() ? nullptr : sizes_of(strides).data(), sizes_of(extents).data(), nullptr));
}

Handle parent_creating_properties() {
  Handle properties(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(properties, 1));
  return properties;
}

}  // namespace wavetile::hdf5
