// Gives the names in figures their datasets, and stores what the figures come to.
#include "solver/figures/figures.h"

#include <spdlog/fmt/ranges.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

#include "solver/expression/expression.h"
#include "solver/model/errors.h"

namespace wavetile {
namespace {

// "/monitors/rx/spectrum/Ez" is rx.spectrum.Ez, and "/s_matrix/s" is s_matrix.s.
std::string name_in_figures(std::string_view path) {
  constexpr std::string_view kMonitors = "/monitors/";
  std::string name(path.substr(path.starts_with(kMonitors) ? kMonitors.size() : 1));
  std::ranges::replace(name, '/', '.');
  return name;
}

// The values that figures may name: datasets, and the figures that have been evaluated.
class FigureScope {
 public:
  // With no `results`, the run is yet to come.
  FigureScope(const std::vector<DatasetLayout>& declared, ResultSink* results) : results_(results) {
    for (const DatasetLayout& layout : declared) datasets_.emplace(name_in_figures(layout.path), layout);
  }

  // Throws ExpressionError.
  const Array& evaluate_figure(const FigureSpec& figure) {
    const auto lookup = [&](const std::string& name) {
      const auto known = values_.find(name);
      return known != values_.end() ? known->second : values_[name] = dataset(name);
    };
    const Array value =
        evaluate(*figure.expression, lookup, results_ != nullptr ? Stage::kAfterRun : Stage::kBeforeRun);
    return values_[figure.name] = value;
  }

 private:
  [[nodiscard]] Array dataset(const std::string& name) const {
    const auto found = datasets_.find(name);
    if (found == datasets_.end()) refuse_dataset(name);
    const DatasetLayout& layout = found->second;
    Array array{axes_of(layout, name.substr(0, name.rfind('.') + 1)), Units::parse(layout.units),
                is_complex(layout.type)};
    if (results_ == nullptr) return array;
    DatasetValues stored = results_->read(layout.path);
    for (std::size_t axis = 0; axis < array.axes.size(); ++axis) array.axes[axis].extent = stored.layout.extents[axis];
    if (layout.units == "deg") {
      for (Complex& value : stored.values) value *= kPi / 180;
    }
    array.values = std::make_shared<std::vector<Complex>>(std::move(stored.values));
    return array;
  }

  [[noreturn]] void refuse_dataset(const std::string& name) const {
    if (name.find('.') == std::string::npos) throw OperandError(name + " has no value");
    const std::string owner = name.substr(0, name.find('.'));
    std::vector<std::string> own;
    for (const auto& [other, layout] : datasets_) {
      if (other.starts_with(owner + ".")) own.push_back(other.substr(owner.size() + 1));
    }
    throw OperandError(
        fmt::format("{} has no dataset \"{}\"; it has {}", owner, name.substr(owner.size() + 1), fmt::join(own, ", ")));
  }

  static Index extent_of(const DatasetLayout& layout, std::size_t axis) {
    return axis == 0 && layout.grows ? kUnknownExtent : layout.extents[axis];
  }

  // The coordinates of a dataset are those beside it that have its axes' lengths, in the order in which axes come.
  [[nodiscard]] std::vector<ArrayAxis> axes_of(const DatasetLayout& layout, const std::string& group) const {
    constexpr std::array kCoordinates{"time", "frequency", "angle", "order", "y", "x"};
    std::vector<ArrayAxis> axes(layout.extents.size());
    for (std::size_t axis = 0; axis < axes.size(); ++axis) axes[axis].extent = extent_of(layout, axis);
    auto free = axes.begin();
    for (const char* name : kCoordinates) {
      const auto beside = datasets_.find(group + name);
      if (beside == datasets_.end() || beside->second.extents.size() != 1) continue;
      const auto axis = std::ranges::find(free, axes.end(), extent_of(beside->second, 0), &ArrayAxis::extent);
      if (axis == axes.end()) continue;
      axis->coordinates = beside->second.path;
      free = axis + 1;
    }
    return axes;
  }

  ResultSink* results_;
  std::map<std::string, DatasetLayout> datasets_;
  std::map<std::string, Array> values_;
};

std::vector<std::size_t> order_of_figures(const Model& model) {
  std::vector<Definition> definitions;
  definitions.reserve(model.figures.size());
  for (const FigureSpec& figure : model.figures) {
    definitions.push_back({figure.key(), figure.name, figure.text, figure.expression.get()});
  }
  return evaluation_order(definitions);
}

void store_figure(const FigureSpec& figure, const Array& value, ResultSink& sink) {
  if (value.is_complex) {
    sink.put(figure.path(), value.extents(), value.units.text(), std::span(*value.values));
  } else {
    std::vector<double> reals(value.values->size());
    const double scale = value.units == kRadian ? 180 / kPi : 1;
    std::ranges::transform(*value.values, reals.begin(), [&](Complex z) { return scale * z.real(); });
    sink.put(figure.path(), value.extents(), value.units.text(), std::span<const double>(reals));
  }
  if (value.is_scalar()) return;
  std::vector<std::string> coordinates(value.axes.size());
  std::ranges::transform(value.axes, coordinates.begin(), &ArrayAxis::coordinates);
  sink.set_attribute(figure.path(), "axes", fmt::format("{}", fmt::join(coordinates, ",")));
}

}  // namespace

void require_valid_figures(const Model& model, const std::vector<DatasetLayout>& declared) {
  FigureScope scope(declared, nullptr);
  for (const std::size_t number : order_of_figures(model)) {
    const FigureSpec& figure = model.figures[number];
    try {
      scope.evaluate_figure(figure);
    } catch (const ExpressionError& error) {
      throw InputError(figure.key(), error.describe(figure.text));
    }
  }
}

void write_figures(const Model& model, const std::vector<DatasetLayout>& declared, ResultSink& sink) {
  FigureScope scope(declared, &sink);
  for (const std::size_t number : order_of_figures(model)) {
    const FigureSpec& figure = model.figures[number];
    try {
      const Array& value = scope.evaluate_figure(figure);
      if (value.is_scalar() && std::isnan(std::abs(value[0]))) spdlog::warn("{}: its value is NaN", figure.key());
      store_figure(figure, value, sink);
    } catch (const ExpressionError& error) {
      spdlog::warn("{}: stored as NaN, since {}", figure.key(), error.describe(figure.text));
      store_figure(figure, Array::scalar(std::nan("")), sink);
    }
  }
}

}  // namespace wavetile
