// Routes a level's datasets, and writes the limits in the types of the datasets that they came from.
#include "solver/converge/level_output.h"

#include <algorithm>

namespace wavetile {
namespace {

template <class Value, class From>
void put_converted(const DatasetLayout& layout, const std::vector<From>& values, ResultSink& sink) {
  std::vector<Value> converted(values.size());
  std::ranges::transform(values, converted.begin(), [](Complex value) {
    if constexpr (std::is_arithmetic_v<Value>) {
      return static_cast<Value>(value.real());
    } else {
      return Value(value);
    }
  });
  sink.put(layout.path, layout.extents, layout.units, std::span<const Value>(converted));
}

template <class From>
void put_as(const DatasetLayout& layout, const std::vector<From>& values, ResultSink& sink) {
  switch (layout.type) {
    case ValueType::kFloat:
      return put_converted<float>(layout, values, sink);
    case ValueType::kDouble:
      return put_converted<double>(layout, values, sink);
    case ValueType::kComplexFloat:
      return put_converted<std::complex<float>>(layout, values, sink);
    case ValueType::kComplexDouble:
      return put_converted<Complex>(layout, values, sink);
    case ValueType::kInteger:
      return put_converted<Index>(layout, values, sink);
  }
}

void write_levels(const Outcome& outcome, ResultSink& sink) {
  DatasetLayout layout = outcome.layout;
  layout.path.insert(0, "/converge");
  layout.extents.insert(layout.extents.begin(), std::ssize(outcome.levels));
  std::vector<Complex> values;
  for (const std::vector<Complex>& level : outcome.levels) values.insert(values.end(), level.begin(), level.end());
  put_as(layout, values, sink);
}

}  // namespace

LevelSink::LevelSink(const std::vector<std::string>& groups, MemorySink& kept, ResultSink* rest)
    : kept_(kept), rest_(rest) {
  for (const std::string& group : groups) kept_groups_.push_back(group + "/");
}

ResultSink* LevelSink::sink_for(const std::string& path) const {
  const auto holds = [within = path + "/"](const std::string& group) { return within.starts_with(group); };
  return std::ranges::any_of(kept_groups_, holds) ? &kept_ : rest_;
}

void LevelSink::create(const DatasetLayout& layout) {
  if (ResultSink* const sink = sink_for(layout.path)) sink->create(layout);
}

void LevelSink::write(const std::string& path, const Extents& offset, const Extents& extents, Values values) {
  if (ResultSink* const sink = sink_for(path)) sink->write(path, offset, extents, values);
}

void LevelSink::set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) {
  if (ResultSink* const sink = sink_for(path)) sink->set_attribute(path, name, value);
}

void write_limits(const MonitorLimits& limits, ResultSink& sink) {
  for (const DatasetValues& fixed : limits.fixed) put_as(fixed.layout, fixed.values, sink);
  for (const Outcome& outcome : limits.outcomes) {
    const DatasetLayout& layout = outcome.layout;
    put_as(layout, outcome.limit.values, sink);
    const ValueType error_type = layout.type == ValueType::kComplexFloat ? ValueType::kFloat : ValueType::kDouble;
    put_as({layout.path + "_error", error_type, layout.extents, layout.units}, outcome.limit.errors, sink);
    sink.set_attribute(layout.path, "observed_order", outcome.limit.observed_order);
    sink.set_attribute(layout.path, "order", outcome.limit.order);
    sink.set_attribute(layout.path, "unconverged", outcome.limit.unconverged);
    if (outcome.writes_levels) write_levels(outcome, sink);
  }
  for (const auto& [path, name, value] : limits.attributes) sink.set_attribute(path, name, value);
}

}  // namespace wavetile
