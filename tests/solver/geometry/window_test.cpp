// The areas and surfaces in a window of a drawing, against polygon clipping and against counts of winding numbers.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <random>

#include "solver/geometry/contour.h"
#include "solver/geometry/gentle_surface.h"
#include "solver/geometry/outline.h"
#include "solver/geometry/simple_cut.h"
#include "solver/geometry/trapezoid_map.h"
#include "tests/support/trials.h"

namespace wavetile {
namespace {

constexpr Box kUnitWindow{{-0.5, -0.5}, {0.5, 0.5}};

double random_between(std::mt19937& random, double low, double high) {
  return low + (high - low) * (static_cast<double>(random()) / 4294967296.0);
}

// It never crosses itself, since its angle about the centre only rises.
Outline rough_disc(std::mt19937& random, Point centre, double radius, double roughness, int vertices) {
  Outline outline;
  for (int k = 0; k < vertices; ++k) {
    const double angle = kTwoPi * k / vertices, reach = radius + random_between(random, -roughness, roughness);
    outline.push_back(centre + reach * Point{std::cos(angle), std::sin(angle)});
  }
  return outline;
}

double area_in_unit_window(Outline outline) {
  ConvexWindow window;
  window.assign(kUnitWindow);
  for (const HalfPlane& side : window.sides()) {
    Outline kept;
    for (std::size_t k = 0; k < outline.size(); ++k) {
      const Point from = outline[k], to = outline[(k + 1) % outline.size()];
      const double here = side.depth(from), next = side.depth(to);
      if (here > 0) kept.push_back(from);
      if ((here > 0) != (next > 0)) kept.push_back(from + here / (here - next) * (to - from));
    }
    outline = kept;
  }
  return area_of(outline);
}

double length_in_unit_window(const Outline& outline) {
  ConvexWindow window;
  window.assign(kUnitWindow);
  double length = 0;
  for (std::size_t k = 0; k < outline.size(); ++k) {
    if (const auto edge = window.clipped({outline[k], outline[(k + 1) % outline.size()]}))
      length += std::hypot(edge->to.x - edge->from.x, edge->to.y - edge->from.y);
  }
  return length;
}

bool winds_about(const Outline& outline, Point point) {
  double angle = 0;
  for (std::size_t k = 0; k < outline.size(); ++k) {
    const Point from = outline[k] - point, to = outline[(k + 1) % outline.size()] - point;
    angle += std::atan2(wedge(from, to), dot(from, to));
  }
  return std::abs(angle) > kPi;
}

// Outlines on a background of material 0. The first is on top.
struct PaintedOutlines {
  PaintedOutlines(const std::vector<Outline>& outlines, int materials, const Box& box) {
    local.reset(box, 0);
    for (const Outline& outline : outlines) {
      const int material = 1 + static_cast<int>(contours.size()) % materials;
      if (contours.emplace_back(outline).paint(material, {}, local)) break;
    }
    local.drop_invisible_shapes();
  }

  std::deque<Contour> contours;
  LocalGeometry local;
};

// The area of all but the background, and the length of its surface.
std::pair<double, double> area_and_surface(TrapezoidMap& map) {
  double area = 0, length = 0;
  for (const TrapezoidMap::Piece& piece : map.pieces()) area += piece.material != 0 ? piece.area() : 0;
  for (const auto& [first, second, edge] : map.find_borders()) {
    if (map.pieces()[first].material != map.pieces()[second].material)
      length += std::hypot(edge.to.x - edge.from.x, edge.to.y - edge.from.y);
  }
  return {area, length};
}

TEST(TrapezoidMap, CutsARoughSurfaceAtAnySlantIntoAFewPiecesForEachEdge) {
  for (const unsigned seed : trial_seeds(6)) {
    std::mt19937 random(seed);
    const double angle = random_between(random, 0, kTwoPi);
    const Outline outline = rough_disc(random, 3 * Point{std::cos(angle), std::sin(angle)}, 3, 0.8, 20'000);
    const PaintedOutlines painted({outline}, 1, kUnitWindow);
    TrapezoidMap map;
    map.cut(painted.local, {}, kUnitWindow);
    const auto [area, length] = area_and_surface(map);
    EXPECT_NEAR(area, area_in_unit_window(outline), 1e-6) << "seed " << seed;
    EXPECT_NEAR(length, length_in_unit_window(outline), 1e-3) << "seed " << seed;
    EXPECT_LT(std::ssize(map.pieces()), 40 * painted.local.edge_count()) << "seed " << seed;
  }
}

TEST(TrapezoidMap, LeavesOneSurfaceOfManyShapesThatCoincide) {
  std::mt19937 random(1);
  const Outline outline = rough_disc(random, {1, 0.3}, 1.1, 0, 64);
  const PaintedOutlines painted(std::vector(500, outline), 1, kUnitWindow);
  TrapezoidMap map;
  map.cut(painted.local, {}, kUnitWindow);
  const auto [area, length] = area_and_surface(map);
  EXPECT_NEAR(area, area_in_unit_window(outline), 1e-9);
  EXPECT_NEAR(length, length_in_unit_window(outline), 1e-6);
}

TEST(TrapezoidMap, GivesEachPieceTheTopmostOfTangledShapes) {
  for (const unsigned seed : trial_seeds(8)) {
    std::mt19937 random(seed);
    std::vector<Outline> outlines(8, Outline(12));
    for (Outline& outline : outlines) {
      for (Point& point : outline) point = {random_between(random, -1, 1), random_between(random, -1, 1)};
    }
    const PaintedOutlines painted(outlines, 8, kUnitWindow.grown(0.3));
    TrapezoidMap map;
    map.cut(painted.local, {}, kUnitWindow);
    double area = 0;
    for (const TrapezoidMap::Piece& piece : map.pieces()) {
      area += piece.area();
      const Point middle{(piece.bottom.middle() + piece.top.middle()) / 2, piece.y.middle()};
      const auto top = std::ranges::find_if(outlines, [&](const Outline& one) { return winds_about(one, middle); });
      ASSERT_EQ(piece.material, top == outlines.end() ? 0 : 1 + top - outlines.begin()) << "seed " << seed;
    }
    EXPECT_NEAR(area, 1, 1e-6) << "seed " << seed;
  }
}

TEST(SimpleCut, AgreesWithTheTrapezoidsWheneverItAnswers) {
  int answers = 0;
  for (const unsigned seed : trial_seeds(600)) {
    std::mt19937 random(seed);
    const Point centre{random_between(random, -2, 2), random_between(random, -2, 2)};
    Outline outline = rough_disc(random, centre, 2, seed % 3 * 0.1, 150);
    if (seed % 4 == 0) std::ranges::shuffle(outline.begin(), outline.end(), random);
    if (seed % 4 == 0) outline.resize(7);
    if (seed % 5 == 0) std::ranges::reverse(outline);
    const PaintedOutlines painted({outline}, 1, kUnitWindow.grown(0.5));
    ConvexWindow window;
    window.assign(kUnitWindow);
    if (seed % 7 < 3) window.assign(std::array<Point, 3>{{{-0.5, -0.4}, {0.5, -0.5}, {0.1, 0.5}}});
    SimpleCut cut;
    if (!painted.local.has_one_outline() || !cut.cut(painted.local, {}, window, kUnitWindow) || cut.edges().empty())
      continue;
    ++answers;
    const std::array<int, 2> sides = cut.find_materials(painted.local, {});
    TrapezoidMap map;
    map.cut(painted.local, {}, window);
    EXPECT_NEAR(area_of(window.corners()) * (sides[0] * cut.left_share() + sides[1] * (1 - cut.left_share())),
                area_and_surface(map).first, 1e-9)
        << "seed " << seed;
    if (const auto surface = GentleSurface::of(painted.local)) {
      EXPECT_EQ(surface->materials(), sides) << "seed " << seed;
    }
  }
  EXPECT_GT(answers, 100);
}

}  // namespace
}  // namespace wavetile
