// Reads an area between passes, and combines the readings around each frame so that all its fields are at one time.
#include "solver/monitors/time/snapshot.h"

#include <algorithm>
#include <map>

#include "kernels/device/buffer.h"
#include "solver/interpolation/interpolation.h"
#include "solver/monitors/time/frame_schedule.h"
#include "solver/monitors/time/time_series.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

// A field in a frame is Σ weight × what was read after `step`.
struct FrameTerm {
  Index step;
  float weight;
};
struct ReadingKey {
  Field field;
  Index step;
  auto operator<=>(const ReadingKey&) const = default;
};
struct WeightedReading {
  Fetched<float> values;
  float weight;
};

// Where a field's values in a frame go.
struct FrameBlock {
  std::string path;
  Extents offset, extents;
  int parts = 1;

  // Writes the weighted sum of the readings, which is zero if there are none.
  void write(ResultSink& sink, const std::vector<WeightedReading>& readings) const {
    if (parts == 1 && readings.size() == 1) {
      sink.write(path, offset, extents, readings[0].values.wait());
      return;
    }
    const Index cells = extents[1] * extents[2];
    std::vector<float> sums(parts * cells);  // with the parts interleaved
    for (const WeightedReading& reading : readings) {
      const float* values = reading.values.wait().data();
      for (int part = 0; part < parts; ++part) {
        for (Index n = 0; n < cells; ++n) sums[n * parts + part] += reading.weight * values[part * cells + n];
      }
    }
    const auto* pairs = reinterpret_cast<const std::complex<float>*>(sums.data());
    sink.write(path, offset, extents, parts == 1 ? Values(sums) : Values(std::span(pairs, cells)));
  }
};

class Snapshot final : public Monitor {
 public:
  Snapshot(const SnapshotSpec& snapshot, const MonitorSpec& spec, const MonitorContext& context)
      : grid_(context.scene.grid),
        group_(spec.group()),
        fields_(snapshot.fields),
        has_in_plane_(std::ranges::any_of(fields_, [](Field field) { return component_of(field) != Component::kZ; })),
        area_(cells_in(grid_, spec.place)),
        own_(area_.clipped(context.own_cells)),
        schedule_(snapshot.every, context),
        last_step_(most_steps_of(context.scene)),
        expected_steps_(context.expected_steps) {}

  [[nodiscard]] MonitorCost cost(Index steps) const override {
    const auto field_bytes = [&](const Rect& cells) {
      return sizeof(float) * grid_.parts() * static_cast<double>(cells.area());
    };
    const auto fields = static_cast<double>(fields_.size());
    const double readings = has_in_plane_ ? 3 * fields : fields;
    const Index frames = schedule_.frames_in(steps);
    return {
        .memory_bytes = field_bytes(own_),
        .output_bytes = field_bytes(area_) * fields * static_cast<double>(frames),
        .host_bytes = field_bytes(own_) * (readings + 1),
        .growing = {{1, frames, sizeof(double)}, {std::ssize(fields_), frames, static_cast<Index>(field_bytes(area_))}},
        .series = {frames, std::ssize(fields_), area_.area(), grid_.parts() == 2}};
  }

  [[nodiscard]] std::vector<DatasetLayout> datasets() const override {
    LayoutList list;
    creation()(list);
    for (DatasetLayout& layout : list.layouts)
      layout.expected_rows = layout.grows ? schedule_.frames_in(expected_steps_) : 0;
    return list.layouts;
  }

  void start(FieldAccess& fields, OutputQueue& output) override {
    access_ = &fields;
    output_ = &output;
    own_ = area_.clipped(fields.own_cells());
    scratch_ = Buffer<float>(fields.device(), grid_.parts() * own_.area());
    output.post(creation());
    write_frame(0);
  }

  [[nodiscard]] Index next_stop(Index step) const override {
    Index stop = schedule_.next_after(step);
    for (const Index frame : {step, stop, last_step_}) {
      if (!is_frame(frame) || !has_in_plane_) continue;
      for (const FrameTerm& term : terms_of(Component::kX, frame)) {
        if (term.step > step) stop = std::min(stop, term.step);
      }
    }
    return stop;
  }

  void observe(Index step) override {
    for (const Field field : fields_) {
      if (is_needed(component_of(field), step)) read(field, step);
    }
    for (const Index frame : {step - 1, step}) {
      if (is_frame(frame) && completion_of(frame) == step) write_frame(frame);
    }
    std::erase_if(readings_, [&](const auto& reading) { return !is_needed_later(reading.first.step, step); });
  }

  void serialize(Archive& archive) override {
    std::vector<ReadingKey> keys;
    keys.reserve(readings_.size());
    for (const auto& [key, reading] : readings_) keys.push_back(key);
    archive.serialize(keys);
    for (const ReadingKey& key : keys) {
      if (!archive.is_loading()) scratch_.upload(readings_.at(key).wait());
      archive.serialize_distributed(scratch_, grid_.parts());
      if (archive.is_loading()) remember(key);
    }
  }

  // A frame that still waits for its next step is left out.
  void finish(Index /*steps*/) override { readings_.clear(); }

 private:
  // Writes the axes, and creates the datasets that grow.
  [[nodiscard]] std::function<void(ResultSink&)> creation() const {
    return [grid = grid_, group = group_, recorded = fields_, area = area_](ResultSink& sink) {
      sink.create(time_layout(group));
      sink.put(group + "/x", {area.width()}, "m", grid.x.centres(area.x0, area.x1));
      sink.put(group + "/y", {area.height()}, "m", grid.y.centres(area.y0, area.y1));
      for (const Field field : recorded) {
        sink.create({.path = group + "/" + std::string(name_of(field)),
                     .type = field_value_type(grid),
                     .extents = {0, area.height(), area.width()},
                     .units = std::string(unit_of(field)),
                     .grows = true});
      }
    };
  }

  [[nodiscard]] bool is_frame(Index step) const {
    return step <= last_step_ && step != kNever && schedule_.has_frame_at(step);
  }

  // An in-plane field is the mean of its values half a step before and after the frame. The run's last step has no
  // value after it, so there the parabola through the last three values is extrapolated. Steps up to 0 add nothing.
  [[nodiscard]] std::vector<FrameTerm> terms_of(Component component, Index frame) const {
    if (component == Component::kZ) return {{frame, 1}};
    if (frame < last_step_) return {{frame, 0.5F}, {frame + 1, 0.5F}};
    return {{frame - 2, 0.375F}, {frame - 1, -1.25F}, {frame, 1.875F}};
  }

  // The step after which a frame has all its readings.
  [[nodiscard]] Index completion_of(Index frame) const {
    return terms_of(has_in_plane_ ? Component::kX : Component::kZ, frame).back().step;
  }

  [[nodiscard]] bool uses(Index frame, Component component, Index step) const {
    return is_frame(frame) && std::ranges::count(terms_of(component, frame), step, &FrameTerm::step) > 0;
  }
  [[nodiscard]] bool is_needed(Component component, Index step) const {
    return uses(step - 1, component, step) || uses(step, component, step) || uses(last_step_, component, step);
  }
  // Whether a frame that is not complete after `step` uses what was read after `read_step`.
  [[nodiscard]] bool is_needed_later(Index read_step, Index step) const {
    const auto needs = [&](Index frame) {
      return uses(frame, Component::kX, read_step) && completion_of(frame) > step;
    };
    return has_in_plane_ && (needs(step) || needs(last_step_));
  }

  void read(Field field, Index step) {
    access_->read_area(component_of(field), {own_}, scratch_.data());
    remember({field, step});
  }

  void remember(const ReadingKey& key) {
    readings_.try_emplace(key, access_->device(), scratch_.data(), scratch_.size());
  }

  void write_field(Field field, Index frame, Index number) {
    std::vector<WeightedReading> readings;
    for (const FrameTerm& term : terms_of(component_of(field), frame)) {
      if (frame > 0 && term.step > 0) readings.push_back({readings_.at({field, term.step}), term.weight});
    }
    const FrameBlock block{.path = group_ + "/" + std::string(name_of(field)),
                           .offset = {number, own_.y0 - area_.y0, own_.x0 - area_.x0},
                           .extents = {1, own_.height(), own_.width()},
                           .parts = grid_.parts()};
    output_->post_own([block, readings](ResultSink& sink) { block.write(sink, readings); },
                      readings.size() * scratch_.size() * sizeof(float));
  }

  // The time comes last, so that a file cut short lists only whole frames.
  void write_frame(Index frame) {
    const Index number = schedule_.frames_in(frame) - 1;
    for (const Field field : fields_) {
      if (!own_.empty()) write_field(field, frame, number);
    }
    output_->gather();
    output_->post([path = group_ + "/time", number, time = static_cast<double>(frame) * grid_.dt](ResultSink& sink) {
      sink.write(path, {number}, {1}, std::span(&time, 1));
    });
  }

  const Grid& grid_;
  std::string group_;
  std::vector<Field> fields_;
  bool has_in_plane_;
  Rect area_, own_;
  FrameSchedule schedule_;
  Index last_step_, expected_steps_;
  FieldAccess* access_ = nullptr;
  OutputQueue* output_ = nullptr;
  Buffer<float> scratch_;

  // What changes during a run: the readings, by field and step, of frames that are not complete.
  std::map<ReadingKey, Fetched<float>> readings_;
};

}  // namespace

void SnapshotSpec::declare(Parameters& parameters) {
  declare_fields(parameters, fields);
  parameters.optional("every", every, param::Period{}, "about 100 frames", "The time between frames.");
}

void SnapshotSpec::resolve(const Place& place, const Model& model, const std::string& key) {
  if (!place.is_area()) refuse_place(place, key, "a snapshot (unlike a probe)", "an area");
  resolve_fields(fields, model.polarization, key);
}

std::unique_ptr<Monitor> SnapshotSpec::make_monitor(const MonitorSpec& spec, const MonitorContext& context) const {
  return std::make_unique<Snapshot>(*this, spec, context);
}

}  // namespace wavetile
