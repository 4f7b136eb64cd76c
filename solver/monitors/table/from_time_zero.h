// A wrapper that hides the sources' head start from a monitor that records in time.
#pragma once

#include <algorithm>
#include <memory>

#include "solver/monitors/monitor.h"

namespace wavetile {

// The wrapped monitor sees no step before t = 0, and counts its steps from there. The loop must end a block at t = 0.
class FromTimeZero final : public Monitor {
 public:
  FromTimeZero(std::unique_ptr<Monitor> monitor, Index head_start)
      : monitor_(std::move(monitor)), head_start_(head_start) {}

  [[nodiscard]] MonitorCost cost(Index steps) const override { return monitor_->cost(own(steps)); }
  [[nodiscard]] std::vector<DatasetLayout> datasets() const override { return monitor_->datasets(); }
  void report(std::vector<std::string>& notes, std::vector<std::string>& warnings) const override {
    monitor_->report(notes, warnings);
  }
  void start(FieldAccess& fields, OutputQueue& output) override { monitor_->start(fields, output); }
  [[nodiscard]] Index next_stop(Index step) const override {
    const Index stop = monitor_->next_stop(own(step));
    return stop == kNever ? kNever : head_start_ + stop;
  }
  void observe(Index step) override { monitor_->observe(own(step)); }
  void consume_traces(Index first_step, Index steps) override {
    if (first_step >= head_start_) monitor_->consume_traces(own(first_step), steps);
  }
  std::optional<double> change_since_last_asked(Index step) override {
    return monitor_->change_since_last_asked(own(step));
  }
  [[nodiscard]] bool is_final() const override { return monitor_->is_final(); }
  void serialize(Archive& archive) override { monitor_->serialize(archive); }
  void finish(Index steps) override { monitor_->finish(own(steps)); }

 private:
  [[nodiscard]] Index own(Index step) const { return std::max<Index>(step - head_start_, 0); }

  std::unique_ptr<Monitor> monitor_;
  Index head_start_;
};

}  // namespace wavetile
