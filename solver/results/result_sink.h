// The interface through which results leave the solver: named arrays with units, whatever the file format.
#pragma once

#include <complex>
#include <cstdint>
#include <span>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "kernels/portable.h"

namespace wavetile {

using Extents = std::vector<Index>;

enum class ValueType : std::uint8_t { kFloat, kDouble, kComplexFloat, kComplexDouble, kInteger };

// The alternatives are in the order of ValueType.
using Values = std::variant<std::span<const float>, std::span<const double>, std::span<const std::complex<float>>,
                            std::span<const std::complex<double>>, std::span<const Index>>;
using AttributeValue = std::variant<std::string, double, Index>;

inline ValueType type_of(const Values& values) { return static_cast<ValueType>(values.index()); }
inline bool is_complex(ValueType type) { return type == ValueType::kComplexFloat || type == ValueType::kComplexDouble; }
inline Index bytes_of(ValueType type) {
  if (type == ValueType::kFloat) return 4;
  return type == ValueType::kComplexDouble ? 16 : 8;
}
inline Index count_of(const Extents& extents) {
  Index count = 1;
  for (const Index extent : extents) count *= extent;
  return count;
}

// Values as bytes, and bytes as values of a type.
inline std::span<const std::byte> bytes_in(const Values& values) {
  return std::visit([](auto block) { return std::span<const std::byte>(std::as_bytes(block)); }, values);
}
template <std::size_t Type = 0>
Values values_of_type(std::span<const std::byte> bytes, ValueType type) {
  if constexpr (Type + 1 < std::variant_size_v<Values>) {
    if (static_cast<std::size_t>(type) != Type) return values_of_type<Type + 1>(bytes, type);
  }
  using Value = typename std::variant_alternative_t<Type, Values>::element_type;
  return std::span(reinterpret_cast<Value*>(bytes.data()), bytes.size() / sizeof(Value));
}

struct DatasetLayout {
  std::string path;  // "/monitors/movie/Ez"
  ValueType type = ValueType::kDouble;
  Extents extents;
  std::string units;
  bool grows = false;       // whether its first axis grows as rows are written
  Index expected_rows = 0;  // an estimate of that axis's final length, or 0
};

// A whole dataset, in double precision whatever its type.
struct DatasetValues {
  DatasetLayout layout;
  std::vector<std::complex<double>> values;
};

struct Attribute {
  std::string path, name;
  AttributeValue value;
};

// Calls come from one thread at a time. Failures throw RunError.
class ResultSink {
 public:
  virtual ~ResultSink() = default;

  virtual void create(const DatasetLayout& layout) = 0;
  // Writes a row-major block, which must have the dataset's own type.
  virtual void write(const std::string& path, const Extents& offset, const Extents& extents, Values values) = 0;
  // `path` names a dataset, or a group, which is made if need be. "/" is the root.
  virtual void set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) = 0;
  // Reads back a dataset, with what was written before a checkpoint too. Only a sink that keeps its datasets can.
  virtual DatasetValues read(const std::string& path) { throw std::logic_error(path + ": this sink cannot be read"); }

  // Creates and writes a whole dataset.
  void put(const std::string& path, const Extents& extents, const std::string& units, Values values) {
    // A sweep tells a monitor's results from its axes by their rank.
    if (extents.empty() && path.starts_with("/monitors/"))
      throw std::logic_error(path + ": write one number with the extents {1}");
    create({.path = path, .type = type_of(values), .extents = extents, .units = units});
    write(path, Extents(extents.size(), 0), extents, values);
  }
  void put(const DatasetLayout& layout, Values values) {
    if (type_of(values) != layout.type ||
        std::ssize(bytes_in(values)) != count_of(layout.extents) * bytes_of(layout.type))
      throw std::logic_error(layout.path + ": the values do not have the declared type and extents");
    put(layout.path, layout.extents, layout.units, values);
  }
};

class DiscardingSink : public ResultSink {
 public:
  void create(const DatasetLayout& /*layout*/) override {}
  void write(const std::string& /*path*/, const Extents& /*offset*/, const Extents& /*extents*/,
             Values /*values*/) override {}
  void set_attribute(const std::string& /*path*/, const std::string& /*name*/,
                     const AttributeValue& /*value*/) override {}
};

// Notes the datasets that are created, and drops their values.
class LayoutList final : public DiscardingSink {
 public:
  void create(const DatasetLayout& layout) override { layouts.push_back(layout); }

  std::vector<DatasetLayout> layouts;
};

}  // namespace wavetile
