// gprMax divides the spectrum of white noise by k^D, for its "fractal dimension" D, between the size of the box and
// that of a cell. So the power spectrum's exponent is 2D, and the scales follow from the box and the cells.
#include "io/gprmax/ground.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/text/text.h"
#include "solver/ground/peplinski.h"
#include "solver/ground/rough_outline.h"

namespace wavetile::gprmax {
namespace {

constexpr double kCellsInShortestScale = 4;
// The longest scale, as a share of the box or the side. It is under 1 because the config's spectrum is level beyond
// that scale, where gprMax's has nothing. With this share the two have about the same contrast at short distances.
constexpr double kLongestScale = 0.75;

// The words of a #fractal_box.
enum BoxWord : std::uint8_t {
  kBoxDimension = 6,
  kBoxWeights = 7,
  kBoxLevels = 10,
  kBoxMaterial = 11,
  kBoxName = 12,
  kBoxSeed = 13
};

// A steeper spectrum than the config takes is all but its longest wave anyway.
Node exponent_node(const Command& command) {
  constexpr double kSteepest = 7;
  return number_node(std::min(2 * command.not_negative(kBoxDimension, "the fractal dimension"), kSteepest));
}

Node mixture_node(const Command& soil) {
  const double dry = soil.not_negative(4, "the water"), wet = soil.not_negative(5, "the water");
  return mapping_of({{"sand", number_node(soil.not_negative(0, "the sand"))},
                     {"clay", number_node(soil.not_negative(1, "the clay"))},
                     {"water", pair_node(std::min(dry, wet), std::max(dry, wet))},
                     {"bulk_density", number_node(soil.positive(2, "the bulk density"))},
                     {"particle_density", number_node(soil.positive(3, "the particles' density"))}});
}

}  // namespace

Ground::Ground(const Script& script, const ModelGrid& grid, Materials& materials, Imported& imported)
    : grid_(&grid), materials_(&materials), imported_(&imported) {
  for (const Command* soil : script.all("soil_peplinski")) {
    soil->require_words({7}, "sand, clay, two densities, a range of water and a name");
    if (!soils_.emplace(soil->words[6], soil).second)
      soil->fail(fmt::format("there is a soil {} already; rename one", in_quotes(soil->words[6])));
  }
  const std::vector<const Command*> boxes = script.all("fractal_box");
  std::set<std::string> names;
  for (const Command* box : boxes) {
    box->require_words({13, 14, 15},
                       "two corners, a dimension, three weights, a number of materials, a soil and a name");
    names.insert(box->words[kBoxName]);
  }
  const auto box_named_by = [&](const Command& command, std::size_t word) {
    const std::string& name = command.words[word];
    if (names.contains(name)) return name;
    command.fail(
        fmt::format("no #fractal_box {}; {}", in_quotes(name), suggestion(name, {names.begin(), names.end()})));
  };
  for (const Command* surface : script.all("add_surface_roughness")) {
    surface->require_words({12, 13}, "two corners, a dimension, two weights, two heights and a box's name");
    surfaces_[box_named_by(*surface, 11)].push_back(surface);
  }
  for (const Command* water : script.all("add_surface_water")) {
    water->require_words({8}, "two corners, a level and a box's name");
    waters_[box_named_by(*water, 7)].push_back(water);
  }
  if (boxes.empty()) return;
  imported.notes.push_back(boxes[0]->describe(
      "random soils and rough surfaces have gprMax's spectrum and range, but the realisation differs from gprMax's, "
      "even with the same seed, and so does the clutter in the traces"));
}

// Without a seed gprMax draws anew in each run. Here each such command gets a fixed seed of its own.
Node Ground::seed_of(const Command& command, std::size_t word) {
  constexpr double kLargestSeed = 1e15;
  if (word >= command.words.size()) return number_node(++unseeded_);
  const std::optional<double> seed = command.whole(word);
  if (!seed || *seed > kLargestSeed) command.fail("its seed must be a whole number from 0 to 1e15");
  return text_node(fmt::format("{:.0f}", *seed));
}

std::string Ground::material_of(const Command& box, const PlanarShape& straight) {
  const auto soil = soils_.find(box.words[kBoxMaterial]);
  if (soil == soils_.end()) return materials_->use(box, kBoxMaterial);
  constexpr double kMostLevels = 1000;
  const double levels = std::round(box.number(kBoxLevels));
  if (levels < 2) box.fail("a soil needs 2 materials or more");

  // A weight multiplies the wavenumber in cells, which stretches the pattern along its axis.
  const auto stretch_along = [&](int ours) {
    const int axis = grid_->plane[ours];
    return box.positive(kBoxWeights + axis, "a weight in the model's plane") * grid_->cell[axis];
  };
  const double least = std::min(stretch_along(0), stretch_along(1));
  const Point weights{stretch_along(0) / least, stretch_along(1) / least};
  const double shortest = kCellsInShortestScale * std::min(grid_->plane_cell().x, grid_->plane_cell().y);
  const double longest =
      kLongestScale * std::max(straight.extent[0].length() / weights.x, straight.extent[1].length() / weights.y);

  Node keys = mixture_node(*soil->second);
  add_entry(keys, "exponent", exponent_node(box));
  add_entry(keys, "scales", pair_node(shortest, std::max(longest, 4 * shortest)));
  add_entry(keys, "seed", seed_of(box, kBoxSeed));
  if (weights.x != weights.y) add_entry(keys, "weights", point_node(weights));
  add_entry(keys, "levels", number_node(std::min(levels, kMostLevels)));
  return materials_->add(box.words[kBoxName], mapping_of({{"soil", keys}}));
}

// Returns nothing for a face that lies in the model's plane.
std::optional<Ground::Face> Ground::face_of(const Command& command, const PlanarShape& straight) const {
  const auto [low, high] = grid_->bounds(command);
  if (low[grid_->flat] == high[grid_->flat]) return std::nullopt;
  for (const int across : {0, 1}) {
    const int normal = grid_->plane[across], tangent = grid_->plane[1 - across];
    const Interval box = straight.extent[across], side = straight.extent[1 - across];
    const Interval along{std::max(low[tangent], side.low), std::min(high[tangent], side.high)};
    if (low[normal] == high[normal] && (low[normal] == box.low || low[normal] == box.high) && along.length() > 0)
      return Face{2 * across + (low[normal] == box.high ? 1 : 0), low[normal], along};
  }
  command.fail("its corners must lie on one face of its #fractal_box, the lower one first");
}

// Roughness of a face in the model's plane does nothing unless it empties cells of the one layer.
void Ground::leave_out_flat_face(const Command& surface) {
  const int flat = grid_->flat;
  const double low = grid_->snapped(surface.number(9), flat), high = grid_->snapped(surface.number(10), flat);
  const bool is_low_face = grid_->node(surface, 0)[flat] <= 0;
  const std::string cause =
      fmt::format("it lies on a face across {}, along which this 2D model is uniform", letter_of(flat));
  if (low != high && (is_low_face ? high > 0 : low < 0)) surface.fail(cause + "; put it on a side of the box");
  imported_->notes.push_back(surface.describe("left out, since " + cause));
}

Ground::RoughFace Ground::add_roughness(const Command& surface, const Face& face, PlanarShape& section) {
  const int across = face.side / 2, normal = grid_->plane[across];
  const Interval heights{grid_->snapped(surface.number(9), normal), grid_->snapped(surface.number(10), normal)};
  if (heights.length() < 0) surface.fail("its lower height must come first");
  const char* const name = kSideNames.at(face.side);
  if (std::ranges::count(section.shape.children, name, &Node::key) > 0)
    surface.fail("this face of its box is rough already; keep one of the two");

  const double length = face.along.length();
  Node keys = mapping_of({{"range", pair_node(heights.low - face.level, heights.high - face.level)}});
  if (face.along != section.extent[1 - across]) add_entry(keys, "along", pair_node(face.along.low, face.along.high));
  add_entry(keys, "exponent", exponent_node(surface));
  add_entry(keys, "scales",
            pair_node(std::min(kCellsInShortestScale * grid_->cell[grid_->plane[1 - across]], length / 8),
                      kLongestScale * length));
  add_entry(keys, "seed", seed_of(surface, 12));
  section.shape.children.front().text = "rough_rectangle";
  add_entry(section.shape, name, std::move(keys));
  return {face, heights};
}

// The water is a rectangle from the surface's deepest point to the water's level, over which the box is drawn.
std::optional<PlanarShape> Ground::water_in(const Command& water, const RoughFace& rough) {
  const auto& [face, heights] = rough;
  const int across = face.side / 2;
  const double level = grid_->snapped(water.number(6), grid_->plane[across]);
  if (level < heights.low || level > heights.high) {
    water.fail(fmt::format("its level must lie within the rough surface's heights, from {:g} to {:g}", heights.low,
                           heights.high));
  }
  const Interval depth = face.side % 2 == 1 ? Interval{heights.low, level} : Interval{level, heights.high};
  if (depth.is_number()) return std::nullopt;
  const Interval x = across == 0 ? depth : face.along, y = across == 0 ? face.along : depth;
  PlanarShape section = rectangle_section({x.low, y.low}, {x.high, y.high});
  section.command = &water;
  const Node pole = mapping_of({{"delta", number_node(kWaterAt20Degrees.delta)},
                                {"tau", quantity_node(kWaterAt20Degrees.tau, Dimension::kTime)}});
  const Node keys = mapping_of({{"permittivity", number_node(kWaterLimit)}, {"debye", cfg::list_node({pole})}});
  add_entry(section.shape, "material", text_node(materials_->use_or_define("water", keys)));
  return section;
}

std::vector<PlanarShape> Ground::sections_of(const Command& box, PlanarShape straight) {
  straight.command = &box;
  add_entry(straight.shape, "material", text_node(material_of(box, straight)));
  std::map<int, RoughFace> rough_faces;
  for (const Command* surface : surfaces_[box.words[kBoxName]]) {
    if (const std::optional<Face> face = face_of(*surface, straight)) {
      rough_faces[face->side] = add_roughness(*surface, *face, straight);
    } else {
      leave_out_flat_face(*surface);
    }
  }
  std::vector<PlanarShape> sections;
  for (const Command* water : waters_[box.words[kBoxName]]) {
    const std::optional<Face> face = face_of(*water, straight);
    if (!face || !rough_faces.contains(face->side))
      water->fail("it needs an #add_surface_roughness on the same side of its box, whose hollows it fills");
    if (std::optional<PlanarShape> section = water_in(*water, rough_faces[face->side]))
      sections.push_back(std::move(*section));
  }
  sections.push_back(std::move(straight));
  return sections;
}

}  // namespace wavetile::gprmax
