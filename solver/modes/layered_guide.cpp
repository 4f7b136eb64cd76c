// Takes each of the grid's modes to the exact one by Rayleigh functional iteration. That starts from the mode's shape,
// so it tells apart modes whose indices differ by less than the grid's error.
#include "solver/modes/layered_guide.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "solver/fitting/fit_band.h"
#include "solver/modes/guide_walls.h"
#include "solver/modes/layer_equations.h"

namespace wavetile {
namespace {

// A line may lie on the very end of a straight section. It then counts as on the side whose cells the port solves.
Line off_any_face(const Grid& grid, Line line) {
  constexpr double kNudge = 1e-3;
  const Axis& across = line.across(grid);
  const Index cell = std::clamp<Index>(std::llround(across.index_at(line.position)), across.first(), across.end() - 1);
  line.position += kNudge * (across.centre(cell) - line.position);
  return line;
}

// The line, and what the port has added to it, up to the outer faces of the guide's walls.
Interval span_with_port(const Scene& scene, const Line& line, const GuidePort& port) {
  constexpr double kInset = 1e-6;  // of a wall's thickness
  const Axis& along = line.along(scene.grid);
  Interval span{std::min(line.span.low, along.face(port.first_cell() - 1)),
                std::max(line.span.high, along.face(port.end_cell() - 1))};
  const auto [low, high] = walls_of_guide(scene, line, ModeSolver::cells_of(scene.grid, line));
  if (low) span.low = low->low + kInset * low->length();
  if (high) span.high = high->high - kInset * high->length();
  return span;
}

std::array<StackEnd, 2> ends_of_stack(const Scene& scene, const Axis& along, Interval span, const Layering& layering,
                                      bool is_tilted) {
  const bool reaches_low = !is_tilted && span.low < along.domain.low + along.step / 2;
  const bool reaches_high = !is_tilted && span.high > along.domain.high - along.step / 2;
  if (along.is_periodic() && reaches_low && reaches_high) return {StackEnd::kPeriodic, StackEnd::kPeriodic};
  const auto end_at = [&](bool reaches, Boundary edge, int material) {
    const bool is_wall = reaches && (edge == Boundary::kPec || edge == Boundary::kPmc);
    if (!is_wall && !scene.medium.is_impenetrable(material)) return StackEnd::kOpen;
    // Behind an opaque conductor there is next to no magnetic field.
    const bool is_pec = is_wall && edge == Boundary::kPec && !scene.model.materials[material].is_pec;
    return is_pec == (scene.grid.polarization == Polarization::kEz) ? StackEnd::kZeroValue : StackEnd::kZeroSlope;
  };
  return {end_at(reaches_low, along.low_edge, layering.materials.front()),
          end_at(reaches_high, along.high_edge, layering.materials.back())};
}

void scale_to_unit_peak(std::vector<Complex>& values) {
  const double peak = std::abs(std::ranges::max(values, {}, [](Complex value) { return std::norm(value); }));
  for (Complex& value : values) value /= peak;
}

}  // namespace

// The guide at one frequency. It keeps the modes that it has found, so that it does not find one twice.
class LayeredGuide::Solver {
 public:
  Solver(const LayeredGuide& guide, double frequency, double lowest)
      : guide_(guide),
        frequency_(frequency),
        scale_(kTwoPi * frequency / kLightSpeed * std::cos(guide.port_.tilt())),
        ends_(ends_of_stack(guide.scene_, guide.line_.along(grid()), guide.span_, guide.layering_,
                            guide.port_.is_tilted())),
        media_(media()),
        equations_(media_, bounds(), ends_, lowest) {}

  DrawnMode counterpart_of(const Mode& on_grid, std::span<const double> positions) {
    DrawnMode mode{.neff = on_grid.neff, .group_index = std::numeric_limits<double>::quiet_NaN()};
    for (std::vector<Complex>& field : mode.fields) field.assign(positions.size(), mode.group_index);
    const std::optional<Eigenpair> exact = polished(on_grid);
    if (!exact) return mode;
    found_.push_back(*exact);
    mode.neff = std::sqrt(exact->value);
    mode.group_index = equations_.group_index(exact->vector, exact->value).real();
    if (!positions.empty()) evaluate(*exact, guide_.port_.axis_of(on_grid), positions, mode);
    return mode;
  }

 private:
  [[nodiscard]] const Grid& grid() const { return guide_.scene_.grid; }

  [[nodiscard]] LayerMedium medium_of(int index) const {
    constexpr double kStep = 1e-5;  // of the frequency, for the slope of the permittivity
    const Material& material = guide_.scene_.model.materials[index].as_drawn();
    const bool is_ez = grid().polarization == Polarization::kEz;
    if (material.is_pec) return {.holds_zero = is_ez};
    const auto& [at, band] = guide_.permittivities_.at(index);
    const double below = std::max((1 - kStep) * frequency_, band.low),
                 above = std::min((1 + kStep) * frequency_, band.high);
    const Complex value = at(frequency_),
                  rate = above > below ? frequency_ * (at(above) - at(below)) / (above - below) : 0;
    return {.inverse = 1.0 / (is_ez ? material.permeability : value),
            .inverse_rate = is_ez ? 0 : -rate / (value * value),
            .squared = value * material.permeability,
            .squared_rate = rate * material.permeability};
  }

  [[nodiscard]] std::vector<LayerMedium> media() const {
    std::vector<LayerMedium> media;
    media.reserve(guide_.layering_.materials.size());
    for (const int material : guide_.layering_.materials) media.push_back(medium_of(material));
    return media;
  }

  [[nodiscard]] std::vector<double> bounds() const {
    std::vector<double> bounds{scale_ * guide_.span_.low};
    for (const double position : guide_.layering_.interfaces) bounds.push_back(scale_ * position);
    bounds.push_back(scale_ * guide_.span_.high);
    return bounds;
  }

  // A layer's εμ on the grid.
  [[nodiscard]] Complex stepped_square(Index layer) const {
    return bulk_cell(grid(), guide_.scene_.model.materials[guide_.layering_.materials[layer]], frequency_)
        .index_squared();
  }
  [[nodiscard]] bool is_dielectric(Index layer) const {
    return std::abs(media_[layer].squared.imag()) < media_[layer].squared.real();
  }

  // The cladding's εμ, under which the mode is cut off. A substrate that it leaks into does not count.
  [[nodiscard]] double cutoff_of(Complex on_grid) const {
    double cutoff = 0;
    for (const int end : {0, 1}) {
      const Index layer = end * (std::ssize(media_) - 1);
      if (ends_[end] != StackEnd::kOpen || !is_dielectric(layer) || stepped_square(layer).real() > on_grid.real())
        continue;
      cutoff = std::max(cutoff, media_[layer].squared.real());
    }
    return cutoff;
  }

  // The dispersion correction may lower every εμ by more than a weak guide's contrast, so that is undone first.
  [[nodiscard]] Complex first_guess(Complex on_grid, double peak, double cutoff) const {
    constexpr double kLeastExcess = 1e-6;
    const Index layer = guide_.layering_.layer_at(peak);
    Complex guess =
        is_dielectric(layer) ? on_grid * (media_[layer].squared.real() / stepped_square(layer).real()) : on_grid;
    guess.real(std::max(guess.real(), (1 + kLeastExcess) * cutoff));
    return guess;
  }

  // Removes from u its share of each mode found so far whose λ is within `nearness` of this one.
  void deflate(Eigenpair& pair, double nearness) const {
    for (const auto& [value, vector] : found_) {
      if (std::abs(value - pair.value) > nearness * std::abs(value)) continue;
      const Complex share =
          equations_.overlap(vector, pair.vector, pair.value) / equations_.overlap(vector, vector, pair.value);
      for (std::size_t n = 0; n < vector.size(); ++n) pair.vector[n] -= share * vector[n];
    }
  }

  // A mode that the grid guides, and the drawn layers just do not, ends at its cut-off.
  [[nodiscard]] std::optional<Eigenpair> polished(const Mode& on_grid) const {
    constexpr int kMostRounds = 30, kRoughRounds = 2;
    constexpr double kTolerance = 1e-10, kNeighbours = 0.02, kDegenerate = 1e-6;
    if (equations_.nodes().empty()) return std::nullopt;
    std::vector<Complex> shape;
    for (const double node : equations_.nodes()) shape.push_back(guide_.port_.z_at(on_grid, node / scale_));
    const double cutoff = cutoff_of(on_grid.neff * on_grid.neff);
    Eigenpair pair{first_guess(on_grid.neff * on_grid.neff, guide_.port_.position_of(on_grid.peak), cutoff), shape};
    const auto advance = [&] {
      const Complex before = pair.value;
      pair.value -= equations_.action(pair.vector, before) / equations_.overlap(pair.vector, pair.vector, before);
      if (pair.value.real() <= cutoff) pair.value = cutoff + 0.1 * (before - cutoff);
      return std::abs(pair.value - before);
    };
    // The first step only smooths the grid's shape. Its shift is off the real axis, so that it favours no neighbour.
    Complex offset = Complex(0, 0.03) * (pair.value - cutoff);
    for (int round = 0; round < kMostRounds; ++round, offset = 1e-13 * pair.value) {
      pair.vector = equations_.iterated(pair.vector, pair.value, pair.value + offset);
      deflate(pair, round < kRoughRounds ? kNeighbours : kDegenerate);
      scale_to_unit_peak(pair.vector);
      const double change = advance();
      if (!(change + advance() < kTolerance * std::abs(pair.value)) || round < kRoughRounds) continue;
      if (equations_.is_real_at(pair.value.real())) pair.value.imag(0);
      Complex likeness;
      for (std::size_t n = 0; n < shape.size(); ++n) likeness += shape[n] * std::conj(pair.vector[n]);
      for (Complex& u : pair.vector) u *= std::polar(1.0, std::arg(likeness));
      return pair;
    }
    return std::nullopt;
  }

  // With s along the guide and t across it, V = p (neff u, -i u′). The phase is zero where the line meets `axis`.
  void evaluate(const Eigenpair& pair, double axis, std::span<const double> positions, DrawnMode& mode) const {
    const Polarization polarization = grid().polarization;
    const double cosine = std::cos(guide_.port_.tilt()), sine = std::sin(guide_.port_.tilt());
    const double wavenumber = scale_ / cosine, unit = flow_unit(polarization);
    const double power =
        unit * std::abs((mode.neff * equations_.flux(pair.vector, pair.value)).real()) / (2 * wavenumber);
    const Complex index = static_cast<double>(guide_.sign_) * mode.neff;
    const auto is_behind = [&](int end, double distance) {
      const std::vector<int>& materials = guide_.layering_.materials;
      return distance > 0 && guide_.scene_.medium.is_impenetrable(end == 0 ? materials.front() : materials.back());
    };
    for (std::size_t n = 0; n < positions.size(); ++n) {
      const bool is_behind_wall =
          is_behind(0, guide_.span_.low - positions[n]) || is_behind(1, positions[n] - guide_.span_.high);
      const auto [u, slope, inverse] =
          is_behind_wall ? LayerEquations::Value{} : equations_.at(pair.vector, pair.value, scale_ * positions[n]);
      const Complex factor = std::exp(Complex(0, wavenumber * sine * (positions[n] - axis)) * index) / std::sqrt(power);
      const Complex forward = factor * inverse * index * u, sideways = factor * inverse * Complex(0, -1) * slope;
      const Complex across = cosine * forward - sine * sideways, along = sine * forward + cosine * sideways;
      const bool is_vertical = guide_.line_.is_vertical;
      const auto field = [&](Component component) -> Complex& { return mode.fields[static_cast<int>(component)][n]; };
      field(Component::kX) = unit * flow_sign(polarization, false) * (is_vertical ? along : across);
      field(Component::kY) = unit * flow_sign(polarization, true) * (is_vertical ? across : along);
      field(Component::kZ) = factor * u;
    }
  }

  const LayeredGuide& guide_;
  double frequency_;
  double scale_;  // from a position on the line to the t of layer_equations.h
  std::array<StackEnd, 2> ends_;
  std::vector<LayerMedium> media_;
  LayerEquations equations_;
  std::vector<Eigenpair> found_;
};

LayeredGuide::LayeredGuide(const Scene& scene, const Line& line, Direction direction, const GuidePort& port)
    : scene_(scene),
      line_(line),
      sign_(sign_of(direction)),
      port_(port),
      span_(span_with_port(scene, off_any_face(scene.grid, line), port)),
      layering_(Layering(scene, off_any_face(scene.grid, line)).within(span_)) {
  for (const int index : layering_.materials) {
    if (permittivities_.contains(index)) continue;
    const Material& material = scene.model.materials[index].as_drawn();
    if (material.measured) {
      const DataSet& data = *fit_band_of(material, scene.model).data;
      permittivities_[index] = {data.permittivity, data.band};
    } else {
      permittivities_[index] = {[&material](double frequency) { return material.permittivity_at(frequency); },
                                {0, std::numeric_limits<double>::infinity()}};
    }
  }
}

std::vector<DrawnMode> LayeredGuide::modes(double frequency, std::span<const Mode> on_grid,
                                           std::span<const double> positions) const {
  std::vector<DrawnMode> modes;
  if (on_grid.empty()) return modes;
  Solver solver(*this, frequency, (on_grid.back().neff * on_grid.back().neff).real());
  for (const Mode& mode : on_grid) modes.push_back(solver.counterpart_of(mode, positions));
  return modes;
}

}  // namespace wavetile
