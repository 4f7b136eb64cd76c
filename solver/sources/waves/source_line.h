// The TF/SF surface of a source that is a straight line.
#pragma once

#include "solver/interpolation/interpolation.h"
#include "solver/modes/strip.h"
#include "solver/sources/waves/tfsf_source.h"

namespace wavetile {

// The line is moved onto the grid. The total field begins in the first row or column of cells whose centres are on or
// past the line, and the surface is the faces just before those cells.
class SourceLine {
 public:
  // Throws InputError if no such cell is in the domain.
  SourceLine(const SourceContext& context, Direction direction, const Line& line);
  // The same for the line that is the source's place.
  SourceLine(const SourceContext& context, Direction direction)
      : SourceLine(context, direction, line_of(context.scene.grid, context.spec.place)) {}

  [[nodiscard]] const Line& line() const { return line_; }
  [[nodiscard]] const Axis& along() const { return line_.along(scene_.grid); }
  [[nodiscard]] int sign() const { return sign_; }
  [[nodiscard]] double step() const { return line_.across(scene_.grid).step; }
  // The line through the centres of those first cells, with the same span.
  [[nodiscard]] Line cell_line() const;

  // The face before the cell with that index along the line.
  [[nodiscard]] TfsfFace face(Index cell, Index site, Complex factor = 1) const;

  // The fields at a face and its cell, for a wave that has u = `z` and V = `flow` on the line itself.
  [[nodiscard]] IncidentField field_at_face(Complex z, Complex flow, Complex wavenumber) const;

  // The material of the cells first <= n < end, on both sides of the surface. If there is more than one, it throws an
  // InputError that calls the source `what`.
  [[nodiscard]] int uniform_material(Index first, Index end, double frequency, const std::string& what) const;

 private:
  Scene scene_;
  std::string key_;
  Line line_;
  int sign_;
  Index level_ = 0;
};

// The first n in first <= n < end at which the column `level` (or that row, unless `is_vertical`) differs from
// `expected(n)`, if there is one.
std::optional<Index> first_unlike(const Scene& scene, bool is_vertical, Index level, Index first, Index end,
                                  double frequency, const std::function<StripCell(Index)>& expected);

}  // namespace wavetile
