// The ranks that share a run, and the messages and collective operations between them.
#pragma once

#include <cstring>
#include <exception>
#include <span>
#include <string>

#include "solver/model/errors.h"
#include "solver/parallel/network.h"

namespace wavetile {

// What a rank throws when another rank has failed. It carries the other rank's message.
class RankError : public RunError {
 public:
  RankError(const std::string& message, bool is_bad_input) : RunError(message), is_bad_input_(is_bad_input) {}
  [[nodiscard]] bool is_bad_input() const { return is_bad_input_; }

 private:
  bool is_bad_input_;
};

// Reinterprets a message as an array of trivially copyable values.
template <class T>
std::vector<T> values_in(std::span<const std::byte> bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!bytes.empty()) std::memcpy(static_cast<void*>(values.data()), bytes.data(), bytes.size());
  return values;
}

// A group of ranks, like an MPI communicator. Copies refer to the same group. Once any rank has called fail(), every
// blocking call throws on every rank, so that none is left waiting for a rank that has given up.
class Communicator {
 public:
  // A single rank, which needs no MPI.
  Communicator() = default;
  explicit Communicator(std::unique_ptr<Network> network);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  // Rank 0, which does all reading and writing of results.
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  // Whether this is the only rank of a network. It then sends itself the halo across a periodic y edge, as it would
  // send it to another rank, so that one device can test and time the exchange.
  [[nodiscard]] bool is_loopback() const;
  [[nodiscard]] bool is_cuda_aware() const;

  // The group of the first `count` ranks. On the remaining ranks, its is_member() is false.
  [[nodiscard]] Communicator first_ranks(int count) const;
  [[nodiscard]] bool is_member() const { return rank_ < size_; }

  // Nonblocking messages. The receiver must know the size, and passes a buffer of that size. wait() completes either
  // kind of request and returns its message.
  [[nodiscard]] std::unique_ptr<Request> isend(int to, MessageTag tag, Message message) const;
  [[nodiscard]] std::unique_ptr<Request> irecv(int from, MessageTag tag, Message buffer) const;
  Message wait(std::unique_ptr<Request> request) const;

  // Blocking messages of any size. A send returns once the receiver has taken the message.
  void send(int to, std::span<const std::byte> bytes, MessageTag tag = MessageTag::kMain) const;
  [[nodiscard]] Bytes receive(int from, MessageTag tag = MessageTag::kMain) const;

  // The collective operations, which every rank must call in the same order. A broadcast returns the root's argument.
  [[nodiscard]] Bytes broadcast_bytes(std::span<const std::byte> own) const;
  [[nodiscard]] std::string broadcast_text(const std::string& own) const;
  template <class T>
  [[nodiscard]] T broadcast(T value) const {
    std::memcpy(&value, broadcast_bytes(std::as_bytes(std::span(&value, 1))).data(), sizeof(T));
    return value;
  }
  // Concatenates every rank's values in the order of the ranks. The lengths may differ.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const std::vector<T>& own) const {
    return values_in<T>(all_gather_bytes(std::as_bytes(std::span(own))));
  }
  // Waits until every rank has called it.
  void barrier() const;

  // Announces a failure to all ranks. This rank's blocking calls then rethrow `failure`, and those of the other ranks
  // throw a RankError, or Interrupted if it is that. An InputError always counts as bad input. Only the first failure
  // counts.
  void fail(const std::exception_ptr& failure, bool is_bad_input = false) const;
  // As Network::finalize(). Ranks that are not members must call it too.
  [[nodiscard]] int finalize(int status) const;

 private:
  struct Shared;

  [[nodiscard]] Bytes all_gather_bytes(std::span<const std::byte> own) const;

  std::shared_ptr<Shared> shared_;
  int rank_ = 0, size_ = 1;
};

}  // namespace wavetile
