// Turns the complex depth d of surface_impedance.h into permeabilities of links and cells.
#include "solver/materials/conductor_walls.h"

#include <numeric>

#include "solver/materials/block_writing.h"
#include "solver/materials/corner_correction.h"
#include "solver/materials/open_parts.h"
#include "solver/materials/walls.h"

namespace wavetile {
namespace {

Point direction_of(LinkKind kind, int way) {
  return {static_cast<double>(way * kind.di), static_cast<double>(way * kind.dj)};
}

}  // namespace

// For Ez. Extrapolated linearly, the field reaches zero at the distance d / μ behind the surface. So a link that meets
// the surface at an angle θ to its normal is longer by d / (μ cos θ).
class ConductorWalls::EzWallTerms {
 public:
  const SurfaceImpedance& impedance;
  const MaterialTable& table;
  const Grid& grid;
  const BlockGeometry& geometry;
  CornerCorrections corners;
  TrapezoidMap trapezoids;

  // Lengthens a link. The constant part of the depth goes into its `scale`. Returns the dispersive part, as an addition
  // to its permeability.
  ScalarMedium lengthen(const CutLink& link, double& scale) {
    const CornerCorrections::Link* corner = corners.find(link);
    const CornerCorrections::Link correction = corner != nullptr ? *corner : CornerCorrections::Link{};
    scale *= correction.scale_factor;
    ScalarMedium addition = correction.extra_length;
    if (!table.has_skin()) return addition;
    const std::optional<FacingWall> wall = wall_facing(link, table, grid, geometry, trapezoids);
    if (wall) {
      add_scaled(addition, correction.wall_factor / recession_per_cell(link, *wall, grid, corner != nullptr),
                 impedance.depth_behind(geometry.centre(link.held_i(), link.held_j()) + wall->middle, wall->normal));
    }
    scale /= 1 + scale * std::exchange(addition.epsilon_inf, 0) / (wall ? wall->permeability : 1);
    return addition;
  }
};

// For Hz. Faraday's law around a cell's open part takes in the flux μ₀ d H for each metre of wall, so the cell's μ
// rises by d × the wall's length / the area of a whole cell.
class ConductorWalls::HzWallTerms {
 public:
  HzWallTerms(const SurfaceImpedance& impedance, const MaterialTable& table, const Grid& grid,
              const BlockGeometry& geometry, const PecScales& pec)
      : impedance_(impedance),
        table_(table),
        grid_(grid),
        geometry_(geometry),
        pec_(pec),
        openings_(geometry.cells()) {}

  // Shares the walls of cell (i, j) between it and its neighbours. A cell that is under half open has a shortened face
  // along the normal, through which the wall's whole E must not pass. A part that a sheet cuts off has no Hz of its
  // own. The walls of both go to the larger cells that they open onto.
  void share_out(Index i, Index j, CellArray<ScalarMedium>& additions) {
    const std::vector<Opening>& parts = openings(i, j);
    for (const Opening& part : parts) {
      const bool has_point = &part == parts.data();
      const ScalarMedium flux = flux_in_walls(i, j, part, has_point);
      if (flux == ScalarMedium{.epsilon_inf = 0}) continue;
      const double own_area = has_point ? part.area : 0;
      std::array<double, 4> claims{};
      for (int side = 0; side < 4 && own_area < 0.5; ++side) {
        const auto [kind, way] = side_of(side);
        if (!in_grid(grid_, i + way * kind.di, j + way * kind.dj)) continue;
        const Opening& next = openings(i + way * kind.di, j + way * kind.dj).front();
        claims[side] = (way > 0 ? shared_face(part, next, kind) : shared_face(next, part, kind)) *
                       std::max(0.0, next.area - own_area - kGeometryTolerance);
      }
      const double all_claims = std::accumulate(claims.begin(), claims.end(), 0.0);
      const double given = all_claims > 0 ? 1 - 2 * own_area : 0;
      if (has_point) add_scaled(additions(i, j), 1 - given, flux);
      for (int side = 0; side < 4; ++side) {
        const auto [kind, way] = side_of(side);
        if (claims[side] > 0)
          add_scaled(additions(i + way * kind.di, j + way * kind.dj), given * claims[side] / all_claims, flux);
      }
    }
  }

 private:
  static std::pair<LinkKind, int> side_of(int side) { return {kLinkKinds[side / 2], side % 2 == 0 ? -1 : 1}; }

  const std::vector<Opening>& openings(Index i, Index j) {
    std::vector<Opening>& known = openings_(i, j);
    if (known.empty()) known = openings_of(i, j, table_, geometry_, trapezoids_);
    return known;
  }

  // The flux in the walls of one opening, over the flux in a whole cell of vacuum.
  ScalarMedium flux_in_walls(Index i, Index j, const Opening& part, bool has_point) {
    ScalarMedium flux{.epsilon_inf = 0};
    const auto add = [&](const Edge& wall) {
      const Point normal = normal_to_right(wall, grid_);
      const double length = std::sqrt(dot(normal, normal));
      add_scaled(flux, length / (grid_.x.step * grid_.y.step),
                 impedance_.depth_behind(geometry_.centre(i, j) + 0.5 * (wall.from + wall.to), (1 / length) * normal));
    };
    std::ranges::for_each(part.walls, add);
    for (int side = 0; side < 4; ++side) {
      const auto [kind, way] = side_of(side);
      if (has_point && (way > 0 ? pec_.link(kind, i, j) : pec_.link(kind, i - kind.di, j - kind.dj)) == 1) continue;
      for (const Interval face : part.on_face(kind, way))
        std::ranges::for_each(walls_on_face(i, j, kind, way, face), add);
    }
    return flux;
  }

  // The walls that lie exactly on a face of the cell, and so within neither of the two cells.
  std::vector<Edge> walls_on_face(Index i, Index j, LinkKind kind, int way, Interval face) {
    constexpr double kShortest = 1e-3;
    if (face.length() < kShortest) return {};
    const Point out = direction_of(kind, way), along{std::abs(out.y), std::abs(out.x)};
    const std::array corners{0.5 * out + face.low * along, (0.5 + kGeometryTolerance) * out + face.high * along};
    trapezoids_.cut(geometry_.local_geometry(i, j), geometry_.centre(i, j), Box::around(corners));
    std::vector<Edge> walls;
    for (const TrapezoidMap::Piece& piece : trapezoids_.pieces()) {
      const Interval span = kind.di != 0 ? piece.y : piece.bottom;
      if (!table_[piece.material].is_pec || span.length() < kShortest) continue;
      const double start = kind.di != 0 ? std::min(std::abs(piece.bottom.low), std::abs(piece.bottom.high))
                                        : std::min(std::abs(piece.y.low), std::abs(piece.y.high));
      walls.push_back({start * out + span.low * along, start * out + span.high * along});
      if (wedge(along, out) > 0) std::swap(walls.back().from, walls.back().to);
    }
    return walls;
  }

  const SurfaceImpedance& impedance_;
  const MaterialTable& table_;
  const Grid& grid_;
  const BlockGeometry& geometry_;
  const PecScales& pec_;
  CellArray<std::vector<Opening>> openings_;  // empty until asked for
  TrapezoidMap trapezoids_;
};

ConductorWalls::ConductorWalls(const SurfaceImpedance& impedance, const MaterialTable& table, const Grid& grid,
                               const Drawing& drawing, const BlockGeometry& geometry, const Rect& cells,
                               PecScales& pec) {
  const bool has_pec_corners = table.has_pec() && table.format() > 1 && grid.polarization == Polarization::kEz;
  if (!table.has_skin() && !has_pec_corners) return;
  if (grid.polarization == Polarization::kHz) {
    HzWallTerms finder(impedance, table, grid, geometry, pec);
    CellArray<ScalarMedium> additions(geometry.cells(), {.epsilon_inf = 0});
    for_each_cell(cells.grown(1), [&](Index i, Index j) {
      if (in_grid(grid, i, j) && pec.cell(i, j) > 0 && !geometry.local_geometry(i, j).is_uniform())
        finder.share_out(i, j, additions);
    });
    for_each_cell(cells, [&](Index i, Index j) {
      if (additions(i, j) != ScalarMedium{.epsilon_inf = 0})
        terms_.push_back({i, j, std::nullopt, std::move(additions(i, j))});
    });
    return;
  }
  const Rect& known = geometry.cells();
  EzWallTerms finder{impedance, table, grid, geometry, CornerCorrections(drawing, table, impedance, grid, known)};
  for (const LinkKind kind : kLinkKinds) {
    for_each_cell({known.x0, known.y0, known.x1 - kind.di, known.y1 - kind.dj}, [&](Index i, Index j) {
      const std::optional<CutLink> link = cut_link_at(pec, kind, i, j);
      if (!link) return;
      ScalarMedium addition = finder.lengthen(*link, pec.link(kind, i, j));
      if (addition.is_dispersive() && cells.contains(i, j)) terms_.push_back({i, j, kind, std::move(addition)});
    });
  }
}

void ConductorWalls::add_to(MediumBlock& block) const {
  for (const auto& [i, j, link, permeability] : terms_) {
    if (!link) {
      add_to_point(block.z, block.cells, i, j, permeability);
      continue;
    }
    const bool is_y = link->di != 0;
    float& inverse = (is_y ? block.y_inverse : block.x_inverse)[block.cells.offset(i, j)];
    if (inverse == 0) continue;
    block.elements.push_back({.i = i,
                              .j = j,
                              .x_weight = is_y ? 0.0F : 1.0F,
                              .y_weight = is_y ? 1.0F : 0.0F,
                              .epsilon_inf = 1 / std::exchange(inverse, 0.0F),
                              .shares = permeability.shares});
  }
  if (terms_.empty()) return;
  std::ranges::stable_sort(block.elements, {}, [](const SurfaceElement& e) { return std::pair(e.j, e.i); });
}

}  // namespace wavetile
