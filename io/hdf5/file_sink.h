// The ResultSink that writes into an HDF5 file.
#pragma once

#include <condition_variable>
#include <cstddef>
#include <exception>
#include <map>
#include <thread>

#include "io/hdf5/dataset.h"

namespace wavetile::hdf5 {

// The File must outlive the sink. It may already hold some of the datasets, as it does when a run resumes. The sink
// flushes the file about once a second, so that a killed process leaves the results that it had until then.
class FileSink final : public ResultSink {
 public:
  // The size of the buffer of each dataset that grows.
  static constexpr std::size_t kMostBufferedBytes = 32 << 10;

  explicit FileSink(File& file);

  void create(const DatasetLayout& layout) override;
  void write(const std::string& path, const Extents& offset, const Extents& extents, Values values) override;
  void set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) override;
  DatasetValues read(const std::string& path) override;

  // Writes the buffers and flushes the file now. The file then stays unchanged until the sink is used again.
  void flush();
  // Writes the buffers and closes the datasets. The file stays open.
  void close();

 private:
  // A call into HDF5 costs as much as copying 100 kB, so short rows are collected before they are appended.
  struct OpenDataset {
    Dataset dataset;
    std::vector<std::byte> buffered;
    Index buffered_rows = 0;

    [[nodiscard]] bool is_continued_by(const Extents& offset, const Extents& extents) const;
    void write_buffered();
  };

  std::unique_lock<std::mutex> begin_change();
  void flush_locked();
  void flush_regularly(const std::stop_token& stop);

  File& file_;
  std::map<std::string, OpenDataset> open_datasets_;
  std::mutex mutex_;
  bool has_changes_ = false;
  std::exception_ptr flush_failure_;
  std::jthread flusher_;  // declared last, so that it stops before the other members are destroyed
};

}  // namespace wavetile::hdf5
