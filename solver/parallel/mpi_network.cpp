// The Network on top of MPI, and the only file that calls MPI. The default error handler aborts the job on any MPI
// error, so return codes are not checked.
#include "solver/parallel/mpi_world.h"

#if WAVETILE_HAS_MPI

#include <mpi.h>
#include <sched.h>
#ifdef OPEN_MPI
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <mutex>

#include "solver/parallel/poll.h"

namespace wavetile {
namespace {

// Open MPI and MPICH each have an extension that answers this. The variable overrules them, since a library may be
// built for CUDA while its transport is not.
bool mpi_is_cuda_aware() {
  constexpr const char* kVariable = "WAVETILE_CUDA_AWARE_MPI";
  if (std::getenv(kVariable) != nullptr) return number_in_environment(kVariable) != 0;
  int is_supported = 0;
#if defined(MPIX_CUDA_AWARE_SUPPORT)
  is_supported = MPIX_Query_cuda_support();
#elif defined(MPIX_GPU_SUPPORT_CUDA)
  MPIX_GPU_query_support(MPIX_GPU_SUPPORT_CUDA, &is_supported);
#endif
  return is_supported != 0;
}

class MpiNetwork final : public Network {
 public:
  MpiNetwork() {
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_SERIALIZED, &provided);
    if (provided < MPI_THREAD_SERIALIZED) throw RunError("this MPI library lacks MPI_THREAD_SERIALIZED");
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    MPI_Comm_size(MPI_COMM_WORLD, &size_);
    is_cuda_aware_ = mpi_is_cuda_aware();
  }

  [[nodiscard]] int rank() const override { return rank_; }
  [[nodiscard]] int size() const override { return size_; }
  [[nodiscard]] bool is_cuda_aware() const override { return is_cuda_aware_; }

  // A synchronous send, so that messages cannot pile up at a rank that is slow to take them.
  std::unique_ptr<Request> send(int to, MessageTag tag, Message message) override {
    auto request = std::make_unique<MpiRequest>(*this, std::move(message), false);
    const std::scoped_lock lock(mutex_);
    MPI_Issend(request->message.bytes.data(), static_cast<int>(request->message.bytes.size()), MPI_BYTE, to,
               static_cast<int>(tag), MPI_COMM_WORLD, &request->handle);
    return request;
  }

  std::unique_ptr<Request> receive(int from, MessageTag tag, Message buffer) override {
    auto request = std::make_unique<MpiRequest>(*this, std::move(buffer), true);
    const std::scoped_lock lock(mutex_);
    MPI_Irecv(request->message.bytes.data(), static_cast<int>(request->message.bytes.size()), MPI_BYTE,
              from == kAnyRank ? MPI_ANY_SOURCE : from, static_cast<int>(tag), MPI_COMM_WORLD, &request->handle);
    return request;
  }

  int finalize(int status) override {
    MpiRequest reduction(*this, {}, false);
    MPI_Iallreduce(MPI_IN_PLACE, &status, 1, MPI_INT, MPI_MAX, MPI_COMM_WORLD, &reduction.handle);
    poll_until([&] { return reduction.test(); });
    MPI_Finalize();
    return status;
  }

 private:
  struct MpiRequest final : Request {
    MpiNetwork& network;
    bool is_incoming;
    MPI_Request handle = MPI_REQUEST_NULL;

    MpiRequest(MpiNetwork& owner, Message contents, bool incoming) : network(owner), is_incoming(incoming) {
      message = std::move(contents);
    }
    MpiRequest(const MpiRequest&) = delete;
    MpiRequest& operator=(const MpiRequest&) = delete;

    // MPI may still touch the buffer of an unfinished request after it is freed, so the network keeps that buffer
    // alive.
    ~MpiRequest() override {
      if (handle == MPI_REQUEST_NULL) return;
      const std::scoped_lock lock(network.mutex_);
      if (is_incoming) MPI_Cancel(&handle);
      MPI_Request_free(&handle);
      network.abandoned_.push_back(std::move(message));
    }

    bool test() override {
      const std::scoped_lock lock(network.mutex_);
      int is_done = 0;
      MPI_Test(&handle, &is_done, MPI_STATUS_IGNORE);
      return is_done != 0;
    }
  };

  int rank_ = 0, size_ = 1;
  bool is_cuda_aware_ = false;
  std::mutex mutex_;
  std::vector<Message> abandoned_;
};

// Ranks on one node whose affinity masks overlap divide those cores equally.
NodePlacement find_placement() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  NodePlacement placement;
  MPI_Comm_rank(machine, &placement.local_rank);
  MPI_Comm_size(machine, &placement.local_ranks);

  cpu_set_t own{};
  sched_getaffinity(0, sizeof(own), &own);
  std::vector<cpu_set_t> all(placement.local_ranks);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, machine);
  MPI_Comm_free(&machine);
  const auto sharers = static_cast<int>(std::ranges::count_if(all, [&](cpu_set_t cores) {
    CPU_AND(&cores, &cores, &own);
    return CPU_COUNT(&cores) > 0;
  }));
  if (sharers > 1) placement.threads = std::max(CPU_COUNT(&own) / sharers, 1);
  return placement;
}

}  // namespace

MpiWorld init_mpi() { return {Communicator(std::make_unique<MpiNetwork>()), find_placement()}; }

}  // namespace wavetile

#endif
