// Chooses when to fit filters and how long they are, from the config alone, and judges them.
#include "solver/run/ending/extrapolation.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <tuple>

#include "kernels/dft/phasor.h"
#include "solver/model/bands.h"
#include "solver/monitors/stride.h"

namespace wavetile {
namespace {

// Filters up to this order cost next to nothing to fit.
constexpr Index kShortOrder = 64;
constexpr Index kLeastTailOrder = 8;

// A run that ends at the energy share `decay` leaves its spectra wrong by about the root of that. The tail of a high-Q
// mode magnifies rounding noise beyond that, so the default is looser.
double tail_tolerance_of(const RunSpec& run) {
  constexpr double kDefaultTolerance = 5e-4;
  return run.decay < RunSpec{}.decay ? std::sqrt(run.decay) : kDefaultTolerance;
}

// The closest spacing of taps at which every monitor has a sample, and which leaves the passes their full depth.
Index least_tap_spacing(const std::vector<TailSummer*>& summers) {
  Index spacing = kShortestFastPass;
  for (const TailSummer* summer : summers) spacing = std::lcm(spacing, summer->sample_stride());
  while (spacing < 4 * kShortestFastPass) spacing *= 2;
  return spacing;
}

// The fewest positions at which a filter is fitted, and those at which its residue is taken.
Index fewest_positions(Index order) { return std::max<Index>(order / 4, 3); }

// A long filter is fitted to up to this many times its length, which averages the rounding noise away.
constexpr Index kMostFittedLengths = 3;

double mean_power(SeriesRows changes, Index first, Index count) {
  return filtered_power(changes.part(first, count), std::array{1.0});
}

// The median of the filter's squared gain over a band, which is in cycles from one tap to the next.
double median_power_gain(const std::vector<double>& taps, Interval band) {
  constexpr int kSamples = 33;
  std::vector<double> gains;
  for (int n = 0; n < kSamples; ++n) {
    const Phasor turn = phasor_of(to_turns(band.low + band.length() * n / (kSamples - 1)));
    Phasor sum{0, 0};
    for (const double tap : taps) {
      sum = sum * turn;
      sum.cos += tap;
    }
    gains.push_back(sum.cos * sum.cos + sum.sin * sum.sin);
  }
  std::ranges::nth_element(gains, gains.begin() + kSamples / 2);
  return gains[kSamples / 2];
}

}  // namespace

std::optional<Extrapolation> Extrapolation::start(const Scene& scene, const Timetable& times, const Monitors& monitors,
                                                  FieldAccess& fields, const Communicator& comm) {
  std::vector<TailSummer*> summers;
  for (const auto& monitor : monitors) {
    if (TailSummer* const summer = monitor->tail_summer()) summers.push_back(summer);
  }
  const auto lacks_room = [](const TailSummer* summer) { return summer->most_tail_order() < kLeastTailOrder; };
  if (!may_sum_tails(scene) || summers.empty() || std::ranges::any_of(summers, lacks_room)) return std::nullopt;
  return Extrapolation(scene, times, std::move(summers), fields, comm);
}

Extrapolation::Extrapolation(const Scene& scene, const Timetable& times, std::vector<TailSummer*> summers,
                             FieldAccess& fields, Communicator comm)
    : times_(times),
      summers_(std::move(summers)),
      comm_(std::move(comm)),
      tolerance_(tail_tolerance_of(scene.model.run)),
      work_in_a_step_(work_in_a_step(scene.grid)),
      band_(monitored_band(scene.model).value()),
      witnesses_(scene, fields, least_tap_spacing(summers_)) {
  band_ = {band_.low * scene.grid.dt, band_.high * scene.grid.dt};
  for (const TailSummer* summer : summers_) most_order_ = std::min(most_order_, summer->most_tail_order());
  state_.next_fit = std::max(times.sources_end, times.worth_saving);
  state_.wanted_residue = tolerance_;
}

Index Extrapolation::next_stop(Index step) const {
  return has_succeeded() ? kNever : next_multiple(step, witnesses_.spacing());
}

std::optional<Index> Extrapolation::trial_end() const {
  return trial_[0].taps.empty() ? std::nullopt : std::optional(trial_[0].last_step());
}

bool Extrapolation::decides_at(Index step) const {
  return next_stop(step - 1) == step && step >= trial_end().value_or(state_.next_fit);
}

void Extrapolation::observe(Index step, double faintness) {
  if (next_stop(step - 1) != step) return;
  witnesses_.read();
  if (trial_end() == step) judge_trial(faintness);
  if (trial_end()) return;
  if (step >= state_.next_fit) search(step);
  // A filter tells modes apart only if it spans their beats, so the longest one spans a fifth of the run or more.
  constexpr Index kSpansInARun = 5;
  const Index doubled = 2 * witnesses_.spacing();
  if (!trial_end() && step % doubled == 0 && step >= kSpansInARun * affordable_order(step) * witnesses_.spacing()) {
    witnesses_.double_spacing();
  }
}

// The longest filter whose fit takes about a twentieth of the time that a GPU has spent on the steps.
Index Extrapolation::affordable_order(Index step) const {
  constexpr double kWorkForAMultiplication = 800;
  constexpr Index kOrderStep = 32;
  const double most_cost = static_cast<double>(step) * work_in_a_step_ / kWorkForAMultiplication;
  Index order = kShortOrder;
  while (order < most_order_ && prediction_cost(order, kMostFittedLengths * order) < most_cost) order += kOrderStep;
  return std::min(order, most_order_);
}

// In rising order. A fit may reach back into the last part of the sources' pulse, which is faint. A trial must be over
// before the spectra's taper begins.
std::vector<Index> Extrapolation::orders_to_fit(Index step) {
  const Index readings = (step - times_.sources_end * 2 / 3) / witnesses_.spacing();
  const Index room = (times_.cap - times_.cap / 7 - step) / witnesses_.spacing();
  const Index longest = std::min({affordable_order(step), readings * 3 / 4, room});
  std::vector<Index> orders;
  for (Index order = kLeastTailOrder; order <= std::min(longest, kShortOrder); order *= 2) orders.push_back(order);
  if (longest > kShortOrder && step >= state_.next_long_fit) {
    state_.next_long_fit = step + step / 3;
    if (longest / 2 > kShortOrder) orders.push_back(longest / 2);
    orders.push_back(longest);
  }
  std::erase_if(orders, [&](Index order) { return step + order * witnesses_.spacing() < times_.earliest_end(); });
  return orders;
}

// It leaves out the last `skipped` readings, and the early ringing, which holds many more modes than the late.
std::vector<double> Extrapolation::fit(Index order, Index skipped) {
  const SeriesRows changes = witnesses_.changes();
  const Index late_readings = (changes.length() - times_.sources_end / witnesses_.spacing()) * 3 / 4 - skipped;
  const Index most = order > kShortOrder ? std::min(kMostFittedLengths * order, late_readings) : 0;
  const Index count = std::max(order + fewest_positions(order), most);
  return prediction_filter(changes.part(changes.length() - skipped - count, count), order);
}

// The completed sums are divided by the filter's gain, and so is what it leaves. Otherwise a filter could hide a
// travelling pulse, by stopping the whole band.
double Extrapolation::residue_of(const std::vector<double>& taps, Index count) {
  const SeriesRows changes = witnesses_.changes();
  const Index length = std::ssize(taps) - 1 + count;
  const auto spacing = static_cast<double>(witnesses_.spacing());
  const double power = filtered_power(changes.part(changes.length() - length, length), taps) /
                       median_power_gain(taps, {band_.low * spacing, band_.high * spacing});
  // If there is more energy than the witnesses show, they miss as much of the residue.
  constexpr Index kCompared = 3;
  const Index first = std::clamp<Index>(state_.energy.step / witnesses_.spacing() - 1, 0, changes.length() - kCompared);
  const double shown = mean_power(changes, first, kCompared);
  const double residue = std::sqrt(power * std::max(1 / witnesses_.peak_power(), state_.energy.share / shown));
  return std::isnan(residue) ? std::numeric_limits<double>::infinity() : residue;
}

void Extrapolation::search(Index step) {
  constexpr Index kFitsInARun = 16;
  state_.next_fit = step + step / kFitsInARun;
  const SeriesRows changes = witnesses_.changes();
  const std::vector<Index> orders = orders_to_fit(step);
  std::vector<double> best;
  double least = tolerance_;
  for (const Index order : orders) {
    std::vector<double> taps = fit(order, 0);
    if (taps.empty()) continue;
    // By the end of its trial, the residue will have decayed as the field did over the filter's length.
    const Index count = fewest_positions(order), late = changes.length() - count;
    const double decay = mean_power(changes, late, count) / mean_power(changes, late - order, count);
    const double residue = residue_of(taps, count) * std::sqrt(std::min(1.0, decay));
    // Once only noise is left, the residue no longer shows that a longer filter is better.
    if (residue < std::min(2 * least, tolerance_)) std::tie(least, best) = std::tuple(residue, std::move(taps));
    if (least < state_.wanted_residue) break;
  }
  if (best.empty() || (least >= state_.wanted_residue && orders.back() <= kShortOrder)) return;
  const Index order = std::ssize(best) - 1;
  std::vector<double> second = fit(order * 3 / 4, fewest_positions(order) / 2);
  if (second.empty()) return;
  trial_ = {{{step, witnesses_.spacing(), std::move(best)}, {step, witnesses_.spacing(), std::move(second)}}};
  state_.trial_residue = least;
  for (TailSummer* summer : summers_) summer->begin_tail(trial_);
}

// What the filter leaves may be an echo on its way to a monitor, so it must be small beside a faint monitor's signal
// too.
void Extrapolation::judge_trial(double faintness) {
  constexpr double kFaint = 0.1;
  const std::vector<double>& taps = trial_[0].taps;
  double error = residue_of(taps, fewest_positions(std::ssize(taps) - 1) / 2) / std::min(1.0, faintness / kFaint);
  // Ranks on different processors might round a close call differently.
  for (TailSummer* summer : summers_) {
    if (error <= tolerance_) error = std::max(comm_.broadcast(summer->tail_disagreement()), error);
  }
  spdlog::debug("a tail filter of {} taps from step {} to {} is off by {:.1e}", taps.size(), trial_[0].first_step,
                trial_[0].last_step(), error);
  state_.has_succeeded = error <= tolerance_;
  if (state_.has_succeeded) return;
  for (TailSummer* summer : summers_) summer->drop_tail();
  // The further it missed, the more is asked of the next filter, and the longer the run goes on until a long one.
  constexpr double kLargestMiss = 256;
  const double miss = std::min(kLargestMiss, error / tolerance_);
  state_.wanted_residue = state_.trial_residue / miss;
  const double next_long_fit = static_cast<double>(trial_[0].last_step()) * std::sqrt(std::sqrt(std::sqrt(miss)));
  if (std::ssize(taps) > kShortOrder + 1) state_.next_long_fit = static_cast<Index>(next_long_fit);
  trial_ = {};
}

void Extrapolation::adopt() {
  for (TailSummer* summer : summers_) summer->adopt_tail();
}

void Extrapolation::serialize(Archive& archive) {
  witnesses_.serialize(archive);
  for (TailFilter& filter : trial_) filter.serialize(archive);
  archive.serialize(state_.next_fit, state_.next_long_fit, state_.wanted_residue, state_.trial_residue,
                    state_.has_succeeded, state_.energy);
}

}  // namespace wavetile
