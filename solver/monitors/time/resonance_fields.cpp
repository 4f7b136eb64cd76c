// Each mode's filter (mode_filter.h) is applied to every cell as the run goes, by the running DFT with the filter as
// its weights. So the memory is that of the modes' fields, however long they ring. Each rank sums its own cells.
#include "solver/monitors/time/resonance_fields.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "kernels/fields/for_each_cell.h"
#include "solver/interpolation/interpolation.h"
#include "solver/monitors/frequency/phasor_sums.h"
#include "solver/monitors/stride.h"
#include "solver/monitors/time/mode_filter.h"
#include "solver/sources/waveform.h"

namespace wavetile {
namespace {

constexpr Index kFilteredRows = 16;  // samples that are added to the sums at once

// The z field comes first.
std::vector<Field> filtered_fields(const ResonancesSpec& kind, Polarization polarization) {
  std::vector<Field> fields{field_of(polarization, Component::kZ)};
  std::ranges::copy_if(kind.fields, std::back_inserter(fields),
                       [](Field field) { return component_of(field) != Component::kZ; });
  return fields;
}

// The longest stride at which nothing that the sources drive has an alias near the band.
Index ringing_stride(const Scene& scene, Interval band) {
  constexpr double kNegligible = 1e-6, kClearance = 1.5;
  double highest = band.high;
  for (std::size_t n = 0; n < scene.model.sources.size(); ++n) {
    const Waveform waveform(scene.model.sources[n].waveform.value(), 0, scene.grid.dt, source_key(n) + ".waveform");
    highest = std::max(highest, waveform.band_above(kNegligible).high);
  }
  return stride_of_whole_passes(1 / ((highest + kClearance * band.high) * scene.grid.dt));
}

// The filtered sums of some fields on a lattice of cells.
class FilteredCells {
 public:
  // `weights` has a row for each mode, whose first entry is for the sample `first`.
  FilteredCells(FieldAccess& access, int parts, const Lattice& cells, std::vector<Field> fields, Index first,
                std::span<const Phasor> weights, Index modes)
      : access_(access),
        parts_(parts),
        all_(cells),
        own_(cells.clipped(access.own_cells())),
        fields_(std::move(fields)),
        modes_(modes),
        weights_(access.device(), weights),
        fade_{.first = first - 1, .stairs = weights_.data(), .stair_count = std::ssize(weights) / modes},
        rows_(access.device(), signals(), kFilteredRows),
        sums_(access.device(), signals(), std::vector<Turns>(modes)) {}

  void read(Index sample) {
    if (signals() == 0) return;
    float* row = rows_.append(sample);
    for (const Field field : fields_) {
      access_.read_area(component_of(field), own_, row);
      row += parts_ * own_.count();
    }
    if (rows_.is_full()) flush();
  }

  void serialize(Archive& archive) {
    flush();
    const Index arrays = parts_ * std::ssize(fields_);
    archive.serialize_distributed(sums_.sums(), 2 * modes_ * arrays);
    archive.serialize_distributed(sums_.last(), arrays);
  }

  // Writes the dataset of one of the fields, each mode's times its factor.
  void write(Index field, const std::string& path, std::span<const Complex> factors, OutputQueue& output) {
    flush();
    const DatasetLayout layout{
        path, ValueType::kComplexFloat, {modes_, all_.rows(), all_.columns()}, std::string(unit_of(fields_[field]))};
    output.post([layout](ResultSink& sink) { sink.create(layout); });
    Buffer<float> pairs(access_.device(), 2 * own_.count());
    for (Index mode = 0; mode < modes_ && own_.count() > 0; ++mode) {
      const Phasor one{factors[mode].real(), factors[mode].imag()}, i{-one.sin, one.cos};
      const SumsToAmplitudes amplitudes{
          .sums = sums_.sums().data() + 2 * mode * signals() + field * parts_ * own_.count(),
          .sum_pitch = signals(),
          .parts = parts_,
          .part_pitch = own_.count(),
          .factors = {{one, i}, {i, {-one.cos, -one.sin}}}};
      for_each_cell(access_.device(), own_.count(), 1, WriteAmplitudes{amplitudes, pairs.data()});
      const Fetched values(access_.device(), reinterpret_cast<const std::complex<float>*>(pairs.data()), own_.count());
      const Extents offset{mode, all_.row_at(own_.cells.y0), 0}, extents{1, own_.rows(), own_.columns()};
      output.post_own([=](ResultSink& sink) { sink.write(path, offset, extents, values.wait()); }, values.bytes());
    }
    output.gather();
  }

 private:
  [[nodiscard]] Index signals() const { return parts_ * own_.count() * std::ssize(fields_); }
  void flush() { sums_.add(rows_.take(), fade_); }

  FieldAccess& access_;
  int parts_;
  Lattice all_, own_;
  std::vector<Field> fields_;
  Index modes_;
  Buffer<Phasor> weights_;
  Fade fade_;
  SampleRows rows_;
  RunningDft sums_;
};

class ResonanceFields final : public Monitor {
 public:
  ResonanceFields(const ResonancesSpec& kind, const MonitorSpec& spec, const MonitorContext& context)
      : plan_(kind.plan.value()),
        group_(spec.group()),
        parts_(context.scene.grid.parts()),
        cells_(cells_in(context.scene.grid, kind.area.value_or(Place{}))),
        fields_(filtered_fields(kind, context.scene.grid.polarization)),
        stride_(ringing_stride(context.scene, kind.band)),
        cost_(resonance_fields_cost(kind, context, std::ssize(plan_.wanted))) {
    for (const FieldPlan::Wanted& mode : plan_.wanted) {
      first_ = std::min(first_, ceil_div(mode.first_step, stride_));
      end_ = std::max(end_, mode.end_step / stride_ + 1);
    }
  }

  [[nodiscard]] MonitorCost cost(Index /*steps*/) const override { return cost_; }
  [[nodiscard]] std::vector<DatasetLayout> datasets() const override { return {}; }  // none reaches a result as it is

  void start(FieldAccess& fields, OutputQueue& output) override {
    constexpr double kCheckedShare = 0.75;
    output_ = &output;
    const Index modes = std::ssize(plan_.wanted);
    whole_.emplace(fields, parts_, Lattice{cells_}, fields_, first_, weights(1), modes);
    check_.emplace(fields, parts_, checked_cells(cells_), std::vector{fields_.front()}, first_, weights(kCheckedShare),
                   modes);
  }

  [[nodiscard]] Index next_stop(Index step) const override {
    const Index sample = std::max(step / stride_ + 1, first_);
    return sample < end_ ? sample * stride_ : kNever;
  }

  void observe(Index step) override {
    whole_->read(step / stride_);
    check_->read(step / stride_);
  }

  void serialize(Archive& archive) override {
    whole_->serialize(archive);
    check_->serialize(archive);
  }

  // The in-plane fields were read half a step earlier than the z field.
  void finish(Index /*steps*/) override {
    const std::vector<Complex> ones(plan_.wanted.size(), 1);
    std::vector<Complex> half_steps;
    half_steps.reserve(plan_.wanted.size());
    for (const FieldPlan::Wanted& mode : plan_.wanted)
      half_steps.push_back(std::exp(Complex(0, -0.5) * plan_.poles[mode.pole]));
    for (Index n = 0; n < std::ssize(fields_); ++n) {
      whole_->write(n, group_ + "/" + std::string(name_of(fields_[n])), n == 0 ? ones : half_steps, *output_);
    }
    check_->write(0, group_ + "/check", ones, *output_);
  }

 private:
  // Each mode's filter over that share of its own stretch of steps, with zeros for the other samples.
  [[nodiscard]] std::vector<Phasor> weights(double share) const {
    std::vector<Complex> poles = plan_.poles;
    for (Complex& pole : poles) pole *= static_cast<double>(stride_);
    std::vector<Phasor> all(plan_.wanted.size() * (end_ - first_));
    for (Index n = 0; n < std::ssize(plan_.wanted); ++n) {
      const FieldPlan::Wanted& mode = plan_.wanted[n];
      const Index first = ceil_div(mode.first_step, stride_), count = mode.end_step / stride_ + 1 - first;
      std::ranges::transform(mode_filter(poles, mode.pole, std::llround(share * static_cast<double>(count))),
                             all.begin() + n * (end_ - first_) + (first - first_),
                             [](Complex weight) { return Phasor{weight.real(), weight.imag()}; });
    }
    return all;
  }

  FieldPlan plan_;
  std::string group_;
  int parts_;
  Rect cells_;
  std::vector<Field> fields_;
  Index stride_;
  MonitorCost cost_;
  Index first_ = kNever, end_ = 0;  // the samples that any mode needs
  OutputQueue* output_ = nullptr;
  std::optional<FilteredCells> whole_, check_;
};

}  // namespace

Lattice checked_cells(const Rect& cells) {
  constexpr double kChecked = 1000;
  const auto stride = static_cast<Index>(std::sqrt(static_cast<double>(cells.area()) / kChecked)) + 1;
  // The middles of the lattice's squares lie clear of the walls, on which a field may vanish.
  const Index x = std::min(stride, cells.width()) / 2, y = std::min(stride, cells.height()) / 2;
  return {{cells.x0 + x, cells.y0 + y, cells.x1, cells.y1}, stride};
}

MonitorCost resonance_fields_cost(const ResonancesSpec& kind, const MonitorContext& context, Index modes) {
  const Grid& grid = context.scene.grid;
  const Rect cells = cells_in(grid, kind.area.value_or(Place{}));
  const Index fields = std::ssize(filtered_fields(kind, grid.polarization));
  const auto signals = static_cast<double>(cells.clipped(context.own_cells).area() * fields * grid.parts());
  // The host keeps the fields until they are normalized.
  return {
      .memory_bytes = RunningDft::bytes(signals, static_cast<double>(modes)) + signals * kFilteredRows * sizeof(float),
      .host_bytes = static_cast<double>(cells.area() * (fields * modes + 1)) * sizeof(std::complex<float>)};
}

std::unique_ptr<Monitor> make_resonance_fields(const ResonancesSpec& kind, const MonitorSpec& spec,
                                               const MonitorContext& context) {
  return std::make_unique<ResonanceFields>(kind, spec, context);
}

}  // namespace wavetile
