// Lets a caller give up a long set-up. Code that may take seconds calls throw_if_interrupted() now and then, so that
// the request need not be handed through every function.
#pragma once

#include <functional>
#include <stdexcept>

namespace wavetile {

class Interrupted : public std::runtime_error {
 public:
  Interrupted() : std::runtime_error("interrupted during set-up") {}
};

// While it lasts, throw_if_interrupted() on this thread asks `is_wanted`. An empty function allows no interruption.
class InterruptionScope {
 public:
  explicit InterruptionScope(std::function<bool()> is_wanted);
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;
  ~InterruptionScope();

 private:
  std::function<bool()> outer_;
};

// The test of the innermost scope of this thread, for the threads that it starts.
std::function<bool()> interruption_test();

// Throws Interrupted if the innermost scope of this thread wants that.
void throw_if_interrupted();

}  // namespace wavetile
