// Searches for the modes only at the ends of short stretches of frequency, and follows them through the rest. A
// followed mode solves the same equation to the same tolerance, so the only risk is that it is the wrong mode. Where
// modes are cut off, cross or are degenerate, every frequency gets its own search.
#include "solver/modes/mode_sweep.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>

#include "kernels/device/threads.h"

namespace wavetile {
namespace {

constexpr double kSameIndex = 1e-6;  // the share by which two modes' effective indices must differ to be told apart

// What the modes become at `frequency`, if all stay guided, distinct and in their order.
std::optional<std::vector<Mode>> all_followed(const GuidePort& port, const std::vector<Mode>& modes, double frequency) {
  std::vector<Mode> next;
  for (const Mode& mode : modes) {
    std::optional<Mode> found = port.followed(mode, frequency);
    if (!found) return std::nullopt;
    const double bound = next.empty() ? HUGE_VAL : (1 - kSameIndex) * (next.back().neff * next.back().neff).real();
    if ((found->neff * found->neff).real() >= bound) return std::nullopt;
    next.push_back(std::move(*found));
  }
  return next;
}

// Whether each mode's effective index lies near the straight line between those that it has in `low` and in `high`.
// That fails around a material's resonance, where other modes may come and go.
bool lie_between(const std::vector<Mode>& modes, const std::vector<Mode>& low, const std::vector<Mode>& high) {
  for (std::size_t n = 0; n < modes.size(); ++n) {
    const Complex neff = modes[n].neff;
    const double detour = std::abs(neff - low[n].neff) + std::abs(neff - high[n].neff);
    if (detour > 1.5 * std::abs(high[n].neff - low[n].neff) + kSameIndex * std::abs(neff)) return false;
  }
  return true;
}

// `stretch` holds the indices of rising frequencies.
void visit_stretch(const GuidePort& port, std::span<const double> frequencies, std::span<const Index> stretch,
                   int count, const VisitModes& visit) {
  const std::vector<Mode> low = port.modes(frequencies[stretch.front()], count);
  visit(stretch.front(), low);
  if (stretch.size() == 1) return;
  const std::vector<Mode> high = port.modes(frequencies[stretch.back()], count);
  visit(stretch.back(), high);
  if (stretch.size() == 2) return;

  const auto arrived = all_followed(port, low, frequencies[stretch.back()]);
  bool can_follow = !low.empty() && low.size() == high.size() && arrived && lie_between(*arrived, high, high);
  std::vector<Mode> modes = low;
  for (const Index f : stretch.subspan(1, stretch.size() - 2)) {
    std::optional<std::vector<Mode>> next = can_follow ? all_followed(port, modes, frequencies[f]) : std::nullopt;
    can_follow = next && lie_between(*next, low, high);
    modes = can_follow ? std::move(*next) : port.modes(frequencies[f], count);
    visit(f, modes);
  }
}

}  // namespace

void for_each_frequency(const GuidePort& port, std::span<const double> frequencies, int count, int threads,
                        const VisitModes& visit) {
  constexpr double kWidestRatio = 1.03;
  constexpr Index kMostInAStretch = 64;
  std::vector<Index> order(frequencies.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](Index f) { return frequencies[f]; });
  std::vector<std::span<const Index>> stretches;
  for (Index first = 0, end = 0; first < std::ssize(order); first = end) {
    const Index limit = std::min(first + kMostInAStretch, std::ssize(order));
    end = first + 1;
    while (end < limit && frequencies[order[end]] <= kWidestRatio * frequencies[order[first]]) ++end;
    stretches.emplace_back(&order[first], end - first);
  }
  parallel_for(threads, std::ssize(stretches), 1,
               [&](Index n) { visit_stretch(port, frequencies, stretches[n], count, visit); });
}

}  // namespace wavetile
