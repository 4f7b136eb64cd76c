// The few message-passing operations that ranks need. MPI implements them in the program, and threads do in the tests.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

namespace wavetile {

using Bytes = std::vector<std::byte>;

// Messages with the same tag, from one rank to another, arrive in the order sent.
enum class MessageTag : std::uint8_t { kMain, kHalo, kConsensus, kOutput, kFailure };

// The memory that a message is sent from or received into. Copies refer to the same memory, and keep it alive.
struct Message {
  Message() = default;
  explicit Message(Bytes contents) {
    const auto kept = std::make_shared<Bytes>(std::move(contents));
    bytes = *kept;
    owner = kept;
  }
  Message(std::span<std::byte> memory, std::shared_ptr<void> its_owner) : bytes(memory), owner(std::move(its_owner)) {}

  std::span<std::byte> bytes;
  std::shared_ptr<void> owner;
};

// A nonblocking send or receive.
class Request {
 public:
  virtual ~Request() = default;
  // Whether the message has been received. Like MPI_Test, the call also lets the transfer progress.
  virtual bool test() = 0;

  Message message;
};

// Only finalize() blocks. Any thread may call these functions. A network must outlive its requests.
class Network {
 public:
  static constexpr int kAnyRank = -1;

  virtual ~Network() = default;

  [[nodiscard]] virtual int rank() const = 0;
  [[nodiscard]] virtual int size() const = 0;
  // Whether a message may be in a GPU's memory.
  [[nodiscard]] virtual bool is_cuda_aware() const = 0;

  // The message must be smaller than 2 GB.
  virtual std::unique_ptr<Request> send(int to, MessageTag tag, Message message) = 0;
  // `buffer` must have exactly the size of the message.
  virtual std::unique_ptr<Request> receive(int from, MessageTag tag, Message buffer) = 0;

  // Waits for every rank to call it, and returns the largest of their exit statuses. No request may still exist.
  virtual int finalize(int status) = 0;
};

}  // namespace wavetile
