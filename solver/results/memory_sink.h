// A result in memory, with each dataset in its own type. Sweeps, convergence studies and tests all use it.
#pragma once

#include <map>

#include "solver/checkpoint/archive.h"
#include "solver/results/result_sink.h"

namespace wavetile {

class MemorySink final : public ResultSink {
 public:
  void create(const DatasetLayout& layout) override;
  void write(const std::string& path, const Extents& offset, const Extents& extents, Values values) override;
  void set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) override;
  DatasetValues read(const std::string& path) override { return {layout(path), complex(path)}; }

  // Both are in the order in which they were given. Of two attributes with one path and name, the later counts.
  [[nodiscard]] const std::vector<DatasetLayout>& layouts() const { return layouts_; }
  [[nodiscard]] const std::vector<Attribute>& attributes() const { return attributes_; }
  [[nodiscard]] bool contains(const std::string& path) const { return numbers_.contains(path); }

  // The remaining functions throw std::out_of_range for what is not there.
  [[nodiscard]] const AttributeValue& attribute(const std::string& path, const std::string& name) const;
  [[nodiscard]] const DatasetLayout& layout(const std::string& path) const { return layouts_[numbers_.at(path)]; }
  [[nodiscard]] const Extents& extents(const std::string& path) const { return layout(path).extents; }
  // A view of a whole dataset, valid until it is next written.
  [[nodiscard]] Values values(const std::string& path) const;
  // Copies of a dataset in double precision. real() drops any imaginary parts.
  [[nodiscard]] std::vector<std::complex<double>> complex(const std::string& path) const;
  [[nodiscard]] std::vector<double> real(const std::string& path) const;

  // Sweeps store their points in this form, so it cannot change without a new format.
  void serialize(Archive archive);
  // The same for a result that is still being written, whose datasets may go on growing.
  void serialize_unfinished(Archive archive);

 private:
  std::vector<DatasetLayout> layouts_;
  std::vector<std::vector<std::byte>> bytes_;   // for each layout
  std::map<std::string, std::size_t> numbers_;  // from a path to its place in those two
  std::vector<Attribute> attributes_;
};

// The row-major position, in an array of the extents `whole`, of value n of the block at `offset`.
Index position_in(const Extents& whole, const Extents& offset, const Extents& extents, Index n);

}  // namespace wavetile
