// Buffers short rows before they go to HDF5, and flushes the file from a thread of its own.
#include "io/hdf5/file_sink.h"

#include <algorithm>
#include <chrono>
#include <stdexcept>

namespace wavetile::hdf5 {

bool FileSink::OpenDataset::is_continued_by(const Extents& offset, const Extents& extents) const {
  const DatasetLayout& layout = dataset.layout();
  return layout.grows && offset[0] == layout.extents[0] + buffered_rows &&
         std::equal(extents.begin() + 1, extents.end(), layout.extents.begin() + 1);
}

void FileSink::OpenDataset::write_buffered() {
  if (buffered_rows == 0) return;
  Extents extents = dataset.layout().extents;
  Extents offset(extents.size(), 0);
  offset[0] = std::exchange(extents[0], std::exchange(buffered_rows, 0));
  dataset.write(offset, extents, buffered.data());
  buffered.clear();
}

FileSink::FileSink(File& file)
    : file_(file), flusher_([this](const std::stop_token& stop) { flush_regularly(stop); }) {}

std::unique_lock<std::mutex> FileSink::begin_change() {
  std::unique_lock lock(mutex_);
  if (flush_failure_) std::rethrow_exception(flush_failure_);
  has_changes_ = true;
  return lock;
}

void FileSink::create(const DatasetLayout& layout) {
  const auto lock = begin_change();
  open_datasets_.emplace(layout.path, OpenDataset{Dataset::create(file_, layout)});
}

void FileSink::write(const std::string& path, const Extents& offset, const Extents& extents, Values values) {
  const auto lock = begin_change();
  auto found = open_datasets_.find(path);
  if (found == open_datasets_.end())
    found = open_datasets_.emplace(path, OpenDataset{Dataset::open(file_, path)}).first;
  OpenDataset& open = found->second;
  const DatasetLayout& layout = open.dataset.layout();
  const std::span<const std::byte> bytes = bytes_in(values);
  if (type_of(values) != layout.type || std::ssize(bytes) != count_of(extents) * bytes_of(layout.type) ||
      extents.size() != layout.extents.size() || offset.size() != extents.size()) {
    throw std::logic_error(path + ": the block has another type or size");
  }
  if (bytes.size() < kMostBufferedBytes && open.is_continued_by(offset, extents)) {
    open.buffered.insert(open.buffered.end(), bytes.begin(), bytes.end());
    open.buffered_rows += extents[0];
    if (open.buffered.size() >= kMostBufferedBytes) open.write_buffered();
  } else {
    open.write_buffered();
    open.dataset.write(offset, extents, bytes.data());
    if (layout.grows || extents != layout.extents) return;
    open.dataset.close();  // it is complete, and an open dataset takes memory
    open_datasets_.erase(found);
  }
}

void FileSink::set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) {
  const auto lock = begin_change();
  file_.set_attribute(path, name, value);
}

DatasetValues FileSink::read(const std::string& path) {
  const auto lock = begin_change();
  if (const auto found = open_datasets_.find(path); found != open_datasets_.end()) found->second.write_buffered();
  const Dataset dataset = Dataset::open(file_, path);
  if (is_complex(dataset.layout().type)) return {dataset.layout(), dataset.read<std::complex<double>>()};
  const std::vector<double> real = dataset.read<double>();
  return {dataset.layout(), {real.begin(), real.end()}};
}

void FileSink::flush_locked() {
  for (auto& [path, open] : open_datasets_) open.write_buffered();
  file_.require_disk_space(0);
  file_.flush();
  has_changes_ = false;
}

void FileSink::flush() {
  const auto lock = begin_change();
  flush_locked();
}

void FileSink::flush_regularly(const std::stop_token& stop) {
  using Clock = std::chrono::steady_clock;
  constexpr Clock::duration kLeastPause = std::chrono::seconds(1);
  std::condition_variable_any alarm;
  std::unique_lock lock(mutex_);
  Clock::duration pause = kLeastPause;
  while (!alarm.wait_for(lock, stop, pause, [&] { return stop.stop_requested(); })) {
    if (!has_changes_) continue;
    const Clock::time_point start = Clock::now();
    try {
      flush_locked();
    } catch (...) {
      flush_failure_ = std::current_exception();
      return;
    }
    // A kill during a flush can damage the file, so flushing gets at most a fiftieth of the time.
    pause = std::max(kLeastPause, 50 * (Clock::now() - start));
  }
}

void FileSink::close() {
  flusher_ = {};
  const auto lock = begin_change();
  for (auto& [path, open] : open_datasets_) {
    open.write_buffered();
    open.dataset.close();
  }
  open_datasets_.clear();
}

}  // namespace wavetile::hdf5
