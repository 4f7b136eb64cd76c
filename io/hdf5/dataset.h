// An HDF5 dataset. A row here is all the values at one index of the first axis, along which a dataset may grow.
#pragma once

#include "io/hdf5/file.h"

namespace wavetile::hdf5 {

// The number of rows in each chunk of a dataset that grows.
Index rows_in_chunk(Index row_bytes, Index expected_rows);

// An array in a File, which must outlive it.
class Dataset {
 public:
  // Also creates the dataset's `units` attribute, and any missing groups above it.
  static Dataset create(File& file, const DatasetLayout& layout);
  static Dataset open(File& file, const std::string& path);

  [[nodiscard]] const DatasetLayout& layout() const { return layout_; }

  // Writes a row-major block, whose values must have the dataset's own type. A dataset that grows is extended to hold
  // it.
  void write(const Extents& offset, const Extents& extents, const void* values);

  // Reads a row-major block. Real numbers convert to any real T, and complex ones to any complex T.
  template <class T>
  [[nodiscard]] std::vector<T> read(const Extents& offset, const Extents& extents) const {
    std::vector<T> values(count_of(extents));
    read_into(values.data(), type_of(std::span<const T>()), offset, extents);
    return values;
  }
  template <class T>
  [[nodiscard]] std::vector<T> read() const {
    return read<T>(Extents(layout_.extents.size(), 0), layout_.extents);
  }

  // Makes `path` a virtual dataset of the given shape, which shows a block of this one without a copy. Along the last
  // two axes the block takes every `stride`-th value.
  void create_virtual(const std::string& path, const Extents& shape, const Extents& offset, const Extents& extents,
                      Index stride = 1) const;

  // The number of rows that lie in full storage blocks, to which no later row will be added. A storage block is a
  // chunk, or the whole of a dataset that does not grow.
  [[nodiscard]] Index rows_in_full_blocks() const;
  // The offset and length in the file of each full storage block from `first_row` on. `first_row` must be 0 or an
  // earlier value of rows_in_full_blocks().
  [[nodiscard]] std::vector<std::pair<Index, Index>> full_blocks_from(Index first_row) const;

  void close() { handle_.close(); }

 private:
  Dataset(File& file, DatasetLayout layout, Handle handle);
  void lengthen(Index rows);
  void read_into(void* values, ValueType type, const Extents& offset, const Extents& extents) const;

  File* file_;
  DatasetLayout layout_;
  Handle handle_;
  Extents chunk_;  // empty unless the dataset grows
};

}  // namespace wavetile::hdf5
