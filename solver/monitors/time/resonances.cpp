// Records the fields at a point, finds their modes by harmonic inversion, and judges when the modes are known well
// enough for the run to end.
#include "solver/monitors/time/resonances.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/interpolation/interpolation.h"
#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"
#include "solver/monitors/time/grazing_waves.h"
#include "solver/monitors/time/harmonic/harmonic_inversion.h"
#include "solver/monitors/time/harmonic/pole_search.h"
#include "solver/monitors/time/resonance_fields.h"
#include "solver/monitors/time/stated_q.h"
#include "solver/monitors/time/time_series.h"
#include "solver/monitors/time/trace_sampler.h"
#include "solver/resolution/report.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

// The largest relative change in a mode's frequency or Q beyond its uncertainty, weighted by its strength.
double change_between(const std::vector<Resonance>& before, const std::vector<Resonance>& now) {
  constexpr double kWeightOfQ = 0.01;  // a Q is always known to fewer digits
  if (before.empty() || now.empty()) return std::numeric_limits<double>::infinity();
  const double strongest = std::ranges::max(now, {}, &Resonance::amplitude).amplitude;
  double change = 0;
  for (const auto& [modes, others] : {std::pair(&before, &now), std::pair(&now, &before)}) {
    for (const Resonance& mode : *modes) {
      const auto distance = [&](const Resonance& other) {
        return std::hypot(other.frequency / mode.frequency - 1, (1 / other.q - 1 / mode.q) / 2);
      };
      const Resonance twin = std::ranges::min(*others, {}, distance);
      const double drift = std::max(distance(twin) - mode.error - twin.error, 0.0);
      const double q = std::min(std::abs(mode.q), std::abs(twin.q));
      const double q_change = std::isinf(q) ? 0 : std::min(2 * q * drift, 1.0);
      change = std::max(change, std::max(drift, kWeightOfQ * q_change) * mode.amplitude / strongest);
    }
  }
  return change;
}

// Whether a longer run would improve some mode's Q. That the fit has stopped changing does not show this: a high Q
// looks infinite for a long time, and the beat of a close pair looks like a decay. More ringing helps until the mode
// has died away.
//
// A lossless mode never gets a known Q, so a small enough error in the complex frequency is accepted too. That
// threshold grows with the run's length, so that rounding noise cannot keep a run going. Both thresholds are looser for
// a mode that is weak beside the others.
bool any_q_is_unknown(const std::vector<Resonance>& modes, double duration) {
  constexpr double kWellKnown = 0.02, kRoughlyKnown = 0.2;  // shares of Q
  constexpr double kSmallErrorPerPeriod = 3e-12;            // a Q of 1e7 to 2% after 300 periods
  constexpr double kFewestPeriods = 300;
  constexpr double kDecayTimes = 3;
  const auto decay_times = [&](const Resonance& mode) {
    return std::max(kPi * mode.frequency * duration / mode.q, 0.0);
  };
  double strongest = 0;
  for (const Resonance& mode : modes) strongest = std::max(strongest, mode.amplitude * std::exp(-decay_times(mode)));
  return std::ranges::any_of(modes, [&](const Resonance& mode) {
    const double weakness = std::max(strongest / mode.amplitude, 1.0);
    const double well_known = std::min(kWellKnown * std::sqrt(weakness), kRoughlyKnown) / (2 * std::abs(mode.q));
    const double small_error = kSmallErrorPerPeriod * std::max(mode.frequency * duration, kFewestPeriods) * weakness;
    return mode.error > std::max(well_known, small_error) && decay_times(mode) < kDecayTimes;
  });
}

// The test that format 1 uses in place of any_q_is_unknown(). It waits for at most 300 periods.
bool any_mode_is_young(const std::vector<Resonance>& modes, double duration) {
  return std::ranges::any_of(modes, [&](const Resonance& mode) {
    return mode.frequency * duration < std::min(300.0, mode.q) && 2 * mode.q * mode.error > 0.01;
  });
}

// The z field comes first.
std::vector<Component> recorded_components(const Model& model) {
  if (model.format == 1) return {Component::kZ};
  return {Component::kZ, Component::kX, Component::kY};
}

// The factor that converts a component to the z field's unit. It is generous, so that in any usual material the
// in-plane fields come out at least as large as the z field.
float weight_of(Polarization polarization, Component component) {
  constexpr double kHighIndex = 4;
  if (component == Component::kZ) return 1;
  return static_cast<float>(kHighIndex * (polarization == Polarization::kEz ? kVacuumImpedance : 1 / kVacuumImpedance));
}

class Resonances final : public Monitor {
 public:
  Resonances(const ResonancesSpec& resonances, const MonitorSpec& spec, const MonitorContext& context,
             Index sources_end)
      : scene_(context.scene),
        key_(spec.key()),
        group_(spec.group()),
        point_{spec.place.x->low, spec.place.y->low},
        band_(resonances.band),
        sources_end_(sources_end),
        fields_cost_(resonances.plan
                         ? std::optional(resonance_fields_cost(resonances, context, resonances.modes.value()))
                         : std::nullopt),
        components_(recorded_components(scene_.model)),
        sampler_({}, scene_.grid.parts() * std::ssize(components_), most_steps_of(scene_)),
        signals_(std::make_shared<std::vector<Record>>(components_.size())) {}

  [[nodiscard]] MonitorCost cost(Index steps) const override {
    // Each component's record, with room to grow, and its spectrum; and the work area of one transform.
    const std::size_t step_bytes =
        components_.size() * (2 * sizeof(std::complex<float>) + sizeof(Complex)) + sizeof(Complex);
    MonitorCost cost = fields_cost_.value_or(MonitorCost{});
    cost.memory_bytes += sampler_.memory_bytes() + static_cast<double>(step_bytes) * static_cast<double>(steps);
    return cost;
  }

  [[nodiscard]] std::vector<DatasetLayout> datasets() const override {
    LayoutList list;
    writing({}, {})(list);
    for (DatasetLayout& layout : list.layouts) layout.grows = true;
    return list.layouts;
  }

  void start(FieldAccess& fields, OutputQueue& output) override {
    device_ = &fields.device();
    output_ = &output;
    std::vector<Stencil> stencils;
    stencils.reserve(components_.size());
    for (const Component component : components_) stencils.push_back(point_stencil(scene_, component, point_));
    sampler_.start(fields, stencils);
  }

  void consume_traces(Index /*first_step*/, Index steps) override {
    if (sampler_.consume_traces(steps)) record();
  }

  // An analysis can cost more than the steps since the previous one, so its verdict is reused until the run is a
  // quarter longer.
  std::optional<double> change_since_last_asked(Index step) override {
    if (4 * step < 5 * verdict_.step) return verdict_.change;
    constexpr double kFewestPeriods = 16;
    const double periods = static_cast<double>(step - sources_end_) * scene_.grid.dt * band_.high;
    if (scene_.model.format > 1 && periods < kFewestPeriods) return std::numeric_limits<double>::infinity();
    const Analysis analysis = analyse();
    const double duration = static_cast<double>(step) * scene_.grid.dt - analysis.start_time;
    const auto needs_more_ringing = scene_.model.format == 1 ? any_mode_is_young : any_q_is_unknown;
    const bool too_early = can_lose_energy(scene_.model, scene_.grid) && needs_more_ringing(analysis.modes, duration);
    const double change = change_between(verdict_.modes, analysis.modes);
    verdict_ = {step, analysis.modes, too_early ? std::numeric_limits<double>::infinity() : change};
    verdict_.is_final = scene_.model.format > 1 && !too_early && accounts_for_the_signal(analysis);
    return verdict_.change;
  }

  [[nodiscard]] bool is_final() const override { return verdict_.is_final; }

  void serialize(Archive& archive) override {
    sampler_.serialize(archive);
    for (Record& signal : *signals_) archive.serialize(signal);
    archive.serialize(verdict_.step, verdict_.modes, verdict_.change);
    if (scene_.model.format > 1) archive.serialize(verdict_.is_final);
  }

  void finish(Index /*steps*/) override {
    Analysis analysis = analyse();
    if (fields_cost_) write_poles(analysis);
    const std::vector<double> q_errors = scene_.model.format == 1 ? std::vector<double>() : state_qs(analysis.modes);
    warn_of_grid_limited_q(analysis.modes);
    output_->post(writing(analysis, q_errors));
  }

 private:
  using Record = std::vector<std::complex<float>>;
  struct Analysis {
    Index steps = -1, first_step = 0;  // the signal's length, and where the part that was analysed begins
    double start_time = 0;
    std::vector<Resonance> modes;
  };
  struct Verdict {
    Index step = 0;
    std::vector<Resonance> modes;
    double change = 0;
    bool is_final = false;
  };

  [[nodiscard]] std::function<void(ResultSink&)> writing(const Analysis& analysis,
                                                         const std::vector<double>& q_errors) const {
    const std::string units(unit_of(field_of(scene_.grid.polarization, Component::kZ)));
    return [analysis, q_errors, group = group_, units, format = scene_.model.format](ResultSink& sink) {
      const auto put = [&](const char* name, const std::string& unit, double Resonance::* member) {
        std::vector<double> values(analysis.modes.size());
        std::ranges::transform(analysis.modes, values.begin(), member);
        sink.put(group + name, {std::ssize(values)}, unit, values);
      };
      put("/frequency", "Hz", &Resonance::frequency);
      put("/q", "1", &Resonance::q);
      if (format > 1) sink.put(group + "/q_error", {std::ssize(q_errors)}, "1", q_errors);
      put("/amplitude", units, &Resonance::amplitude);
      put("/error", "1", &Resonance::error);
      sink.set_attribute(group + "/amplitude", "time", analysis.start_time);
    };
  }

  // Warns of a Q that is near the limit which the grid sets on a round resonator. A Q that is not known to 50% is
  // skipped, since then no loss to the grid was seen either.
  void warn_of_grid_limited_q(const std::vector<Resonance>& modes) const {
    constexpr double kTelling = 0.2;
    for (const Resonance& mode : modes) {
      const double ceiling = grid_limit_of_q(scene_.model, scene_.grid, mode.frequency);
      if (mode.q < kTelling * ceiling || !(2 * mode.q * mode.error < 0.5)) continue;
      spdlog::warn(
          "{}: the Q of {:.3g} at {} may be too low, since these cells can make a round resonator leak with a Q of "
          "{:.1g}; `wavetile converge` shows whether they do",
          key_, mode.q, with_si_prefix(mode.frequency, "Hz"), ceiling);
      return;
    }
  }

  void record() {
    const Rows<const float> rows = sampler_.take().rows;
    if (rows.empty()) return;
    std::vector<Fetched<float>> parts;
    parts.reserve(rows.count);
    for (Index part = 0; part < rows.count; ++part) parts.emplace_back(*device_, rows.row(part), rows.length);
    std::vector<float> weights;
    weights.reserve(components_.size());
    for (const Component component : components_) weights.push_back(weight_of(scene_.grid.polarization, component));
    // The real parts of all components come first.
    const auto append = [signals = signals_, parts, weights](ResultSink& /*sink*/) {
      const bool is_complex = parts.size() > weights.size();
      for (std::size_t k = 0; k < weights.size(); ++k) {
        const std::span<const float> real = parts[k].wait();
        const std::span<const float> imaginary = parts[is_complex ? weights.size() + k : k].wait();
        for (std::size_t n = 0; n < real.size(); ++n) {
          (*signals)[k].emplace_back(weights[k] * real[n], is_complex ? weights[k] * imaginary[n] : 0);
        }
      }
    };
    output_->post(append, parts.size() * parts[0].bytes());
  }

  // The first step at which the fields here ring freely. The end of the sources' signal is taken to need as long to get
  // here as its beginning did.
  [[nodiscard]] Index first_free_step(double peak) const {
    constexpr double kFirstTrace = 1e-7;
    const Record& signal = signals_->front();
    const auto arrival = std::ranges::find_if(signal, [&](auto value) { return std::abs(value) > kFirstTrace * peak; });
    double delay = std::numeric_limits<double>::infinity();
    for (const SourceSpec& source : scene_.model.sources) delay = std::min(delay, source.delay);
    const double travel = static_cast<double>(arrival - signal.begin()) - delay / scene_.grid.dt;
    return sources_end_ + static_cast<Index>(std::max(travel, 0.0));
  }

  [[nodiscard]] std::vector<std::span<const std::complex<float>>> signals_from(Index first) const {
    std::vector<std::span<const std::complex<float>>> ringing;
    for (const Record& signal : *signals_) ringing.push_back(std::span(signal).subspan(first));
    return ringing;
  }

  // In radians a step.
  [[nodiscard]] Complex pole_of(const Resonance& mode) const {
    return kTwoPi * mode.frequency * scene_.grid.dt * Complex(1, -1 / (2 * mode.q));
  }

  // A mode just outside the band would mix into the fields of those within it, unless its pole is known.
  void write_poles(const Analysis& analysis) const {
    constexpr double kWider = 1.5, kHighest = 0.49;
    const double dt = scene_.grid.dt;
    std::vector<Complex> poles;
    poles.reserve(analysis.modes.size());
    for (const Resonance& mode : analysis.modes) poles.push_back(pole_of(mode));
    const Interval wider{band_.low * dt / kWider, std::min(kWider * band_.high * dt, kHighest)};
    for (Resonance mode :
         measure_resonances(signals_from(analysis.first_step), wider, peak_of(signals_->front()), device_->threads())) {
      mode.frequency /= dt;
      const auto is_same = [&](const Resonance& own) {
        return std::abs(own.frequency / mode.frequency - 1) < own.error + mode.error;
      };
      const bool is_outside = mode.frequency < band_.low || mode.frequency > band_.high;
      if (is_outside && std::ranges::none_of(analysis.modes, is_same)) poles.push_back(pole_of(mode));
    }
    output_->post(
        [path = group_ + "/poles", poles, first = analysis.first_step, end = analysis.steps](ResultSink& sink) {
          sink.put(path, {std::ssize(poles)}, "1", poles);
          sink.set_attribute(path, "first_step", first);
          sink.set_attribute(path, "end_step", end);
        });
  }

  Analysis analyse() {
    record();
    output_->drain();
    if (latest_.steps == std::ssize(signals_->front())) return latest_;
    const double dt = scene_.grid.dt;
    const double peak = peak_of(signals_->front());
    const Index first = std::min(first_free_step(peak), std::ssize(signals_->front()));
    const auto ringing = signals_from(first);
    const Interval band{band_.low * dt, band_.high * dt};
    Analysis analysis{std::ssize(signals_->front()), first, static_cast<double>(first) * dt,
                      ringing.size() == 1 ? find_resonances(ringing[0], band, peak)
                                          : measure_resonances(ringing, band, peak, device_->threads())};
    for (Resonance& mode : analysis.modes) {
      mode.frequency /= dt;
      if (scene_.grid.parts() == 1) mode.amplitude *= 2;  // the other half is at the negative frequency
    }
    std::erase_if(analysis.modes, [&](Resonance mode) {
      mode.q = std::abs(mode.q);
      return is_grazing_wave(scene_, mode);
    });
    return latest_ = analysis;
  }

  // Whether the modes are known far better than a settled run must know them, and nothing else rings in the band.
  [[nodiscard]] bool accounts_for_the_signal(const Analysis& analysis) const {
    constexpr double kMargin = 10;
    const double dt = scene_.grid.dt;
    std::vector<Complex> omegas;
    for (const Resonance& mode : analysis.modes) {
      if (!(kMargin * mode.error <= std::sqrt(scene_.model.run.decay))) return false;
      omegas.push_back(pole_of(mode));
    }
    return !omegas.empty() && !has_other_poles(std::span(signals_->front()).subspan(analysis.first_step),
                                               {band_.low * dt, band_.high * dt}, omegas);
  }

  // Replaces each fitted Q by the one to report (see stated_q()), and returns the errors of those.
  std::vector<double> state_qs(std::vector<Resonance>& modes) const {
    const bool can_lose = can_lose_energy(scene_.model, scene_.grid);
    // A material's loss is a share 1 / Q of the curl that it is added to, so beyond Q = 1e7 single precision rounds
    // some of it away.
    constexpr double kRoundedFromQ = 1e7, kRoundedLoss = 1e-8;
    const auto absorbs = [&](int material) { return scene_.model.materials[material].is_dispersive(); };
    const bool has_absorber = std::ranges::any_of(materials_in_use(scene_.model), absorbs);
    std::vector<double> errors;
    for (Resonance& mode : modes) {
      const double rounding = has_absorber && mode.q > kRoundedFromQ ? kRoundedLoss : 0;
      const StatedQ stated = can_lose ? stated_q(1 / mode.q, 2 * mode.error + rounding)
                                      : StatedQ{std::numeric_limits<double>::infinity(), 0};
      mode.q = stated.q;
      if (stated.is_lower_bound()) mode.error = 1 / (2 * stated.q);
      errors.push_back(stated.error);
    }
    return errors;
  }

  Scene scene_;
  std::string key_, group_;
  Point point_;
  Interval band_;
  Index sources_end_;
  std::optional<MonitorCost> fields_cost_;  // if a second run is to take the modes' fields
  std::vector<Component> components_;
  Device* device_ = nullptr;
  OutputQueue* output_ = nullptr;

  // What changes during a run. Each component's signal has a value for each step, and grows on the queue's thread.
  TraceSampler sampler_;
  std::shared_ptr<std::vector<Record>> signals_;
  Verdict verdict_;
  Analysis latest_;  // kept for finish(), which usually comes at the same step
};

}  // namespace

void ResonancesSpec::declare(Parameters& parameters) {
  parameters.required("band", band, param::Band{}, "Where to look for resonances.");
  parameters.optional("fields", fields, param::FieldList{}, "none",
                      "Stores these components of each mode's field, and its mode area. That takes a second run.");
  parameters.optional("area", area, param::Region{}, "the domain", "With `fields`: where they are taken.");
  parameters.optional("modes", modes, param::Integer{1, 1000}, "16",
                      "With `fields`: for how many modes, from the strongest down.");
}

void ResonancesSpec::resolve(const Place& place, const Model& model, const std::string& key) {
  if (!place.is_point()) refuse_place(place, key, "a resonances monitor", "a point");
  require_band(band, key + ".band");
  if (fields.empty()) {
    if (area || modes)
      throw InputError(key + (area ? ".area" : ".modes"), "this is for the modes' fields; give `fields` too");
    return;
  }
  constexpr int kDefaultModes = 16;
  resolve_fields(fields, model.polarization, key);
  if (!modes) modes = kDefaultModes;
  if (!area) return;
  if (!area->is_area()) refuse_place(*area, key + ".area", "a mode's field", "an area");
  fit_into_domain(*area, model, key + ".area");
}

std::unique_ptr<Monitor> ResonancesSpec::make_monitor(const MonitorSpec& spec, const MonitorContext& context) const {
  if (!fields.empty() && !plan) {
    throw InputError(spec.key() + ".fields",
                     "a mode's field takes a second run, which a job that has several runs of its own cannot "
                     "add; ask for it in a config with a `current` source");
  }
  if (plan && !plan->wanted.empty()) return make_resonance_fields(*this, spec, context);
  const Grid& grid = context.scene.grid;
  if (!(band.length() > 0) || band.high * grid.dt >= 0.5) {
    throw InputError(spec.key() + ".band",
                     fmt::format("give two different frequencies below {:.4g} Hz, the highest that the time step "
                                 "carries; a smaller domain.cell raises that",
                                 0.5 / grid.dt));
  }
  double sources_end = 0;
  for (std::size_t index = 0; index < context.sources.size(); ++index) {
    sources_end = std::max(sources_end, context.sources[index]->end_time());
    if (std::isinf(sources_end)) {
      throw InputError(
          source_key(index) + ".waveform",
          fmt::format("{} listens once the sources are over, and this one never ends; use a pulse", spec.key()));
    }
  }
  const Index least_steps = grid.steps_to(sources_end) + SubBands::kShortestSegment;
  if (most_steps_of(context.scene) < least_steps) {
    throw InputError(
        context.scene.model.run.time ? "run.time" : "run.steps",
        fmt::format("{} listens once the sources are over, at {:.4g} s (step {}); run well beyond that, or "
                    "leave the length out so that the run ends when the resonances have settled",
                    spec.key(), sources_end, grid.steps_to(sources_end)));
  }
  return std::make_unique<Resonances>(*this, spec, context, grid.steps_to(sources_end));
}

}  // namespace wavetile
