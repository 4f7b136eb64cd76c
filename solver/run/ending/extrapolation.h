// Ends the wait for a ringing field, by summing the spectra's tails with a filter that cancels it (see tail_filter.h).
#pragma once

#include <optional>
#include <vector>

#include "solver/monitors/monitor.h"
#include "solver/parallel/communicator.h"
#include "solver/run/ending/timetable.h"
#include "solver/run/ending/witnesses.h"

namespace wavetile {

// From time to time it fits filters to the witnesses. If one cancels them, a *trial* begins: the monitors apply it over
// the steps that follow. The trial succeeds if the filter also cancels the witnesses over those steps, which it was not
// fitted to, and if a second filter gives each monitor the same spectra. Every rank makes the same calls.
class Extrapolation {
 public:
  // Empty unless the run has spectra, and all of them can be completed. The arguments must outlive it.
  static std::optional<Extrapolation> start(const Scene& scene, const Timetable& times, const Monitors& monitors,
                                            FieldAccess& fields, const Communicator& comm);

  [[nodiscard]] Index next_stop(Index step) const;
  // Whether observe() may consult the monitors at this step.
  [[nodiscard]] bool decides_at(Index step) const;
  // Call it at least at each step that next_stop() gives. At trial_end(), `faintness` is the faintest monitor's
  // amplitude over the field's peak.
  void observe(Index step, double faintness);
  // Tells it the field's energy over its peak, as measured on far more points than the witnesses have.
  void note_energy(Index step, double share) { state_.energy = {step, share}; }

  // The step at which the trial that is under way will be judged, or was found good.
  [[nodiscard]] std::optional<Index> trial_end() const;
  [[nodiscard]] bool has_succeeded() const { return state_.has_succeeded; }
  // After a success, makes the completed spectra the monitors' results.
  void adopt();

  void serialize(Archive& archive);

 private:
  struct State {
    Index next_fit = 0, next_long_fit = 0;
    double wanted_residue = 0;  // for a short filter to get a trial; each failed trial lowers it
    double trial_residue = 0;   // that was expected of the trial under way
    bool has_succeeded = false;
    struct {
      Index step = 0;
      double share = 0;
    } energy;
  };

  Extrapolation(const Scene& scene, const Timetable& times, std::vector<TailSummer*> summers, FieldAccess& fields,
                Communicator comm);

  [[nodiscard]] Index affordable_order(Index step) const;
  [[nodiscard]] std::vector<Index> orders_to_fit(Index step);
  [[nodiscard]] std::vector<double> fit(Index order, Index skipped);
  // What the taps leave of the witnesses at the last `count` readings, as a share of their peak amplitude.
  [[nodiscard]] double residue_of(const std::vector<double>& taps, Index count);
  void search(Index step);
  void judge_trial(double faintness);

  const Timetable& times_;
  std::vector<TailSummer*> summers_;
  Communicator comm_;
  double tolerance_;
  double work_in_a_step_;
  Interval band_;  // of the monitors, in cycles a step
  Index most_order_ = kMostTailOrder;

  Witnesses witnesses_;
  TailFilters trial_;  // they have no taps between trials
  State state_;
};

}  // namespace wavetile
