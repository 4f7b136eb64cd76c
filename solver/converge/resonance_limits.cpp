// Follows each resonance from level to level, and extrapolates its frequency, 1 / Q, amplitude and mode area.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/converge/level.h"
#include "solver/model/constants.h"
#include "solver/monitors/time/stated_q.h"

namespace wavetile {
namespace {

constexpr double kMissing = std::numeric_limits<double>::quiet_NaN();

struct RingingMode {
  double frequency = kMissing;
  double loss = kMissing;       // 1 / Q, which stays finite and goes smoothly with the cell
  double amplitude = kMissing;  // at the time at which the finest level states it
  double error = 0;             // of the complex frequency, relative
  double area = kMissing;
};

double amplitude_time(const Level& level, const std::string& group) {
  return std::get<double>(level.results.attribute(group + "/amplitude", "time"));
}

std::vector<RingingMode> modes_of(const Level& level, const std::string& group, double time) {
  const auto column = [&](const char* name) { return level.results.real(group + name); };
  const std::vector frequencies = column("/frequency"), qs = column("/q"), amplitudes = column("/amplitude"),
                    errors = column("/error");
  std::vector<RingingMode> modes(frequencies.size());
  for (std::size_t n = 0; n < modes.size(); ++n) {
    modes[n] = {frequencies[n], 1 / qs[n], amplitudes[n], errors[n]};
    modes[n].amplitude *= std::exp(kPi * modes[n].frequency * modes[n].loss * (amplitude_time(level, group) - time));
  }
  if (level.results.contains(group + "/mode_area")) {
    for (std::size_t n = 0; const double area : column("/mode_area")) modes[n++].area = area;
  }
  return modes;
}

// How unlike two modes are, as a share of the frequency. Of two modes about as near in frequency, the one with the more
// similar Q is nearer.
double distance_between(const RingingMode& first, const RingingMode& second) {
  constexpr double kPerFactorOfQ = 2e-3;
  const double unknown_loss = 4 * (first.error + second.error) + kRoundingShare;
  const double factors = std::abs(std::log((first.loss + unknown_loss) / (second.loss + unknown_loss)));
  return std::hypot(second.frequency / first.frequency - 1, (first.loss - second.loss) / 2, kPerFactorOfQ * factors);
}

// Returns the found mode that matches each expected one, or NaN if none does. Two expected modes may have the same
// match, since a fine grid can tell apart what a coarse one cannot, but only if they are about equally near it.
std::vector<RingingMode> matches_for(const std::vector<RingingMode>& expected, const std::vector<RingingMode>& found) {
  constexpr double kFarthest = 0.05;
  constexpr double kAsGoodAsOne = 1e-3;
  std::vector<RingingMode> matches(expected.size());
  for (std::size_t n = 0; n < expected.size() && !found.empty(); ++n) {
    const RingingMode nearest =
        std::ranges::min(found, {}, [&](const RingingMode& mode) { return distance_between(expected[n], mode); });
    const double distance = distance_between(expected[n], nearest);
    const auto is_far_nearer = [&](const RingingMode& rival) {
      return 2 * distance_between(rival, nearest) + kAsGoodAsOne < distance;
    };
    if (distance < kFarthest && std::ranges::none_of(expected, is_far_nearer)) matches[n] = nearest;
  }
  return matches;
}

// Finds the finest level's modes at each level. They are followed from fine to coarse. Each is sought where an error in
// the square of the cell would put it, so that modes may shift by more than their spacing.
std::vector<std::vector<RingingMode>> followed_modes(const std::string& group, std::span<const Level> levels) {
  const double time = amplitude_time(levels.back(), group);
  const auto beyond_finest = [&](Index n) { return std::pow(levels[n].cell, 2) - std::pow(levels.back().cell, 2); };
  std::vector<std::vector<RingingMode>> modes(levels.size());
  modes.back() = modes_of(levels.back(), group, time);
  std::vector<double> slopes(modes.back().size());
  for (Index n = std::ssize(levels) - 2; n >= 0; --n) {
    std::vector<RingingMode> expected = modes.back();
    for (std::size_t k = 0; k < expected.size(); ++k) expected[k].frequency += slopes[k] * beyond_finest(n);
    modes[n] = matches_for(expected, modes_of(levels[n], group, time));
    for (std::size_t k = 0; k < expected.size(); ++k) {
      const double shift = modes[n][k].frequency - modes.back()[k].frequency;
      if (!std::isnan(shift)) slopes[k] = shift / beyond_finest(n);
    }
  }
  return modes;
}

// Modes differ by decades in Q and amplitude, so each is fitted as a share of its own value at the finest level.
template <class FloorOf>
Outcome outcome_of(const DatasetLayout& layout, std::span<const Level> levels,
                   const std::vector<std::vector<RingingMode>>& modes, double RingingMode::* member, FloorOf floor_of) {
  Outcome outcome{.layout = layout};
  for (const std::vector<RingingMode>& level : modes) {
    std::vector<Complex>& values = outcome.levels.emplace_back();
    for (const RingingMode& mode : level) values.emplace_back(mode.*member);
  }
  Series series = finest_series(levels, outcome.levels);
  series.row = member == &RingingMode::frequency ? 1 : 0;
  std::vector<double> sizes;
  for (std::size_t k = 0; k < modes.back().size(); ++k) {
    // The limit depends mostly on the two finest levels, with a weight of about 2 for the finest and 1 for the next.
    RingingMode mode = modes.back()[k];
    mode.error = 2 * mode.error + modes[modes.size() - std::min<std::size_t>(modes.size(), 2)][k].error;
    const double floor = floor_of(mode);
    sizes.push_back(std::max(mode.*member, floor));
    series.floors.push_back(floor / sizes[k]);
    for (std::vector<Complex>& level : series.levels) level[k] /= sizes[k];
  }
  outcome.limit = extrapolate(series);
  for (std::size_t k = 0; k < sizes.size(); ++k) {
    const bool is_measurable = series.floors[k] < 1;
    const double share = std::isnan(outcome.limit.errors[k]) ? 1 : outcome.limit.errors[k];
    outcome.error_share = std::max(outcome.error_share, is_measurable ? share : 0);
    outcome.floor_share = std::fmax(outcome.floor_share, is_measurable ? series.floors[k] : 0);
    outcome.limit.values[k] *= sizes[k];
    outcome.limit.errors[k] *= sizes[k];
    outcome.floors.push_back(series.floors[k] * sizes[k]);
  }
  return outcome;
}

// Converts 1 / Q to Q. A level reports a loss of exactly zero only if the scene is lossless, and Q is then infinite.
void turn_loss_into_q(Outcome& outcome) {
  for (std::size_t k = 0; k < outcome.limit.values.size(); ++k) {
    const StatedQ stated = outcome.levels.back()[k].real() == 0
                               ? StatedQ{std::numeric_limits<double>::infinity(), 0}
                               : stated_q(outcome.limit.values[k].real(), outcome.limit.errors[k]);
    outcome.limit.values[k] = stated.q;
    outcome.limit.errors[k] = stated.error;
    outcome.floors[k] = std::isinf(stated.q) ? 0 : outcome.floors[k] * stated.q * stated.q;
    for (std::vector<Complex>& level : outcome.levels) level[k] = 1 / level[k].real();
  }
}

template <class Value>
void reorder(std::vector<Value>& values, const std::vector<std::size_t>& order) {
  const std::vector<Value> before = values;
  for (std::size_t n = 0; n < order.size(); ++n) values[n] = before[order[n]];
}

// Sorts the modes in all outcomes by their values in the first outcome.
void sort_entries(std::vector<Outcome>& outcomes) {
  std::vector<std::size_t> order(outcomes.front().limit.values.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t k) { return outcomes.front().limit.values[k].real(); });
  for (Outcome& outcome : outcomes) {
    reorder(outcome.limit.values, order);
    reorder(outcome.limit.errors, order);
    reorder(outcome.floors, order);
    for (std::vector<Complex>& level : outcome.levels) reorder(level, order);
  }
}

}  // namespace

MonitorLimits resonance_limits(const std::string& group, std::span<const Level> levels) {
  constexpr double kRoundedFrequency = kRoundingShare / 10;
  const auto layout_of = [&](const char* name) { return levels.back().results.layout(group + name); };
  const std::vector<std::vector<RingingMode>> modes = followed_modes(group, levels);

  MonitorLimits limits;
  limits.outcomes = {
      outcome_of(layout_of("/frequency"), levels, modes, &RingingMode::frequency,
                 [](const RingingMode& mode) { return (mode.error + kRoundedFrequency) * mode.frequency; }),
      outcome_of(layout_of("/q"), levels, modes, &RingingMode::loss,
                 [](const RingingMode& mode) { return 2 * mode.error + kRoundedFrequency * kRoundingShare; }),
      outcome_of(layout_of("/amplitude"), levels, modes, &RingingMode::amplitude,
                 [](const RingingMode& mode) { return kRoundingShare * mode.amplitude; })};
  turn_loss_into_q(limits.outcomes[1]);
  if (levels.back().results.contains(group + "/mode_area")) {
    limits.outcomes.push_back(outcome_of(layout_of("/mode_area"), levels, modes, &RingingMode::area,
                                         [](const RingingMode& mode) { return kRoundingShare * mode.area; }));
  }
  // The amplitude and the area do not count toward the tolerance: each grid splits a degenerate pair of modes in its
  // own way, and so mixes their fields differently.
  for (std::size_t n = 2; n < limits.outcomes.size(); ++n) limits.outcomes[n].is_judged = false;
  sort_entries(limits.outcomes);

  const Limit& frequency = limits.outcomes[0].limit;
  DatasetValues& error = limits.fixed.emplace_back(DatasetValues{layout_of("/error"), {}});
  for (std::size_t k = 0; k < frequency.values.size(); ++k) {
    error.values.emplace_back(frequency.errors[k] / frequency.values[k].real());
  }
  // For that reason too, the modes' fields are the finest level's.
  const MemorySink& finest = levels.back().results;
  for (const DatasetLayout& layout : finest.layouts()) {
    if (layout.path.starts_with(group + "/field/")) limits.fixed.push_back({layout, finest.complex(layout.path)});
  }
  return limits;
}

}  // namespace wavetile
