// Each rank sends its proposal to the root in one round, and the root sends back the verdict in the next.
#include "solver/parallel/consensus.h"

#include <algorithm>
#include <utility>

namespace wavetile {

LoopAction ActionConsensus::collect() {
  LoopAction strongest = LoopAction::kContinue;
  for (auto& request : std::exchange(incoming_, {})) {
    strongest = std::max(strongest, static_cast<LoopAction>(comm_.wait(std::move(request)).bytes[0]));
  }
  for (auto& request : std::exchange(outgoing_, {})) comm_.wait(std::move(request));
  return strongest;
}

void ActionConsensus::exchange_with(int rank, LoopAction action) {
  incoming_.push_back(comm_.irecv(rank, MessageTag::kConsensus, Message(Bytes(1))));
  outgoing_.push_back(comm_.isend(rank, MessageTag::kConsensus, Message(Bytes{static_cast<std::byte>(action)})));
}

LoopAction ActionConsensus::propose(LoopAction own) {
  if (comm_.size() == 1) return own;
  const LoopAction heard = collect();
  if (!comm_.is_root()) {
    exchange_with(0, own);
    return heard;
  }
  const LoopAction verdict = std::max(own, heard);
  for (int rank = 1; rank < comm_.size(); ++rank) exchange_with(rank, verdict);
  return std::exchange(announced_, verdict);
}

}  // namespace wavetile
