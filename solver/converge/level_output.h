// Where the results of a study's levels go.
#pragma once

#include "solver/converge/level.h"

namespace wavetile {

// Keeps the results in the given groups, and passes the rest on, or drops them if `rest` is null.
class LevelSink final : public ResultSink {
 public:
  LevelSink(const std::vector<std::string>& groups, MemorySink& kept, ResultSink* rest);

  void create(const DatasetLayout& layout) override;
  void write(const std::string& path, const Extents& offset, const Extents& extents, Values values) override;
  void set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) override;

 private:
  [[nodiscard]] ResultSink* sink_for(const std::string& path) const;

  std::vector<std::string> kept_groups_;  // each with its closing slash
  MemorySink& kept_;
  ResultSink* rest_;
};

// Writes each limit under its usual path, with DATASET_error beside it, and its levels under /converge.
void write_limits(const MonitorLimits& limits, ResultSink& sink);

}  // namespace wavetile
