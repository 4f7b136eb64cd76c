// The writer thread, which takes results from the time loop to the sink.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>

#include "solver/parallel/communicator.h"
#include "solver/results/result_sink.h"

namespace wavetile {

// Runs jobs on a sink in the order posted, on a thread of its own, so that stepping does not wait for the disk.
// All ranks post the same jobs, and only the root's sink is written to.
class OutputQueue {
 public:
  using Job = std::function<void(ResultSink&)>;

  explicit OutputQueue(ResultSink& sink, Communicator comm = {});
  OutputQueue(const OutputQueue&) = delete;
  OutputQueue& operator=(const OutputQueue&) = delete;
  // Drops the jobs that have not begun.
  ~OutputQueue();

  // `bytes` is what the job holds. Waits while too much is queued, and throws what an earlier job threw.
  void post(Job job, std::size_t bytes = 0);
  // Posts a job that only writes blocks which no other rank has. They reach the sink with the next gather(), which
  // every rank calls.
  void post_own(Job job, std::size_t bytes);
  void gather();
  // While it is muted, jobs are dropped.
  void set_muted(bool is_muted) { is_muted_ = is_muted; }
  // Waits until the jobs hold no more than `bytes`. A producer that is faster than the sink then reuses a few buffers.
  void wait_for_room(std::size_t bytes);
  // Waits for every job, and throws what one threw.
  void drain() { wait_for_room(0); }

  // The most bytes that queued jobs may hold, unless a single job is larger.
  static constexpr std::size_t kMostBytes = std::size_t{64} << 20;

 private:
  struct Entry {
    Job job;
    std::size_t bytes;
  };
  void work();

  Communicator comm_;
  DiscardingSink nowhere_;
  ResultSink& sink_;
  bool is_muted_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Entry> entries_;
  std::size_t held_bytes_ = 0;  // by the entries and the job under way
  bool closing_ = false;
  std::exception_ptr failure_;
  std::thread worker_;
};

}  // namespace wavetile
