// A bounded queue with one consumer thread, which keeps the first exception for the producer to rethrow.
#include "solver/results/output_queue.h"

#include "solver/results/forwarding.h"
#include "solver/results/warning_scope.h"

namespace wavetile {

OutputQueue::OutputQueue(ResultSink& sink, Communicator comm)
    : comm_(std::move(comm)),
      sink_(comm_.is_root() ? sink : nowhere_),
      worker_([this, &warnings = WarningScope::current()] {
        warnings.adopt_this_thread();
        work();
      }) {}

OutputQueue::~OutputQueue() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  changed_.notify_all();
  worker_.join();
}

void OutputQueue::post(Job job, std::size_t bytes) {
  if (is_muted_) return;
  constexpr std::size_t kOverhead = 4096;  // so that the number of jobs is bounded too
  bytes += kOverhead;
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || held_bytes_ == 0 || held_bytes_ + bytes <= kMostBytes; });
  if (failure_) std::rethrow_exception(failure_);
  entries_.push_back({std::move(job), bytes});
  held_bytes_ += bytes;
  changed_.notify_all();
}

void OutputQueue::post_own(Job job, std::size_t bytes) {
  if (!comm_.is_root()) {
    job = [this, job = std::move(job)](ResultSink& /*nowhere*/) {
      ForwardingSink to_root(comm_);
      job(to_root);
    };
  }
  post(std::move(job), bytes);
}

void OutputQueue::gather() {
  if (comm_.size() > 1) post([this](ResultSink& sink) { gather_blocks(comm_, sink); });
}

void OutputQueue::wait_for_room(std::size_t bytes) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return failure_ || held_bytes_ <= bytes; });
  if (failure_) std::rethrow_exception(failure_);
}

void OutputQueue::work() {
  std::unique_lock lock(mutex_);
  while (!failure_) {
    changed_.wait(lock, [&] { return closing_ || !entries_.empty(); });
    if (closing_) return;
    Entry entry = std::move(entries_.front());
    entries_.pop_front();
    lock.unlock();
    std::exception_ptr failure;
    try {
      entry.job(sink_);
    } catch (...) {
      failure = std::current_exception();
      comm_.fail(failure);  // the stepping thread may be waiting for a rank that waits for this one
    }
    entry.job = nullptr;
    lock.lock();
    failure_ = failure;
    held_bytes_ -= entry.bytes;
    changed_.notify_all();
  }
}

}  // namespace wavetile
