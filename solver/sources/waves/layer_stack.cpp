// Finds the layers that span the domain, and gives a plane wave's fields in them on the faces of a box.
#include "solver/sources/waves/layer_stack.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "solver/modes/layer_profile.h"
#include "solver/sources/waves/uniform_medium.h"

namespace wavetile {

std::optional<LayerStack> LayerStack::find(const Scene& scene, bool is_along_y, const Rect& box, Point heading,
                                           double frequency) {
  const Axis& axis = is_along_y ? scene.grid.y : scene.grid.x;
  const Axis& sideways = is_along_y ? scene.grid.x : scene.grid.y;
  const double advance = is_along_y ? heading.y : heading.x;
  const Index lowest = axis.first() - 1;
  const std::vector<StripCell> one_edge =
      Strip(scene, is_along_y, sideways.first(), lowest, axis.end() + 1).at(frequency);
  const std::vector<StripCell> other_edge =
      Strip(scene, is_along_y, sideways.end() - 1, lowest, axis.end() + 1).at(frequency);
  const auto is_whole = [&](Index n) {
    return lowest <= n && n <= axis.end() && are_alike(one_edge[n - lowest], other_edge[n - lowest]);
  };
  // Whether row n extends the stack. Behind the box the stack ends at a wall or `pec`, since the wave starts after
  // that. So it does at a wall that the wave runs along.
  const auto joins = [&](Index n, int outward) {
    return is_whole(n) && (advance * outward > 0 || !one_edge[n - lowest].is_held());
  };

  Index first = is_along_y ? box.y0 : box.x0;
  Index end = is_along_y ? box.y1 : box.x1;
  for (Index n = first; n < end; ++n) {
    if (!is_whole(n)) return std::nullopt;
  }
  while (joins(first - 1, -1)) --first;
  while (joins(end, 1)) ++end;

  LayerStack layers(scene, is_along_y, box, heading, frequency, first, end);
  layers.find_surface();
  return std::isinf(layers.surface_) ? std::nullopt : std::optional(std::move(layers));
}

LayerStack::LayerStack(const Scene& scene, bool is_along_y, const Rect& box, Point heading, double frequency,
                       Index first, Index end)
    : scene_(scene),
      is_along_y_(is_along_y),
      heading_(heading),
      box_first_(is_along_y ? box.y0 : box.x0),
      box_end_(is_along_y ? box.y1 : box.x1),
      first_(first),
      end_(end),
      strip_(scene, is_along_y, (is_along_y ? scene.grid.x : scene.grid.y).first(), first, end),
      reference_(strip_.at(frequency)) {}

void LayerStack::find_surface() {
  const Axis& sideways = is_along_y_ ? scene_.grid.x : scene_.grid.y;
  const auto material_at = [&](double position) {
    const double edge = sideways.centre(sideways.first());
    return scene_.medium.material_at(is_along_y_ ? Point{edge, position} : Point{position, edge});
  };
  // The face after the last row leads out of the stack, so it is not compared.
  const auto is_like_start = [&, start = sign() > 0 ? first_ : end_ - 1](Index n) {
    StripCell bulk = row(start);
    bulk.along_inverse = n + 1 < end_ ? bulk.across_inverse : row(n).along_inverse;
    return are_alike(row(n), bulk);
  };
  start_row_ = sign() > 0 ? first_ : end_ - 1;
  start_material_ = material_at(axis().centre(start_row_));
  Index clear = start_row_;
  while (has_row(clear + sign()) && is_like_start(clear + sign())) clear += sign();
  if (!has_row(clear + sign())) {
    surface_ = std::numeric_limits<double>::infinity();
    return;
  }
  start_row_ = sign() > 0 ? std::min(clear, box_first_) : std::max(clear, box_end_ - 1);

  constexpr int kSamplesPerCell = 256;
  surface_ = axis().centre(clear);
  for (int sample = 0; sample < 3 * kSamplesPerCell && material_at(surface_) == start_material_; ++sample) {
    surface_ += sign() * axis().step / kSamplesPerCell;
  }
}

double LayerStack::crossing_time() const {
  double cells = 0;
  for (Index n = start_row_; has_row(n) && !row(n).is_held(); n += sign()) {
    const Complex index = std::sqrt(row(n).index_squared());
    if (std::abs(index.imag()) < index.real() / 2) cells += index.real();
  }
  return cells * axis().step / kLightSpeed;
}

std::function<IncidentField(const TfsfFace&)> LayerStack::fields(double frequency, Point origin) const {
  const Grid& grid = scene_.grid;
  const Axis& sideways = is_along_y_ ? grid.x : grid.y;
  const UniformMedium bulk(grid, scene_.model.materials[start_material_], frequency);
  const Complex k = bulk.wavenumber(heading_);
  const Complex k_along = k * (is_along_y_ ? heading_.x : heading_.y);
  const double k0 = vacuum_wavenumber(grid, frequency);
  const std::vector<StripCell> cells = strip_.at(frequency);
  const std::span<const StripCell> ahead =
      sign() > 0 ? std::span(cells).subspan(start_row_ - first_) : std::span(cells).first(start_row_ - first_ + 1);
  const LayerProfile all = layer_profile(ahead, sign(), axis().step, k0, stepped_wavenumber(k_along, sideways.step));

  const double to_start = is_along_y_ ? heading_.y * (grid.y.centre(start_row_) - origin.y)
                                      : heading_.x * (grid.x.centre(start_row_) - origin.x);
  const Complex scale = bulk.unit_field() * exp_i(k * to_start);
  const auto order_of = [&](Index n) { return sign() * (n - start_row_); };
  // These are floats because the box's rows are kept for each of thousands of frequencies.
  std::vector<std::complex<float>> z;
  std::vector<std::complex<float>> inverse_z;
  for (Index n = box_first_; n < box_end_; ++n) {
    z.emplace_back(scale * all.z[order_of(n)]);
    if (k_along != 0.0) inverse_z.emplace_back(scale * all.z[order_of(n)] * cells[n - first_].across_inverse);
  }
  const Complex entering = scale * all.flow[std::min(order_of(box_first_), order_of(box_end_ - 1))];
  const Complex leaving = scale * all.flow[std::max(order_of(box_first_), order_of(box_end_ - 1)) + 1];
  const auto side_flow = [&](double inward) {
    return (1.0 - exp_i(-inward * k_along * sideways.step)) / Complex(0, k0 * sideways.step);
  };

  return
      [=, this, &sideways, from_low = side_flow(1), from_high = side_flow(-1)](const TfsfFace& face) -> IncidentField {
        const Index row = (is_along_y_ ? face.j : face.i) - box_first_;
        const double along = sideways.centre(is_along_y_ ? face.i : face.j) - (is_along_y_ ? origin.x : origin.y);
        const Complex phase = k_along == 0.0 ? 1 : exp_i(k_along * along);
        Complex flow = face.inward == sign() ? entering : -leaving;
        if (face.is_along_x == is_along_y_) {
          flow = inverse_z.empty() ? 0 : Complex(inverse_z[row]) * (face.inward > 0 ? from_low : from_high);
        }
        return {phase * Complex(z[row]), phase * flow};
      };
}

}  // namespace wavetile
