// Turns each line that has modes into a mode monitor, and fills its table.
#include "solver/mode_jobs/guided_modes_job.h"

#include <spdlog/fmt/fmt.h>
#include <spdlog/fmt/ranges.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <utility>

#include "solver/expression/expression.h"
#include "solver/model/bands.h"
#include "solver/model/errors.h"
#include "solver/model/set_up_threads.h"
#include "solver/modes/mode_sweep.h"
#include "solver/monitors/frequency/mode_table.h"
#include "solver/s_matrix/port_runs.h"
#include "solver/s_matrix/ports.h"

namespace wavetile {
namespace {

// Those of the first monitor that has any; or else the ends and the middle of the waveform's band.
std::vector<double> frequencies_of_source(const Model& model, std::size_t index) {
  for (const MonitorSpec& monitor : model.monitors) {
    if (monitor.traits().frequencies) return frequencies_of(monitor);
  }
  const std::optional<WaveformSpec>& waveform = model.sources[index].waveform;
  if (!waveform) {
    throw InputError(source_key(index),
                     "no monitor names a frequency at which to solve this source's modes; add a "
                     "`mode` monitor with `frequencies`");
  }
  const Interval band = nominal_band(*waveform);
  if (band.is_number() || !(band.low > 0)) return {band.middle()};
  return {band.low, band.middle(), band.high};
}

class GuidedModesJob final : public Composite {
 public:
  explicit GuidedModesJob(Model model) : model_(std::move(model)) {
    for (const MonitorSpec& monitor : model_.monitors) {
      if (monitor.kind.is<ModeMonitorSpec>()) add_line(monitor, monitor.key());
    }
    for (std::size_t n = 0; n < model_.sources.size(); ++n) {
      const auto* source = std::get_if<ModeSourceSpec>(&model_.sources[n].kind);
      if (source == nullptr) continue;
      const ModeMonitorSpec kind{frequencies_of_source(model_, n), source->direction, source->mode, source->angle};
      add_line({fmt::format("source_{}", n), kind, model_.sources[n].place}, source_key(n));
    }
    for (const PortSpec& port : model_.s_matrix ? ports_of(model_, warnings_) : std::vector<PortSpec>()) {
      add_line({"port_" + port.name, monitor_of_port(port, model_.s_matrix->frequencies).kind, port.place}, port.key());
    }
    if (lines_.empty()) {
      throw InputError("monitors",
                       "there is no line to solve modes on; add one such as `guide: {type: mode, x: 0, "
                       "frequencies: 1.55 um}`");
    }
  }

  [[nodiscard]] Model representative() const override {
    Model model = model_;
    model.sources.clear();
    model.s_matrix.reset();
    model.monitors = lines_;
    model.run = {.steps = 1, .courant = model_.run.courant, .modes_only = true};
    return model;
  }

  Model resolve(const Run& representative) override {
    discretization_ = representative.discretization();
    lines_ = representative.description().model.monitors;
    try {
      for (const MonitorSpec& line : lines_)
        tables_.emplace_back(line, discretization_->scene(), discretization_->ports());
    } catch (const InputError& error) {
      throw InputError(in_users_terms("", error.key()), error.what());
    }
    model_ = with_choices_of(std::move(model_), representative.description().model);
    leave_out_figures_of_a_run();
    return model_;
  }

  std::vector<PlannedRun> next_round(std::span<const FinishedRun> /*finished*/) override { return {}; }

  std::vector<std::string> combine(std::span<const FinishedRun> /*finished*/, ResultSink& sink) override {
    for (std::size_t n = 0; n < lines_.size(); ++n) {
      const ModeTable& table = tables_[n];
      const auto& kind = lines_[n].kind.as<ModeMonitorSpec>();
      ModeTable::Entries entries = table.blank();
      for_each_frequency(table.port(), kind.frequencies, kind.modes, set_up_threads(),
                         [&](Index f, const std::vector<Mode>& modes) { table.enter(f, modes, entries, true); });
      table.warn_of_cut_off(entries);
      sink.put(frequency_layout(lines_[n]), std::span(kind.frequencies));
      table.write(entries, sink);
    }
    return {};
  }

  [[nodiscard]] std::vector<DatasetLayout> datasets() const override {
    std::vector<DatasetLayout> all;
    for (std::size_t n = 0; n < lines_.size(); ++n) {
      all.push_back(frequency_layout(lines_[n]));
      for (DatasetLayout layout : tables_[n].layouts()) {
        layout.path = lines_[n].group() + "/" + layout.path;
        all.push_back(std::move(layout));
      }
    }
    return all;
  }

  void report(std::vector<std::string>& notes, std::vector<std::string>& warnings) const override {
    std::ranges::copy(warnings_, std::back_inserter(warnings));
    for (const ModeTable& table : tables_) table.port().report(notes, warnings);
    if (!left_out_.empty())
      notes.push_back(fmt::format("These figures need a run, and are left out: {}.", fmt::join(left_out_, ", ")));
  }

  [[nodiscard]] std::string in_users_terms(const std::string& /*run*/, std::string text) const override {
    for (const auto& [own, users] : users_keys_) {
      if ((text + ".").starts_with(own + ".")) return users + text.substr(own.size());
    }
    return text;
  }

 private:
  static DatasetLayout frequency_layout(const MonitorSpec& line) {
    return {line.group() + "/frequency", ValueType::kDouble, {std::ssize(frequencies_of(line))}, "Hz"};
  }

  void add_line(MonitorSpec line, const std::string& users_key) {
    line.input.reset();
    if (line.key() != users_key) users_keys_[line.key()] = users_key;
    lines_.push_back(std::move(line));
  }

  // A config that is written for a run may have figures of its fields, or of other such figures.
  void leave_out_figures_of_a_run() {
    const auto needs_run = [&](const Expression* node) {
      const std::string owner = node->name.substr(0, node->name.find('.'));
      if (owner == node->name) return left_out_.contains(owner);
      return std::ranges::count(lines_, owner, &MonitorSpec::name) == 0 || node->name == owner + ".forward" ||
             node->name == owner + ".backward";
    };
    for (std::size_t before = 0; std::exchange(before, model_.figures.size()) != model_.figures.size();) {
      for (const FigureSpec& figure : model_.figures) {
        if (std::ranges::any_of(names_in(*figure.expression), needs_run)) left_out_.insert(figure.name);
      }
      std::erase_if(model_.figures, [&](const FigureSpec& figure) { return left_out_.contains(figure.name); });
    }
  }

  Model model_;
  std::vector<MonitorSpec> lines_;
  std::map<std::string, std::string> users_keys_;  // of the lines that are no monitors of the user's
  std::set<std::string> left_out_;                 // figures
  std::vector<std::string> warnings_;
  std::shared_ptr<const Discretization> discretization_;
  std::vector<ModeTable> tables_;  // one for each line
};

}  // namespace

std::unique_ptr<Composite> make_guided_modes_job(const Model& model) {
  return model.run.modes_only.value_or(false) ? std::make_unique<GuidedModesJob>(model) : nullptr;
}

}  // namespace wavetile
