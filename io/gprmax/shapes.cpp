// Cuts each of gprMax's 3D objects with the model's one layer of cells, which gives a shape of the config.
#include "io/gprmax/shapes.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "io/gprmax/ground.h"
#include "io/text/text.h"

namespace wavetile::gprmax {
namespace {

// A single node at which E is held at zero acts as a wire of radius exp(-γ) / 4 times the cell's diagonal, where γ is
// Euler's constant. On square cells that is 0.199 of a side (Asada, Baba, Nagaoka and Ametani, "An improved thin wire
// representation for FDTD transient simulations", IEEE Trans. Electromagn. Compat., 2015).
constexpr double kWireRadius = 0.140365;
// Half the thickness given to a perfectly conducting plate, in cells.
constexpr double kSheetHalfWidth = 0.01;

[[noreturn]] void refuse_missed_layer(const Command& command, const ModelGrid& grid) {
  command.fail(fmt::format("it does not fill the model's one layer of cells, from {} = 0 to {:g}; extend or remove it",
                           letter_of(grid.flat), grid.thickness()));
}

PlanarShape circle_section(Point centre, double radius) {
  return {mapping_of({{"shape", text_node("circle")}, {"center", point_node(centre)}, {"radius", number_node(radius)}}),
          {{{centre.x - radius, centre.x + radius}, {centre.y - radius, centre.y + radius}}}};
}

PlanarShape polygon_section(std::initializer_list<Point> corners) {
  Node vertices = cfg::list_node();
  for (const Point corner : corners) vertices.children.push_back(point_node(corner));
  const auto [left, right] = std::ranges::minmax(corners, {}, &Point::x);
  const auto [bottom, top] = std::ranges::minmax(corners, {}, &Point::y);
  return {mapping_of({{"shape", text_node("polygon")}, {"vertices", vertices}}),
          {{{left.x, right.x}, {bottom.y, top.y}}}};
}

// Returns the two corners of a box, a plate or an edge. It must have zero extent along exactly `thin_axes` of the
// plane's two axes, or else the command fails with `remedy`.
std::pair<Point, Point> corners_of(const Command& command, const ModelGrid& grid, int thin_axes,
                                   std::string_view remedy) {
  const auto [first, second] = grid.bounds(command);
  if (!grid.fills_layer(first[grid.flat], second[grid.flat])) refuse_missed_layer(command, grid);
  const Point low = grid.in_plane(first);
  const Point high = grid.in_plane(second);
  if (low.x > high.x || low.y > high.y) command.fail("its lower corner must come first");
  if (static_cast<int>(low.x == high.x) + static_cast<int>(low.y == high.y) != thin_axes) command.fail(remedy);
  return {low, high};
}

PlanarShape box_shape(const Command& command, const ModelGrid& grid, bool /*is_pec*/) {
  const auto [low, high] = corners_of(command, grid, 0, "it is thinner than a cell; thicken it, or use a #plate");
  return rectangle_section(low, high);
}

// gprMax gives the material of a plate or an edge to the nodes that lie on it. For a dielectric, each node stands for a
// whole cell. A perfect conductor holds the field at zero on those nodes alone, so it becomes a thin sheet or wire.
PlanarShape thin_shape(const Command& command, const ModelGrid& grid, bool is_pec) {
  const bool is_edge = command.name == "edge";
  if (is_edge && grid.is_te) command.fail("in a TE model E lies in the plane; draw a strip with a #plate");
  const auto [low, high] = corners_of(command, grid, is_edge ? 2 : 1,
                                      is_edge ? "in a 2D model an edge must run along the flat axis"
                                              : "a plate must have no thickness along one axis of the model's plane");
  const Point cell = grid.plane_cell();
  if (is_pec && is_edge) return circle_section(low, kWireRadius * std::hypot(cell.x, cell.y));
  const double reach = is_pec ? kSheetHalfWidth : 0.5;
  const Point margin{reach * cell.x, reach * cell.y};
  return rectangle_section({low.x - margin.x, low.y - margin.y}, {high.x + margin.x, high.y + margin.y});
}

// The radius of the circle in which the middle of the layer cuts a sphere whose centre is at `height` on the flat axis.
double radius_in_layer(const Command& command, const ModelGrid& grid, double radius, double height) {
  const double distance = std::abs(height - grid.thickness() / 2);
  if (!(radius > distance)) refuse_missed_layer(command, grid);
  return std::sqrt(radius * radius - distance * distance);
}

PlanarShape sphere_shape(const Command& command, const ModelGrid& grid, bool /*is_pec*/) {
  const Triple centre = grid.node(command, 0);
  return circle_section(grid.in_plane(centre),
                        radius_in_layer(command, grid, command.positive(3, "the radius"), centre[grid.flat]));
}

PlanarShape cylinder_shape(const Command& command, const ModelGrid& grid, bool /*is_pec*/) {
  const auto [first, second] = grid.bounds(command);
  const double radius = command.positive(6, "the radius");
  const Point a = grid.in_plane(first);
  const Point b = grid.in_plane(second);
  if (a == b) {
    if (!grid.fills_layer(first[grid.flat], second[grid.flat])) refuse_missed_layer(command, grid);
    return circle_section(a, radius);
  }
  if (first[grid.flat] != second[grid.flat]) {
    command.fail(fmt::format("its axis is oblique; lay it along {}, or in the model's plane", letter_of(grid.flat)));
  }
  const double share = radius_in_layer(command, grid, radius, first[grid.flat]) / std::hypot(b.x - a.x, b.y - a.y);
  const Point side{share * (a.y - b.y), share * (b.x - a.x)};
  return polygon_section({{a.x - side.x, a.y - side.y},
                          {b.x - side.x, b.y - side.y},
                          {b.x + side.x, b.y + side.y},
                          {a.x + side.x, a.y + side.y}});
}

PlanarShape sector_shape(const Command& command, const ModelGrid& grid, bool /*is_pec*/) {
  if (command.axis(0) != grid.flat)
    command.fail(fmt::format("in this 2D model its axis must be {}", letter_of(grid.flat)));
  if (!grid.fills_layer(grid.coordinate(command, 3, grid.flat, ModelGrid::Role::kLower),
                        grid.coordinate(command, 4, grid.flat, ModelGrid::Role::kUpper)))
    refuse_missed_layer(command, grid);
  const Point centre{grid.snapped(command.number(1), grid.plane[0]), grid.snapped(command.number(2), grid.plane[1])};
  const double radius = command.positive(5, "the radius");
  const double start = command.number(6);
  const double sweep = command.positive(7, "the sector's angle");
  PlanarShape section = circle_section(centre, radius);
  if (sweep >= 360) return section;
  section.shape = mapping_of({{"shape", text_node("ring")},
                              {"center", point_node(centre)},
                              {"radius", pair_node(0, radius)},
                              {"angles", pair_node(start, start + sweep)}});
  return section;
}

PlanarShape triangle_shape(const Command& command, const ModelGrid& grid, bool /*is_pec*/) {
  const std::array corners{grid.node(command, 0), grid.node(command, 3), grid.node(command, 6)};
  const double height = corners[0][grid.flat];
  if (corners[1][grid.flat] != height || corners[2][grid.flat] != height) {
    command.fail(fmt::format("in this 2D model its corners must have the same {}", letter_of(grid.flat)));
  }
  const double thickness = command.infinite_sign(9) > 0 ? grid.thickness() : command.not_negative(9, "the thickness");
  if (!grid.fills_layer(height, height + thickness)) refuse_missed_layer(command, grid);
  return polygon_section({grid.in_plane(corners[0]), grid.in_plane(corners[1]), grid.in_plane(corners[2])});
}

struct ObjectKind {
  std::string_view name;
  std::size_t values;
  std::string_view usage;
  PlanarShape (*shape)(const Command&, const ModelGrid&, bool is_pec);
};

constexpr std::array kObjectKinds{
    ObjectKind{"box", 6, "two corners", box_shape},
    ObjectKind{"plate", 6, "two corners", thin_shape},
    ObjectKind{"edge", 6, "two ends", thin_shape},
    ObjectKind{"sphere", 4, "a centre, a radius", sphere_shape},
    ObjectKind{"cylinder", 7, "two ends, a radius", cylinder_shape},
    ObjectKind{"cylindrical_sector", 8, "an axis, a centre, two heights, a radius, two angles", sector_shape},
    ObjectKind{"triangle", 10, "three corners, a thickness", triangle_shape},
};

// Returns the index of the word that names the material which the model's E field sees. An object's numbers are
// followed either by one material, and perhaps y or n for smoothing, or by three materials, one for each axis.
std::size_t material_word(const Command& command, const ObjectKind& kind, const ModelGrid& grid, Materials& materials) {
  const std::size_t first = kind.values;
  command.require_words({first + 1, first + 2, first + 3}, fmt::format("{} and a material", kind.usage));
  const std::size_t count = command.words.size() - first;
  const std::string last = lower_case(command.words.back());
  if (count == 2 && last != "y" && last != "n") command.fail("after one material only y or n may follow");
  if (count < 3) return first;
  const std::size_t felt = first + (grid.is_te ? grid.plane[0] : grid.flat);
  if (grid.is_te && command.words[felt] != command.words[first + grid.plane[1]]) {
    command.fail(
        "a permittivity that depends on direction cannot be carried over; give both axes of the plane the same");
  }
  for (std::size_t word = first; word < first + 3; ++word) {
    if (materials.permeability(command, word) != materials.permeability(command, felt)) {
      command.fail("a permeability that depends on direction cannot be carried over; give all three the same");
    }
  }
  return felt;
}

// Describes how gprMax's discretisation of an object differs from the stated shape, if that is enough to show in a
// trace. Otherwise it returns an empty text.
std::string_view departure_of(const PlanarShape& section, const ModelGrid& grid, bool is_unsmoothed) {
  constexpr double kFewCells = 20;
  const Command& command = *section.command;
  if (command.name == "plate" || command.name == "edge") return "";
  if (command.name == "cylindrical_sector" && command.number(7) > 180 && command.number(7) < 360) {
    return "the sector has the whole angle stated, where gprMax draws only a part of one over 180 degrees";
  }
  if (is_unsmoothed) {
    return "it has the size stated, where gprMax, which does not smooth it, gives it every node on its outline, and so "
           "half a cell more all round";
  }
  const auto& [x, y] = section.extent;
  const bool is_small = std::min(x.length() / grid.plane_cell().x, y.length() / grid.plane_cell().y) < kFewCells;
  return is_small && command.name != "box" ? "its outline is smooth, where gprMax draws a staircase of a few cells"
                                           : "";
}

}  // namespace

std::vector<PlanarShape> sections_of(const Script& script, const ModelGrid& grid, Materials& materials,
                                     Imported& imported) {
  std::vector<PlanarShape> sections;
  std::map<std::string_view, std::vector<const Command*>> departures;
  Ground ground(script, grid, materials, imported);
  for (const Command& command : script.commands()) {
    if (command.name == "fractal_box") {
      std::ranges::move(ground.sections_of(command, box_shape(command, grid, false)), std::back_inserter(sections));
    }
    const auto* const kind = std::ranges::find(kObjectKinds, command.name, &ObjectKind::name);
    if (kind == kObjectKinds.end()) continue;
    const std::size_t word = material_word(command, *kind, grid, materials);
    const std::string material = materials.use(command, word);
    PlanarShape& section = sections.emplace_back(kind->shape(command, grid, material == "pec"));
    section.command = &command;
    add_entry(section.shape, "material", text_node(material));
    const std::size_t count = command.words.size() - kind->values;
    const bool is_unsmoothed =
        count == 3 || (count == 2 && lower_case(command.words.back()) == "n") || materials.has_poles(command, word);
    departures[departure_of(section, grid, is_unsmoothed && material != "pec")].push_back(&command);
  }
  departures.erase("");
  for (const auto& [departure, commands] : departures) {
    const std::string others = commands.size() > 1 ? fmt::format(" (and so for {} more)", commands.size() - 1) : "";
    imported.notes.push_back(commands[0]->describe(std::string(departure) + others));
  }
  return sections;
}

}  // namespace wavetile::gprmax
