// Both parts come from the z field u, which is continuous. In Hz, the flux density D is its curl, up to a factor that
// cancels. The integral is the grid's own energy, so it is of second order in the cell at surfaces too. The peak is
// sought between the grid's points and right up to a surface, on a polynomial through the points on one side of it.
#include "solver/mode_jobs/mode_area.h"

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include "kernels/device/threads.h"

namespace wavetile {
namespace {

constexpr Index kAreaTile = 32;
constexpr Index kFittedReach = 4;  // cells

// A permittivity, and ∂(ωε)/∂ω.
struct EnergyWeight {
  Complex value, slope;

  // w over |E|² in Ez, and over |D|² in Hz.
  [[nodiscard]] double of(Polarization polarization) const {
    return polarization == Polarization::kEz ? slope.real() : slope.real() / std::norm(value);
  }
};

// A cell near which w may peak.
struct PeakCandidate {
  double density = 0;
  Index i = 0, j = 0;
  bool is_beside_surface = false;
};

// What one tile, or all of them, tell of a mode.
struct AreaSums {
  double energy = 0;
  std::array<std::vector<PeakCandidate>, 2> candidates;  // in the bulk, and beside surfaces

  void keep_highest() {
    constexpr std::array<std::size_t, 2> kMost{32, 128};
    for (std::size_t n = 0; n < kMost.size(); ++n) {
      std::ranges::stable_sort(candidates[n], std::greater(), &PeakCandidate::density);
      candidates[n].resize(std::min(candidates[n].size(), kMost[n]));
    }
  }
};

class ModeEnergy {
 public:
  ModeEnergy(const Scene& scene, const Rect& cells, std::span<const std::complex<float>> z, double frequency)
      : scene_(scene), grid_(scene.grid), cells_(cells), z_(z) {
    constexpr double kStep = 1e-4;
    const double warped = grid_.warped_frequency(frequency);
    for (const Material& material : scene.medium.materials()) {
      const auto weighted = [&](double share) { return share * material.susceptibility(share * warped); };
      susceptibilities_.push_back({weighted(1), (weighted(1 + kStep) - weighted(1 - kStep)) / (2 * kStep)});
    }
  }

  // `block` and `materials` cover the tile and one more cell on each side.
  [[nodiscard]] AreaSums of_tile(const Rect& tile, const MediumBlock& block, const std::vector<int>& materials) const {
    Fluxes fluxes{block.cells};
    for (Index j = block.cells.y0; j < block.cells.y1; ++j) {
      for (Index i = block.cells.x0; i < block.cells.x1; ++i) fluxes.u.push_back(z_at(i, j).value_or(kUnknown));
    }
    AreaSums sums{grid_.polarization == Polarization::kEz ? z_energy(tile, block, fluxes)
                                                          : in_plane_energy(tile, block, fluxes)};
    add_candidates(tile, fluxes, materials, sums);
    sums.keep_highest();
    return sums;
  }

  // The largest w within a cell of a candidate's centre, on that centre's side of any surface; or `highest`, if that is
  // more.
  [[nodiscard]] double peak_near(const PeakCandidate& cell, double highest) const {
    constexpr int kStepsInACell = 8;
    const int own = material_at(cell.i, cell.j, {});
    const Cubic cubic = fit_around(cell, own);
    const double weight = bulk(own).of(grid_.polarization);
    for (int row = -kStepsInACell; row <= kStepsInACell; ++row) {
      for (int column = -kStepsInACell; column <= kStepsInACell; ++column) {
        const Point offset{1.0 * column / kStepsInACell, 1.0 * row / kStepsInACell};
        const double density = weight * squared_field(cubic, offset);
        if (density > highest && is_in_area(cell, offset) && are_alike(own, material_at(cell.i, cell.j, offset)))
          highest = density;
      }
    }
    return highest;
  }

 private:
  static constexpr Complex kUnknown{std::numeric_limits<double>::quiet_NaN()};
  using Monomials = Eigen::Matrix<double, 10, 1>;
  using Cubic = Eigen::Matrix<double, 10, 2>;  // the real and the imaginary part

  // u on some cells, and its differences, which are 0 across the edge of what is known.
  struct Fluxes {
    Rect cells;
    std::vector<Complex> u;

    [[nodiscard]] Complex at(Index i, Index j) const { return u[cells.offset(i, j)]; }
    [[nodiscard]] Complex rise(Index i, Index j, Index di, Index dj) const {
      const Complex difference = at(i + di, j + dj) - at(i, j);
      return std::isnan(difference.real()) ? 0 : difference;
    }
  };

  // It is 0 past a wall, as medium_block.h has it, and unknown elsewhere outside the cells.
  [[nodiscard]] std::optional<Complex> z_at(Index i, Index j) const {
    if (cells_.contains(i, j)) return z_[cells_.offset(i, j)];
    const Index x = grid_.x.wrap(i), y = grid_.y.wrap(j);
    if (!grid_.all_cells().contains(x, y)) return 0;
    if (!cells_.contains(x, y)) return std::nullopt;
    return Complex(z_[cells_.offset(x, y)]) * grid_.x.bloch_factor(i) * grid_.y.bloch_factor(j);
  }

  [[nodiscard]] bool is_in_area(const PeakCandidate& cell, Point offset) const {
    const auto nearest = [](Index n, double share) { return n + (share > 0.5 ? 1 : 0) - (share < -0.5 ? 1 : 0); };
    return cells_.contains(grid_.x.wrap(nearest(cell.i, offset.x)), grid_.y.wrap(nearest(cell.j, offset.y)));
  }

  [[nodiscard]] int material_at(Index i, Index j, Point offset) const {
    return scene_.medium.material_at(
        {grid_.x.centre(i) + offset.x * grid_.x.step, grid_.y.centre(j) + offset.y * grid_.y.step});
  }

  [[nodiscard]] EnergyWeight bulk(int material) const {
    const double constant = scene_.medium.materials()[material].permittivity;
    return {constant + susceptibilities_[material].value, constant + susceptibilities_[material].slope};
  }

  // The levels of a graded material count as one medium.
  [[nodiscard]] bool are_alike(int own, int other) const {
    constexpr double kSlight = 0.05;
    return own == other || (!scene_.medium.is_impenetrable(other) &&
                            std::abs(bulk(other).value - bulk(own).value) < kSlight * std::abs(bulk(own).value));
  }

  void add_share(EnergyWeight& weight, int material, double fill) const {
    weight.value += fill * susceptibilities_[material].value;
    weight.slope += fill * susceptibilities_[material].slope;
  }

  [[nodiscard]] double weight_of(const DispersivePoints& points, Index offset) const {
    if (points.epsilon_inf.empty() || std::isinf(points.epsilon_inf[offset])) return 0;
    EnergyWeight weight{points.epsilon_inf[offset], points.epsilon_inf[offset]};
    for (const MaterialFill& fill : points.fills) add_share(weight, fill.material, fill.fill[offset]);
    return weight.of(grid_.polarization);
  }

  [[nodiscard]] double z_energy(const Rect& tile, const MediumBlock& block, const Fluxes& fluxes) const {
    double sum = 0;
    for (Index j = tile.y0; j < tile.y1; ++j) {
      for (Index i = tile.x0; i < tile.x1; ++i)
        sum += weight_of(block.z, block.cells.offset(i, j)) * std::norm(fluxes.at(i, j));
    }
    return sum;
  }

  [[nodiscard]] Complex x_flux(const Fluxes& fluxes, Index i, Index j) const {
    return fluxes.rise(i, j, 0, 1) / grid_.y.step;
  }
  [[nodiscard]] Complex y_flux(const Fluxes& fluxes, Index i, Index j) const {
    return -fluxes.rise(i, j, 1, 0) / grid_.x.step;
  }

  // The terms that couple the x links of a cell to its y links.
  [[nodiscard]] double cross_energy(const MediumBlock& block, const Fluxes& fluxes, Index i, Index j) const {
    const Index offset = block.cells.offset(i, j);
    double sum = 0;
    for (const bool is_lower : {false, true}) {
      for (const bool is_left : {false, true}) {
        const std::vector<float>& corner = block.corners[corner_number(is_lower, is_left)];
        const double weight =
            (block.cross.empty() ? 0 : block.cross[offset] / 4) + (corner.empty() ? 0 : corner[offset]);
        if (weight == 0) continue;
        sum += 2 * weight *
               (std::conj(x_flux(fluxes, i, is_lower ? j - 1 : j)) * y_flux(fluxes, is_left ? i - 1 : i, j)).real();
      }
    }
    return sum;
  }

  // Σ conj(D) E, by the terms of medium_block.h. A cell has its upper and its right link, and any on a low wall.
  [[nodiscard]] double in_plane_energy(const Rect& tile, const MediumBlock& block, const Fluxes& fluxes) const {
    const auto of_x_link = [&](Index i, Index j) {
      const Index offset = block.cells.offset(i, j);
      return (block.x_inverse[offset] + weight_of(block.x_dispersive, offset)) * std::norm(x_flux(fluxes, i, j));
    };
    const auto of_y_link = [&](Index i, Index j) {
      const Index offset = block.cells.offset(i, j);
      return (block.y_inverse[offset] + weight_of(block.y_dispersive, offset)) * std::norm(y_flux(fluxes, i, j));
    };
    double sum = 0;
    for (Index j = tile.y0; j < tile.y1; ++j) {
      for (Index i = tile.x0; i < tile.x1; ++i) {
        sum += of_x_link(i, j) + of_y_link(i, j) + cross_energy(block, fluxes, i, j);
        if (j == 0 && !grid_.y.is_periodic()) sum += of_x_link(i, -1);
        if (i == 0 && !grid_.x.is_periodic()) sum += of_y_link(-1, j);
      }
    }
    for (const SurfaceElement& element : block.elements) {
      if (!tile.contains(element.i, element.j)) continue;
      EnergyWeight weight{element.epsilon_inf, element.epsilon_inf};
      for (const auto [material, fill] : element.shares) add_share(weight, material, fill);
      sum += weight.of(Polarization::kHz) *
             std::norm(1.0 * element.x_weight * x_flux(fluxes, element.i, element.j) +
                       1.0 * element.y_weight * y_flux(fluxes, element.i + element.di, element.j + element.dj));
    }
    return sum;
  }

  // A rough w at a cell's centre, from its own side of any surface, and whether a surface is beside it.
  [[nodiscard]] std::pair<double, bool> rough_density(const Fluxes& fluxes, const std::vector<int>& materials, Index i,
                                                      Index j) const {
    const int own = materials[fluxes.cells.offset(i, j)];
    if (scene_.medium.is_impenetrable(own)) return {0, false};
    double squared_gradient = 0;
    bool is_beside_surface = false;
    for (const Index di : {1, 0}) {
      const Index dj = 1 - di;
      Complex rise;
      double links = 0;
      for (const Index way : {-1, 1}) {
        const Index x = i + way * di, y = j + way * dj;
        if (!cells_.contains(x, y) || !are_alike(own, materials[fluxes.cells.offset(x, y)])) continue;
        rise += static_cast<double>(way) * fluxes.rise(i, j, way * di, way * dj);
        ++links;
      }
      is_beside_surface |= links < 2;
      if (links > 0) squared_gradient += std::norm(rise / (links * (di == 1 ? grid_.x : grid_.y).step));
    }
    const bool is_ez = grid_.polarization == Polarization::kEz;
    return {bulk(own).of(grid_.polarization) * (is_ez ? std::norm(fluxes.at(i, j)) : squared_gradient),
            is_beside_surface};
  }

  // Every cell beside a surface is a candidate, and so is any other at which w is at least that of its neighbours in
  // the tile.
  void add_candidates(const Rect& tile, const Fluxes& fluxes, const std::vector<int>& materials, AreaSums& sums) const {
    std::vector<std::pair<double, bool>> rough;
    for (Index j = tile.y0; j < tile.y1; ++j) {
      for (Index i = tile.x0; i < tile.x1; ++i) rough.push_back(rough_density(fluxes, materials, i, j));
    }
    const auto density_at = [&](Index i, Index j) { return tile.contains(i, j) ? rough[tile.offset(i, j)].first : 0; };
    for (Index j = tile.y0; j < tile.y1; ++j) {
      for (Index i = tile.x0; i < tile.x1; ++i) {
        const auto [density, is_beside_surface] = rough[tile.offset(i, j)];
        const double around =
            std::max({density_at(i - 1, j), density_at(i + 1, j), density_at(i, j - 1), density_at(i, j + 1)});
        if (density > 0 && (is_beside_surface || density >= around))
          sums.candidates[is_beside_surface ? 1 : 0].push_back({density, i, j, is_beside_surface});
      }
    }
  }

  static Monomials monomials_at(Point at) {
    const auto [x, y] = at;
    return {1, x, y, x * x, x * y, y * y, x * x * x, x * x * y, x * y * y, y * y * y};
  }

  // |u|² in Ez, and |grad u|² in Hz.
  [[nodiscard]] double squared_field(const Cubic& cubic, Point at) const {
    if (grid_.polarization == Polarization::kEz) return (cubic.transpose() * monomials_at(at)).squaredNorm();
    const auto [x, y] = at;
    const Monomials along_x{0, 1, 0, 2 * x, y, 0, 3 * x * x, 2 * x * y, y * y, 0};
    const Monomials along_y{0, 0, 1, 0, x, 2 * y, 0, x * x, 2 * x * y, 3 * y * y};
    return (cubic.transpose() * along_x / grid_.x.step).squaredNorm() +
           (cubic.transpose() * along_y / grid_.y.step).squaredNorm();
  }

  // The fitted mesh moves a z point that is within half a cell of a surface onto it, so its u is not that at the
  // centre.
  [[nodiscard]] bool may_be_moved(Index i, Index j, int own) const {
    constexpr std::array<Point, 4> kAround{{{0.501, 0}, {-0.501, 0}, {0, 0.501}, {0, -0.501}}};
    return std::ranges::any_of(kAround, [&](Point offset) { return !are_alike(own, material_at(i, j, offset)); });
  }

  // By least squares under a Gaussian, which is wider where the fit must reach out to a surface. Points that may have
  // been moved count only in a sliver that has too few others, and the ridge there leaves out the higher powers.
  [[nodiscard]] Cubic fit_around(const PeakCandidate& cell, int own) const {
    constexpr double kWeightIfMoved = 1e-6;
    const double variance = cell.is_beside_surface ? 2 : 1;
    const Monomials ridge{0, 1e-9, 1e-9, 1e-6, 1e-6, 1e-6, 1e-4, 1e-4, 1e-4, 1e-4};
    Eigen::Matrix<double, 10, 10> normal = ridge.asDiagonal();
    Cubic moments = Cubic::Zero();
    for (Index j = cell.j - kFittedReach; j <= cell.j + kFittedReach; ++j) {
      for (Index i = cell.i - kFittedReach; i <= cell.i + kFittedReach; ++i) {
        if (!cells_.contains(grid_.x.wrap(i), grid_.y.wrap(j)) || !are_alike(own, material_at(i, j, {}))) continue;
        const Point offset{static_cast<double>(i - cell.i), static_cast<double>(j - cell.j)};
        const double weight = std::exp(-(offset.x * offset.x + offset.y * offset.y) / (2 * variance)) *
                              (may_be_moved(i, j, own) ? kWeightIfMoved : 1);
        const Monomials terms = monomials_at(offset), weighted = weight * terms;
        const Complex u = z_at(i, j).value();
        normal += weighted * terms.transpose();
        moments += weighted * Eigen::RowVector2d(u.real(), u.imag());
      }
    }
    return normal.ldlt().solve(moments);
  }

  const Scene& scene_;
  const Grid& grid_;
  Rect cells_;
  std::span<const std::complex<float>> z_;
  std::vector<EnergyWeight> susceptibilities_;  // of each of the medium's materials
};

std::vector<int> materials_at_centres(const Scene& scene, const Rect& cells) {
  const std::optional<int> only = scene.medium.only_material(cells);
  std::vector<int> materials;
  for (Index j = cells.y0; j < cells.y1; ++j) {
    for (Index i = cells.x0; i < cells.x1; ++i) {
      materials.push_back(only ? *only : scene.medium.material_at({scene.grid.x.centre(i), scene.grid.y.centre(j)}));
    }
  }
  return materials;
}

void merge_sums(AreaSums& sums, const AreaSums& more) {
  sums.energy += more.energy;
  for (std::size_t n = 0; n < sums.candidates.size(); ++n) {
    sums.candidates[n].insert(sums.candidates[n].end(), more.candidates[n].begin(), more.candidates[n].end());
  }
  sums.keep_highest();
}

}  // namespace

std::vector<double> mode_areas(const Scene& scene, const Rect& cells, std::span<const std::complex<float>> z_fields,
                               std::span<const double> frequencies, int threads) {
  const Index count = std::ssize(frequencies), bands = ceil_div(cells.height(), kAreaTile);
  std::vector<ModeEnergy> modes;
  modes.reserve(count);
  for (Index n = 0; n < count; ++n)
    modes.emplace_back(scene, cells, z_fields.subspan(n * cells.area(), cells.area()), frequencies[n]);

  std::vector<AreaSums> sums(bands * count);
  parallel_for(threads, bands, 1, [&](Index band) {
    for (Index x = cells.x0, y = cells.y0 + band * kAreaTile; x < cells.x1; x += kAreaTile) {
      const Rect tile = Rect{x, y, x + kAreaTile, y + kAreaTile}.clipped(cells);
      const MediumBlock block = scene.medium.sample(tile.grown(1));
      const std::vector<int> materials = materials_at_centres(scene, block.cells);
      for (Index n = 0; n < count; ++n) merge_sums(sums[band * count + n], modes[n].of_tile(tile, block, materials));
    }
  });

  std::vector<double> areas(count);
  parallel_for(threads, count, 1, [&](Index n) {
    AreaSums all;
    for (Index band = 0; band < bands; ++band) merge_sums(all, sums[band * count + n]);
    double peak = 0;
    for (const std::vector<PeakCandidate>& candidates : all.candidates) {
      for (const PeakCandidate& cell : candidates) peak = modes[n].peak_near(cell, peak);
    }
    areas[n] = all.energy * scene.grid.x.step * scene.grid.y.step / peak;
  });
  return areas;
}

}  // namespace wavetile
