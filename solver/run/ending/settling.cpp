// Results must stay as they are for long enough that an echo would have come back, and for longer while much of the
// energy remains.
#include "solver/run/ending/settling.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace wavetile {

Settling::Settling(const Model& model, const Timetable& times, const Monitors& monitors, Communicator comm)
    : model_(model),
      times_(times),
      monitors_(monitors),
      comm_(std::move(comm)),
      tolerance_(std::sqrt(model.run.decay)) {}

void Settling::ask(Index step, bool asks_spectra, Answer& answer) {
  for (const auto& monitor : monitors_) {
    if ((monitor->tail_summer() != nullptr) != asks_spectra) continue;
    const std::optional<double> change = monitor->change_since_last_asked(step);
    answer.is_final &= monitor->is_final();
    if (!change) continue;
    answer.change =
        std::isnan(*change) ? std::numeric_limits<double>::infinity() : std::max(*change, answer.change.value_or(0));
  }
  answer = comm_.broadcast(answer);
}

bool Settling::has_settled(Index step, double share, Tails tails) {
  constexpr double kMuchEnergy = 1e-4;
  constexpr double kFarFromSettled = 100;
  constexpr Index kFewCrossings = 4, kManyCrossings = 12;
  Answer answer;
  if (tails != Tails::kSummed && step >= next_asking_) ask(step, true, answer);
  // Asking costs as much as many steps of a GPU, so spectra that are far from settled are left alone for a while, and
  // nothing else is asked meanwhile.
  if (tails == Tails::kSought) {
    if (answer.change > kFarFromSettled * tolerance_ && step > times_.worth_saving) next_asking_ = step + step / 4;
    if (step < next_asking_) {
      last_change_ = step;
      return false;
    }
  }
  ask(step, false, answer);
  if (!answer.change) return tails == Tails::kSummed;
  if (answer.is_final && step >= times_.sources_end + kFewCrossings * times_.crossing) return true;
  if (*answer.change > tolerance_ || last_change_ == 0) last_change_ = step;
  const Index crossings = share > kMuchEnergy ? kManyCrossings : kFewCrossings;
  return step - last_change_ >= crossings * times_.crossing && step > times_.next_check(last_change_);
}

bool Settling::is_quiet(Index step) {
  constexpr double kLittle = 10;
  Answer answer;
  ask(step, true, answer);
  return answer.change && *answer.change <= kLittle * tolerance_;
}

double Settling::faintest_amplitude() {
  double faintest = std::numeric_limits<double>::infinity();
  for (const auto& monitor : monitors_) {
    TailSummer* const spectrum = monitor->tail_summer();
    const double amplitude = spectrum != nullptr ? spectrum->largest_amplitude() : 0;
    if (amplitude > 0) faintest = std::min(faintest, amplitude);
  }
  return comm_.broadcast(faintest);
}

void Settling::serialize(Archive& archive) {
  archive.serialize(last_change_);
  if (model_.format > 1) archive.serialize(next_asking_);
}

}  // namespace wavetile
