// Measures how far a path strays from its chord, in place and in direction.
#include "solver/geometry/gentle_surface.h"

#include <algorithm>

namespace wavetile {

std::optional<GentleSurface> GentleSurface::of(const LocalGeometry& local) {
  constexpr double kSteepest = 0.99, kClearOfRounding = 1e-5;
  if (!local.has_one_outline()) return std::nullopt;
  const Chain &first = local.chains().front().chain, &last = local.chains().back().chain;
  const Point start = first.vertex(0), chord = last.vertex(last.size) - start;
  if (chord == Point{}) return std::nullopt;
  GentleSurface surface;
  surface.chord_ = HalfPlane::left_of(start, chord);
  Point from = start;
  for (const LocalGeometry::KeptChain& kept : local.chains()) {
    if (kept.chain.vertex(0) != from) return std::nullopt;
    for (int k = 1; k <= kept.chain.size; ++k) {
      const Point to = kept.chain.vertex(k);
      if (std::abs(wedge(chord, to - from)) > kSteepest * dot(chord, to - from)) return std::nullopt;
      const double depth = surface.chord_.depth(to);
      surface.depths_ = {std::min(surface.depths_.low, depth), std::max(surface.depths_.high, depth)};
      from = to;
    }
  }
  surface.depths_ = {surface.depths_.low - kClearOfRounding, surface.depths_.high + kClearOfRounding};

  // A corner that is clear of the surface gives the winding number on its side, and that on the left is one higher.
  const auto [low, high] = local.box();
  const Point normal = surface.chord_.normal;
  const bool is_on_left = surface.chord_.depth(local.anchor()) > surface.depths_.middle();
  const Point corner{(normal.x > 0) == is_on_left ? high.x : low.x, (normal.y > 0) == is_on_left ? high.y : low.y};
  if (!surface.material_of({corner, corner})) return std::nullopt;
  surface.materials_ = local.materials_beside(corner, is_on_left);
  return surface;
}

}  // namespace wavetile
