// Mode amplitudes from overlap integrals, by the orthogonality of a guide's modes (Snyder and Love, Optical Waveguide
// Theory, 1983, ch. 31).
#include "solver/monitors/frequency/mode_monitor.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cmath>
#include <mutex>
#include <span>

#include "solver/model/errors.h"
#include "solver/modes/mode_sweep.h"
#include "solver/modes/port_lines.h"
#include "solver/modes/port_waves.h"
#include "solver/monitors/frequency/clearance.h"
#include "solver/monitors/frequency/spectral_monitor.h"
#include "solver/monitors/frequency/tail_segments.h"
#include "solver/validation/checks.h"

namespace wavetile {
namespace {

// A flux line over exactly the cells on which the port's modes are solved.
FluxLine flux_line_of_modes(const Grid& grid, const Line& line, int sign, const GuidePort& port) {
  FluxLine flux_line = unblended_flux_line(grid, line, sign);
  flux_line.first_cell = port.first_cell();
  flux_line.lengths.assign(port.end_cell() - port.first_cell(), line.along(grid).step);
  return flux_line;
}

PortRequest request_of(const ModeMonitorSpec& kind, const MonitorSpec& spec) {
  const auto [lowest, highest] = std::ranges::minmax(kind.frequencies);
  return {spec.key(), kind.direction.value(), kind.angle, kind.modes, {lowest, highest}};
}

Line reading_line(const ModeMonitorSpec& kind, const MonitorSpec& spec, const Scene& scene) {
  return spec.is_port ? port_lines(scene, spec.place, kind.direction.value()).monitor : line_of(scene.grid, spec.place);
}

class ModeMonitor final : public SpectralMonitor {
 public:
  ModeMonitor(const ModeMonitorSpec& kind, const MonitorSpec& spec, const MonitorContext& context)
      : SpectralMonitor(spec, context),
        mode_count_(kind.modes),
        line_(reading_line(kind, spec, scene())),
        port_(context.ports.port_on(line_, request_of(kind, spec))),
        flux_lines_{flux_line_of_modes(grid(), line_, sign_of(kind.direction.value()), *port_)} {
    if (!port_->has_modes()) {
      throw InputError(spec.key(),
                       "nothing is guided across this line at its frequencies; lay it across a core of higher index "
                       "than the layers beside it, or between metal walls that are far enough apart");
    }
    require_clear_of_sources(scene(), context.sources, flux_lines_, spec.key());
    segments_ = tail_segments_of(scene(), context.sources, *port_, flux_lines_.front(), frequencies().front());
    for (const TailSegment& segment : segments_) flux_lines_.push_back(segment.flux_line);
  }

  [[nodiscard]] MonitorCost cost(Index steps) const override {
    MonitorCost cost = SpectralMonitor::cost(steps);
    cost.host_bytes += port_->remembered_bytes(mode_count_ * std::ssize(frequencies()));
    return cost;
  }

  void report(std::vector<std::string>& notes, std::vector<std::string>& warnings) const override {
    port_->report(notes, warnings);
  }

 private:
  struct Reading {
    Complex amplitude;  // its squared size is a power in W/m
    double unread = 0;  // the share of the mode's power that neither the line nor a tail segment covers
  };

  [[nodiscard]] std::vector<Stencil> stencils() const override { return stencils_of(grid(), flux_lines_); }
  [[nodiscard]] Index stencil_count() const override { return stencil_count_of(flux_lines_); }
  [[nodiscard]] std::vector<DatasetLayout> results() const override {
    const Extents each{frequency_count(), mode_count_};
    const char* const units = illumination().power.empty() ? "sqrt(W/m)" : "1";
    return {{"neff", ValueType::kComplexDouble, each, "1"},
            {"forward", ValueType::kComplexDouble, each, units},
            {"backward", ValueType::kComplexDouble, each, units}};
  }

  // The amplitudes of a mode's forward and backward waves. The overlap ("reaction") of the fields with the mode that
  // travels the opposite way picks out each one. It takes no complex conjugate, so it holds in a lossy guide too.
  [[nodiscard]] std::array<Reading, 2> waves_in(const Mode& mode, const std::vector<FluxLineFields>& fields) const {
    const FluxLine& main = flux_lines_.front();
    const Axis& across = main.line.across(grid());
    const WavePlaces places{main.line.position, across.centre(0) + main.z_at * across.step,
                            across.centre(0) + main.tangent_at * across.step};
    const PortWave forward = port_->wave(mode, 1, places), backward = port_->wave(mode, -1, places);
    std::vector<Complex> flow(fields.front().tangent.begin(), fields.front().tangent.end());
    for (Complex& value : flow) value /= flow_unit(grid().polarization);
    const double scale = std::sqrt(std::abs(port_->conserved_share(mode, places)));

    const auto read = [&](int way, const PortWave& own, const PortWave& reverse) {
      Complex sum = reaction(fields.front().z, flow, reverse);
      Complex norm = reaction(own.z, own.flow, reverse);
      double unread = mode.tails[0].share + mode.tails[1].share;
      for (std::size_t n = 0; n < segments_.size(); ++n) {
        const TailSegment& segment = segments_[n];
        if (segment.way != way) continue;
        const Mode::Tail& tail = mode.tails[segment.end];
        const std::size_t last = segment.end == 0 ? 0 : flow.size() - 1;
        const Complex fall = tail.decay * tail.decay;
        sum += segment.reaction(grid(), main, mode, fields[n + 1]);
        norm += (own.z[last] * reverse.flow[last] - reverse.z[last] * own.flow[last]) * fall / (1.0 - fall);
        unread -= tail.share;
      }
      return Reading{scale * sum / norm, unread};
    };
    std::array<Reading, 2> waves{read(1, forward, backward), read(-1, backward, forward)};
    if (spec().is_port) {
      const double to_port = main.sign * (line_of(grid(), spec().place).position - line_.position);
      const std::array<Complex, 2> factors = port_wave_factors(*port_, mode, to_port);
      for (const int way : {0, 1}) waves[way].amplitude *= factors[way];
    }
    return waves;
  }

  void write_results() override {
    const Index count = frequency_count() * mode_count_;
    const std::vector<double>& launched = illumination().power;
    std::vector<Complex> neff(count, Complex(std::nan(""), std::nan("")));
    std::vector<Complex> forward(count);
    std::vector<Complex> backward(count);
    std::size_t fewest = mode_count_;
    double unread = 0;
    std::mutex mutex;  // for those two
    const auto read_modes = [&](Index f, const std::vector<Complex>& values, const std::vector<Mode>& modes) {
      const std::vector<FluxLineFields> fields = fields_of(flux_lines_, values);
      const double unit = launched.empty() ? 1 : launched[f] > 0 ? std::sqrt(launched[f]) : std::nan("");
      Index entry = f * mode_count_;
      double own_unread = 0;
      for (const Mode& mode : modes) {
        const auto [ahead, back] = waves_in(mode, fields);
        own_unread = std::max({own_unread, ahead.unread, back.unread});
        neff[entry] = port_->drawn_index(mode, frequencies()[f]);
        forward[entry] = ahead.amplitude / unit;
        backward[entry++] = back.amplitude / unit;
      }
      const std::scoped_lock lock(mutex);
      fewest = std::min(fewest, modes.size());
      unread = std::max(unread, own_unread);
    };
    // The sums come from the device in the order of their frequencies, so a batch is fetched before the threads start.
    constexpr Index kValuesInABatch = 1 << 20;
    const Index batch = ceil_div(kValuesInABatch, stencil_count());
    for (Index first = 0; first < frequency_count(); first += batch) {
      std::vector<std::vector<Complex>> values(std::min(batch, frequency_count() - first));
      for (Index n = 0; n < std::ssize(values); ++n) values[n] = amplitudes(first + n);
      for_each_frequency(*port_, std::span(frequencies()).subspan(first, values.size()), mode_count_,
                         fields().device().threads(),
                         [&](Index n, const std::vector<Mode>& modes) { read_modes(first + n, values[n], modes); });
    }
    warn_of(fewest, unread);
    output().post([group = spec().group(), angle = port_->angle()](ResultSink& sink) {
      sink.set_attribute(group, "angle", angle);
    });
    put("neff", std::move(neff));
    put("forward", std::move(forward));
    put("backward", std::move(backward));
  }

  void warn_of(std::size_t fewest_modes, double unread) const {
    constexpr double kWorthAWarning = 0.01;
    if (std::cmp_less(fewest_modes, mode_count_)) {
      spdlog::warn(
          "{}: mode {} is not guided at every frequency; where it is not, neff is NaN and its amplitudes are 0",
          spec().key(), fewest_modes + 1);
    }
    if (unread > kWorthAWarning) {
      spdlog::warn(
          "{}: {:.2g}% of a mode's power lies past the ends of this line, so some radiation may be taken for that "
          "mode; widen the domain, or leave more cladding beside the guide",
          spec().key(), 100 * unread);
    }
  }

  int mode_count_;
  Line line_;
  std::shared_ptr<const GuidePort> port_;
  std::vector<FluxLine> flux_lines_;  // the monitor's line, then the tail segments
  std::vector<TailSegment> segments_;
};

}  // namespace

void ModeMonitorSpec::declare(Parameters& parameters) {
  declare_forward_direction(parameters, direction);
  parameters.defaulted("modes", modes, param::Integer{1, 1000},
                       "How many modes, from the highest effective index down.");
  declare_guide_angle(parameters, angle);
  declare_frequencies(parameters, frequencies);
}

void ModeMonitorSpec::resolve(const Place& place, const Model& /*model*/, const std::string& key) {
  require_line(place, key, "a mode monitor");
  resolve_line_direction(direction, place, key);
}

std::unique_ptr<Monitor> ModeMonitorSpec::make_monitor(const MonitorSpec& spec, const MonitorContext& context) const {
  return std::make_unique<ModeMonitor>(*this, spec, context);
}

}  // namespace wavetile
