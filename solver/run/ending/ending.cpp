// Ends a run after its fixed length, or once its energy has decayed or its monitors' results are known.
#include "solver/run/ending/ending.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>

#include "solver/model/errors.h"
#include "solver/run/ending/energy_decay.h"
#include "solver/run/ending/extrapolation.h"
#include "solver/run/ending/settling.h"

namespace wavetile {

// The tests that may end a run that has no fixed length.
class Ending::Tests {
 public:
  Tests(const Scene& scene, const Timetable& times, const Monitors& monitors, FieldAccess& fields,
        const Communicator& comm)
      : model_(scene.model),
        times_(times),
        energy_(scene, times_, fields),
        settling_(model_, times_, monitors, comm),
        extrapolation_(Extrapolation::start(scene, times_, monitors, fields, comm)) {}

  [[nodiscard]] std::optional<double> energy_share() const { return energy_.share(); }

  [[nodiscard]] std::optional<Index> likely_end() const { return energy_.likely_end(); }

  [[nodiscard]] Index next_stop(Index step) const {
    return std::min(energy_.next_stop(step), extrapolation_ ? extrapolation_->next_stop(step) : kNever);
  }

  [[nodiscard]] bool decides_at(Index step) const {
    return (step >= times_.earliest_decay && energy_.measures_at(step)) ||
           (extrapolation_ && extrapolation_->decides_at(step));
  }

  std::optional<std::string> observe(Index step) {
    const bool measures = energy_.measures_at(step);
    energy_.observe(step);
    const double share = energy_.share().value_or(0);
    if (measures && has_decayed(step, share)) return "decay";
    auto tails = Settling::Tails::kNotSummed;
    bool asks = step >= times_.earliest_end() && times_.is_check(step);
    if (extrapolation_) {
      if (measures) extrapolation_->note_energy(step, share);
      extrapolation_->observe(step, extrapolation_->trial_end() == step ? faintness() : 1);
      tails = extrapolation_->has_succeeded() ? Settling::Tails::kSummed : Settling::Tails::kSought;
      asks |= extrapolation_->trial_end() == step;
    }
    if (!asks || !settling_.has_settled(step, share, tails)) return std::nullopt;
    return adopt_tails() ? "extrapolation" : "settled";
  }

  // Returns whether the spectra had been completed.
  bool adopt_tails() {
    if (!extrapolation_ || !extrapolation_->has_succeeded()) return false;
    extrapolation_->adopt();
    return true;
  }

  void serialize(Archive& archive) {
    energy_.serialize_energy(archive);
    settling_.serialize(archive);
    if (model_.format > 1) energy_.serialize_trend(archive);
    if (extrapolation_) extrapolation_->serialize(archive);
  }

 private:
  double faintness() { return settling_.faintest_amplitude() / energy_.peak_field(); }

  // Before a wave can have crossed the whole domain, the monitors must confirm that it has passed them. They are asked
  // ahead of time, so that they have something to compare with.
  bool has_decayed(Index step, double share) {
    constexpr double kNearlyDecayed = 1e4;
    const double decay = model_.run.decay;
    const bool may_end = step >= times_.earliest_end() ||
                         (step >= times_.earliest_decay && share <= kNearlyDecayed * decay && settling_.is_quiet(step));
    return may_end && share <= decay && !may_hide_an_echo(step, share);
  }

  // Behind a shield or in lossy ground, a monitor's whole signal may be no stronger than the field that is left. The
  // wait is limited, because such a signal may also be mere rounding noise.
  bool may_hide_an_echo(Index step, double share) {
    constexpr double kFaint = 0.03;
    constexpr Index kMostCrossings = 5;
    if (model_.format == 1 || step >= times_.sources_end + kMostCrossings * times_.crossing) return false;
    const double relative = faintness() / kFaint;
    return share > model_.run.decay * relative * relative;
  }

  const Model& model_;
  const Timetable& times_;
  EnergyDecay energy_;
  Settling settling_;
  std::optional<Extrapolation> extrapolation_;
};

Ending::Ending(const Scene& scene, const Sources& sources) : scene_(scene) {
  const RunSpec& run = scene.model.run;
  if (const std::optional<Index> steps = fixed_steps(run, scene.grid)) {
    expected_steps_ = max_steps_ = head_start_of(sources) + *steps;
    reason_at_max_ = run.time ? "time" : "steps";
    return;
  }
  for (std::size_t index = 0; index < sources.size(); ++index) {
    if (std::isinf(sources[index]->end_time())) {
      throw InputError(source_key(index) + ".waveform", "this waveform never ends; set run.time or run.steps");
    }
  }
  times_.emplace(scene, sources);
  constexpr Index kUsualCrossings = 3;
  max_steps_ = times_->cap;
  expected_steps_ = std::min(times_->sources_end + kUsualCrossings * times_->crossing, max_steps_);
  reason_at_max_ = "cap";
}

Ending::~Ending() = default;

void Ending::start(FieldAccess& fields, const Monitors& monitors, const Communicator& comm) {
  if (times_) tests_ = std::make_unique<Tests>(scene_, *times_, monitors, fields, comm);
}

Index Ending::likely_steps(Index step) const {
  if (!tests_) return max_steps_;
  const Index end = tests_->likely_end().value_or(expected_steps_);
  return std::min(end > step ? std::max(end, times_->earliest_decay) : times_->next_check(step), max_steps_);
}

Index Ending::next_stop(Index step) const {
  if (step >= max_steps_) return kNever;
  return tests_ ? std::min(tests_->next_stop(step), max_steps_) : max_steps_;
}

bool Ending::decides_at(Index step) const { return tests_ && tests_->decides_at(step); }

std::optional<std::string> Ending::observe(Index step) {
  if (tests_) {
    if (std::optional<std::string> reason = tests_->observe(step)) return reason;
  }
  if (step < max_steps_) return std::nullopt;
  if (tests_) {
    tests_->adopt_tails();
    spdlog::warn(
        "the run reached its cap of {} steps with the field's energy at {:.2g} of its peak; set run.max_steps or "
        "run.time to go on for longer",
        max_steps_, energy_share().value_or(1));
  }
  return reason_at_max_;
}

void Ending::serialize(Archive& archive) {
  if (tests_) tests_->serialize(archive);
}

std::optional<double> Ending::energy_share() const { return tests_ ? tests_->energy_share() : std::nullopt; }

}  // namespace wavetile
