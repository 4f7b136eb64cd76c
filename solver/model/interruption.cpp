// Keeps each thread's test for an interruption.
#include "solver/model/interruption.h"

#include <utility>

namespace wavetile {
namespace {

thread_local std::function<bool()> wants_interruption;

}  // namespace

InterruptionScope::InterruptionScope(std::function<bool()> is_wanted)
    : outer_(std::exchange(wants_interruption, std::move(is_wanted))) {}

InterruptionScope::~InterruptionScope() { wants_interruption = std::move(outer_); }

std::function<bool()> interruption_test() { return wants_interruption; }

void throw_if_interrupted() {
  if (wants_interruption && wants_interruption()) throw Interrupted();
}

}  // namespace wavetile
