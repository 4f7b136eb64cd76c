// Sums areas and surface normals over a window.
#include "solver/materials/mixture.h"

#include <utility>

namespace wavetile {

void Mixture::set_window(Index i, Index j, const Box& window) { measure(i, j, window, window); }

void Mixture::set_window(Index i, Index j, std::span<const Point> corners) {
  measure(i, j, corners, Box::around(corners));
}

// Which short cuts are open depends on the block, so each gives the very bits that the longer way would.
template <class Window>
void Mixture::measure(Index i, Index j, const Window& window, const Box& bounds) {
  parts_.clear();
  pec_share_ = 0;
  knows_facets_ = false;
  if (const std::optional<int> material = geometry_.evident_material(i, j, bounds)) {
    add_area(*material, 1);
    return;
  }
  const Point origin = geometry_.centre(i, j);
  window_.assign(window);
  is_simple_ = measure_simply(geometry_.region_of(i, j), origin, bounds);
  if (is_simple_) return;
  trapezoids_.cut(geometry_.local_geometry(i, j), origin, window_);
  for (const TrapezoidMap::Piece& piece : trapezoids_.pieces()) add_area(piece.material, piece.area());
  double open = 0;
  for (const Part& part : parts_) open += part.share;
  for (Part& part : parts_) part.share /= open;
  if (pec_share_ > 0) pec_share_ /= open + pec_share_;
}

bool Mixture::measure_simply(const BlockGeometry::Region& region, Point origin, const Box& bounds) {
  const LocalGeometry* local = &region.local;
  if (!local->has_one_outline()) {
    part_.assign_part(*local, bounds.moved(origin));
    local = &part_;
  }
  const bool is_cut = local->has_one_outline() && simple_cut_.cut(*local, origin, window_, bounds);
  if (local->is_uniform() || (is_cut && simple_cut_.edges().empty())) {
    add_area(local->material_at(origin + window_.centre()), 1);
    return true;
  }
  if (!is_cut) return false;
  sides_ = region.surface ? region.surface->materials() : simple_cut_.find_materials(*local, origin);
  const std::array shares{simple_cut_.left_share(), 1 - simple_cut_.left_share()};
  const bool has_pec = table_[sides_[0]].is_pec || table_[sides_[1]].is_pec;
  if (sides_[0] == sides_[1] || (table_[sides_[0]].is_pec && table_[sides_[1]].is_pec)) {
    add_area(sides_[0], 1);
    return true;
  }
  const int first = sides_[0] < sides_[1] ? 0 : 1;
  for (const int side : {first, 1 - first})
    add_area(sides_[side], has_pec && !table_[sides_[side]].is_pec ? 1 : shares[side]);
  return true;
}

inline void Mixture::add_area(int material, double area) {
  if (table_[material].is_pec) {
    pec_share_ += area;
    return;
  }
  auto part = parts_.begin();
  while (part != parts_.end() && part->material < material) ++part;
  if (part == parts_.end()) {
    parts_.emplace_back(material, area);
  } else if (part->material == material) {
    part->share += area;
  } else {
    parts_.insert(part, {material, area});
  }
}

double Mixture::metal_share() const {
  double sum = 0;
  for (const Part& part : parts_) sum += table_[part.material].is_metal ? part.share : 0;
  return sum;
}

double Mixture::minor_share() const {
  if (has_metal_surface()) return std::min(metal_share(), 1 - metal_share());
  return parts_.empty() ? 0 : 1 - std::ranges::max(parts_, {}, &Part::share).share;
}

bool Mixture::has_metal_surface() const {
  return std::ranges::any_of(parts_, [&](const Part& part) {
    return table_[part.material].is_metal != table_[parts_.front().material].is_metal;
  });
}

void Mixture::keep_only(bool metals) {
  const double kept = metals ? metal_share() : 1 - metal_share();
  std::erase_if(parts_, [&](const Part& part) { return table_[part.material].is_metal != metals; });
  for (Part& part : parts_) part.share /= kept;
  knows_facets_ = false;
}

bool Mixture::has_contrast() const {
  return parts_.size() > 1 && std::ranges::any_of(parts_, [&](const Part& part) {
           return table_[part.material].in_plane != table_[parts_.front().material].in_plane;
         });
}

bool Mixture::has_in_plane_dispersion() const {
  return std::ranges::any_of(parts_, [&](const Part& part) { return table_[part.material].in_plane.is_dispersive(); });
}

bool Mixture::would_need_fitted_mesh() const {
  if (parts_.empty()) return false;
  const auto epsilon_inf = [&](const Part& part) { return table_[part.material].in_plane.epsilon_inf; };
  const auto [least, most] = std::ranges::minmax(parts_, {}, epsilon_inf);
  return has_in_plane_dispersion() || is_high_contrast(epsilon_inf(least), epsilon_inf(most));
}

ScalarMedium Mixture::mean(ScalarMedium MaterialTable::Entry::* field) const {
  // Summing differences from the first part keeps a constant exact.
  const double first = (table_[parts_.front().material].*field).epsilon_inf;
  ScalarMedium sum{first};
  for (const Part& part : parts_) {
    const ScalarMedium& pure = table_[part.material].*field;
    sum.epsilon_inf += part.share * (pure.epsilon_inf - first);
    if (pure.is_dispersive()) sum.shares.push_back({part.material, static_cast<float>(part.share)});
  }
  return sum;
}

std::span<const Facet> Mixture::facets() {
  if (!std::exchange(knows_facets_, true)) find_facets();
  return facets_;
}

void Mixture::find_facets() {
  facets_.clear();
  if (!has_contrast()) return;
  const auto add = [&](const Edge& edge, int left, int right) {
    if (left < right) {
      facets_.emplace_back(edge, left, right);
    } else {
      facets_.emplace_back(Edge{edge.to, edge.from}, right, left);
    }
  };
  if (is_simple_) {
    for (const Edge& edge : simple_cut_.edges()) add(edge, sides_[0], sides_[1]);
    return;
  }
  const auto is_part = [&](int material) { return std::ranges::binary_search(parts_, material, {}, &Part::material); };
  for (const auto& [first, second, edge] : trapezoids_.find_borders()) {
    const int left = trapezoids_.pieces()[first].material, right = trapezoids_.pieces()[second].material;
    if (table_[left].in_plane != table_[right].in_plane && is_part(left) && is_part(right)) add(edge, left, right);
  }
}

std::vector<Facet> Mixture::metal_facets() {
  std::vector<Facet> found;
  for (const auto& [edge, left, right] : facets()) {
    if (table_[left].is_metal == table_[right].is_metal) continue;
    found.push_back({table_[right].is_metal ? edge : Edge{edge.to, edge.from}, 0, 1});
  }
  return found;
}

[[gnu::flatten]] SymmetricTensor Mixture::normal_projection() {
  const auto contrast = [&](const ScalarMedium& a, const ScalarMedium& b) {
    const bool is_dispersive = a.is_dispersive() || b.is_dispersive();
    return is_dispersive ? 1 : std::abs(a.epsilon_inf - b.epsilon_inf) / (a.epsilon_inf + b.epsilon_inf);
  };
  SymmetricTensor sum;
  for (const auto& [edge, left, right] : facets()) {
    SymmetricTensor moment = normal_moment(edge, grid_);
    if (parts_.size() > 2) moment = moment.times(contrast(table_[left].in_plane, table_[right].in_plane));
    sum = {sum.xx + moment.xx, sum.yy + moment.yy, sum.xy + moment.xy};
  }
  const double trace = sum.xx + sum.yy;
  // Media that pec keeps apart have no surface in common.
  return trace > 0 ? SymmetricTensor{sum.xx / trace, sum.yy / trace, sum.xy / trace} : SymmetricTensor{0.5, 0.5, 0};
}

bool any_is_oblique(std::span<const Facet> facets) {
  constexpr double kRounding = 1e-7;
  return std::ranges::any_of(facets, [](const Facet& facet) {
    const Point along = facet.edge.to - facet.edge.from;
    return std::min(std::abs(along.x), std::abs(along.y)) > kRounding;
  });
}

SymmetricTensor normal_moment(const Edge& edge, const Grid& grid) {
  // A surface along an axis gets exact zeros, so that it needs no cross term.
  const auto tidy = [](double run) { return std::abs(run) < kSliver ? 0 : run; };
  const Point normal{tidy(edge.to.y - edge.from.y) * grid.y.step, tidy(edge.from.x - edge.to.x) * grid.x.step};
  const double length = std::sqrt(dot(normal, normal));
  return SymmetricTensor{normal.x * normal.x, normal.y * normal.y, normal.x * normal.y}.times(length > 0 ? 1 / length
                                                                                                         : 0);
}

}  // namespace wavetile
