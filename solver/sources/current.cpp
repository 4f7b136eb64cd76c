// The `current` source: a current at a point, along a line or over an area. Its weights are those with which a monitor
// would integrate the field there, which makes sources and monitors reciprocal.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/interpolation/interpolation.h"
#include "solver/model/errors.h"
#include "solver/sources/kinds.h"

namespace wavetile {
namespace {

// A range that reaches the domain's edge goes on through the PML.
Interval span_through_pml(const Axis& axis, const std::optional<Interval>& range) {
  Interval span = span_of(axis, range);
  if (span.is_number()) return span;
  const double slack = 1e-6 * axis.step;
  if (span.low < axis.domain.low + slack) span.low = axis.face(-1);
  if (span.high > axis.domain.high - slack) span.high = axis.face(axis.cells - 1);
  return span;
}

// A current that extends along a Bloch axis has the Bloch phase at each position, with zero phase at the origin.
Complex bloch_phase(const Axis& axis, Interval span, double position) {
  return span.is_number() ? 1 : std::polar(1.0, kTwoPi * axis.bloch * position / axis.domain.length());
}

class Current final : public Source {
 public:
  Current(Field field, const SourceContext& context)
      : scene_(context.scene),
        waveform_(context.waveform()),
        component_(component_of(field)),
        amplitude_(context.spec.amplitude),
        x_(span_through_pml(scene_.grid.x, context.spec.place.x)),
        y_(span_through_pml(scene_.grid.y, context.spec.place.y)) {
    if (context.spec.place.is_point() && is_shorted({x_.low, y_.low})) {
      throw InputError(context.key,
                       "the current lies inside pec, in a conductor whose skin is thinner than a cell, or on a wall "
                       "that shorts it, so it drives nothing; move it into the open");
    }
  }

  [[nodiscard]] std::vector<SourceTerm> terms() const override {
    const Grid& grid = scene_.grid;
    const double density = amplitude_ / (grid.x.step * grid.y.step);
    std::vector<SourceTerm> terms;
    const Stencil in_resistor = resistor_stencil();
    for (const auto& [point, weight] :
         in_resistor.empty() ? integral_stencil(scene_, component_, x_, y_) : in_resistor) {
      const auto [x, y] = position_of(grid, point);
      terms.push_back({point, 0, density * weight * bloch_phase(grid.x, x_, x) * bloch_phase(grid.y, y_, y)});
    }
    return terms;
  }

  [[nodiscard]] Index term_count() const override {
    const auto points = [](Interval span, const Axis& axis) { return std::llround(span.length() / axis.step) + 4; };
    return points(x_, scene_.grid.x) * points(y_, scene_.grid.y);
  }

  [[nodiscard]] Index channel_count() const override { return 1; }

  void fill(Index first_step, Index steps, std::span<float> values) const override {
    const Index half_step = component_ == Component::kZ ? 1 : 0;
    for (Index k = 0; k < steps; ++k) values[k] = static_cast<float>(waveform_.at(2 * (first_step + k) + half_step));
  }

  [[nodiscard]] double end_time() const override { return waveform_.end_time(); }

 private:
  // An Ez current at a point in a lumped resistor is shared among the z points as the resistor is, so that the two make
  // a voltage source on any grid. The stencil is empty for any other current.
  [[nodiscard]] Stencil resistor_stencil() const {
    const Grid& grid = scene_.grid;
    if (!x_.is_number() || !y_.is_number() || field_of(grid.polarization, component_) != Field::kEz) return {};
    const int material = scene_.medium.material_at({x_.low, y_.low});
    if (!scene_.model.materials[material].is_lumped) return {};
    const Index i = std::llround(grid.x.index_at(x_.low)), j = std::llround(grid.y.index_at(y_.low));
    const MediumBlock block = scene_.medium.sample(Rect{i, j, i + 1, j + 1}.grown(1));
    const auto resistor = std::ranges::find(block.z.fills, material, &MaterialFill::material);
    if (resistor == block.z.fills.end()) return {};
    const double total = std::accumulate(resistor->fill.begin(), resistor->fill.end(), 0.0);
    Stencil stencil;
    for (Index n = 0; n < block.cells.area(); ++n) {
      if (resistor->fill[n] != 0)
        stencil.push_back({{component_, i - 1 + n % 3, j - 1 + n / 3}, resistor->fill[n] / total});
    }
    return stencil;
  }

  [[nodiscard]] bool is_shorted(Point at) const {
    return std::ranges::all_of(point_stencil(scene_, component_, at), [&](const StencilTerm& term) {
      return std::abs(term.weight) < 1e-9 || scene_.medium.is_impenetrable_at(position_of(scene_.grid, term.point));
    });
  }

  Scene scene_;
  Waveform waveform_;
  Component component_;
  double amplitude_;
  Interval x_, y_;
};

}  // namespace

std::unique_ptr<Source> make_source(const CurrentSpec& current, const SourceContext& context) {
  return std::make_unique<Current>(*current.component, context);
}

}  // namespace wavetile
