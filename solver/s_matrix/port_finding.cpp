// A core is a layer on the edge that is optically denser than both of its neighbours. The edge is divided among its
// cores, and the mode solver decides which of them guide, and how far their tails reach.
#include "solver/s_matrix/port_finding.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <string>

#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"
#include "solver/modes/guide_port.h"
#include "solver/resolution/cell_choice.h"
#include "solver/run/limits.h"
#include "solver/s_matrix/port_runs.h"
#include "solver/validation/resolve.h"

namespace wavetile {
namespace {

constexpr Index kMostCoresOnAnEdge = 200;
// A mode counts if this share of its power is on the line, as a source needs.
constexpr double kLeastHeldPower = 0.95;

struct DomainEdge {
  const char* name;
  Direction inward;
};

// The cores of one guide, and the stretch of the edge that is theirs.
struct CoreGroup {
  Index first = 0, last = 0;  // the layers of the outermost cores
  Interval span;
};

// A whole number of a power of ten, without the last digits' noise, so that it reads well in a config.
double decimal_multiple(double count, int exponent) {
  return exponent < 0 ? count / std::pow(10, -exponent) + 0.0 : count * std::pow(10, exponent) + 0.0;
}

int decade_of(double length) { return static_cast<int>(std::floor(std::log10(length))); }

class EdgePorts {
 public:
  EdgePorts(const Scene& scene, const SMatrixSpec& spec, DomainEdge edge)
      : scene_(scene),
        edge_(edge),
        modes_(spec.modes),
        band_{std::ranges::min(spec.frequencies), std::ranges::max(spec.frequencies)},
        line_(line_inside(scene.grid, edge.inward)),
        layering_(scene, line_) {
    for (const int material : layering_.materials) {
      densities_.push_back(optical_density(scene.model.materials[material], band_.high));
    }
  }

  [[nodiscard]] std::vector<PortSpec> ports(std::vector<std::string>& warnings) const {
    std::vector<PortSpec> found;
    const std::vector<CoreGroup> groups = joined_where_unguided(separate_cores());
    for (const CoreGroup& group : groups) {
      const std::unique_ptr<GuidePort> guide = guide_of(group, modes_);
      const auto is_held = [](const Mode& mode) { return mode.share_on_line >= kLeastHeldPower; };
      const std::vector<Mode> modes = guide->modes(band_.high, modes_);
      if (is_core(group.first) && (modes.empty() || group.first != group.last)) {
        warnings.push_back(warning_of(group, modes.empty()));
      }
      // A core whose first mode is not held keeps its port, whose source will say what is wrong.
      const auto held = static_cast<int>(std::ranges::find_if_not(modes, is_held) - modes.begin());
      if (modes.empty() || (held == 0 && densities_[group.first] <= 0)) continue;
      require_apart(group, *guide, {&group != &groups.front(), &group != &groups.back()});
      const int count = std::max(held, 1);
      found.push_back({edge_.name, place_of(span_for_tails(group, *guide, count)), edge_.inward, count});
    }
    for (std::size_t n = 0; found.size() > 1 && n < found.size(); ++n) found[n].name += std::to_string(n + 1);
    return found;
  }

 private:
  // The line lies just inside the edge, where a shape that ends on the edge is still drawn.
  static Line line_inside(const Grid& grid, Direction inward) {
    constexpr double kInset = 1e-3;  // of a cell
    const bool is_vertical = is_along_x(inward);
    const Axis& across = is_vertical ? grid.x : grid.y;
    const double edge = sign_of(inward) > 0 ? across.domain.low : across.domain.high;
    return {is_vertical, edge + sign_of(inward) * kInset * across.step, (is_vertical ? grid.y : grid.x).domain};
  }

  [[nodiscard]] Place place_of(Interval span) const {
    const Interval across = line_.across(scene_.grid).domain;
    const double position = sign_of(edge_.inward) > 0 ? across.low : across.high;
    const std::optional<Interval> along = span == line_.span ? std::nullopt : std::optional(span);
    return line_.is_vertical ? Place{Interval{position, position}, along} : Place{along, Interval{position, position}};
  }

  [[nodiscard]] Index last_layer() const { return std::ssize(densities_) - 1; }
  [[nodiscard]] Interval extent_of(Index layer) const {
    return {layer > 0 ? layering_.interfaces[layer - 1] : line_.span.low,
            layer < last_layer() ? layering_.interfaces[layer] : line_.span.high};
  }

  [[nodiscard]] double middle_of(Index layer) const {
    const int exponent = decade_of(extent_of(layer).length() / 1000);
    return decimal_multiple(std::round(extent_of(layer).middle() / std::pow(10, exponent)), exponent);
  }

  // A layer that ends in a PML is a cladding or a substrate. One that ends at a wall may be a core.
  [[nodiscard]] bool is_core(Index layer) const {
    const Axis& along = line_.along(scene_.grid);
    const auto tops = [&](Index other, Boundary end) {
      if (0 <= other && other <= last_layer()) {
        return other < layer ? densities_[layer] > densities_[other] : densities_[layer] >= densities_[other];
      }
      return end == Boundary::kPec || end == Boundary::kPmc;
    };
    return densities_[layer] > 0 && tops(layer - 1, along.low_edge) && tops(layer + 1, along.high_edge);
  }

  // The least dense of the layers from `first` to `last`.
  [[nodiscard]] Index deepest_of(Index first, Index last) const {
    return std::min_element(densities_.begin() + first, densities_.begin() + last + 1) - densities_.begin();
  }

  // Where an outermost core's stretch ends: in a metal that walls it in, or else at the edge's end.
  [[nodiscard]] double outer_limit(Index core, int way) const {
    for (Index layer = core + way; 0 <= layer && layer <= last_layer(); layer += way) {
      if (densities_[layer] < 0) return middle_of(layer);
    }
    // Under a Bloch phase a line must stop short of a whole period, with the cells that it overhangs.
    constexpr double kCellsLeftOut = 4;
    const Axis& along = line_.along(scene_.grid);
    const double inset = along.bloch != 0 ? kCellsLeftOut * along.step : 0;
    return way < 0 ? line_.span.low + inset : line_.span.high - inset;
  }

  // With no core, a metal's surface may still guide a plasmon, and a whole period a plane wave.
  [[nodiscard]] std::vector<CoreGroup> separate_cores() const {
    std::vector<CoreGroup> groups;
    for (Index layer = 0; layer <= last_layer(); ++layer) {
      if (!is_core(layer)) continue;
      Interval span{outer_limit(layer, -1), outer_limit(layer, 1)};
      if (!groups.empty()) {
        span.low = groups.back().span.high = middle_of(deepest_of(groups.back().last, layer));
      }
      groups.push_back({layer, layer, span});
    }
    if (std::ssize(groups) > kMostCoresOnAnEdge) {
      throw InputError("s_matrix", fmt::format("{} cores meet the domain's {} edge, and ports are found among {} at "
                                               "most; give `ports`",
                                               groups.size(), edge_.name, kMostCoresOnAnEdge));
    }
    const Index deepest = deepest_of(0, last_layer());
    if (groups.empty() && (densities_[deepest] < 0 || line_.along(scene_.grid).is_periodic())) {
      groups.push_back({deepest, deepest, line_.span});
    }
    return groups;
  }

  [[nodiscard]] std::unique_ptr<GuidePort> guide_of(const CoreGroup& group, int modes) const {
    try {
      const PortRequest request{.key = "s_matrix", .direction = edge_.inward, .modes = modes, .band = band_};
      return std::make_unique<GuidePort>(scene_, Line{line_.is_vertical, line_.position, group.span}, request);
    } catch (const InputError& error) {
      throw InputError(
          "s_matrix",
          fmt::format("no port can lie on the domain's {} edge at {} = {}, so give `ports`: {}", edge_.name,
                      line_.is_vertical ? 'y' : 'x', length_text(scene_.model, middle_of(group.first)), error.what()));
    }
  }

  [[nodiscard]] std::string where_is(const CoreGroup& group) const {
    return fmt::format("on the domain's {} edge from {} = {} to {}", edge_.name, line_.is_vertical ? 'y' : 'x',
                       length_text(scene_.model, extent_of(group.first).low),
                       length_text(scene_.model, extent_of(group.last).high));
  }

  [[nodiscard]] std::string warning_of(const CoreGroup& group, bool guides_nothing) const {
    return guides_nothing
               ? fmt::format(
                     "s_matrix: the layer {} has no mode at {} or below, so it has no port; if it is meant as "
                     "one, widen it, raise the frequencies, or thicken walls that leak.",
                     where_is(group), with_si_prefix(band_.high, "Hz", 5))
               : fmt::format(
                     "s_matrix: the cores {} do not each guide a mode on these cells, so they have one port; if "
                     "each is meant as a guide, draw them further apart or make the cell smaller.",
                     where_is(group));
  }

  // A guide's own mode is launched only on its own stretch of the edge.
  void require_apart(const CoreGroup& group, const GuidePort& guide, std::array<bool, 2> has_neighbour) const {
    for (const double frequency : {band_.high, band_.low}) {
      for (const Mode& mode : guide.modes(frequency, 1)) {
        const double share =
            (has_neighbour[0] ? mode.tails[0].share : 0) + (has_neighbour[1] ? mode.tails[1].share : 0);
        if (share <= 1 - kLeastHeldPower) continue;
        throw InputError(
            "s_matrix", fmt::format("the guide {} is too near the next to have a port of its own: {:.2g}% of its power "
                                    "lies past halfway. Draw them further apart at the edge, or give `ports` with one "
                                    "line across both, whose `modes` are then their supermodes",
                                    where_is(group), 100 * share));
      }
    }
  }

  // A core that guides nothing by itself counts as part of its nearer neighbour, unless a metal parts them.
  [[nodiscard]] std::vector<CoreGroup> joined_where_unguided(std::vector<CoreGroup> groups) const {
    const auto gap_after = [&](Index n) {
      if (n < 0 || n + 1 >= std::ssize(groups)) return HUGE_VAL;
      const Index between = layering_.layer_at(groups[n].span.high);
      return densities_[between] < 0 ? HUGE_VAL : extent_of(between).length();
    };
    for (Index n = 0; n < std::ssize(groups);) {
      const double below = gap_after(n - 1), above = gap_after(n);
      if (std::isinf(std::min(below, above)) || guide_of(groups[n], 1)->has_modes()) {
        ++n;
        continue;
      }
      if (below <= above) --n;
      const CoreGroup &low = groups[n], &high = groups[n + 1];
      groups[n] = {low.first, high.last, {low.span.low, high.span.high}};
      groups.erase(groups.begin() + n + 1);
    }
    return groups;
  }

  // The part of the group's stretch that holds the longest tail, which falls as exp(-k₀ √(neff² - n²) distance). Its
  // ends are round numbers, so that they seldom depend on the cell.
  [[nodiscard]] Interval span_for_tails(const CoreGroup& group, const GuidePort& guide, int count) const {
    constexpr double kDecayLengths = 7;  // the power has then fallen to 1e-6
    const std::vector<Mode> modes = guide.modes(band_.low, count);
    if (std::ssize(modes) < count || densities_[group.first] <= 0) return group.span;
    const double wavelength = kLightSpeed / band_.low;
    const auto reach_beyond = [&](Index core, double limit) {
      const Index outermost = std::clamp<Index>(layering_.layer_at(limit), 0, last_layer());
      if (outermost == core) return HUGE_VAL;
      const auto [first, last] = std::minmax({core + (outermost < core ? -1 : 1), outermost});
      const double cladding = *std::max_element(densities_.begin() + first, densities_.begin() + last + 1);
      const double excess = (modes.back().neff * modes.back().neff).real() - cladding;
      if (excess <= 0) return HUGE_VAL;
      return kDecayLengths * wavelength / (kTwoPi * std::sqrt(excess) * std::cos(guide.angle() * kPi / 180));
    };
    const double low = extent_of(group.first).low - reach_beyond(group.first, group.span.low);
    const double high = extent_of(group.last).high + reach_beyond(group.last, group.span.high);
    const int exponent = decade_of(wavelength / 5);
    const double grain = std::pow(10, exponent);
    return {std::max(group.span.low, decimal_multiple(std::floor(low / grain), exponent)),
            std::min(group.span.high, decimal_multiple(std::ceil(high / grain), exponent))};
  }

  Scene scene_;
  DomainEdge edge_;
  int modes_;  // for each core
  Interval band_;
  Line line_;  // along the whole edge
  Layering layering_;
  std::vector<double> densities_;  // of its layers, at the top of the band
};

}  // namespace

std::vector<PortSpec> find_ports(const Model& model, std::vector<std::string>& warnings) {
  // The fits and the cell follow from the frequencies of sources and monitors, which any port will supply.
  const PortSpec stand_in{"edge", {.x = Interval{model.domain.x.low, model.domain.x.low}}, Direction::kPlusX};
  Model plain = plain_model_with(model, {stand_in});
  resolve(plain);
  choose_cell(plain);
  const Grid grid = make_grid_within_limits(plain);
  const Medium medium(plain, grid);

  const Boundaries& edges = model.boundaries;
  const std::array<std::pair<DomainEdge, Boundary>, 4> sides{{{{"left", Direction::kPlusX}, edges.x_min},
                                                              {{"right", Direction::kMinusX}, edges.x_max},
                                                              {{"bottom", Direction::kPlusY}, edges.y_min},
                                                              {{"top", Direction::kMinusY}, edges.y_max}}};
  std::vector<PortSpec> ports;
  for (const auto& [edge, boundary] : sides) {
    if (boundary != Boundary::kPml) continue;
    std::ranges::move(EdgePorts({plain, grid, medium}, *model.s_matrix, edge).ports(warnings),
                      std::back_inserter(ports));
  }
  if (ports.empty() && !warnings.empty()) {
    throw InputError("s_matrix", "no ports were found" + warnings.front().substr(warnings.front().find(':')));
  }
  if (ports.empty()) {
    throw InputError("s_matrix",
                     "no guide runs through the domain's edge into a PML, so no ports were found; end the domain where "
                     "the guides end or before, or give `ports`");
  }
  return ports;
}

}  // namespace wavetile
