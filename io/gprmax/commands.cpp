// Splits a gprMax model into commands, follows its includes, and refuses the commands that cannot be converted.
#include "io/gprmax/commands.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <sstream>

#include "io/text/config_error.h"
#include "io/text/quantity.h"
#include "io/text/text.h"

namespace wavetile::gprmax {
namespace {

constexpr std::size_t kMostMegabytes = 16;
constexpr std::size_t kMostCommands = 50'000;
constexpr std::size_t kMostFiles = 1000;
constexpr std::size_t kMostIncludeDepth = 16;

enum class Handling : std::uint8_t { kConverted, kIgnored, kRefused };

// Commands that are handled alike. `names` is separated by spaces, and `reason` is for those that are not converted.
struct CommandGroup {
  std::string_view names;
  Handling handling = Handling::kConverted;
  std::string_view reason;
};

constexpr std::array kCommandGroups{
    CommandGroup{
        "title domain domain_mode dx_dy_dz time_window time_step_stability_factor pml_cells include_file material "
        "add_dispersion_debye add_dispersion_drude add_dispersion_lorentz box cylinder cylindrical_sector "
        "triangle sphere plate edge waveform excitation_file hertzian_dipole magnetic_dipole rx rx_array "
        "voltage_source src_steps rx_steps snapshot soil_peplinski fractal_box add_surface_roughness "
        "add_surface_water"},
    CommandGroup{"messages num_threads omp_threads output_dir", Handling::kIgnored,
                 "left out, since `wavetile run` has options for threads and output"},
    CommandGroup{"geometry_view geometry_objects_write", Handling::kIgnored,
                 "left out, since every result has its geometry in /grid"},
    CommandGroup{"pml_cfs pml_formulation", Handling::kIgnored, "left out, since wavetile grades its own PML"},
    CommandGroup{"python end_python", Handling::kRefused,
                 "embedded Python is never run; have gprMax expand it with --write-processed, and import that file"},
    CommandGroup{"add_grass", Handling::kRefused,
                 "in 2D each blade would be an endless wall, which scatters far more than grass; remove it"},
    CommandGroup{"material_range material_list", Handling::kRefused,
                 "only a #soil_peplinski can be random; use one, or draw the medium as a map in the config"},
    CommandGroup{"transmission_line", Handling::kRefused,
                 "wavetile has no transmission lines; drive the model with a #voltage_source of the same resistance"},
    CommandGroup{"geometry_objects_read xdmf_geometry_file cone ellipsoid", Handling::kRefused,
                 "this geometry cannot be carried over; remove it, and draw it in the config"},
};

const CommandGroup* group_of(const std::string& name) {
  for (const CommandGroup& group : kCommandGroups) {
    if (std::ranges::count(split(group.names, ' '), name) > 0) return &group;
  }
  return nullptr;
}

std::vector<std::string> command_names() {
  std::vector<std::string> names;
  for (const CommandGroup& group : kCommandGroups) std::ranges::move(words_of(group.names), std::back_inserter(names));
  return names;
}

std::filesystem::path identity_of(const std::filesystem::path& file) {
  std::error_code fault;
  const std::filesystem::path path = std::filesystem::weakly_canonical(file, fault);
  return fault ? file : path;
}

}  // namespace

std::string read_from_disk(const std::filesystem::path& file) { return read_text_file(file, kMostMegabytes); }

std::vector<std::string> words_of(std::string_view text) {
  std::istringstream stream{std::string(text)};
  std::vector<std::string> words;
  for (std::string word; stream >> word;) words.push_back(word);
  return words;
}

std::string Command::describe(std::string_view message) const {
  const std::string shown = in_quotes(name);
  return fmt::format("{}:{}: #{}: {}", file.string(), line, shown.substr(1, shown.size() - 2), message);
}

void Command::fail(std::string_view message) const { throw ConfigError(describe(message)); }

void Command::require_words(std::initializer_list<std::size_t> counts, std::string_view usage) const {
  if (std::ranges::count(counts, words.size()) == 0)
    fail(fmt::format("expected {}, but found {} values", usage, words.size()));
}

double Command::number(std::size_t word) const {
  const std::optional<double> value = parse_decimal(words[word]);
  if (!value) {
    fail(fmt::format("{} is not a number; write it in SI with no unit, and decimals with a point",
                     in_quotes(words[word])));
  }
  if (*value != 0 && (std::abs(*value) < 1e-30 || std::abs(*value) > 1e30)) {
    fail(fmt::format("{} is outside the limits of 1e-30 to 1e30", in_quotes(words[word])));
  }
  return *value;
}

double Command::positive(std::size_t word, std::string_view what) const {
  if (!(number(word) > 0)) fail(fmt::format("{} must be above 0, not {}", what, number(word)));
  return number(word);
}

double Command::not_negative(std::size_t word, std::string_view what) const {
  if (number(word) < 0) fail(fmt::format("{} must be 0 or more, not {}", what, number(word)));
  return number(word);
}

int Command::infinite_sign(std::size_t word) const {
  const std::string spelling = lower_case(words[word]);
  return spelling == "-inf" ? -1 : static_cast<int>(spelling == "inf" || spelling == "+inf");
}

std::optional<double> Command::whole(std::size_t word) const {
  if (words[word].find_first_not_of("+0123456789") != std::string::npos) return std::nullopt;
  return number(word);
}

int Command::axis(std::size_t word) const {
  const std::string letter = lower_case(words[word]);
  if (letter != "x" && letter != "y" && letter != "z") fail("expected x, y or z, but found " + in_quotes(letter));
  return letter[0] - 'x';
}

Script::Script(const std::string& text, const ImportRequest& request, Imported& imported)
    : request_(&request), imported_(&imported), bytes_read_(text.size()) {
  imported.inputs.push_back(request.model);
  add_file({request.model, text});
}

// As in gprMax, a command has its # in the first column, and every other line is a comment.
void Script::add_file(const ImportedFile& file) {
  if (file.text.find('\0') != std::string::npos) {
    throw ConfigError(file.path.string() + ": this is not plain text; save the model as UTF-8");
  }
  open_files_.push_back(identity_of(file.path));
  int number = 0;
  for (const std::string_view line : split(file.text, file.text.find('\n') == std::string::npos ? '\r' : '\n')) {
    ++number;
    const std::string_view content = trim(line);
    if (!content.starts_with('#') || content.starts_with("##")) continue;
    const std::size_t colon = std::min(content.find(':'), content.size());
    const std::string_view name = content.substr(1, colon - 1);
    const std::string_view values = trim(content.substr(std::min(colon + 1, content.size())));
    Command command{lower_case(trim(name)), std::string(values), words_of(values), file.path, number};
    if (line.starts_with('#') && !name.empty() && name[0] != ' ' && name[0] != '\t') {
      if (colon == content.size()) command.fail("a command needs a colon after its name; a comment starts with ##");
      add(std::move(command));
    } else if (colon < content.size() && group_of(command.name) != nullptr) {
      imported_->notes.push_back(command.describe("taken as a comment, since a space stands before its # or its name"));
    }
    if (commands_.size() + imported_->notes.size() > kMostCommands) {
      throw ConfigError(fmt::format("{}:{}: the model has more than the limit of {} commands", file.path.string(),
                                    number, kMostCommands));
    }
  }
  open_files_.pop_back();
}

void Script::add(Command command) {
  const CommandGroup* group = group_of(command.name);
  if (group == nullptr) command.fail("unknown command; " + suggestion(command.name, command_names()));
  if (group->handling == Handling::kRefused) command.fail(group->reason);
  if (group->handling == Handling::kIgnored) {
    imported_->notes.push_back(command.describe(group->reason));
  } else if (command.name == "include_file") {
    include(command);
  } else {
    commands_.push_back(std::move(command));
  }
}

void Script::include(const Command& command) {
  const ImportedFile file = read(command, command.text);
  if (std::ranges::count(open_files_, identity_of(file.path)) > 0) {
    command.fail(in_quotes(command.text) + " includes itself; remove this line");
  }
  if (open_files_.size() > kMostIncludeDepth) {
    command.fail(fmt::format("includes nest deeper than the limit of {}", kMostIncludeDepth));
  }
  add_file(file);
}

// gprMax looks for a file beside the main model, even when an included file names it. Users expect it to be found
// beside the included file too, so that folder is tried second.
ImportedFile Script::read(const Command& command, const std::string& name) {
  if (name.empty()) command.fail("expected a file's name");
  if (imported_->inputs.size() > kMostFiles)
    command.fail(fmt::format("the model reads more than the limit of {} files", kMostFiles));
  ImportedFile file{request_->model.parent_path() / name, ""};
  if (std::error_code ignored; !std::filesystem::exists(file.path, ignored))
    file.path = command.file.parent_path() / name;
  try {
    file.text = request_->read(file.path);
  } catch (const TextError& error) {
    command.fail(error.what());
  }
  bytes_read_ += file.text.size();
  if (bytes_read_ > kMostMegabytes << 20) {
    command.fail(fmt::format("the model's files come to more than the limit of {} MB", kMostMegabytes));
  }
  imported_->inputs.push_back(file.path);
  return file;
}

std::vector<const Command*> Script::all(std::string_view name) const {
  std::vector<const Command*> found;
  for (const Command& command : commands_) {
    if (command.name == name) found.push_back(&command);
  }
  return found;
}

const Command* Script::find(std::string_view name) const {
  const std::vector<const Command*> found = all(name);
  if (found.size() > 1) {
    found[1]->fail(fmt::format("already given at {}:{}; keep one of the two", found[0]->file.string(), found[0]->line));
  }
  return found.empty() ? nullptr : found[0];
}

const Command& Script::require(std::string_view name) const {
  const Command* command = find(name);
  if (command == nullptr) {
    throw ConfigError(fmt::format("{}: there is no line that starts with #{}:, which every gprMax model needs",
                                  request_->model.string(), name));
  }
  return *command;
}

}  // namespace wavetile::gprmax
