// The number of threads that set-up code may use before there is a device to ask, as while a Run is made.
#pragma once

namespace wavetile {

// While it lasts, set_up_threads() on this thread is `threads`. 0 takes default_threads().
class SetUpThreads {
 public:
  explicit SetUpThreads(int threads);
  SetUpThreads(const SetUpThreads&) = delete;
  SetUpThreads& operator=(const SetUpThreads&) = delete;
  ~SetUpThreads();

 private:
  int outer_;
};

// That of the innermost scope of this thread, or 1 outside any.
int set_up_threads();

}  // namespace wavetile
