// Takes the two readings of each check, and extends the energy's fall as an exponential.
#include "solver/run/ending/energy_decay.h"

#include <algorithm>
#include <cmath>

#include "solver/monitors/stride.h"

namespace wavetile {
namespace {

// log₂ to within 0.01, by arithmetic that has the same bits on every processor.
double portable_log2(double value) {
  int exponent = 0;
  const double fraction = 2 * std::frexp(value, &exponent) - 1;
  return exponent - 1 + fraction * (4 - fraction) / 3;
}

}  // namespace

EnergyDecay::EnergyDecay(const Scene& scene, const Timetable& times, FieldAccess& fields)
    : model_(scene.model), times_(times), estimator_(scene, fields) {}

Index EnergyDecay::next_check(Index step) const { return extra_check_ > step ? extra_check_ : times_.next_check(step); }

Index EnergyDecay::next_stop(Index step) const {
  const Index check = next_check(step);
  return check - times_.lag > step ? check - times_.lag : check;
}

void EnergyDecay::observe(Index step) {
  if (measures_at(step + times_.lag)) estimator_.remember();
  if (!measures_at(step)) return;
  const auto [energy, largest_field] = estimator_.measure();
  peak_field_ = std::max(peak_field_, largest_field);
  peak_energy_ = std::max(peak_energy_, energy);
  if (peak_energy_ > 0) share_ = energy / peak_energy_;
  if (step < times_.sources_end || !(energy > 0)) return;
  free_readings_.push_back({step, energy});

  const std::optional<Index> end = likely_end();
  if (!end || model_.format == 1 || step < times_.worth_saving || !times_.is_check(step)) return;
  const Index grain = std::max(2 * times_.lag, 8 * kShortestFastPass);
  const Index check = round_up(std::max({*end + (*end - step) / 8, times_.earliest_decay, step + grain}), grain);
  // Every step left out adds to the spectra's error, which a slight saving does not repay.
  const Index least_saving = std::max(grain, step / 64);
  if (check + least_saving <= times_.next_check(step)) extra_check_ = check;
}

std::optional<Index> EnergyDecay::likely_end() const {
  if (free_readings_.size() < 2) return std::nullopt;
  // The rate is taken over the later half of the readings, since the slowest mode comes to set it.
  const EnergyReading early = free_readings_[(free_readings_.size() - 1) / 2], late = free_readings_.back();
  const double fallen = portable_log2(early.energy / late.energy);
  const double to_fall = std::max(portable_log2(late.energy / peak_energy_ / model_.run.decay), 0.0);
  const double steps = static_cast<double>(late.step - early.step) * to_fall / fallen;
  if (!(fallen > 0 && steps < static_cast<double>(times_.cap - late.step))) return times_.cap;
  return late.step + static_cast<Index>(steps);
}

void EnergyDecay::serialize_energy(Archive& archive) {
  estimator_.serialize(archive);
  archive.serialize(peak_energy_, share_);
}

}  // namespace wavetile
