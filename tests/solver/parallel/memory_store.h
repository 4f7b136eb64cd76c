// Checkpoints in memory, and the comparison of a resumed or shared run's results with an unbroken one's.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>

#include "solver/checkpoint/checkpoint_store.h"
#include "solver/checkpoint/memory_stream.h"
#include "solver/model/constants.h"
#include "solver/results/memory_sink.h"

namespace wavetile {

// It asks for a checkpoint after every 17 passes, and expects each to be loaded whole or not at all.
class MemoryStore final : public CheckpointStore {
 public:
  MemorySink results;

  ~MemoryStore() override { EXPECT_EQ(position_, 0); }

  [[nodiscard]] bool resumes() const override { return !saved_.empty(); }
  bool wants_one() override { return ++passes_ % 17 == 0; }

  void save(const State& state, bool /*is_last*/) override {
    EXPECT_EQ(position_, 0);
    saved_ = saved_to_memory(state);
    saved_results_ = results;
  }

  void load(const State& state) override {
    if (position_ == 0) results = saved_results_;
    state([&, read = stream_from(std::span(saved_).subspan(position_))](std::span<std::byte> bytes) {
      read(bytes);
      position_ += bytes.size();
    });
    position_ %= saved_.size();
  }

 private:
  Bytes saved_;
  std::size_t position_ = 0;
  MemorySink saved_results_;
  int passes_ = 0;
};

// Relative to each dataset's largest value.
inline void expect_same(const MemorySink& results, const MemorySink& expected, double tolerance) {
  ASSERT_EQ(results.layouts().size(), expected.layouts().size());
  for (const DatasetLayout& layout : expected.layouts()) {
    const std::string& path = layout.path;
    ASSERT_EQ(results.extents(path), layout.extents) << path;
    const std::vector<Complex> values = results.complex(path), all_wanted = expected.complex(path);
    double peak = 0;
    double difference = 0;
    for (std::size_t n = 0; n < values.size(); ++n) {
      const Complex wanted = all_wanted[n];
      ASSERT_EQ(std::isnan(values[n].real()), std::isnan(wanted.real())) << path;
      peak = std::max(peak, std::norm(wanted));
      if (values[n] != wanted) difference = std::max(difference, std::norm(values[n] - wanted));
    }
    EXPECT_LE(std::sqrt(difference), tolerance > 0 ? tolerance * std::sqrt(peak) : 0) << path;
    // An infinite Q has no error, and a clear guide no loss.
    EXPECT_TRUE(peak > 0 || path.ends_with("/q_error") || path.ends_with("/loss")) << path;
  }
}

}  // namespace wavetile
