// In open space the field is Kirchhoff's integral, z = ∮ (z ∂G/∂n - G ∂z/∂n) ds, with an image of each side in each
// wall. Beyond a line across a period it is a sum of diffraction orders.
//
// A wave with the wavenumber κ across cells of size h carries sin(κh) / κh of the power that the same amplitude would
// carry in the continuum. Here it keeps its power, so that a projection agrees with `flux` and `far_field`.
#include "solver/monitors/radiation/projector.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "kernels/device/threads.h"
#include "kernels/fft/fft.h"
#include "solver/model/errors.h"
#include "solver/monitors/frequency/fourier_series.h"
#include "solver/sources/waves/uniform_medium.h"

namespace wavetile {
namespace {

// No point comes nearer than this many cells to the faces that are read.
constexpr double kLeastFaceGap = 0.25;

double gap_between(Interval a, Interval b) { return std::max({a.low - b.high, b.low - a.high, 0.0}); }

// The index of the face nearest to a side that faces along `sign`, or of one that is a little behind the side.
Index face_for_side(const Axis& axis, double position, int sign, bool must_be_behind) {
  const double at = axis.index_at(position) - 0.5;
  const double face = must_be_behind ? sign * std::floor(sign * at - kLeastFaceGap) : std::round(at);
  return std::clamp(static_cast<Index>(face), axis.first() - 1, axis.end() - 1);
}

// A side that reads the tangent on one face, and z in the cell behind that face.
FluxLine side_on_face(const Grid& grid, bool is_vertical, Index face, Interval span, int sign) {
  const double rounding = 1e-6 * (is_vertical ? grid.y : grid.x).step;
  const Line line{is_vertical, (is_vertical ? grid.x : grid.y).face(face), {span.low + rounding, span.high - rounding}};
  FluxLine side = flux_line_along(grid, line, sign);
  side.tangent_at = static_cast<double>(face) + 0.5;
  side.z_at = side.tangent_at - sign * 0.5;
  return side;
}

FluxLine projected_line(const Grid& grid, const Line& line, Interval points, bool is_near, const std::string& key) {
  const Axis& axis = line.across(grid);
  const int sign = points.middle() > line.position ? 1 : -1;
  const Index face = face_for_side(axis, line.position, sign, is_near);
  if (face < axis.first() || face >= axis.end() - 1) {
    throw InputError(key, "this line lies on the domain's edge; move it two cells or more inside");
  }
  return side_on_face(grid, line.is_vertical, face, line.span, sign);
}

// A side on a wall is left out, since the box and its image together are closed without it.
std::vector<FluxLine> projected_box(const Grid& grid, const Place& box, bool is_near, const std::string& key) {
  const auto faces_of = [&](const Axis& axis, Interval span) {
    std::array<Index, 2> faces{face_for_side(axis, span.low, -1, is_near), face_for_side(axis, span.high, 1, is_near)};
    if (axis.pml_low == 0 && span.low < axis.centre(0)) faces[0] = -1;
    if (axis.pml_high == 0 && span.high > axis.centre(axis.cells - 1)) faces[1] = axis.cells - 1;
    if (faces[0] >= faces[1]) throw InputError(key, "this box is only about a cell wide; enlarge it");
    return faces;
  };
  const std::array faces{faces_of(grid.x, span_of(grid.x, box.x)), faces_of(grid.y, span_of(grid.y, box.y))};
  std::vector<FluxLine> sides;
  for (const bool is_vertical : {true, false}) {
    const Axis& along = is_vertical ? grid.y : grid.x;
    const auto [low, high] = faces[is_vertical ? 1 : 0];
    for (const int sign : {-1, 1}) {
      const Index face = faces[is_vertical ? 0 : 1][sign > 0 ? 1 : 0];
      if (face < 0 || face == (is_vertical ? grid.x : grid.y).cells - 1) continue;
      sides.push_back(side_on_face(grid, is_vertical, face, {along.face(low), along.face(high)}, sign));
    }
  }
  return sides;
}

std::vector<FluxLine> projected_sides(const Grid& grid, const Place& from, Interval x, Interval y, double gap,
                                      const std::string& key) {
  const bool is_near = gap < (0.5 + kLeastFaceGap) * std::max(grid.x.step, grid.y.step);
  if (from.is_area()) return projected_box(grid, from, is_near, key);
  return {projected_line(grid, line_of(grid, from), from.fixes_x() ? x : y, is_near, key)};
}

SourceSheet image_of(SourceSheet sheet, const Mirror& wall, bool is_on_x) {
  const bool is_parallel = sheet.is_vertical == is_on_x;
  if (is_parallel) {
    sheet.position = 2 * wall.position - sheet.position;
  } else {
    std::ranges::reverse(sheet.sources);
  }
  for (SheetSource& source : sheet.sources) {
    source = {is_parallel ? source.along : 2 * wall.position - source.along, wall.parity * source.monopole,
              (is_parallel ? -wall.parity : wall.parity) * source.dipole};
  }
  return sheet;
}

// Multiplies each plane wave in the values along a side by 1 + weight × (κh)², where κ² = k² + ∂²/∂s².
std::vector<Complex> rescaled_waves(const std::vector<Complex>& values, double weight, Complex squared, double across,
                                    double along) {
  const Index count = std::ssize(values);
  std::vector<Complex> rescaled;
  for (Index n = 0; n < count; ++n) {
    const Index m = std::max<Index>(std::min(n, count - 2), 1);
    const Complex bend = count < 3 ? 0 : (values[m - 1] - 2.0 * values[m] + values[m + 1]) / (along * along);
    rescaled.push_back(values[n] + weight * across * across * (squared * values[n] + bend));
  }
  return rescaled;
}

// A diffraction order, which is amplitude × exp(i (along × s + across × distance)).
struct ProjectedOrder {
  Complex amplitude, across;
  double along = 0;
};

// Drops the orders at both ends that have died away at this distance.
std::span<const ProjectedOrder> orders_that_reach(std::span<const ProjectedOrder> orders, Complex wavenumber,
                                                  double distance) {
  constexpr double kLargestDecay = 25;
  const auto is_gone = [&](const ProjectedOrder& order) {
    return (order.across.imag() - wavenumber.imag()) * distance > kLargestDecay;
  };
  while (orders.size() > 1 && is_gone(orders.front())) orders = orders.subspan(1);
  while (orders.size() > 1 && is_gone(orders.back())) orders = orders.first(orders.size() - 1);
  return orders;
}

}  // namespace

Projector::Projector(const Scene& scene, const Sources& sources, const Place& from, Interval x, Interval y,
                     double frequency, const std::string& key)
    : grid_(scene.grid),
      fixed_angle_wave_(fixed_angle_wave(sources)),
      gap_(std::hypot(grid_.x.is_periodic() ? 0 : gap_between(span_of(grid_.x, from.x), x),
                      grid_.y.is_periodic() ? 0 : gap_between(span_of(grid_.y, from.y), y))),
      surroundings_(scene, projected_sides(grid_, from, x, y, gap_, key), from.is_line(), frequency, key) {
  if (!surroundings_.layers()) return;
  throw InputError(key,
                   fmt::format("a projection goes through one uniform medium, but layers {}; project from a line "
                               "that is two cells or more beyond the last surface, make a ground plane a pec "
                               "boundary, or use a far_field monitor",
                               from.is_line() ? "lie between this line and the place" : "reach the domain's edges"));
}

bool Projector::is_periodic() const { return grid_.x.is_periodic() || grid_.y.is_periodic(); }

Complex Projector::wavenumber(double frequency) const {
  const Material& material = surroundings_.material().as_drawn();
  return kTwoPi * frequency / kLightSpeed * forward_root(material.permittivity_at(frequency) * material.permeability);
}

Complex Projector::inverse(double frequency) const {
  const Material& material = surroundings_.material().as_drawn();
  return 1.0 / (grid_.polarization == Polarization::kEz ? material.permeability : material.permittivity_at(frequency));
}

// The flux is Im(conj(z) ∂z/∂n) × inverse / 2ω, in which the grid has its own ω and ε.
double Projector::power_scale(double frequency) const {
  const Complex stepped = bulk_cell(grid_, surroundings_.material(), frequency).across_inverse;
  return std::sqrt(std::abs(stepped / inverse(frequency)) * kTwoPi * frequency / grid_.stepped_omega(frequency));
}

// On a face, the mean of z in the two cells is short by the share (κh)² / 8, and their difference by (κh)² / 24. To
// keep the power, both should be short by (κh)² / 12.
SourceSheet Projector::sheet_of(const FluxLine& side, const FluxLineFields& fields, double frequency) const {
  const Axis& along = side.line.along(grid_);
  const double step = side.line.across(grid_).step;
  const Material& material = surroundings_.material();
  const Complex to_slope = Complex(0, grid_.stepped_omega(frequency)) * in_plane_eps_or_mu(grid_, material, frequency);
  std::vector<Complex> z;
  std::vector<Complex> slope;
  for (Index n = 0; n < side.cells(); ++n) {
    slope.push_back(to_slope * fields.tangent[n]);
    z.push_back(fields.z[n] + slope.back() * step / 2.0);
  }
  const Complex squared = stepped_wavenumber_squared(grid_, material, frequency);
  z = rescaled_waves(z, 1.0 / 24, squared, step, along.step);
  slope = rescaled_waves(slope, -1.0 / 24, squared, step, along.step);

  // A sum stands for the integral only from two spacings away, so for nearer points the fields are interpolated.
  const double face_gap = std::max(gap_ - std::max(step, along.step) / 2, kLeastFaceGap * step);
  const auto parts = static_cast<Index>(std::ceil(2 * along.step / face_gap));
  const double part = along.step / static_cast<double>(parts);
  const Index nodes = std::min<Index>(4, side.cells());
  const double scale = power_scale(frequency);
  SourceSheet sheet{side.line.is_vertical, side.line.position};
  for (Index n = 0; n < side.cells() * parts; ++n) {
    const double low = along.face(side.first_cell - 1) + static_cast<double>(n) * part;
    const double length = std::min(low + part, side.line.span.high) - std::max(low, side.line.span.low);
    const double at = (static_cast<double>(n) + 0.5) / static_cast<double>(parts) - 0.5;
    const Index first = std::clamp<Index>(static_cast<Index>(at) - 1, 0, side.cells() - nodes);
    SheetSource& source = sheet.sources.emplace_back(SheetSource{low + part / 2});
    const auto add = [&](Index index, double weight) {
      source.monopole -= scale * std::max(length, 0.0) * weight * slope[index];
      source.dipole += side.sign * scale * std::max(length, 0.0) * weight * z[index];
    };
    if (parts == 1) {
      add(n, 1);
    } else {
      for (const auto [index, weight] : lagrange_weights(at, first, nodes)) add(index, weight);
    }
  }
  return sheet;
}

FieldMap Projector::project(double frequency, std::span<const Complex> amplitudes, const SamplePoints& points,
                            int threads) const {
  const std::vector<FluxLineFields> fields = fields_of(surroundings_.sides(), amplitudes);
  if (is_periodic()) return sum_orders(frequency, fields.front(), points, threads);
  std::vector<SourceSheet> sheets;
  sheets.reserve(fields.size());
  for (std::size_t n = 0; n < fields.size(); ++n)
    sheets.push_back(sheet_of(surroundings_.sides()[n], fields[n], frequency));
  for (const bool is_on_x : {true, false}) {
    const std::optional<Mirror>& wall = surroundings_.mirror(is_on_x);
    for (std::size_t n = 0, count = wall ? sheets.size() : 0; n < count; ++n) {
      sheets.push_back(image_of(sheets[n], *wall, is_on_x));
    }
  }
  FieldMap map(points.count());
  for (const SourceSheet& sheet : sheets) add_radiated_field(sheet, wavenumber(frequency), points, threads, map);
  return map;
}

// Each order is split, on the grid, into the waves that go forward and backward, and only the first goes on.
FieldMap Projector::sum_orders(double frequency, const FluxLineFields& fields, const SamplePoints& points,
                               int threads) const {
  const FluxLine& side = surroundings_.sides().front();
  const bool is_vertical = side.line.is_vertical;
  const Axis& axis = side.line.along(grid_);
  const double step = side.line.across(grid_).step;
  const auto cells = static_cast<double>(axis.cells);
  const double tilt = fixed_angle_wave_ != nullptr ? fixed_angle_wave_->wavenumber_along(frequency) : 0;
  const double true_tilt = fixed_angle_wave_ != nullptr ? fixed_angle_wave_->true_wavenumber_along(frequency) : 0;
  const double bloch = axis.bloch + tilt * axis.domain.length() / kTwoPi;
  // The orders have consecutive numbers of turns over the period, from this one on.
  const double lowest = bloch - std::floor(bloch + cells / 2);
  const auto spectrum_of = [&](std::span<const Complex> field) {
    std::vector<Complex> values(field.begin(), field.end());
    for (Index n = 0; n < axis.cells; ++n) values[n] *= std::polar(1 / cells, -kTwoPi * lowest * n / cells);
    return fft(std::move(values), FftSign::kMinus);
  };
  const std::vector<Complex> z = spectrum_of(fields.z);
  const std::vector<Complex> tangent = spectrum_of(fields.tangent);

  const UniformMedium medium(grid_, surroundings_.material(), frequency);
  const Complex k = wavenumber(frequency);
  const double scale = power_scale(frequency);
  std::vector<ProjectedOrder> orders;
  for (Index m = 0; m < axis.cells; ++m) {
    const double along = kTwoPi * (lowest + static_cast<double>(m)) / axis.domain.length();
    const Complex across = medium.wavenumber_across(is_vertical, along);
    // An order that grazes the line cannot be split, and is all taken to go forward.
    constexpr double kGrazing = 0.02;
    const Complex admittance = flow_unit(grid_.polarization) * medium.admittance(across, step);
    const Complex wave = std::abs(across) < kGrazing * std::abs(k)
                             ? z[m] * exp_i(across * step / 2.0)
                             : split_waves(grid_, side, across, z[m], tangent[m] / admittance).forward;
    const double turn = across.real() * step;
    const double share = turn > 0 ? std::max(std::sin(turn) / turn, 0.0) : 1;
    const double true_along = along + (true_tilt - tilt);
    orders.push_back({wave * scale * std::sqrt(share), forward_root(k * k - true_along * true_along), true_along});
  }

  const std::vector<double>& levels = is_vertical ? points.x : points.y;
  const std::vector<double>& positions = is_vertical ? points.y : points.x;
  FieldMap map(points.count());
  parallel_for(threads, std::ssize(levels), 1, [&](Index level) {
    const double distance = side.sign * (levels[level] - side.line.position);
    const std::span<const ProjectedOrder> left = orders_that_reach(orders, k, distance);
    std::vector<std::vector<Complex>> terms(3);  // of z, and of its derivatives along and across
    for (const ProjectedOrder& order : left) {
      terms[0].push_back(order.amplitude * exp_i(order.across * distance));
      terms[1].push_back(Complex(0, order.along) * terms[0].back());
      terms[2].push_back(Complex(0, side.sign) * order.across * terms[0].back());
    }
    const FourierSeries series(terms);
    for (Index n = 0; n < std::ssize(positions); ++n) {
      const double offset = positions[n] - axis.centre(0);
      const double radians = -kTwoPi * std::remainder(offset / axis.domain.length(), 1);
      const Complex first = std::polar(1.0, left.front().along * offset);
      map[is_vertical ? n * std::ssize(levels) + level : level * std::ssize(positions) + n] = {
          first * series.at(0, radians), first * series.at(is_vertical ? 2 : 1, radians),
          first * series.at(is_vertical ? 1 : 2, radians)};
    }
  });
  return map;
}

}  // namespace wavetile
