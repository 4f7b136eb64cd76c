// Finds the layers behind a surface, computes their impedance, and chooses the poles that fit it.
#include "solver/materials/surface_impedance.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "solver/model/conductors.h"

namespace wavetile {
namespace {

constexpr double kEndless = std::numeric_limits<double>::infinity();

// The terms of a fit: a resistance, and `count` Debye poles. The poles are evenly spaced in ln f, over the band and
// `overhang` past each end of it.
std::vector<Material> relaxations(Interval band, int count, double overhang) {
  const double middle = std::sqrt(band.low * band.high), width = std::log(band.high / band.low) + 2 * overhang;
  std::vector<Material> terms{{.name = "skin", .conductivity = kTwoPi * middle * kEps0, .is_magnetic = true}};
  for (int k = 0; k < count; ++k) {
    const double frequency = middle * std::exp(width * ((k + 0.5) / count - 0.5));
    terms.push_back({.name = "skin", .debye = {{1, 1 / (kTwoPi * frequency)}}, .is_magnetic = true});
  }
  return terms;
}

// A part of the depth is always kept as a constant. That bounds the stiffness of a link that ends just short of a
// surface.
PoleBasis::Fit fit_depth(const PoleBasis& basis, std::vector<Complex> depths) {
  const double instant = std::max(0.0, 0.2 * std::ranges::min(depths, {}, [](Complex d) { return d.real(); }).real());
  for (Complex& depth : depths) depth -= instant;
  PoleBasis::Fit fit = basis.fit(depths);
  fit.medium.epsilon_inf += instant;
  return fit;
}

}  // namespace

SurfaceImpedance::SurfaceImpedance(const Model& model, const Grid& grid, const Drawing& drawing,
                                   const MaterialTable& table, std::vector<std::vector<Complex>> other_depths)
    : model_(model), grid_(grid), drawing_(drawing), table_(table) {
  // A reflection from this many skin depths down changes the impedance by the share 2 exp(-2 × 3.5), or 0.2%.
  constexpr double kHidingSkins = 3.5;
  if (!table.has_skin() && other_depths.empty()) return;
  frequencies_ = fit_frequencies(table.band());
  hiding_thicknesses_.resize(model.materials.size());
  thick_depths_.resize(model.materials.size(), {.epsilon_inf = 0});
  std::vector<int> conductors = materials_in_use(model);
  std::erase_if(conductors, [&](int material) { return !table[material].has_skin; });

  std::vector<std::vector<Complex>> depths = std::move(other_depths);
  for (const int material : conductors) {
    double& hiding = hiding_thicknesses_[material];
    for (const double frequency : frequencies_) {
      hiding = std::max(hiding, kHidingSkins / decay_constant(model.materials[material], frequency).real());
    }
    most_hiding_thickness_ = std::max(most_hiding_thickness_, hiding);
    const double thinnest =
        std::min(table[material].thinnest, drawing.thinnest(material) * std::min(grid.x.step, grid.y.step));
    depths.push_back(depths_of(std::array{Stratum{material, kEndless}}));
    if (thinnest > 0 && thinnest < hiding) depths.push_back(depths_of(std::array{Stratum{material, thinnest}}));
  }
  choose_basis(depths);
  for (const int material : conductors) {
    thick_depths_[material] = fitted(depths_of(std::array{Stratum{material, kEndless}}));
  }
}

// Takes the fewest poles that fit every depth, or that come about as close as more would.
void SurfaceImpedance::choose_basis(const std::vector<std::vector<Complex>>& depths) {
  const Interval band{frequencies_.front(), frequencies_.back()};
  const int most_poles = 3 + static_cast<int>(std::log(band.high / band.low));
  double least_error = kEndless;
  for (int count = 1; count <= most_poles && least_error > 2 * PoleBasis::kTolerance; ++count) {
    double to_beat = 0.8 * least_error;
    for (const double overhang : {0.5, 1.0, 1.5, 2.0}) {
      PoleBasis basis(relaxations(band, count, overhang), static_cast<int>(model_.materials.size()), true, frequencies_,
                      grid_);
      double error = 0;
      for (const std::vector<Complex>& depth : depths) error = std::max(error, fit_depth(basis, depth).error);
      if (!(error < to_beat)) continue;
      to_beat = least_error = error;
      basis_ = std::move(basis);
    }
  }
}

ScalarMedium SurfaceImpedance::fitted(std::vector<Complex> depths) const {
  return fit_depth(basis_, std::move(depths)).medium;
}

// The layers of conductor along the normal, up to the first material that the fields can travel in, and no further than
// a few cells.
std::vector<SurfaceImpedance::Stratum> SurfaceImpedance::strata_behind(Point point, Point inward) const {
  constexpr double kFurthest = 3, kRounding = 1e-7;  // in cells
  if (hiding_thicknesses_.empty()) return {};        // there is only pec
  const double cell = std::min(grid_.x.step, grid_.y.step);
  const double reach = std::clamp(most_hiding_thickness_, 100 * kRounding * cell, kFurthest * cell);
  const Point way{inward.x / grid_.x.step, inward.y / grid_.y.step};
  const LocalGeometry local = drawing_.local_geometry(Box::around(std::array{point, point + reach * way}).grown(1e-3));
  std::vector<double> ends{reach};
  for (const auto& [from, to] : local.edges()) {
    const double slant = wedge(way, to - from);
    const double distance = wedge(from - point, to - from) / slant, along = wedge(from - point, way) / slant;
    if (distance > 0 && distance < reach && std::abs(along - 0.5) < 0.5 + kRounding) ends.push_back(distance);
  }
  std::ranges::sort(ends);

  std::vector<Stratum> strata;
  double start = 0;
  for (const double end : ends) {
    if (end - start < kRounding * cell) continue;
    const int material = local.material_at(point + (start + end) / 2 * way);
    if (!table_[material].is_pec) return strata;
    if (strata.empty() || strata.back().material != material) strata.push_back({material, 0});
    strata.back().thickness += end - std::exchange(start, end);
    if (strata.back().thickness >= hiding_thicknesses_[material]) break;
  }
  if (!strata.empty()) strata.back().thickness = kEndless;
  return strata;
}

// Each layer is a transmission line. With κ its decay constant, t its thickness and d₀ = μ / κ, a depth d behind it
// becomes d₀ (d + d₀ tanh κt) / (d₀ + d tanh κt) in front. What lies past the last layer has so high an impedance that
// it is an open end.
Complex SurfaceImpedance::depth_of(std::span<const Stratum> strata, double frequency) const {
  std::optional<Complex> depth;
  for (auto k = std::ssize(strata) - 1; k >= 0; --k) {
    const Stratum& stratum = strata[k];
    const Material& material = model_.materials[stratum.material];
    if (material.is_pec) {
      depth = 0;
      continue;
    }
    const Complex decay = decay_constant(material, frequency), own = material.permeability / decay;
    const Complex tanh = std::isinf(stratum.thickness) ? 1 : std::tanh(decay * stratum.thickness);
    depth = depth ? own * (*depth + own * tanh) / (own + *depth * tanh) : own / tanh;
  }
  return depth.value_or(0);
}

std::vector<Complex> SurfaceImpedance::depths_of(std::span<const Stratum> strata) const {
  std::vector<Complex> depths;
  depths.reserve(frequencies_.size());
  for (const double frequency : frequencies_) depths.push_back(depth_of(strata, frequency));
  return depths;
}

// Each layer's loss for H = 1 at the surface, over ω μ₀ / 2. The power that enters a layer is Im d |H|², and across
// the layer H falls by the factor cosh κt + (d / d₀) sinh κt, with d the depth behind it.
std::vector<double> SurfaceImpedance::losses_of(std::span<const Stratum> strata, double frequency) const {
  std::vector<double> losses(strata.size());
  double squared_field = 1;
  for (std::size_t k = 0; k < strata.size() && !model_.materials[strata[k].material].is_pec; ++k) {
    losses[k] = squared_field * depth_of(strata.subspan(k), frequency).imag();
    if (k + 1 == strata.size()) break;
    const Material& material = model_.materials[strata[k].material];
    const Complex decay = decay_constant(material, frequency), across = decay * strata[k].thickness;
    const Complex behind = depth_of(strata.subspan(k + 1), frequency);
    squared_field /= std::norm(std::cosh(across) + behind * decay / material.permeability * std::sinh(across));
    losses[k] -= squared_field * behind.imag();
  }
  return losses;
}

std::map<int, std::vector<double>> SurfaceImpedance::loss_shares(std::span<const Wall> walls,
                                                                 std::span<const double> frequencies) const {
  std::map<int, std::vector<double>> shares;
  std::vector<std::vector<Stratum>> behind;
  for (const Wall& wall : walls) {
    for (const Stratum& stratum : behind.emplace_back(strata_behind(wall.point, wall.inward))) {
      if (table_[stratum.material].has_skin) shares.try_emplace(stratum.material, frequencies.size());
    }
  }
  if (shares.size() == 1) std::ranges::fill(shares.begin()->second, 1);
  for (std::size_t f = 0; f < frequencies.size() && shares.size() > 1; ++f) {
    double sum = 0;
    for (std::size_t n = 0; n < walls.size(); ++n) {
      const std::vector<double> losses = losses_of(behind[n], frequencies[f]);
      for (std::size_t k = 0; k < losses.size(); ++k) {
        if (!(losses[k] > 0)) continue;
        shares[behind[n][k].material][f] += walls[n].length * losses[k];
        sum += walls[n].length * losses[k];
      }
    }
    for (auto& [material, share] : shares) share[f] = sum > 0 ? share[f] / sum : 0;
  }
  return shares;
}

// Cutting off a perfect conductor's current near an edge gives a real one's loss (L. Lewin, "A method of avoiding the
// edge current divergence in perturbation loss calculations", IEEE Trans. Microwave Theory Tech. 32, 717, 1984). The
// distance is a fraction of |d|. The fraction is least for a thick, non-magnetic metal, where |d κ| = 1, and most where
// the impedance condition holds right up to the corner. It is fitted to boundary-element solutions for the fields in
// and around wedges of 30° to 90°, with the squared current tapered by r / (r + the distance).
double SurfaceImpedance::stopping_distance(Point point, Point inward) const {
  constexpr double kLeastFraction = 0.0004, kMostFraction = 0.07;
  const std::vector<Stratum> strata = strata_behind(point, inward);
  if (strata.empty() || !table_[strata.front().material].has_skin) return 0;
  const std::size_t middle = frequencies_.size() / 2;
  const double depth = std::abs(depths_of(strata)[middle]);
  const double skins =
      depth * std::abs(decay_constant(model_.materials[strata.front().material], frequencies_[middle]));
  return depth * std::lerp(kLeastFraction, kMostFraction, std::pow(std::max(0.0, 1 - 1 / skins), 3));
}

ScalarMedium SurfaceImpedance::depth_behind(Point point, Point inward) const {
  const std::vector<Stratum> strata = strata_behind(point, inward);
  if (strata.empty()) return {.epsilon_inf = 0};
  return std::isinf(strata.front().thickness) ? thick_depths_[strata.front().material] : fitted(depths_of(strata));
}

}  // namespace wavetile
