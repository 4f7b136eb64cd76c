// Assembles the config of an imported gprMax model from its converted parts.
#include "io/gprmax/import.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "io/gprmax/domain.h"
#include "solver/model/model.h"

namespace wavetile::gprmax {
namespace {

Node run_of(const ModelGrid& grid, const Survey& survey) {
  Node run = mapping_of({{"time", quantity_node(grid.window, Dimension::kTime)}});
  if (grid.stability < RunSpec{}.courant || survey.takes_gprmax_grid())
    add_entry(run, "courant", number_node(grid.stability));
  return run;
}

std::string axes_note(const ModelGrid& grid) {
  const char flat = letter_of(grid.flat), x = letter_of(grid.plane[0]), y = letter_of(grid.plane[1]);
  const char* sign = grid.flat == 1 ? "-" : "";
  return fmt::format("The model is flat in {}. Here x and y are its {} and {}, and {}.", flat, x, y,
                     grid.is_te ? fmt::format("Hz, Ex and Ey are its {}H{}, E{} and E{}", sign, flat, x, y)
                                : fmt::format("Ez, Hx and Hy are its E{1}, {0}H{2} and {0}H{3}", sign, flat, x, y));
}

// Control characters are replaced, so that a line break in the user's text cannot end the comment.
std::string comment_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' ' || letter == 0x7F; }, ' ');
  return "# " + text + "\n";
}

}  // namespace

Imported import_model(const std::string& text, const ImportRequest& request) {
  Imported imported{.config = {request.config, ""}};
  Script script(text, request, imported);
  const ModelGrid grid(script);
  Materials materials(script, imported);
  const std::vector<PlanarShape> sections = sections_of(script, grid, materials, imported);
  Node geometry = cfg::list_node();
  for (const PlanarShape& section : sections) geometry.children.push_back(section.shape);
  Survey survey(script, grid, materials, request, imported);
  std::ranges::copy(survey.resistors, std::back_inserter(geometry.children));

  Node root = mapping_of({{"polarization", text_node(grid.is_te ? "Hz" : "Ez")}});
  add_domain(root, script, grid, survey, sections, imported);
  add_entry(root, "materials", materials.to_node());
  add_entry(root, "geometry", std::move(geometry));
  add_entry(root, "sources", std::move(survey.sources));
  add_entry(root, "monitors", std::move(survey.monitors));
  add_entry(root, "run", run_of(grid, survey));
  add_entry(root, "sweep", std::move(survey.sweep));
  std::erase_if(root.children, [](const Node& part) { return part.text.empty() && part.children.empty(); });

  if (grid.flat != 2) imported.notes.insert(imported.notes.begin(), axes_note(grid));
  std::string& config = imported.config.text;
  if (const Command* title = script.find("title")) config = comment_line(title->text);
  config += comment_line(
      fmt::format("Imported from the gprMax model {}. Lengths are in metres.", request.model.filename().string()));
  for (const std::string& note : imported.notes) config += comment_line(note);
  config += cfg::emit_yaml(root);
  return imported;
}

}  // namespace wavetile::gprmax
