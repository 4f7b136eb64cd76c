// Lists the lossy media of each block of the grid, and shares each one's loss among the cells that hold its material.
#include "solver/monitors/power/loss_terms.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "solver/materials/loss_owners.h"
#include "solver/materials/pole_basis.h"
#include "solver/materials/walls.h"

namespace wavetile {
namespace {

class LossRowBuilder {
 public:
  LossRowBuilder(const Scene& scene, const LossArea& area, const LossQuadrature& quadrature,
                 std::span<const double> frequencies, bool is_for_map)
      : scene_(scene), area_(area), quadrature_(quadrature), owners_(scene, frequencies), is_for_map_(is_for_map) {}

  // `rows` are those of `cells`.
  void add_block(const Rect& cells, std::span<LossRow> rows) {
    const MediumBlock block = scene_.medium.sample(cells);
    areas_.clear();
    std::vector<double> weights(cells.width());
    for (LossRow& row : rows) {
      for (Index i = cells.x0; i < cells.x1; ++i) weights[i - cells.x0] = quadrature_.weight(i, row.j);
      add_points(row, block.z, cells, Component::kZ, weights);
      add_points(row, block.x_dispersive, cells, Component::kX, weights);
      add_points(row, block.y_dispersive, cells, Component::kY, weights);
      for (const SurfaceElement& element : std::ranges::equal_range(block.elements, row.j, {}, &SurfaceElement::j)) {
        stencil_ = {{{Component::kX, element.i, element.j}, element.x_weight},
                    {{Component::kY, element.i + element.di, element.j + element.dj}, element.y_weight}};
        std::erase_if(stencil_, [](const StencilTerm& term) { return term.weight == 0; });
        if (!stencil_.empty()) add_medium(row, element.i, 1, {false, element.epsilon_inf, element.shares});
      }
    }
  }

 private:
  // A cell at (di, dj) from a medium's own, and its share of the medium.
  struct Spot {
    int di = 0, dj = 0;
    double share = 0;
  };

  void add_points(LossRow& row, const DispersivePoints& points, const Rect& cells, Component component,
                  std::span<const double> weights) {
    if (points.fills.empty()) return;
    bool follows_bulk = false;
    for (Index i = cells.x0; i < cells.x1; ++i) {
      const Index offset = cells.offset(i, row.j);
      const bool is_deep = quadrature_.is_in_bulk(i, row.j) && area_.cells().grown(-2).contains(i, row.j);
      follows_bulk = follows_bulk && is_deep;
      if (weights[i - cells.x0] == 0 || std::isinf(points.epsilon_inf[offset])) continue;
      stencil_ = {{{component, i, row.j}, 1}};
      if (follows_bulk) {
        add_signal(row, i, weights[i - cells.x0]);
        continue;
      }
      LossRow::ScalarLoss medium{component == Component::kZ, points.epsilon_inf[offset]};
      for (const auto& [material, fill] : points.fills) {
        if (fill[offset] != 0) medium.shares.push_back({material, fill[offset]});
      }
      follows_bulk = add_medium(row, i, weights[i - cells.x0], std::move(medium)) && is_deep;
    }
  }

  // Adds the signal of stencil_ to the row's last stretch.
  void add_signal(LossRow& row, Index i, double weight) const {
    row.sites.push_back({static_cast<std::int32_t>(i), static_cast<float>(weight)});
    row.signals.terms.insert(row.signals.terms.end(), stencil_.begin(), stencil_.end());
    row.signals.starts.push_back(std::ssize(row.signals.terms));
    row.stretches.back().end = std::ssize(row.sites);
  }

  // Adds the medium of stencil_, and returns whether any of its loss counts.
  bool add_medium(LossRow& row, Index i, double weight, LossRow::ScalarLoss medium) {
    if (medium.shares.empty()) return false;
    const GridPoint& first = stencil_.front().point;
    const Point place{static_cast<double>(first.i) + (first.component == Component::kY ? 0.5 : 0),
                      static_cast<double>(first.j) + (first.component == Component::kX ? 0.5 : 0)};
    for (const auto& [owner, share, factors] : owners_.owners_of(medium.shares, place)) {
      if (!area_.absorbers()[owner]) continue;
      for (const auto& [di, dj, in_area] : spots_of(owner, i, row.j)) {
        if (in_area == 0) continue;
        medium.parts.push_back(
            {share.material, static_cast<float>(share.fill * in_area), area_.column_of(owner), di, dj, factors});
      }
    }
    if (medium.parts.empty()) return false;
    if (row.stretches.empty() || row.stretches.back().medium != medium) row.stretches.push_back({std::move(medium)});
    add_signal(row, i, weight);
    return true;
  }

  // The cells of stencil_: a z point's own, or those at both ends of each link. Splitting a link's loss equally between
  // them is what makes the loss in a box equal the flux into it.
  [[nodiscard]] std::vector<Spot> ends_of_stencil(Index i, Index j) const {
    std::vector<Spot> spots;
    for (const auto& [point, weight] : stencil_) {
      const auto add = [&, share = weight * weight](Index x, Index y) {
        if (in_grid(scene_.grid, x, y)) spots.push_back({static_cast<int>(x - i), static_cast<int>(y - j), share});
      };
      add(point.i, point.j);
      if (point.component == Component::kX) add(point.i, point.j + 1);
      if (point.component == Component::kY) add(point.i + 1, point.j);
    }
    return spots;
  }

  [[nodiscard]] std::vector<Spot> neighbourhood_of(Index i, Index j) const {
    std::vector<Spot> spots;
    for_each_cell({i - 1, j - 1, i + 2, j + 2}, [&](Index x, Index y) {
      if (in_grid(scene_.grid, x, y)) spots.push_back({static_cast<int>(x - i), static_cast<int>(y - j), 1});
    });
    return spots;
  }

  // The area of a material in a cell, and in the part of it that the monitor covers.
  std::pair<double, double> areas_of(int material, Index i, Index j) {
    const auto [known, is_new] = areas_.try_emplace({material, i, j});
    if (is_new) {
      const double whole = owners_.area_of(material, i, j, Box{}.grown(0.5)), cover = area_.cover(i, j);
      const bool is_cut = cover > 0 && cover < 1;
      known->second = {whole, is_cut ? owners_.area_of(material, i, j, area_.part_of(i, j)) : whole * cover};
    }
    return known->second;
  }

  // Weights each spot by the material that it has within the area, over what all the spots have. Without a material,
  // they count as filled. Returns nothing if none has any.
  std::vector<Spot> weighted(std::vector<Spot> spots, std::optional<int> material, Index i, Index j) {
    constexpr double kLeastArea = 1e-9;
    double sum = 0;
    for (auto& [di, dj, share] : spots) {
      const auto [whole, inside] =
          material ? areas_of(*material, i + di, j + dj) : std::pair(1.0, area_.cover(i + di, j + dj));
      sum += share * whole;
      share *= inside;
    }
    if (sum < kLeastArea) return {};
    for (Spot& spot : spots) spot.share /= sum;
    return spots;
  }

  // Where one material's part of the loss lies. It goes with the material, so that an area that is drawn tightly around
  // a shape has all of the shape's loss. A conductor's loss may be stepped in the cell beside it.
  std::vector<Spot> spots_of(int material, Index i, Index j) {
    if (!is_for_map_ && area_.cells().grown(-2).contains(i, j)) return {{0, 0, 1}};
    std::vector<Spot> spots;
    if (!quadrature_.is_in_bulk(i, j)) {
      spots = weighted(ends_of_stencil(i, j), material, i, j);
      if (spots.empty()) spots = weighted(neighbourhood_of(i, j), material, i, j);
    }
    if (spots.empty()) spots = weighted(ends_of_stencil(i, j), std::nullopt, i, j);
    if (is_for_map_) return spots;
    double in_area = 0;
    for (const Spot& spot : spots) in_area += spot.share;
    return {{0, 0, in_area}};
  }

  Scene scene_;
  const LossArea& area_;
  const LossQuadrature& quadrature_;
  LossOwners owners_;
  bool is_for_map_;
  Stencil stencil_;  // the signal of the medium in hand
  std::map<std::tuple<int, Index, Index>, std::pair<double, double>> areas_;
};

}  // namespace

std::vector<LossRow> loss_rows(const Scene& scene, const LossArea& area, const LossQuadrature& quadrature,
                               std::span<const double> frequencies, const Rect& cells, bool is_for_map) {
  constexpr Index kBlockWidth = 64;
  std::vector<LossRow> rows;
  for (Index j = cells.y0; j < cells.y1; ++j) rows.push_back({.j = j});
  LossRowBuilder builder(scene, area, quadrature, frequencies, is_for_map);
  for (Index x0 = cells.x0; x0 < cells.x1; x0 += kBlockWidth) {
    const Rect block{x0, cells.y0, std::min(x0 + kBlockWidth, cells.x1), cells.y1};
    if (quadrature.may_absorb(block)) builder.add_block(block, rows);
  }
  return rows;
}

LossRates::LossRates(const Scene& scene, double frequency, Index frequency_index) : frequency_index_(frequency_index) {
  const bool is_ez = scene.grid.polarization == Polarization::kEz;
  const double half_omega = scene.grid.stepped_omega(frequency) / 2;
  z_scale_ = half_omega * (is_ez ? kEps0 : kMu0);
  in_plane_scale_ = half_omega * (is_ez ? kMu0 : kEps0);
  susceptibilities_.resize(scene.medium.materials().size());
  for (const int material : scene.medium.stepped_materials()) {
    susceptibilities_[material] =
        scene.medium.materials()[material].susceptibility(stepped_frequency(scene.grid, frequency));
  }
}

double LossRates::scale_of(const LossRow::ScalarLoss& medium) const {
  if (medium.is_z) return z_scale_;
  Complex epsilon = medium.epsilon_inf;
  for (const auto& [material, fill] : medium.shares) epsilon += static_cast<double>(fill) * susceptibilities_[material];
  return in_plane_scale_ / std::norm(epsilon);
}

}  // namespace wavetile
