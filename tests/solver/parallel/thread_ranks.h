// A Network whose ranks are threads of one process, so that tests of ranks need no MPI.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "kernels/device/device.h"
#include "solver/parallel/communicator.h"

namespace wavetile {

// As with MPI, a send is complete only once it has been received, so a deadlock shows here too.
class ThreadNetwork final : public Network {
 public:
  struct Letter {
    int from;
    Message message;
    bool is_taken = false;
  };
  struct Mailboxes {
    int ranks;
    Device* gpu = nullptr;  // if there is one, the network is CUDA-aware, and takes halos to be in its memory
    std::mutex mutex;
    std::map<std::pair<int, MessageTag>, std::deque<std::shared_ptr<Letter>>> boxes;
    std::multimap<std::pair<int, MessageTag>, std::shared_ptr<Letter>> expected;
  };

  ThreadNetwork(Mailboxes& mailboxes, int rank) : mailboxes_(mailboxes), rank_(rank) {}

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return mailboxes_.ranks; }
  [[nodiscard]] bool is_cuda_aware() const override { return mailboxes_.gpu != nullptr; }
  int finalize(int status) override { return status; }

  std::unique_ptr<Request> send(int to, MessageTag tag, Message message) override {
    const std::scoped_lock lock(mailboxes_.mutex);
    const auto letter = std::make_shared<Letter>(Letter{rank_, std::move(message)});
    mailboxes_.boxes[{to, tag}].push_back(letter);
    match(to, tag);
    return std::make_unique<ThreadRequest>(mailboxes_, letter);
  }

  std::unique_ptr<Request> receive(int from, MessageTag tag, Message buffer) override {
    const std::scoped_lock lock(mailboxes_.mutex);
    const auto blank = std::make_shared<Letter>(Letter{from, std::move(buffer)});
    mailboxes_.expected.insert({{rank_, tag}, blank});
    match(rank_, tag);
    return std::make_unique<ThreadRequest>(mailboxes_, blank);
  }

 private:
  struct ThreadRequest final : Request {
    Mailboxes& mailboxes;
    std::shared_ptr<Letter> letter;

    ThreadRequest(Mailboxes& its_mailboxes, std::shared_ptr<Letter> its_letter)
        : mailboxes(its_mailboxes), letter(std::move(its_letter)) {
      message = letter->message;
    }
    bool test() override {
      const std::scoped_lock lock(mailboxes.mutex);
      return letter->is_taken;
    }
  };

  void deliver(MessageTag tag, Letter& sent, Letter& blank) const {
    const std::span<std::byte> from = sent.message.bytes, to = blank.message.bytes;
    if (from.size() != to.size()) throw std::logic_error("a message is not of the expected size");
    if (tag == MessageTag::kHalo && is_cuda_aware()) {
      mailboxes_.gpu->copy(to.data(), from.data(), from.size());
      mailboxes_.gpu->synchronize();
    } else {
      std::ranges::copy(from, to.begin());
    }
    sent.is_taken = blank.is_taken = true;
  }

  void match(int rank, MessageTag tag) {
    auto& box = mailboxes_.boxes[{rank, tag}];
    for (auto [wanted, end] = mailboxes_.expected.equal_range({rank, tag}); wanted != end; ++wanted) {
      const int from = wanted->second->from;
      const auto found =
          std::ranges::find_if(box, [&](const auto& letter) { return from == kAnyRank || letter->from == from; });
      if (found == box.end()) continue;
      deliver(tag, **found, *wanted->second);
      box.erase(found);
      mailboxes_.expected.erase(wanted);
      return;
    }
  }

  Mailboxes& mailboxes_;
  int rank_;
};

// Returns the message of what each rank threw, if anything. A single rank is its own neighbour. `gpu` is as in
// Mailboxes.
inline std::vector<std::string> on_thread_ranks(int ranks, const std::function<void(const Communicator&)>& job,
                                                Device* gpu = nullptr) {
  ThreadNetwork::Mailboxes mailboxes{ranks, gpu};
  std::vector<std::string> failures(ranks);
  std::vector<std::thread> threads;
  threads.reserve(ranks);
  for (int rank = 0; rank < ranks; ++rank) {
    threads.emplace_back([&, rank] {
      const Communicator comm(std::make_unique<ThreadNetwork>(mailboxes, rank));
      try {
        job(comm);
      } catch (const std::exception& failure) {
        comm.fail(std::current_exception());
        failures[rank] = failure.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  return failures;
}

}  // namespace wavetile
