// Drives monitors with fields given by a formula, in place of a simulation.
#pragma once

#include <functional>

#include "solver/monitors/monitor.h"
#include "solver/monitors/table/monitor_table.h"
#include "solver/results/memory_sink.h"

namespace wavetile {

class PrescribedRun final : public FieldAccess {
 public:
  // The time is in steps.
  using Formula = std::function<Complex(Component, Point, double time)>;

  // 8 × 6 cells of 1 m, periodic.
  static Model small_model() {
    constexpr Boundary kPeriodic = Boundary::kPeriodic;
    return {.domain = {{0, 8}, {0, 6}, 1.0}, .boundaries = {kPeriodic, kPeriodic, kPeriodic, kPeriodic}};
  }

  PrescribedRun(Device& device, Model model, Formula formula)
      : grid(make_grid(model)),
        own(grid.all_cells()),
        device_(device),
        model_(std::move(model)),
        formula_(std::move(formula)) {}

  Grid grid;
  Rect own;
  Index block_steps = kMostBlockSteps;
  std::optional<Index> expected_steps;
  MonitorCost cost;  // as the first monitor gave it

  MemorySink run(Index steps) {
    const Medium medium(model_, grid);
    const Sources sources;
    const Scene scene{model_, grid, medium};
    const PortCache ports(scene);
    const Monitors monitors = make_monitors({scene, ports, sources, expected_steps.value_or(steps)});
    cost = monitors[0]->cost(steps);
    MemorySink results;
    OutputQueue output(results);
    for (const auto& monitor : monitors) monitor->start(*this, output);
    for (step_ = 0; step_ < steps;) {
      block_start_ = step_;
      step_ = std::min(block_start_ + block_steps, steps);
      for (const auto& monitor : monitors) step_ = std::min(step_, monitor->next_stop(block_start_));
      for (const auto& monitor : monitors) {
        if (monitor->next_stop(block_start_) == step_) monitor->observe(step_);
        monitor->consume_traces(block_start_, step_ - block_start_);
      }
    }
    for (const auto& monitor : monitors) monitor->finish(steps);
    output.drain();
    return results;
  }

  [[nodiscard]] Index trace_count() const { return std::ssize(traces_); }

  [[nodiscard]] Device& device() const override { return device_; }
  [[nodiscard]] Rect own_cells() const override { return own; }

  TraceId add_trace(const std::vector<Stencil>& stencils) override {
    traces_.push_back(stencils);
    return static_cast<TraceId>(traces_.size() - 1);
  }

  void read_trace(TraceId trace, float* rows, Index pitch) override {
    const std::vector<Stencil>& stencils = traces_[static_cast<int>(trace)];
    for (Index row = 0; row < std::ssize(stencils); ++row) {
      std::vector<Complex> values;
      for (Index step = block_start_ + 1; step <= step_; ++step) values.push_back(sum_of(stencils[row], step));
      upload_parts(values, rows + row * pitch, std::ssize(stencils) * pitch);
    }
  }

  void read_area(Component component, const Lattice& lattice, float* target) override {
    const Rect& cells = lattice.cells;
    std::vector<Complex> values;
    for (Index j = cells.y0; j < cells.y1; j += lattice.stride) {
      for (Index i = cells.x0; i < cells.x1; i += lattice.stride) {
        values.push_back(after_step(component, {grid.x.centre(i), grid.y.centre(j)}, step_));
      }
    }
    upload_parts(values, target, lattice.count());
  }

  PointSetId add_point_set(const std::vector<Stencil>& /*stencils*/) override {
    throw std::logic_error("no point sets here");
  }
  void read_point_set(PointSetId /*point_set*/, float* /*values*/) override {
    throw std::logic_error("no point sets here");
  }
  FluxSetId add_flux_set(const FluxSums& /*sums*/) override { throw std::logic_error("no flux sets here"); }
  void read_flux_set(FluxSetId /*flux_set*/, float* /*values*/) override {
    throw std::logic_error("no flux sets here");
  }

 private:
  [[nodiscard]] Complex after_step(Component component, Point point, Index step) const {
    return formula_(component, point, static_cast<double>(step) - (component == Component::kZ ? 0 : 0.5));
  }

  [[nodiscard]] Complex sum_of(const Stencil& stencil, Index step) const {
    Complex sum;
    for (const auto& [point, weight] : stencil) {
      const double x = point.component == Component::kY ? grid.x.face(point.i) : grid.x.centre(point.i);
      const double y = point.component == Component::kX ? grid.y.face(point.j) : grid.y.centre(point.j);
      sum += weight * after_step(point.component, {x, y}, step);
    }
    return sum;
  }

  void upload_parts(const std::vector<Complex>& values, float* target, Index part_distance) {
    for (int part = 0; part < grid.parts(); ++part) {
      std::vector<float> floats(values.size());
      for (std::size_t n = 0; n < values.size(); ++n) {
        floats[n] = static_cast<float>(part == 0 ? values[n].real() : values[n].imag());
      }
      device_.upload(target + part * part_distance, floats.data(), floats.size() * sizeof(float));
    }
  }

  Device& device_;
  Model model_;
  Formula formula_;
  std::vector<std::vector<Stencil>> traces_;
  Index block_start_ = 0, step_ = 0;
};

}  // namespace wavetile
