// Places a source's line on the grid, and checks that the medium along it is uniform.
#include "solver/sources/waves/source_line.h"

#include <spdlog/fmt/fmt.h>

#include <cmath>

#include "solver/model/errors.h"
#include "solver/model/si_prefix.h"
#include "solver/sources/waves/uniform_medium.h"

namespace wavetile {

SourceLine::SourceLine(const SourceContext& context, Direction direction, const Line& line)
    : scene_(context.scene), key_(context.key), line_(line), sign_(sign_of(direction)) {
  const Axis& across = line_.across(scene_.grid);
  level_ = sign_ * static_cast<Index>(std::ceil(sign_ * across.index_at(line_.position) - 1e-9));
  if (!across.is_periodic() && (level_ < across.first() || level_ >= across.end())) {
    throw InputError(key_ + ".direction", "the source is on the domain's edge and points out of it; turn it round");
  }
}

Line SourceLine::cell_line() const { return {line_.is_vertical, line_.across(scene_.grid).centre(level_), line_.span}; }

TfsfFace SourceLine::face(Index cell, Index site, Complex factor) const {
  return {line_.is_vertical ? level_ : cell, line_.is_vertical ? cell : level_, line_.is_vertical, sign_, site, factor};
}

IncidentField SourceLine::field_at_face(Complex z, Complex flow, Complex wavenumber) const {
  const double to_cell = sign_ * (cell_line().position - line_.position);
  return {z * exp_i(wavenumber * to_cell), flow * exp_i(wavenumber * (to_cell - step() / 2))};
}

int SourceLine::uniform_material(Index first, Index end, double frequency, const std::string& what) const {
  const int material = scene_.medium.material_at(cell_line().point(along().centre((first + end) / 2)));
  require_waves_in(scene_.model, material, frequency, key_);
  const StripCell bulk = bulk_cell(scene_.grid, scene_.model.materials[material], frequency);
  for (const Index level : {level_, level_ - sign_}) {
    const auto unlike =
        first_unlike(scene_, line_.is_vertical, level, first, end, frequency, [&](Index) { return bulk; });
    if (!unlike) continue;
    const Point point = line_.point(along().centre(*unlike));
    throw InputError(key_, fmt::format("{} must start in one uniform medium, but its line meets a surface near "
                                       "x = {}, y = {}; move it two cells or more clear of every object",
                                       what, length_text(scene_.model, point.x), length_text(scene_.model, point.y)));
  }
  return material;
}

std::optional<Index> first_unlike(const Scene& scene, bool is_vertical, Index level, Index first, Index end,
                                  double frequency, const std::function<StripCell(Index)>& expected) {
  const Axis& along = is_vertical ? scene.grid.y : scene.grid.x;
  const Axis& across = is_vertical ? scene.grid.x : scene.grid.y;
  if (!across.is_periodic() && (level < 0 || level >= across.cells)) return std::nullopt;
  std::vector<StripCell> cells = Strip(scene, is_vertical, level, first, end).at(frequency);
  // The wall at the end of the axis changes the last face, but does not count as an object.
  if (!along.is_periodic() && end == along.cells) cells.back().along_inverse = expected(end - 1).along_inverse;
  for (Index n = first; n < end; ++n) {
    if (!are_alike(cells[n - first], expected(n))) return n;
  }
  return std::nullopt;
}

}  // namespace wavetile
