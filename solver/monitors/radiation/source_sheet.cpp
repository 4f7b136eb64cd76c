// A butterfly algorithm (Candès, Demanet and Ying, "A fast butterfly algorithm for the computation of Fourier integral
// operators", Multiscale Modeling and Simulation 7, 1727, 2009).
//
// Seen from a tile of points with the centre c, the field of a source at s is exp(ik |c - s|) times a function that is
// smooth in s. Over a short enough segment that function is a polynomial, so all of the segment's sources can be
// replaced by a few at its Chebyshev nodes. Each halving of the tile lets the segments be twice as long.
#include "solver/monitors/radiation/source_sheet.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <span>

#include "kernels/device/threads.h"
#include "kernels/rect.h"
#include "solver/model/place.h"
#include "solver/monitors/radiation/hankel.h"

namespace wavetile {
namespace {

constexpr int kSheetNodes = 12;

// Lagrange interpolation through the Chebyshev nodes of [-1, 1].
class ChebyshevBasis {
 public:
  using Values = std::array<double, kSheetNodes>;

  ChebyshevBasis() {
    for (int n = 0; n < kSheetNodes; ++n) nodes_[n] = -std::cos(kPi * (n + 0.5) / kSheetNodes);
    scales_.fill(1);
    Values scales{};
    for (int n = 0; n < kSheetNodes; ++n) scales[n] = 1 / weights(nodes_[n])[n];
    scales_ = scales;
  }

  [[nodiscard]] double node(int n) const { return nodes_[n]; }

  [[nodiscard]] Values weights(double at) const {
    Values weights = scales_;
    double before = 1;
    double after = 1;
    for (int n = 0, mirrored = kSheetNodes - 1; n < kSheetNodes; ++n, --mirrored) {
      weights[n] *= before;
      weights[mirrored] *= after;
      before *= at - nodes_[n];
      after *= at - nodes_[mirrored];
    }
    return weights;
  }

 private:
  Values nodes_{}, scales_{};
};

double length_of(double a, double b) { return std::sqrt(a * a + b * b); }

// A tile of points, as the sheet sees it: their range along the sheet, and that of their distances from its line.
struct TileView {
  Interval along, away;

  [[nodiscard]] double centre_distance(double source) const {
    return length_of(along.middle() - source, away.middle());
  }

  [[nodiscard]] double gap_to(Interval segment) const {
    return length_of(std::max({along.low - segment.high, segment.low - along.high, 0.0}), away.low);
  }

  // The largest slope, along the sheet, of the distance to a point less the distance to the centre.
  [[nodiscard]] double slope_at(double source) const {
    const double to_centre = (along.middle() - source) / centre_distance(source);
    double slope = 0;
    for (const double a : {along.low - source, along.high - source}) {
      for (const double d : {away.low, away.high}) slope = std::max(slope, std::abs(a / length_of(a, d) - to_centre));
    }
    return slope;
  }
};

class SheetSum {
 public:
  SheetSum(const SourceSheet& sheet, Complex wavenumber, const SamplePoints& points, FieldMap& map)
      : sheet_(sheet),
        wavenumber_(wavenumber),
        size_(std::abs(wavenumber)),
        hankel_(wavenumber),
        points_(points),
        map_(map) {}

  // Adds the field of `sources` to the points of `tile`, whose columns and rows are those of the map.
  void add(const Rect& tile, std::span<const SheetSource> sources) const {
    constexpr Index kSmallestTile = 12;
    if (tile.area() <= kSmallestTile || std::ssize(sources) <= kSheetNodes) {
      for (Index j = tile.y0; j < tile.y1; ++j) {
        for (Index i = tile.x0; i < tile.x1; ++i) add_directly(i, j, sources);
      }
      return;
    }
    std::vector<SheetSource> fewer;
    condense(view_of(tile), {sheet_.sources.front().along, sheet_.sources.back().along}, sources, fewer);
    for (const Rect& half : halves_of(tile)) add(half, fewer);
  }

  // Cuts a tile of two points or more across its longer side.
  [[nodiscard]] std::array<Rect, 2> halves_of(const Rect& tile) const {
    std::array<Rect, 2> halves{tile, tile};
    if (tile.height() == 1 || (tile.width() > 1 && x_range(tile).length() > y_range(tile).length())) {
      halves[0].x1 = halves[1].x0 = (tile.x0 + tile.x1) / 2;
    } else {
      halves[0].y1 = halves[1].y0 = (tile.y0 + tile.y1) / 2;
    }
    return halves;
  }

 private:
  [[nodiscard]] Interval x_range(const Rect& tile) const { return {points_.x[tile.x0], points_.x[tile.x1 - 1]}; }
  [[nodiscard]] Interval y_range(const Rect& tile) const { return {points_.y[tile.y0], points_.y[tile.y1 - 1]}; }

  [[nodiscard]] TileView view_of(const Rect& tile) const {
    const Interval across = sheet_.is_vertical ? x_range(tile) : y_range(tile);
    const double low = across.low - sheet_.position;
    const double high = across.high - sheet_.position;
    return {sheet_.is_vertical ? y_range(tile) : x_range(tile), {std::max({low, -high, 0.0}), std::max(high, -low)}};
  }

  // A polynomial through the nodes follows a phase of ±3.5 radians to 3e-6, and the Green's function's amplitude far
  // better from a segment's length away. The bound on the loss keeps the nodes' strengths within range.
  [[nodiscard]] bool is_smooth_over(const TileView& tile, Interval segment) const {
    constexpr double kLargestPhase = 3.5, kLargestLoss = 40;
    if (tile.gap_to(segment) < segment.length() || wavenumber_.imag() * segment.length() > kLargestLoss) return false;
    return std::ranges::all_of(std::array{segment.middle(), segment.low, segment.high}, [&](double source) {
      return size_ * tile.slope_at(source) * segment.length() / 2 <= kLargestPhase;
    });
  }

  // Appends to `fewer` some sources that have the same field on the tile as `sources`, which lie in `segment`.
  void condense(const TileView& tile, Interval segment, std::span<const SheetSource> sources,
                std::vector<SheetSource>& fewer) const {
    if (std::ssize(sources) <= kSheetNodes) {
      fewer.insert(fewer.end(), sources.begin(), sources.end());
    } else if (is_smooth_over(tile, segment)) {
      move_to_nodes(tile, segment, sources, fewer);
    } else {
      const auto middle = std::ranges::lower_bound(sources, segment.middle(), {}, &SheetSource::along);
      condense(tile, {segment.low, segment.middle()}, {sources.begin(), middle}, fewer);
      condense(tile, {segment.middle(), segment.high}, {middle, sources.end()}, fewer);
    }
  }

  void move_to_nodes(const TileView& tile, Interval segment, std::span<const SheetSource> sources,
                     std::vector<SheetSource>& fewer) const {
    static const ChebyshevBasis basis;
    const double half = segment.length() / 2;
    const double reference = tile.centre_distance(segment.middle());
    std::array<SheetSource, kSheetNodes> nodes{};
    for (const SheetSource& source : sources) {
      const Complex wave = hankel_.advance(tile.centre_distance(source.along) - reference);
      const Complex monopole = wave * source.monopole;
      const Complex dipole = wave * source.dipole;
      const ChebyshevBasis::Values weights = basis.weights((source.along - segment.middle()) / half);
      for (int n = 0; n < kSheetNodes; ++n) {
        nodes[n].monopole += weights[n] * monopole;
        nodes[n].dipole += weights[n] * dipole;
      }
    }
    for (int n = 0; n < kSheetNodes; ++n) {
      const double along = segment.middle() + half * basis.node(n);
      const Complex back = hankel_.advance(reference - tile.centre_distance(along));
      fewer.push_back({along, back * nodes[n].monopole, back * nodes[n].dipole});
    }
  }

  // With c and s the cosines of the ray across and along the sheet, a source's field is (i/4) (m H₀ + p c k H₁). Its
  // gradient has a part along the ray, by H₀′ = -H₁ and H₁′ = H₀ - H₁ / kr, and a part from the turning of c.
  void add_directly(Index i, Index j, std::span<const SheetSource> sources) const {
    const double along = sheet_.is_vertical ? points_.y[j] : points_.x[i];
    const double across = (sheet_.is_vertical ? points_.x[i] : points_.y[j]) - sheet_.position;
    const Complex squared = wavenumber_ * wavenumber_;
    Complex value = 0;
    Complex d_along = 0;
    Complex d_across = 0;
    for (const SheetSource& source : sources) {
      const double radius = length_of(along - source.along, across);
      const double inverse = 1 / radius;
      const double c = across * inverse;
      const auto [h0, h1] = hankel_.at(radius);
      const Complex k_h1 = wavenumber_ * h1;
      const Complex dipole_h1 = source.dipole * k_h1;
      const Complex radial = c * (source.dipole * squared * h0 - 2 * inverse * dipole_h1) - source.monopole * k_h1;
      value += source.monopole * h0 + c * dipole_h1;
      d_along += (along - source.along) * inverse * radial;
      d_across += c * radial + inverse * dipole_h1;
    }
    constexpr Complex kQuarterI{0, 0.25};
    FieldWithGradient& sum = map_[j * std::ssize(points_.x) + i];
    sum.z += kQuarterI * value;
    sum.d_dx += kQuarterI * (sheet_.is_vertical ? d_across : d_along);
    sum.d_dy += kQuarterI * (sheet_.is_vertical ? d_along : d_across);
  }

  const SourceSheet& sheet_;
  Complex wavenumber_;
  double size_;  // of the wavenumber
  HankelFunctions hankel_;
  const SamplePoints& points_;
  FieldMap& map_;
};

}  // namespace

void add_radiated_field(const SourceSheet& sheet, Complex wavenumber, const SamplePoints& points, int threads,
                        FieldMap& map) {
  const SheetSum sum(sheet, wavenumber, points, map);
  // A thread's tile starts from all the sources, so it should have more points than that.
  const Index task_points = std::max<Index>(4096, 2 * std::ssize(sheet.sources));
  std::vector<Rect> tasks{{0, 0, std::ssize(points.x), std::ssize(points.y)}};
  for (std::size_t n = 0; n < tasks.size(); ++n) {
    while (tasks[n].area() > task_points) {
      const auto [low, high] = sum.halves_of(tasks[n]);
      tasks[n] = low;
      tasks.push_back(high);
    }
  }
  parallel_for(threads, std::ssize(tasks), 1, [&](Index n) { sum.add(tasks[n], sheet.sources); });
}

}  // namespace wavetile
