// Joins the trapezoids of a cell into connected openings.
#include "solver/materials/open_parts.h"

#include <numeric>

namespace wavetile {
namespace {

void add_piece(Opening& opening, const TrapezoidMap::Piece& piece) {
  constexpr double kFace = 0.5 - 4 * kSliver;
  opening.area += piece.area();
  if (piece.y.low < -kFace) opening.behind[kXLink.number].push_back(piece.bottom);
  if (piece.y.high > kFace) opening.ahead[kXLink.number].push_back(piece.top);
  if (std::max(piece.bottom.low, piece.top.low) < -kFace) opening.behind[kYLink.number].push_back(piece.y);
  if (std::min(piece.bottom.high, piece.top.high) > kFace) opening.ahead[kYLink.number].push_back(piece.y);
}

}  // namespace

std::vector<int> connected_groups(const TrapezoidMap& trapezoids, std::span<const TrapezoidMap::Border> borders,
                                  const std::function<bool(int material)>& is_metal) {
  std::vector<int> groups(trapezoids.pieces().size());
  std::iota(groups.begin(), groups.end(), 0);
  // Union-find: each piece points to an earlier one of its region, or else to itself.
  const auto first_of = [&](int piece) {
    for (; groups[piece] != piece; piece = groups[piece]) groups[piece] = groups[groups[piece]];
    return piece;
  };
  for (const TrapezoidMap::Border& border : borders) {
    if (is_metal(trapezoids.pieces()[border.first].material) != is_metal(trapezoids.pieces()[border.second].material))
      continue;
    const int a = first_of(border.first), b = first_of(border.second);
    groups[std::max(a, b)] = std::min(a, b);
  }
  for (int& group : groups) group = groups[group];
  return groups;
}

std::span<const Interval> Opening::on_face(LinkKind kind, int way) const {
  static constexpr std::array kWhole{Interval{-0.5, 0.5}};
  if (is_whole()) return kWhole;
  return way > 0 ? ahead[kind.number] : behind[kind.number];
}

std::vector<Opening> openings_of(Index i, Index j, const MaterialTable& table, const BlockGeometry& geometry,
                                 TrapezoidMap& trapezoids) {
  trapezoids.cut(geometry.local_geometry(i, j), geometry.centre(i, j), kCellWindow);
  const std::span<const TrapezoidMap::Piece> pieces = trapezoids.pieces();
  const auto is_pec = [&](int piece) { return table[pieces[piece].material].is_pec; };
  if (std::ranges::none_of(pieces, [&](const TrapezoidMap::Piece& piece) { return table[piece.material].is_pec; }))
    return {Opening{}};
  const std::span<const TrapezoidMap::Border> borders = trapezoids.find_borders();
  const std::vector<int> groups = connected_groups(trapezoids, borders, [&](int m) { return table[m].is_pec; });

  std::vector<Opening> openings;
  std::vector<int> opening_of(pieces.size());  // by group
  for (int k = 0; k < std::ssize(pieces); ++k) {
    if (is_pec(k)) continue;
    if (groups[k] == k) {
      opening_of[k] = static_cast<int>(openings.size());
      openings.push_back({0});
    }
    add_piece(openings[opening_of[groups[k]]], pieces[k]);
  }
  for (const auto& [first, second, edge] : borders) {
    if (is_pec(first) == is_pec(second)) continue;
    const Edge wall = is_pec(second) ? edge : Edge{edge.to, edge.from};
    openings[opening_of[groups[is_pec(second) ? first : second]]].walls.push_back(wall);
  }
  std::erase_if(openings, [](const Opening& opening) { return opening.area < kGeometryTolerance; });
  if (openings.empty()) return {Opening{0}};
  for (Opening& opening : openings) {
    for (const LinkKind kind : kLinkKinds) {
      std::ranges::sort(opening.behind[kind.number], {}, &Interval::low);
      std::ranges::sort(opening.ahead[kind.number], {}, &Interval::low);
    }
  }
  // Of equal openings the first is taken, so that a sheet through the cells' centres gives them all to one side.
  const double most = std::ranges::max_element(openings, {}, &Opening::area)->area;
  std::iter_swap(openings.begin(), std::ranges::find_if(openings, [&](const Opening& opening) {
                   return opening.area > most * (1 - kGeometryTolerance);
                 }));
  return openings;
}

double shared_face(const Opening& from, const Opening& to, LinkKind kind) {
  double length = 0;
  const std::span<const Interval> ahead = from.on_face(kind, 1), behind = to.on_face(kind, -1);
  for (auto a = ahead.begin(), b = behind.begin(); a != ahead.end() && b != behind.end();
       ++(a->high < b->high ? a : b)) {
    length += std::max(0.0, std::min(a->high, b->high) - std::max(a->low, b->low));
  }
  return length;
}

}  // namespace wavetile
