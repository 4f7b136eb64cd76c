// Converts dipoles and voltage sources to currents, receivers to probes, and their steps between traces to a sweep.
#include "io/gprmax/survey.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "io/gprmax/planar_shape.h"
#include "io/text/config_error.h"
#include "io/text/text.h"

namespace wavetile::gprmax {
namespace {

constexpr std::size_t kMostReceivers = 10'000;

// The snapshots of one area.
struct SnapshotGroup {
  Node place;
  std::vector<const Command*> snapshots;
};

// A snapshot monitor records at a fixed interval, whereas gprMax lists single times. This returns the mean gap between
// the times if each time is a multiple of it, so that one monitor can serve them all.
std::optional<double> shared_interval(const std::set<double>& times, double dt) {
  const double span = *times.rbegin() - *times.begin();
  const double gap = times.size() > 1 ? span / static_cast<double>(times.size() - 1) : *times.begin();
  const auto is_multiple = [&](double time) { return std::abs(std::remainder(time, gap)) <= 1.001 * dt; };
  return gap > 0 && std::ranges::all_of(times, is_multiple) ? std::optional(gap) : std::nullopt;
}

}  // namespace

Survey::Survey(Script& script, const ModelGrid& grid, Materials& materials, const ImportRequest& request,
               Imported& imported)
    : grid_(&grid), traces_(request.traces), imported_(&imported) {
  const Point source_step = step_of(script.find("src_steps"));
  const Point receiver_step = step_of(script.find("rx_steps"));
  Waveforms waveforms(script, grid, request, imported);
  for (const char* name : {"hertzian_dipole", "magnetic_dipole"}) {
    for (const Command* command : script.all(name)) add_dipole(*command, waveforms, source_step);
  }
  for (const Command* command : script.all("voltage_source")) {
    add_voltage_source(*command, waveforms, materials);
    if (traces_ > 1 && source_step != Point{})
      imported.notes.push_back(command->describe("it stays in place, since gprMax's #src_steps moves only dipoles"));
  }
  if (sharpest_ != nullptr) {
    imported.notes.push_back(sharpest_->describe(
        fmt::format("its waveform has a jump or a corner, which rings on any grid; {}",
                    takes_gprmax_grid()
                        ? "the config takes gprMax's own time step and points, so as to ring alike"
                        : "the traces will differ from gprMax's from then on, so let the waveform die away first")));
  }
  for (const Command* command : script.all("rx")) {
    if (command->words.size() < 3) command->require_words({3}, "x, y and z");
    add_receiver(*command, grid.in_plane(grid.node(*command, 0)), receiver_step, fields_of(*command));
  }
  for (const Command* command : script.all("rx_array")) add_array(*command, receiver_step);
  add_snapshots(script);
  if (traces_ > 1 && sweep.children.empty()) {
    throw ConfigError(
        fmt::format("{}: no #src_steps or #rx_steps moves anything, so all {} traces would be the same; "
                    "add them, or leave out -n",
                    request.model.string(), traces_));
  }
}

Node Survey::all_fields() const {
  return cfg::list_node({text_node(grid_->field_name(!grid_->is_te, grid_->flat)),
                         text_node(grid_->field_name(grid_->is_te, grid_->plane[0])),
                         text_node(grid_->field_name(grid_->is_te, grid_->plane[1]))});
}

Point Survey::step_of(const Command* command) const {
  if (command == nullptr) return {};
  command->require_words({3}, "a step along x, y and z");
  const Triple step = grid_->node(*command, 0);
  if (step[grid_->flat] != 0)
    command->fail(fmt::format("nothing can move along {} in this 2D model", letter_of(grid_->flat)));
  if (traces_ == 1)
    imported_->notes.push_back(command->describe("this is the first trace alone; import with -n for more"));
  return grid_->in_plane(step);
}

// Sets the `x` and `y` of a source or probe, whose path in the config is `key`, and sweeps those that change from trace
// to trace.
void Survey::place(Node& item, const std::string& key, Point first, Point step, const Command& command) {
  const auto moves = static_cast<double>(traces_ - 1);
  const Point last{first.x + moves * step.x, first.y + moves * step.y};
  if (!grid_->holds(first)) command.fail("it lies outside the domain");
  if (!grid_->holds(last))
    command.fail(fmt::format("its steps take it out of the domain within {} traces; lower -n", traces_));
  for (const int axis : {0, 1}) {
    const double from = axis == 0 ? first.x : first.y;
    const double to = grid_->snapped(2 * (axis == 0 ? last.x : last.y), grid_->plane[axis]) / 2;
    const std::string name(1, letter_of(axis));
    add_entry(item, name, number_node(from));
    reach[axis] = {std::min({reach[axis].low, from, to}), std::max({reach[axis].high, from, to})};
    if (traces_ == 1 || (axis == 0 ? step.x : step.y) == 0) continue;
    add_entry(sweep, fmt::format("{}.{}", key, name),
              mapping_of({{"from", number_node(from)}, {"to", number_node(to)}, {"count", number_node(moves + 1)}}));
  }
}

void Survey::add_dipole(const Command& command, Waveforms& waveforms, Point step) {
  command.require_words({5, 7}, "a polarisation, x, y, z, a waveform, and perhaps a start and a stop");
  add_current(command, 4, waveforms, step, 1);
}

// gprMax's voltage source is its Norton equivalent: a current V / R, and a conductivity on its edge that makes up the
// resistance R. Here that conductance lies in a small part of the edge's cell, so the cell keeps its own medium too.
void Survey::add_voltage_source(const Command& command, Waveforms& waveforms, Materials& materials) {
  constexpr double kShareOfSide = 0.02;
  // In ohms. The grid loads a node with 1 to 50, which a hard source's stand-in must be far under.
  constexpr double kHardResistance = 1e-3, kStiffResistance = 50;
  command.require_words({6, 8}, "a polarisation, x, y, z, a resistance, a waveform, and perhaps a start and a stop");
  if (grid_->is_te) command.fail("in a TE model a resistor cannot be put on one edge alone; use a #hertzian_dipole");
  const bool is_hard = command.not_negative(4, "the resistance") == 0;
  if (is_hard && command.words.size() == 8 && (command.number(6) > 0 || command.number(7) < grid_->window))
    command.fail("a hard source, with no resistance, cannot be switched on or off; remove its start and its stop");
  const double resistance = is_hard ? kHardResistance : command.number(4);
  if (resistance < kStiffResistance) stiff_source = &command;
  add_current(command, 5, waveforms, {}, 1 / resistance);

  const Point at = grid_->in_plane(grid_->node(command, 1));
  const Point half{kShareOfSide / 2 * grid_->plane_cell().x, kShareOfSide / 2 * grid_->plane_cell().y};
  const double conductivity = grid_->thickness() / (resistance * 4 * half.x * half.y);
  Node resistor = rectangle_section({at.x - half.x, at.y - half.y}, {at.x + half.x, at.y + half.y}).shape;
  const Node keys = mapping_of({{"conductivity", number_node(conductivity)}, {"lumped", text_node("true")}});
  add_entry(resistor, "material", text_node(materials.add("resistor", keys)));
  if (resistors.empty()) {
    imported_->notes.push_back(command.describe(
        "it becomes a current and a resistor at one node; as in gprMax, its inductance depends on the cell size"));
  }
  resistors.push_back(std::move(resistor));
}

// A gprMax dipole is a moment in one cell, located where its field component lies in that cell. The moment of a
// Hertzian dipole is its current times the cell's length, so one along the flat axis is a line current. `scale`
// multiplies the waveform.
void Survey::add_current(const Command& command, std::size_t waveform_word, Waveforms& waveforms, Point step,
                         double scale) {
  const int axis = command.axis(0);
  const bool is_electric = command.name != "magnetic_dipole";
  if (!grid_->has_field(is_electric, axis)) {
    command.fail(fmt::format("in this 2D model it must point {} {}", axis == grid_->flat ? "across" : "along",
                             letter_of(grid_->flat)));
  }
  const bool is_timed = command.words.size() > waveform_word + 1;
  const double start = is_timed ? command.not_negative(waveform_word + 1, "the start") : 0;
  const double stop = is_timed ? command.number(waveform_word + 2) : grid_->window;
  if (!(stop > start)) command.fail("it must stop after it starts");
  ScaledWaveform scaled = waveforms.waveform_of(command, waveform_word, {start, stop, is_electric ? 0.5 : 0});
  if (scaled.jump > largest_jump_) {
    largest_jump_ = *scaled.jump;
    sharpest_ = &command;
  }

  Triple at = grid_->node(command, 1);
  Node source = mapping_of({{"type", text_node("current")}});
  for (const int along : grid_->plane) {
    if ((along == axis) == is_electric) at[along] += grid_->cell[along] / 2;
  }
  // If y is the flat axis, the config's axes are gprMax's (x, z, y). That is a mirror image, which reverses H.
  const double moment = is_electric ? grid_->cell[axis] : grid_->flat == 1 ? -1 : 1;
  scaled.amplitude *= scale * moment / grid_->cell[grid_->flat];
  if (axis != grid_->flat) add_entry(source, "component", text_node(grid_->field_name(is_electric, axis)));
  place(source, fmt::format("sources.{}", sources.children.size()), grid_->in_plane(at), step, command);
  if (scaled.amplitude != 1) add_entry(source, "amplitude", number_node(scaled.amplitude));
  if (start != 0) add_entry(source, "delay", quantity_node(start, Dimension::kTime));
  add_entry(source, "waveform", scaled.waveform);
  sources.children.push_back(std::move(source));
}

void Survey::add_receiver(const Command& command, Point at, Point step, Node fields) {
  if (monitors.children.size() == kMostReceivers) {
    command.fail(fmt::format("the model has more than the limit of {} receivers", kMostReceivers));
  }
  const std::string name = fmt::format("rx{}", monitors.children.size() + 1);
  Node probe = mapping_of({{"type", text_node("probe")}});
  if (grid_->is_te) at = {at.x + grid_->plane_cell().x / 2, at.y + grid_->plane_cell().y / 2};  // where Hz is
  place(probe, "monitors." + name, at, step, command);
  add_entry(probe, "fields", std::move(fields));
  add_entry(monitors, name, std::move(probe));
}

Node Survey::fields_of(const Command& receiver) {
  if (receiver.words.size() > 3) {
    imported_->notes.push_back(
        receiver.describe(fmt::format("{} is rx{}", in_quotes(receiver.words[3]), monitors.children.size() + 1)));
  }
  std::set<std::string> wanted;
  for (std::size_t word = 4; word < receiver.words.size(); ++word) {
    const std::string output = lower_case(receiver.words[word]);
    const int axis = output.size() == 2 ? output[1] - 'x' : -1;
    if (axis < 0 || axis > 2 || (output[0] != 'e' && output[0] != 'h')) {
      receiver.fail(fmt::format("the output {} cannot be carried over; choose from Ex, Ey, Ez, Hx, Hy and Hz",
                                in_quotes(receiver.words[word])));
    }
    if (grid_->has_field(output[0] == 'e', axis)) {
      wanted.insert(grid_->field_name(output[0] == 'e', axis));
    } else {
      imported_->notes.push_back(
          receiver.describe(receiver.words[word] + " is left out, since it is zero in this 2D model"));
    }
  }
  Node fields = all_fields();
  if (!wanted.empty()) std::erase_if(fields.children, [&](const Node& field) { return !wanted.contains(field.text); });
  return fields;
}

void Survey::add_array(const Command& command, Point step) {
  command.require_words({9}, "two corners and three steps");
  const Point low = grid_->in_plane(grid_->node(command, 0, ModelGrid::Role::kLower));
  const Point high = grid_->in_plane(grid_->node(command, 3, ModelGrid::Role::kUpper));
  Point gap = grid_->in_plane(grid_->node(command, 6));
  if (low.x > high.x || low.y > high.y || gap.x < 0 || gap.y < 0) {
    command.fail("its lower corner must come first, and its steps must be 0 or more");
  }
  // gprMax takes a step of 0 as one cell.
  gap = {std::max(gap.x, grid_->cell[grid_->plane[0]]), std::max(gap.y, grid_->cell[grid_->plane[1]])};
  for (int i = 0; i <= (high.x - low.x) / gap.x + 1e-6; ++i) {
    for (int j = 0; j <= (high.y - low.y) / gap.y + 1e-6; ++j) {
      add_receiver(command, {low.x + i * gap.x, low.y + j * gap.y}, step, all_fields());
    }
  }
}

void Survey::add_snapshots(const Script& script) {
  std::map<std::string, SnapshotGroup> groups;
  for (const Command* command : script.all("snapshot")) {
    command->require_words({11}, "two corners, three steps, a time and a name");
    const Point low = grid_->in_plane(grid_->node(*command, 0, ModelGrid::Role::kLower));
    const Point high = grid_->in_plane(grid_->node(*command, 3, ModelGrid::Role::kUpper));
    if (low.x >= high.x || low.y >= high.y) command->fail("it needs an area, with its lower corner first");
    const double time = grid_->time(*command, 9);
    if (time < 0 || time > grid_->window + grid_->dt) command->fail("its time lies outside the #time_window");
    const Node area =
        mapping_of({{"type", text_node("snapshot")}, {"x", pair_node(low.x, high.x)}, {"y", pair_node(low.y, high.y)}});
    groups.try_emplace(cfg::emit_yaml_line(area), SnapshotGroup{area, {}}).first->second.snapshots.push_back(command);
  }
  std::set<std::string> names{"grid"};
  for (const Node& probe : monitors.children) names.insert(probe.key);
  const auto add = [&](const Command& command, Node snapshot, double every) {
    std::string name = plain_name(command.words[10]);
    if (names.contains(lower_case(name))) name += fmt::format("_{}", names.size());
    names.insert(lower_case(name));
    add_entry(snapshot, "fields", all_fields());
    add_entry(snapshot, "every", quantity_node(every > 0 ? every : grid_->window, Dimension::kTime));
    add_entry(monitors, name, std::move(snapshot));
  };
  for (const auto& [key, group] : groups) {
    std::set<double> times;
    for (const Command* command : group.snapshots) times.insert(grid_->time(*command, 9));
    if (const std::optional<double> every = shared_interval(times, grid_->dt)) {
      add(*group.snapshots[0], group.place, *every);
      continue;
    }
    for (const Command* command : group.snapshots) add(*command, group.place, grid_->time(*command, 9));
  }
}

}  // namespace wavetile::gprmax
