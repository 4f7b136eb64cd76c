// Chooses the modes and the stretch of the ringing for each, and then normalizes and measures their fields.
#include "solver/mode_jobs/resonance_fields_job.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "solver/interpolation/interpolation.h"
#include "solver/mode_jobs/mode_area.h"
#include "solver/model/set_up_threads.h"
#include "solver/model/si_prefix.h"
#include "solver/monitors/time/resonance_fields.h"
#include "solver/run/ending/timetable.h"

namespace wavetile {
namespace {

using StoredField = std::span<const std::complex<float>>;

bool asks_for_fields(const MonitorSpec& monitor) {
  return monitor.kind.is<ResonancesSpec>() && !monitor.kind.as<ResonancesSpec>().fields.empty();
}

// The indices of the strongest modes, in rising order.
std::vector<Index> strongest_modes(const std::vector<double>& amplitudes, Index most) {
  std::vector<Index> modes(amplitudes.size());
  std::iota(modes.begin(), modes.end(), 0);
  std::ranges::stable_sort(modes, std::greater(), [&](Index n) { return amplitudes[n]; });
  modes.resize(std::min(std::ssize(modes), most));
  std::ranges::sort(modes);
  return modes;
}

// The first run analysed `heard` steps from `first_step` on. A mode's stretch begins once the sources' own wave has
// crossed the domain, and is long enough to part it from its nearest neighbour. Neither waits for it to die away.
FieldPlan::Wanted stretch_for(const std::vector<Complex>& poles, Index pole, Index first_step, Index heard,
                              Index crossing) {
  constexpr double kFewestPeriods = 60, kEnoughPeriods = 300, kEnoughBeats = 8;
  constexpr double kDecayTimesBefore = 2, kDecayTimes = 5;
  const double period = kTwoPi / poles[pole].real(), decay_time = 1 / std::abs(poles[pole].imag());
  double enough = kEnoughPeriods * period;
  for (Index n = 0; n < std::ssize(poles); ++n) {
    if (n != pole) enough = std::max(enough, kEnoughBeats * kTwoPi / std::abs(poles[n] - poles[pole]));
  }
  const double length = std::clamp(static_cast<double>(heard), kFewestPeriods * period, enough);
  const Index first =
      first_step + std::llround(std::min(static_cast<double>(crossing), kDecayTimesBefore * decay_time));
  return {pole, first, first + std::llround(std::min(length, std::max(kDecayTimes * decay_time, 4 * period)))};
}

// The relative rms difference between a mode's z field and its check.
double disagreement(const Rect& cells, StoredField z, StoredField check) {
  const Lattice lattice = checked_cells(cells);
  double difference = 0, size = 0;
  for (Index n = 0; n < lattice.count(); ++n) {
    const Complex value = z[cells.offset(lattice.x(n % lattice.columns()), lattice.y(n / lattice.columns()))];
    difference += std::norm(value - Complex(check[n]));
    size += std::norm(value);
  }
  return std::sqrt(difference / size);
}

class ResonanceFieldsJob final : public Composite {
 public:
  explicit ResonanceFieldsJob(Model model) : model_(std::move(model)) {}

  [[nodiscard]] Model representative() const override {
    Model model = model_;
    for (MonitorSpec& monitor : model.monitors) {
      if (asks_for_fields(monitor)) monitor.kind.as<ResonancesSpec>().plan = FieldPlan{};
    }
    return model;
  }

  Model resolve(const Run& representative) override {
    discretization_ = representative.discretization();
    std::vector<FigureSpec> figures = std::move(model_.figures);
    model_ = representative.description().model;
    model_.figures = std::move(figures);
    datasets_ = representative.datasets();
    for (MonitorSpec& monitor : model_.monitors) {
      if (!asks_for_fields(monitor)) continue;
      auto& kind = monitor.kind.as<ResonancesSpec>();
      kind.plan.reset();
      for (DatasetLayout& layout : field_layouts(monitor, 0, 0)) {
        layout.grows = layout.extents[0] == 0;
        layout.expected_rows = layout.grows ? kind.modes.value() : 0;
        datasets_.push_back(layout);
      }
    }
    return model_;
  }

  std::vector<PlannedRun> next_round(std::span<const FinishedRun> finished) override {
    if (finished.empty()) {
      PlannedRun run{"the run that finds the resonances",
                     Excitation{model_.sources, representative().monitors, model_.run}};
      for (const MonitorSpec& monitor : model_.monitors) {
        if (!asks_for_fields(monitor)) run.direct_monitors.push_back(monitor.name);
      }
      return {run};
    }
    if (finished.size() > 1) return {};
    Excitation replay{model_.sources, {}, {.steps = 0}};
    for (MonitorSpec monitor : model_.monitors) {
      if (!asks_for_fields(monitor)) continue;
      const FieldPlan& plan = monitor.kind.as<ResonancesSpec>().plan.emplace(plan_for(monitor, finished[0].results));
      for (const FieldPlan::Wanted& mode : plan.wanted) replay.run.steps = std::max(*replay.run.steps, mode.end_step);
      if (!plan.wanted.empty()) replay.monitors.push_back(monitor);
    }
    if (replay.monitors.empty()) return {};
    return {{"the run that takes their fields", replay}};
  }

  std::vector<std::string> combine(std::span<const FinishedRun> finished, ResultSink& sink) override {
    const MemorySink& found = finished.front().results;
    for (const MonitorSpec& monitor : model_.monitors) {
      if (!asks_for_fields(monitor)) continue;
      for (const DatasetLayout& layout : found.layouts()) {
        if (layout.path.starts_with(monitor.group() + "/") && layout.path != monitor.group() + "/poles")
          copy_group(found, layout.path, sink);
      }
      write_fields(monitor, found, finished.back().results, sink);
    }
    return {};
  }

  [[nodiscard]] std::vector<DatasetLayout> datasets() const override { return datasets_; }
  [[nodiscard]] Index expected_later_runs() const override { return 1; }

 private:
  // The layouts of field_layouts() are in this order, and those of the fields follow.
  enum Slot : std::uint8_t { kArea, kX, kY, kFrequency, kError, kFirstField };

  [[nodiscard]] Rect cells_of(const MonitorSpec& monitor) const {
    return cells_in(discretization_->scene().grid, monitor.kind.as<ResonancesSpec>().area.value_or(Place{}));
  }

  [[nodiscard]] std::vector<DatasetLayout> field_layouts(const MonitorSpec& monitor, Index found, Index taken) const {
    const Rect cells = cells_of(monitor);
    const std::string group = monitor.group() + "/field/";
    std::vector<DatasetLayout> layouts{{monitor.group() + "/mode_area", ValueType::kDouble, {found}, "m^2"},
                                       {group + "x", ValueType::kDouble, {cells.width()}, "m"},
                                       {group + "y", ValueType::kDouble, {cells.height()}, "m"},
                                       {group + "frequency", ValueType::kDouble, {taken}, "Hz"},
                                       {group + "error", ValueType::kDouble, {taken}, "1"}};
    for (const Field field : monitor.kind.as<ResonancesSpec>().fields) {
      layouts.push_back({group + std::string(name_of(field)),
                         ValueType::kComplexFloat,
                         {taken, cells.height(), cells.width()},
                         std::string(unit_of(field))});
    }
    return layouts;
  }

  [[nodiscard]] FieldPlan plan_for(const MonitorSpec& monitor, const MemorySink& found) const {
    const std::string path = monitor.group() + "/poles";
    const Index first_step = std::get<Index>(found.attribute(path, "first_step"));
    const Index heard = std::get<Index>(found.attribute(path, "end_step")) - first_step;
    const Index crossing = Timetable(discretization_->scene(), {}).crossing;
    FieldPlan plan{found.complex(path)};
    const Index most = monitor.kind.as<ResonancesSpec>().modes.value();
    for (const Index mode : strongest_modes(found.real(monitor.group() + "/amplitude"), most)) {
      plan.wanted.push_back(stretch_for(plan.poles, mode, first_step, heard, crossing));
    }
    return plan;
  }

  void write_fields(const MonitorSpec& monitor, const MemorySink& found, const MemorySink& taken,
                    ResultSink& sink) const {
    const Scene scene = discretization_->scene();
    const Rect cells = cells_of(monitor);
    const std::vector<FieldPlan::Wanted> wanted = plan_for(monitor, found).wanted;
    const std::vector<double> all_frequencies = found.real(monitor.group() + "/frequency");
    const std::vector<DatasetLayout> layouts = field_layouts(monitor, std::ssize(all_frequencies), std::ssize(wanted));
    const auto stored = [&](std::string_view name) {
      return wanted.empty() ? StoredField()
                            : std::get<StoredField>(taken.values(monitor.group() + "/" + std::string(name)));
    };
    const StoredField z = stored(name_of(field_of(scene.grid.polarization, Component::kZ)));
    const Index checked = checked_cells(cells).count();

    std::vector<double> frequencies, errors, areas(all_frequencies.size(), std::numeric_limits<double>::quiet_NaN());
    std::vector<std::complex<float>> peaks;
    for (Index n = 0; n < std::ssize(wanted); ++n) {
      const StoredField own = z.subspan(n * cells.area(), cells.area());
      frequencies.push_back(all_frequencies[wanted[n].pole]);
      errors.push_back(disagreement(cells, own, stored("check").subspan(n * checked, checked)));
      peaks.push_back(std::ranges::max(own, {}, [](Complex value) { return std::norm(value); }));
    }
    const std::vector<double> measured = mode_areas(scene, cells, z, frequencies, set_up_threads());
    for (std::size_t n = 0; n < wanted.size(); ++n) areas[wanted[n].pole] = measured[n];
    warn_of_mixed_fields(monitor, frequencies, errors);

    const std::vector<double> x = scene.grid.x.centres(cells.x0, cells.x1),
                              y = scene.grid.y.centres(cells.y0, cells.y1);
    sink.put(layouts[kArea], std::span<const double>(areas));
    sink.put(layouts[kX], std::span(x));
    sink.put(layouts[kY], std::span(y));
    sink.put(layouts[kFrequency], std::span<const double>(frequencies));
    sink.put(layouts[kError], std::span<const double>(errors));
    auto layout = layouts.begin() + kFirstField;
    for (const Field field : monitor.kind.as<ResonancesSpec>().fields)
      write_over_peaks(*layout++, stored(name_of(field)), peaks, sink);
  }

  static void write_over_peaks(const DatasetLayout& layout, StoredField fields, StoredField peaks, ResultSink& sink) {
    const Extents one{1, layout.extents[1], layout.extents[2]};
    std::vector<std::complex<float>> values(count_of(one));
    sink.create(layout);
    for (Index n = 0; n < std::ssize(peaks); ++n) {
      std::ranges::transform(
          fields.subspan(n * values.size(), values.size()), values.begin(),
          [factor = 1.0 / Complex(peaks[n])](Complex value) { return std::complex<float>(factor * value); });
      sink.write(layout.path, {n, 0, 0}, one, StoredField(values));
    }
  }

  static void warn_of_mixed_fields(const MonitorSpec& monitor, const std::vector<double>& frequencies,
                                   const std::vector<double>& errors) {
    constexpr double kWorthAWarning = 0.03;
    const auto worst = std::ranges::max_element(errors);
    if (worst == errors.end() || *worst < kWorthAWarning) return;
    spdlog::warn(
        "{}: the field of the mode at {} may be {:.2g}% off, since something that was not found rings beside it; set a "
        "longer run.time, or move the monitor off the other mode's node",
        monitor.key(), with_si_prefix(frequencies[worst - errors.begin()], "Hz"), 100 * *worst);
  }

  Model model_;
  std::shared_ptr<const Discretization> discretization_;
  std::vector<DatasetLayout> datasets_;
};

}  // namespace

std::unique_ptr<Composite> make_resonance_fields_job(const Model& model) {
  return std::ranges::any_of(model.monitors, asks_for_fields) ? std::make_unique<ResonanceFieldsJob>(model) : nullptr;
}

}  // namespace wavetile
