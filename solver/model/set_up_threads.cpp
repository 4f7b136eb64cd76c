// Keeps each thread's allowance.
#include "solver/model/set_up_threads.h"

#include <utility>

#include "kernels/device/host_cores.h"

namespace wavetile {
namespace {

thread_local int allowed_set_up_threads = 1;

}  // namespace

SetUpThreads::SetUpThreads(int threads)
    : outer_(std::exchange(allowed_set_up_threads, threads > 0 ? threads : default_threads())) {}

SetUpThreads::~SetUpThreads() { allowed_set_up_threads = outer_; }

int set_up_threads() { return allowed_set_up_threads; }

}  // namespace wavetile
