// Finds the port that each run excites, and divides the outgoing mode amplitudes by the incident one.
#include "io/export/scattering.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "solver/monitors/frequency/mode_monitor.h"

namespace wavetile {
namespace {

// The line of a mode source or a mode monitor, which crosses a waveguide.
struct GuideLine {
  bool is_vertical = false;
  double position = 0;
  Interval span;
  int sign = 1;  // +1 if its direction is +x or +y, and -1 otherwise

  GuideLine(const Place& place, std::optional<Direction> direction, const Domain& domain)
      : is_vertical(place.fixes_x()),
        position((is_vertical ? extent_x(place, domain) : extent_y(place, domain)).low),
        span(is_vertical ? extent_y(place, domain) : extent_x(place, domain)),
        sign(direction ? sign_of(*direction) : 1) {}
};

// The effective index and the amplitudes of one mode at one monitor in one run, at each frequency.
struct PortWaves {
  GuideLine line;
  int mode = 1;
  std::vector<Complex> neff, positive, negative;  // `positive` travels toward +x or +y
  double angle = 0;                               // of the guide from the line's normal, in degrees

  [[nodiscard]] const std::vector<Complex>& toward(int sign) const { return sign > 0 ? positive : negative; }
};

// What one run measured, which gives one column of the S-matrix.
struct DrivenRun {
  std::vector<PortWaves> waves;
  std::optional<std::size_t> port;
  int inward = 1;
  std::vector<Complex> incident;
};

double power_in(const std::vector<Complex>& wave) {
  double sum = 0;
  for (const Complex amplitude : wave) sum += std::norm(amplitude);
  return sum;
}

class SMatrixReader {
 public:
  SMatrixReader(SavedResult& result, const std::vector<std::string>& monitors, const std::vector<Index>& points)
      : result_(result), monitors_(monitors), matrix_{.first_point = points.front()} {
    for (const Index point : points) excitations_.push_back(read_excitation(point));
  }

  SMatrix matrix() && {
    const std::size_t count = matrix_.ports.size();
    matrix_.columns.resize(count);
    std::vector<int> outward(count);
    for (std::size_t i = 0; i < count; ++i) outward[i] = outward_sign(i);
    for (const DrivenRun& excitation : excitations_) {
      if (!excitation.port) continue;
      std::vector<Complex>& column = matrix_.columns[*excitation.port];
      if (!column.empty()) {
        result_.refuse(fmt::format("two points of the sweep feed {}; sweep the source once over the ports",
                                   matrix_.ports[*excitation.port].name));
      }
      for (std::size_t f = 0; f < matrix_.frequencies.size(); ++f) {
        for (std::size_t i = 0; i < count; ++i)
          column.push_back(excitation.waves[i].toward(outward[i])[f] / excitation.incident[f]);
      }
      if (!std::isfinite(power_in(column))) result_.refuse("a mode that is fed has no power at one of the frequencies");
    }
    if (std::ranges::none_of(excitations_, [](const DrivenRun& excitation) { return excitation.port.has_value(); })) {
      result_.refuse("the source feeds no port; put a mode monitor across its guide, between it and the device");
    }
    return std::move(matrix_);
  }

 private:
  // The direction in which waves leave the device at a port. It is opposite to the source that feeds the port. If no
  // run feeds the port, waves only leave there, so it is the direction that carries more power.
  [[nodiscard]] int outward_sign(std::size_t port) const {
    double positive = 0, negative = 0;
    for (const DrivenRun& excitation : excitations_) {
      if (excitation.port && matrix_.ports[*excitation.port].name == matrix_.ports[port].name)
        return -excitation.inward;
      positive += power_in(excitation.waves[port].positive);
      negative += power_in(excitation.waves[port].negative);
    }
    return positive >= negative ? 1 : -1;
  }

  DrivenRun read_excitation(Index point) {
    const Model model = result_.model_at(point);
    if (model.sources.size() != 1 || !std::holds_alternative<ModeSourceSpec>(model.sources[0].kind)) {
      result_.refuse("S-parameters need runs with one source each, of the type mode");
    }
    DrivenRun excitation;
    std::vector<Port> ports;
    for (const std::string& name : monitors_) {
      add_waves(*std::ranges::find(model.monitors, name, &MonitorSpec::name), model, result_.indices_of(point),
                excitation);
      for (int mode = 1; ports.size() < excitation.waves.size(); ++mode) ports.push_back({name, mode});
    }
    matrix_.ports = std::move(ports);
    find_fed_port(model, excitation);
    return excitation;
  }

  void add_waves(const MonitorSpec& monitor, const Model& model, const Extents& indices, DrivenRun& excitation) {
    const auto* kind = monitor.kind.is<ModeMonitorSpec>() ? &monitor.kind.as<ModeMonitorSpec>() : nullptr;
    if (kind == nullptr) result_.refuse(fmt::format("{} is no mode monitor, and cannot be a port", monitor.name));
    if (matrix_.frequencies.empty()) matrix_.frequencies = kind->frequencies;
    if (matrix_.frequencies != kind->frequencies) {
      result_.refuse(
          fmt::format("{} has other frequencies than {}; give all ports the same", monitor.name, monitors_[0]));
    }
    const GuideLine line(monitor.place, kind->direction, model.domain);
    for (int mode = 1; mode <= kind->modes; ++mode) {
      const auto read = [&](const char* name) {
        return result_.array(monitor.group() + name)
            .read<Complex>(indices, {0, mode - 1}, {std::ssize(kind->frequencies), 1});
      };
      excitation.waves.push_back({line, mode, read("/neff"), read(line.sign > 0 ? "/forward" : "/backward"),
                                  read(line.sign > 0 ? "/backward" : "/forward"), angle_of(monitor, indices)});
    }
  }

  // The guide's tilt in degrees. A sweep stores its points' attributes as datasets under /points. Results of format 1
  // have no angle, since their guides could not be tilted.
  double angle_of(const MonitorSpec& monitor, const Extents& indices) {
    const std::string swept = "/points" + monitor.group() + "/angle";
    if (result_.file().contains(swept)) return result_.array(swept).read<double>(indices).front();
    const std::vector<std::string> names = result_.file().attribute_names(monitor.group());
    return std::ranges::count(names, "angle") == 0
               ? 0
               : std::get<double>(result_.file().attribute(monitor.group(), "angle"));
  }

  // Finds the fed port: the nearest one that crosses the source's guide and has the source's mode. A port in front of
  // the source counts only if nearly all the launched power reaches it.
  void find_fed_port(const Model& model, DrivenRun& excitation) const {
    constexpr double kLeastPower = 0.9;
    const SourceSpec& source = model.sources[0];
    const auto& kind = std::get<ModeSourceSpec>(source.kind);
    const GuideLine launch(source.place, kind.direction, model.domain);
    double ahead = std::numeric_limits<double>::infinity();
    for (std::size_t i = 0; i < excitation.waves.size(); ++i) {
      const PortWaves& waves = excitation.waves[i];
      const GuideLine& line = waves.line;
      const double distance = launch.sign * (line.position - launch.position), middle = launch.span.middle();
      if (waves.mode != kind.mode || line.is_vertical != launch.is_vertical || middle < line.span.low ||
          middle > line.span.high || std::abs(distance) >= std::abs(ahead)) {
        continue;
      }
      const auto is_weak = [](Complex amplitude) { return std::norm(amplitude) < kLeastPower; };
      if (distance > 0 && std::ranges::any_of(waves.toward(launch.sign), is_weak)) continue;
      ahead = distance;
      excitation.port = i;
    }
    if (!excitation.port) return;
    excitation.inward = launch.sign;
    const PortWaves& waves = excitation.waves[*excitation.port];
    excitation.incident = waves.toward(launch.sign);
    // The source is one-way, so a port behind it sees no incident wave. The incident amplitude is then that of the
    // launched wave, traced back from the source to the port.
    for (std::size_t f = 0; ahead < 0 && f < excitation.incident.size(); ++f) {
      const Complex delay = source.delay + waves.neff[f] * ahead / std::cos(waves.angle * kPi / 180) / kLightSpeed;
      excitation.incident[f] =
          std::copysign(1, source.amplitude) * std::exp(Complex(0, kTwoPi * matrix_.frequencies[f]) * delay);
    }
  }

  SavedResult& result_;
  const std::vector<std::string>& monitors_;
  SMatrix matrix_;
  std::vector<DrivenRun> excitations_;
};

}  // namespace

bool moves_only_sources(const SavedResult& result, const SweptKey& key) {
  return std::ranges::all_of(result.swept_keys(), [&](const SweptKey& other) {
    return other.axis != key.axis || is_within_key(other.path, "sources");
  });
}

std::vector<SMatrix> s_matrices_of(SavedResult& result, const std::vector<std::string>& monitors) {
  std::vector<std::string> names;
  for (const MonitorSpec& monitor : result.monitors(monitors)) {
    if (!monitors.empty() || monitor.kind.is<ModeMonitorSpec>()) names.push_back(monitor.name);
  }
  if (names.empty()) result.refuse("it has no mode monitors to serve as ports");
  std::map<Extents, std::vector<Index>> points_of_matrices;
  for (Index point = 0; point < result.points(); ++point) {
    Extents indices = result.indices_of(point);
    for (const SweptKey& key : result.swept_keys()) {
      if (moves_only_sources(result, key)) indices[key.axis] = 0;
    }
    points_of_matrices[indices].push_back(point);
  }
  std::vector<SMatrix> matrices;
  matrices.reserve(points_of_matrices.size());
  for (const auto& [indices, points] : points_of_matrices) {
    matrices.push_back(SMatrixReader(result, names, points).matrix());
  }
  return matrices;
}

}  // namespace wavetile
