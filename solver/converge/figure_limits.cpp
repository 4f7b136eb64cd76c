// Shows the figures one level's results at a time, and fits what they come to like any other result.
#include "solver/converge/figure_limits.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <iterator>
#include <limits>
#include <set>

#include "solver/expression/expression.h"
#include "solver/figures/figures.h"
#include "solver/model/errors.h"
#include "solver/results/warning_scope.h"

namespace wavetile {
namespace {

using ValuesOfOutcome = std::function<std::vector<Complex>(const Outcome&)>;

// Is read for some version of each result, and keeps the figures that are written to it.
class FigureSink final : public ResultSink {
 public:
  FigureSink(const FigureInputs& inputs, ValuesOfOutcome values_of)
      : inputs_(inputs), values_of_(std::move(values_of)) {}

  DatasetValues read(const std::string& path) override {
    for (const MonitorLimits& group : inputs_.results) {
      for (const Outcome& outcome : group.outcomes) {
        if (outcome.layout.path == path) return {outcome.layout, values_of_(outcome)};
      }
      for (const DatasetValues& fixed : group.fixed) {
        if (fixed.layout.path == path) return fixed;
      }
    }
    return inputs_.rest.read(path);
  }
  void create(const DatasetLayout& layout) override { figures.create(layout); }
  void write(const std::string& path, const Extents& offset, const Extents& extents, Values values) override {
    figures.write(path, offset, extents, values);
  }
  void set_attribute(const std::string& path, const std::string& name, const AttributeValue& value) override {
    figures.set_attribute(path, name, value);
  }

  MemorySink figures;

 private:
  const FigureInputs& inputs_;
  ValuesOfOutcome values_of_;
};

MemorySink figures_from(const Model& model, const FigureInputs& inputs, const ValuesOfOutcome& values_of) {
  FigureSink sink(inputs, values_of);
  write_figures(model, inputs.declared, sink);
  return std::move(sink.figures);
}

// The model without the figures that read a probe or a snapshot, themselves or through another figure.
Model without_figures_in_time(Model model, const std::vector<DatasetLayout>& declared) {
  std::set<std::string> dropped;
  const auto is_in_time = [&](const Expression* node) {
    const std::size_t dot = node->name.find('.');
    if (dot == std::string::npos) return dropped.contains(node->name);
    return std::ranges::count(declared, "/monitors/" + node->name.substr(0, dot) + "/time", &DatasetLayout::path) > 0;
  };
  const auto drops = [&](const FigureSpec& figure) {
    return std::ranges::any_of(names_in(*figure.expression), is_in_time) && dropped.insert(figure.name).second;
  };
  for (bool has_dropped = true; has_dropped;) has_dropped = std::erase_if(model.figures, drops) > 0;
  return model;
}

// The finest level's figures, with each result moved by its floor. In one version all results move the same way, and in
// the other every second one moves the opposite way, since like changes cancel in a ratio or a difference.
std::vector<MemorySink> figures_at_floors(const Model& model, const FigureInputs& inputs) {
  std::vector<MemorySink> versions;
  for (const double flip : {1, -1}) {
    double first_sign = 1;
    versions.push_back(figures_from(model, inputs, [&](const Outcome& outcome) {
      std::vector<Complex> values = outcome.levels.back();
      Complex step = (first_sign *= flip) * (is_complex(outcome.layout.type) ? std::polar(1.0, 1.0) : 1.0);
      for (std::size_t n = 0; n < values.size(); ++n) values[n] += (step *= flip) * outcome.floors[n];
      return values;
    }));
  }
  return versions;
}

// Raises each of `bounds` to the distance between the two values, where that is finite.
void raise_to_distance(std::vector<double>& bounds, const std::vector<Complex>& a, const std::vector<Complex>& b) {
  for (std::size_t n = 0; n < bounds.size(); ++n) {
    if (const double distance = std::abs(a[n] - b[n]); std::isfinite(distance) && distance > bounds[n]) {
      bounds[n] = distance;
    }
  }
}

// A phase may jump from one end of its range to the other between levels. It is taken to the finest level's side.
void unwrap_phases(std::vector<Complex>& values, const std::vector<Complex>& finest, double half_turn) {
  for (std::size_t n = 0; n < values.size(); ++n) {
    const double own = values[n].real(), last = finest[n].real();
    if (std::max(std::abs(own), std::abs(last)) <= half_turn && std::abs(own - last) > 1.5 * half_turn) {
      values[n] += std::copysign(2 * half_turn, last);
    }
  }
}

// `versions` has the figures at each level, then at the floors, and last of the results' limits.
Outcome figure_outcome(const DatasetLayout& layout, std::span<const Level> levels,
                       const std::vector<MemorySink>& versions) {
  std::vector<std::vector<Complex>> values;
  for (const MemorySink& version : versions) {
    values.push_back(version.complex(layout.path));
    values.back().resize(count_of(layout.extents), std::numeric_limits<double>::quiet_NaN());
  }
  const std::vector<Complex> finest = values[levels.size() - 1];
  if (!is_complex(layout.type) && (layout.units == "deg" || layout.units == "1")) {
    for (std::vector<Complex>& version : values) unwrap_phases(version, finest, layout.units == "deg" ? 180 : kPi);
  }

  Outcome outcome{.layout = layout, .writes_levels = layout.extents.size() < 3};
  outcome.levels.assign(values.begin(), values.begin() + std::ssize(levels));
  Series series = finest_series(levels, outcome.levels);
  series.size = std::max(largest_size(finest), layout.units == "1" ? 1 : layout.units == "deg" ? 180 / kPi : 0);
  series.row = layout.extents.empty() ? 0 : count_of(layout.extents) / std::max<Index>(layout.extents[0], 1);
  series.floors.assign(finest.size(), kRoundingShare * series.size);
  for (std::size_t n = levels.size(); n + 1 < values.size(); ++n) raise_to_distance(series.floors, values[n], finest);
  set_limit(outcome, series);
  // One number says less of the order than a whole dataset does, so the figure of the limits is a check on its own
  // limit.
  raise_to_distance(outcome.limit.errors, outcome.limit.values, values.back());
  if (series.size > 0) outcome.error_share = largest_size(outcome.limit.errors) / series.size;
  return outcome;
}

}  // namespace

void require_room_for_errors(const std::vector<FigureSpec>& figures) {
  for (const FigureSpec& figure : figures) {
    const auto rival = std::ranges::find(figures, figure.name + "_error", &FigureSpec::name);
    if (rival == figures.end()) continue;
    throw InputError(rival->key(), "converge stores the error of " + figure.name + " under this name; choose another");
  }
}

MonitorLimits figure_limits(const Model& model, const FigureInputs& inputs, std::span<const Level> levels) {
  if (model.figures.empty()) return {};
  const MemorySink of_limits = figures_from(model, inputs, [](const Outcome& outcome) { return outcome.limit.values; });

  const WarningScope repeats(WarningScope::Echo::kNone);
  const Model at_each_level = without_figures_in_time(model, inputs.declared);
  std::vector<MemorySink> versions;
  versions.reserve(levels.size());
  for (std::size_t n = 0; n < levels.size(); ++n) {
    versions.push_back(figures_from(at_each_level, inputs, [&](const Outcome& outcome) { return outcome.levels[n]; }));
  }
  std::ranges::move(figures_at_floors(at_each_level, inputs), std::back_inserter(versions));
  versions.push_back(of_limits);

  MonitorLimits limits{.attributes = of_limits.attributes()};
  for (const FigureSpec& figure : model.figures) {
    const DatasetLayout& layout = of_limits.layout(figure.path());
    if (versions.front().contains(layout.path)) {
      limits.outcomes.push_back(figure_outcome(layout, levels, versions));
    } else {
      limits.fixed.push_back({layout, of_limits.complex(layout.path)});
    }
  }
  return limits;
}

}  // namespace wavetile
