// The collectives are built from point-to-point messages, so that a rank can notice a failure while it waits in one.
#include "solver/parallel/communicator.h"

#include <mutex>
#include <tuple>

#include "solver/model/interruption.h"
#include "solver/parallel/poll.h"

namespace wavetile {
namespace {

constexpr std::size_t kMostMessageBytes = std::size_t{16} << 20;

struct FailureNotice {
  bool is_bad_input = false, is_interruption = false;
  char message[2000] = {};
};

FailureNotice notice_of(const std::exception_ptr& failure, int rank) {
  FailureNotice notice;
  std::string message = "rank " + std::to_string(rank) + ": ";
  try {
    std::rethrow_exception(failure);
  } catch (const Interrupted&) {
    notice.is_interruption = true;
  } catch (const InputError& error) {
    notice.is_bad_input = true;
    message += error.key() + ": " + error.what();
  } catch (const std::exception& error) {
    message += cause_of(error);
  } catch (...) {
    message += "an unknown failure";
  }
  message.copy(notice.message, sizeof(notice.message) - 1);
  return notice;
}

Bytes copy_of(std::span<const std::byte> bytes) { return {bytes.begin(), bytes.end()}; }
Message message_of(std::span<const std::byte> bytes) { return Message(copy_of(bytes)); }
Message blank_message(std::size_t size) { return Message(Bytes(size)); }

}  // namespace

// What the copies of a communicator share. A failing rank notifies the root, which forwards the first notice to all.
struct Communicator::Shared {
  std::unique_ptr<Network> network;
  std::unique_ptr<Request> incoming =
      network->receive(Network::kAnyRank, MessageTag::kFailure, blank_message(sizeof(FailureNotice)));
  std::vector<std::unique_ptr<Request>> outgoing;
  std::exception_ptr failure;
  std::mutex mutex;

  void announce(const FailureNotice& notice) {
    const bool is_root = network->rank() == 0;
    for (int to = is_root ? 1 : 0; to < (is_root ? network->size() : 1); ++to) {
      outgoing.push_back(network->send(to, MessageTag::kFailure, message_of(std::as_bytes(std::span(&notice, 1)))));
    }
  }

  void throw_any_failure() {
    const std::scoped_lock lock(mutex);
    if (!failure && incoming->test()) {
      const FailureNotice notice = values_in<FailureNotice>(incoming->message.bytes)[0];
      failure = notice.is_interruption ? std::make_exception_ptr(Interrupted())
                                       : std::make_exception_ptr(RankError(notice.message, notice.is_bad_input));
      if (network->rank() == 0) announce(notice);
    }
    if (failure) std::rethrow_exception(failure);
  }
};

Communicator::Communicator(std::unique_ptr<Network> network)
    : shared_(new Shared{std::move(network)}), rank_(shared_->network->rank()), size_(shared_->network->size()) {}

Communicator Communicator::first_ranks(int count) const {
  Communicator part = *this;
  part.size_ = std::min(count, size_);
  return part;
}

bool Communicator::is_loopback() const { return shared_ && shared_->network->size() == 1; }

bool Communicator::is_cuda_aware() const { return shared_ && shared_->network->is_cuda_aware(); }

std::unique_ptr<Request> Communicator::isend(int to, MessageTag tag, Message message) const {
  return shared_->network->send(to, tag, std::move(message));
}

std::unique_ptr<Request> Communicator::irecv(int from, MessageTag tag, Message buffer) const {
  return shared_->network->receive(from, tag, std::move(buffer));
}

Message Communicator::wait(std::unique_ptr<Request> request) const {
  poll_until([&] {
    shared_->throw_any_failure();
    return request->test();
  });
  return std::move(request->message);
}

void Communicator::send(int to, std::span<const std::byte> bytes, MessageTag tag) const {
  const std::size_t size = bytes.size();
  wait(isend(to, tag, message_of(std::as_bytes(std::span(&size, 1)))));
  for (std::size_t done = 0; done < size; done += kMostMessageBytes) {
    wait(isend(to, tag, message_of(bytes.subspan(done, std::min(kMostMessageBytes, size - done)))));
  }
}

Bytes Communicator::receive(int from, MessageTag tag) const {
  const std::size_t size = values_in<std::size_t>(wait(irecv(from, tag, blank_message(sizeof(size)))).bytes)[0];
  Bytes bytes;
  bytes.reserve(size);
  while (bytes.size() < size) {
    const Message piece = wait(irecv(from, tag, blank_message(std::min(kMostMessageBytes, size - bytes.size()))));
    bytes.insert(bytes.end(), piece.bytes.begin(), piece.bytes.end());
  }
  return bytes;
}

// Down a binary tree, in which rank r sends to the ranks 2r + 1 and 2r + 2.
Bytes Communicator::broadcast_bytes(std::span<const std::byte> own) const {
  Bytes bytes = is_root() ? copy_of(own) : receive((rank_ - 1) / 2);
  for (int child = 2 * rank_ + 1; child < std::min(2 * rank_ + 3, size_); ++child) send(child, bytes);
  return bytes;
}

std::string Communicator::broadcast_text(const std::string& own) const {
  const std::vector<char> text = values_in<char>(broadcast_bytes(std::as_bytes(std::span(own))));
  return {text.begin(), text.end()};
}

// A gather up a binomial tree, followed by a broadcast. In each round a rank appends the bytes of the ranks just above
// those that it already holds, so they stay in the order of the ranks.
Bytes Communicator::all_gather_bytes(std::span<const std::byte> own) const {
  Bytes bytes = copy_of(own);
  for (int reach = 1; reach < size_; reach *= 2) {
    if ((rank_ & reach) != 0) {
      send(rank_ - reach, bytes);
      break;
    }
    if (rank_ + reach >= size_) continue;
    const Bytes later = receive(rank_ + reach);
    bytes.insert(bytes.end(), later.begin(), later.end());
  }
  return broadcast_bytes(bytes);
}

void Communicator::barrier() const { std::ignore = all_gather_bytes({}); }

void Communicator::fail(const std::exception_ptr& failure, bool is_bad_input) const {
  if (!shared_) return;
  const std::scoped_lock lock(shared_->mutex);
  if (shared_->failure) return;
  shared_->failure = failure;
  FailureNotice notice = notice_of(failure, rank_);
  notice.is_bad_input |= is_bad_input;
  shared_->announce(notice);
}

int Communicator::finalize(int status) const {
  if (!shared_) return status;
  shared_->incoming.reset();
  shared_->outgoing.clear();
  return shared_->network->finalize(status);
}

}  // namespace wavetile
