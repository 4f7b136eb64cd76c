// gprMax's PML lies inside its domain, whereas wavetile's lies outside. The imported domain is therefore gprMax's
// without its PML, unless a source, a receiver or an object's outline lies in that PML. A side with no PML is a perfect
// conductor.
#include "io/gprmax/domain.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "io/text/text.h"
#include "solver/model/model.h"

namespace wavetile::gprmax {
namespace {

// The PML's thickness in cells at the low ends of x, y and z, and then at their high ends.
std::array<double, 6> pml_cells_of(const Script& script) {
  std::array<double, 6> cells{10, 10, 10, 10, 10, 10};
  const Command* command = script.find("pml_cells");
  if (command == nullptr) return cells;
  command->require_words({1, 6}, "one number of cells, or six");
  for (std::size_t side = 0; side < cells.size(); ++side) {
    cells[side] = command->whole(side % command->words.size()).value_or(-1);
    if (cells[side] < 0 || cells[side] > 1000) command->fail("expected whole numbers from 0 to 1000");
  }
  return cells;
}

// gprMax grades a PML of n cells with the fourth power of the depth, so an echo from d cells inside it is multiplied by
// exp(-1.6 n (d / n)⁵). This returns the depth d at which that factor has fallen to a half.
double depth_that_echoes(double cells) { return std::ceil(cells * std::pow(std::numbers::ln2 / (1.6 * cells), 0.2)); }

// One of the model's four sides. A depth is a distance inward from that side, in cells.
struct Side {
  const ModelGrid& grid;
  int ours = 0;  // the config's axis: 0 for x, 1 for y
  bool is_high = false;
  double pml = 0;

  [[nodiscard]] int axis() const { return grid.plane[ours]; }
  [[nodiscard]] double depth_of(double place) const {
    return (is_high ? grid.size[axis()] - place : place) / grid.cell[axis()];
  }
  [[nodiscard]] double place_at(double depth) const {
    return is_high ? grid.size[axis()] - depth * grid.cell[axis()] : depth * grid.cell[axis()];
  }

  // Whether the object changes along the axis, between two depths.
  [[nodiscard]] bool changes_within(const PlanarShape& section, Interval depths) const {
    const auto [near, far] = std::minmax({depth_of(section.extent[ours].low), depth_of(section.extent[ours].high)});
    const auto is_within = [&](double depth) { return depths.low < depth && depth < depths.high; };
    const bool is_straight =
        std::ranges::count(split("box plate fractal_box add_surface_water", ' '), section.command->name) > 0;
    return is_straight ? is_within(near) || is_within(far) : near < depths.high && far > depths.low;
  }
};

// The depth at which to put the edge of the imported domain. Whatever touches that edge continues through wavetile's
// PML.
double depth_of_edge(const Side& side, const Script& script, const Survey& survey,
                     const std::vector<PlanarShape>& sections, Imported& imported) {
  constexpr double kSlack = 0.25;
  if (side.pml == 0) return 0;
  const std::string where = fmt::format("gprMax's PML at {} {}", side.is_high ? "high" : "low", letter_of(side.axis()));
  const Interval reach = survey.reach[side.ours];
  if (side.depth_of(side.is_high ? reach.high : reach.low) < side.pml - kSlack) {
    imported.notes.push_back(script.require("domain").describe(
        fmt::format("a source or receiver lies in {}, which here is moved outward", where)));
    return 0;
  }
  const double echoing = side.pml - depth_that_echoes(side.pml);
  const auto ending = std::ranges::find_if(sections, [&](const PlanarShape& section) {
    return side.changes_within(section, {echoing + kSlack, side.pml + kSlack});
  });
  const auto buried = std::ranges::find_if(sections, [&](const PlanarShape& section) {
    return side.changes_within(section, {kSlack, side.pml - 1 - kSlack});
  });
  if (buried != sections.end()) {
    imported.notes.push_back(buried->command->describe(
        fmt::format("its outline lies in {}, which damps its echo by degrees; here it echoes in full from the first {} "
                    "cells of that, and not at all from the rest",
                    where, side.pml - echoing)));
  }
  return ending == sections.end() ? side.pml : echoing;
}

}  // namespace

void add_domain(Node& root, const Script& script, const ModelGrid& grid, const Survey& survey,
                const std::vector<PlanarShape>& sections, Imported& imported) {
  const std::array<double, 6> pml = pml_cells_of(script);
  Node domain = cfg::mapping_node();
  Node boundaries = cfg::mapping_node();
  double thickest = 0;
  for (const int ours : {0, 1}) {
    const int axis = grid.plane[ours];
    const std::string name(1, letter_of(ours));
    if (grid.size[axis] / grid.cell[axis] - pml[axis] - pml[axis + 3] < 0.5) {
      script.require("domain").fail(
          fmt::format("the PML leaves no cells along {}; enlarge the domain", letter_of(axis)));
    }
    // wavetile's Ez lies at the centre of a cell and gprMax's at a corner, so moving the edges by half a cell makes the
    // two grids coincide. That is not done on an axis with a conducting wall, which must stay where it is.
    const bool meets_nodes = survey.needs_gprmax_nodes() && !grid.is_te && pml[axis] > 0 && pml[axis + 3] > 0;
    if (survey.stiff_source != nullptr && (!meets_nodes || grid.plane_cell().x != grid.plane_cell().y)) {
      survey.stiff_source->fail(
          "with under 50 ohms it needs gprMax's own nodes, and so square cells and a PML on all four sides; give it "
          "those, or use a #hertzian_dipole");
    }
    const auto edge_at = [&](bool is_high) {
      const Side side{grid, ours, is_high, pml[is_high ? axis + 3 : axis]};
      if (side.pml == 0) add_entry(boundaries, name + (is_high ? "_max" : "_min"), text_node("pec"));
      thickest = std::max(thickest, side.pml);
      const double depth = depth_of_edge(side, script, survey, sections, imported);
      return side.place_at(meets_nodes ? std::abs(depth - 0.5) : depth);
    };
    const double low = edge_at(false);
    add_entry(domain, name, pair_node(low, edge_at(true)));
  }
  add_entry(domain, "cell", quantity_node(std::min(grid.plane_cell().x, grid.plane_cell().y), Dimension::kLength));
  if (survey.takes_gprmax_grid()) add_entry(domain, "dispersion_correction", text_node("false"));
  if (thickest > kThinnestPml) add_entry(boundaries, "pml_cells", number_node(thickest));
  add_entry(root, "domain", std::move(domain));
  add_entry(root, "boundaries", std::move(boundaries));
}

}  // namespace wavetile::gprmax
