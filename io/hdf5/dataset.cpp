// Creates, reads and writes datasets, and chooses the chunks of those that grow.
#include "io/hdf5/dataset.h"

#include <algorithm>

#include "io/hdf5/types.h"

namespace wavetile::hdf5 {
namespace {

// The bytes at one index of the first axis.
Index row_bytes_of(const DatasetLayout& layout) {
  return bytes_of(layout.type) * count_of({layout.extents.begin() + 1, layout.extents.end()});
}

// Chooses a chunk's shape. A chunk takes its full size on disk as soon as it has one value, which favours small chunks,
// but each chunk costs a separate write. So short rows share a chunk that is small compared with the whole dataset, a
// snapshot's frame gets a chunk of its own, and a very large frame is split into equal parts.
Extents chunk_of(const DatasetLayout& layout) {
  constexpr Index kMostBytes = 64 << 20;
  Extents chunk = layout.extents;
  for (Index& extent : chunk) extent = std::max<Index>(extent, 1);
  chunk[0] = rows_in_chunk(row_bytes_of(layout), layout.expected_rows);
  for (std::size_t axis = 1; axis < chunk.size(); ++axis) {
    chunk[axis] = ceil_div(chunk[axis], ceil_div(bytes_of(layout.type) * count_of(chunk), kMostBytes));
  }
  return chunk;
}

Extents stored_chunk_of(const Handle& dataset, std::size_t rank) {
  std::vector<hsize_t> sizes(rank);
  check(H5Pget_chunk(Handle(H5Dget_create_plist(dataset)), static_cast<int>(rank), sizes.data()));
  return {sizes.begin(), sizes.end()};
}

}  // namespace

Index rows_in_chunk(Index row_bytes, Index expected_rows) {
  constexpr Index kSharedBytes = 64 << 10;
  const Index most_rows = round_up(std::clamp<Index>(expected_rows / 4, 1, 8192), 1024);
  return std::clamp<Index>(kSharedBytes / std::max<Index>(row_bytes, 1), 1, most_rows);
}

Dataset::Dataset(File& file, DatasetLayout layout, Handle handle)
    : file_(&file), layout_(std::move(layout)), handle_(std::move(handle)) {
  if (layout_.grows) chunk_ = stored_chunk_of(handle_, layout_.extents.size());
}

Dataset Dataset::create(File& file, const DatasetLayout& layout) {
  const Lock lock;
  file.require_disk_space(bytes_of(layout.type) * count_of(layout.extents));
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_fill_time(properties, H5D_FILL_TIME_NEVER));
  if (layout.grows) {
    check(H5Pset_chunk(properties, static_cast<int>(layout.extents.size()), sizes_of(chunk_of(layout)).data()));
  } else {
    check(H5Pset_alloc_time(properties, H5D_ALLOC_TIME_EARLY));  // so that the file's size includes it at once
  }
  Handle handle(H5Dcreate2(file.handle(), layout.path.c_str(), make_type(layout.type),
                           make_space(layout.extents, layout.grows), parent_creating_properties(), properties,
                           H5P_DEFAULT));
  file.set_attribute(layout.path, "units", layout.units);
  return {file, layout, std::move(handle)};
}

Dataset Dataset::open(File& file, const std::string& path) {
  const Lock lock;
  Handle handle(H5Dopen2(file.handle(), path.c_str(), H5P_DEFAULT));
  const Handle space(H5Dget_space(handle));
  std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space)));
  std::vector<hsize_t> most(sizes.size());
  check(H5Sget_simple_extent_dims(space, sizes.data(), most.data()));
  DatasetLayout layout{.path = path,
                       .type = value_type_of(Handle(H5Dget_type(handle))),
                       .extents = {sizes.begin(), sizes.end()},
                       .units = std::get<std::string>(file.attribute(path, "units")),
                       .grows = !most.empty() && most[0] == H5S_UNLIMITED};
  return {file, std::move(layout), std::move(handle)};
}

void Dataset::lengthen(Index rows) {
  const Index new_rows = round_up(rows, chunk_[0]) - round_up(layout_.extents[0], chunk_[0]);
  if (new_rows > 0) file_->require_disk_space(new_rows * row_bytes_of(layout_));
  layout_.extents[0] = rows;
  check(H5Dset_extent(handle_, sizes_of(layout_.extents).data()));
}

void Dataset::write(const Extents& offset, const Extents& extents, const void* values) {
  if (count_of(extents) == 0) return;
  const Lock lock;
  if (layout_.grows && offset[0] + extents[0] > layout_.extents[0]) lengthen(offset[0] + extents[0]);
  const Handle block(H5Dget_space(handle_));
  select_block(block, offset, extents);
  check(H5Dwrite(handle_, make_type(layout_.type), make_space(extents), block, H5P_DEFAULT, values));
}

void Dataset::read_into(void* values, ValueType type, const Extents& offset, const Extents& extents) const {
  if (count_of(extents) == 0) return;
  const Lock lock;
  const Handle block(H5Dget_space(handle_));
  select_block(block, offset, extents);
  check(H5Dread(handle_, make_type(type), make_space(extents), block, H5P_DEFAULT, values));
}

Index Dataset::rows_in_full_blocks() const {
  if (layout_.grows) return round_down(layout_.extents[0], chunk_[0]);
  return layout_.extents.empty() ? 1 : layout_.extents[0];
}

std::vector<std::pair<Index, Index>> Dataset::full_blocks_from(Index first_row) const {
  const Lock lock;
  const Index end_row = rows_in_full_blocks();
  if (first_row >= end_row || count_of(layout_.extents) == 0) return {};
  if (!layout_.grows) return {{H5Dget_offset(handle_), H5Dget_storage_size(handle_)}};

  std::vector<std::pair<Index, Index>> blocks;
  Extents corner(chunk_.size(), 0);
  for (corner[0] = first_row; corner[0] < end_row;) {
    unsigned filters = 0;
    haddr_t address = 0;
    hsize_t size = 0;
    check(H5Dget_chunk_info_by_coord(handle_, sizes_of(corner).data(), &filters, &address, &size));
    if (size > 0) blocks.emplace_back(address, size);
    for (std::size_t axis = chunk_.size(); axis-- > 0;) {
      corner[axis] += chunk_[axis];
      if (axis == 0 || corner[axis] < layout_.extents[axis]) break;
      corner[axis] = 0;
    }
  }
  return blocks;
}

void Dataset::create_virtual(const std::string& path, const Extents& shape, const Extents& offset,
                             const Extents& extents, Index stride) const {
  const Lock lock;
  file_->require_disk_space(0);
  const Handle block = make_space(layout_.extents);
  Extents strides(extents.size(), 1);
  std::fill_n(strides.rbegin(), 2, stride);
  select_block(block, offset, extents, strides);
  const Handle space = make_space(shape);
  const Handle properties(H5Pcreate(H5P_DATASET_CREATE));
  // The source file "." means this same file, even after it has been renamed.
  check(H5Pset_virtual(properties, space, ".", layout_.path.c_str(), block));
  Handle(H5Dcreate2(file_->handle(), path.c_str(), make_type(layout_.type), space, parent_creating_properties(),
                    properties, H5P_DEFAULT))
      .close();
  file_->set_attribute(path, "units", layout_.units);
}

}  // namespace wavetile::hdf5
