// The trapezoidal decomposition of the drawing within a small convex window. It gives the exact area of each material,
// and the surfaces between them.
#pragma once

#include <span>
#include <vector>

#include "solver/geometry/local_geometry.h"

namespace wavetile {

// The window is cut along y at every vertex and crossing, and each row is cut at the edges into pieces of one material.
// Hidden edges, and seams between shapes of one material, leave no trace in the areas or surfaces. The time for that
// grows with the cube of the edges, so a crowded window is first halved until each part has only a few.
class TrapezoidMap {
 public:
  // A trapezoid whose bottom and top run along x.
  struct Piece {
    int material = 0;
    Interval y;
    Interval bottom, top;  // along x

    [[nodiscard]] double area() const { return y.length() * (bottom.length() + top.length()) / 2; }
  };
  // Where two pieces touch.
  struct Border {
    int first = 0, second = 0;  // in pieces(); the first lies to the left, looking along the edge
    Edge edge;
  };

  // Decomposes a window. The window and all results are measured from `origin`.
  void cut(const LocalGeometry& local, Point origin, const ConvexWindow& window);
  void cut(const LocalGeometry& local, Point origin, const Box& window);

  // Unless the window was halved, the pieces come row by row from the bottom, and from left to right.
  [[nodiscard]] std::span<const Piece> pieces() const { return pieces_; }
  [[nodiscard]] bool was_halved() const { return !seams_.empty(); }
  // The result is valid until the next call.
  std::span<const Border> find_borders();

 private:
  // The line between two halves. The pieces from `first` to `middle` are inside it, and those from there to `end` are
  // outside.
  struct Seam {
    HalfPlane line;
    int first = 0, middle = 0, end = 0;
  };

  void cut_part(std::size_t level, Point origin, const ConvexWindow& window);
  void clip_edges(const LocalGeometry& part, Point origin, const ConvexWindow& window);
  void add_rows(const LocalGeometry& part, Point origin, const ConvexWindow& window);
  void add_crossings();
  void add_row(const LocalGeometry& part, Interval y, Point origin);
  void add_borders_of_rows(int first, int end);
  void add_borders_of(const Seam& seam);

  ConvexWindow box_window_;
  std::vector<LocalGeometry> parts_;  // at each level of halving
  std::vector<Seam> seams_;
  std::vector<int> part_ends_;  // in pieces_, of each part that was cut into rows
  std::vector<Edge> edges_;     // within the window, each pointing up
  std::vector<double> levels_;  // the heights at which edges end or cross
  std::vector<Interval> cuts_;  // in one row, each edge's x at the bottom and at the top
  std::vector<Piece> pieces_;
  std::vector<Border> borders_;
};

}  // namespace wavetile
