// Converts #material and the #add_dispersion commands.
#include "io/gprmax/materials.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "io/text/text.h"
#include "solver/model/constants.h"

namespace wavetile::gprmax {
namespace {

// A config gives dampings in Hz. gprMax gives a Drude pole's as the rate 1/τ, which is divided by 2π, and a Lorentz
// pole's as the δ of an envelope exp(-δt), which is divided by π.
Node pole_node(const Command& command, std::size_t word, std::string_view kind) {
  const auto frequency = [](double hertz) { return quantity_node(hertz, Dimension::kFrequency); };
  if (kind == "drude") {
    return mapping_of({{"plasma", frequency(command.positive(word, "a pole's frequency"))},
                       {"damping", frequency(command.not_negative(word + 1, "a pole's damping") / kTwoPi)}});
  }
  const Node delta = number_node(command.not_negative(word, "a pole's step in permittivity"));
  if (kind == "debye") {
    return mapping_of(
        {{"delta", delta}, {"tau", quantity_node(command.positive(word + 1, "a relaxation time"), Dimension::kTime)}});
  }
  return mapping_of({{"delta", delta},
                     {"resonance", frequency(command.positive(word + 1, "a pole's frequency"))},
                     {"damping", frequency(command.not_negative(word + 2, "a pole's damping") / kPi)}});
}

}  // namespace

Materials::Materials(const Script& script, Imported& imported)
    : entries_{{"pec", {.name = "pec"}}, {"free_space", {.name = "vacuum"}}} {
  for (const Command* command : script.all("material")) define(*command);
  for (const std::string kind : {"debye", "drude", "lorentz"}) {
    for (const Command* command : script.all("add_dispersion_" + kind)) add_poles(*command, kind);
  }
  for (const Command* command : script.all("add_dispersion_drude")) {
    imported.notes.push_back(command->describe(
        "these poles have the response that gprMax's manual states; its code departs from that, and its traces may "
        "differ greatly"));
  }
}

void Materials::define(const Command& command) {
  command.require_words({5}, "permittivity, conductivity, permeability, magnetic loss and a name");
  const std::string& name = command.words[4];
  if (entries_.contains(name)) command.fail(fmt::format("there is a material {} already; rename one", in_quotes(name)));
  if (equal_ignoring_case(command.words[1], "inf")) {
    entries_[name] = {.name = "pec"};
    return;
  }
  const bool is_reserved = equal_ignoring_case(name, "vacuum") || equal_ignoring_case(name, "pec");
  Entry entry{is_reserved ? name + " (own)" : name, &command,
              mapping_of({{"permittivity", number_node(command.positive(0, "the permittivity"))}})};
  if (command.not_negative(1, "the conductivity") > 0)
    add_entry(entry.keys, "conductivity", number_node(command.number(1)));
  if (command.positive(2, "the permeability") != 1)
    add_entry(entry.keys, "permeability", number_node(command.number(2)));
  entries_[name] = std::move(entry);
}

void Materials::add_poles(const Command& command, std::string_view kind) {
  constexpr double kMostPoles = 100;
  const std::size_t each = kind == "lorentz" ? 3 : 2;
  const double count = command.words.empty() ? 0 : command.whole(0).value_or(0);
  const std::size_t end = 1 + each * static_cast<std::size_t>(std::min(count, kMostPoles));
  if (count < 1 || count > kMostPoles || command.words.size() <= end) {
    command.fail(
        fmt::format("expected the number of poles (1 to {}), {} values for each, and a material", kMostPoles, each));
  }
  Node poles = cfg::list_node();
  for (std::size_t word = 1; word < end; word += each) poles.children.push_back(pole_node(command, word, kind));
  for (std::size_t word = end; word < command.words.size(); ++word) {
    Entry& entry = named(command, word);
    if (entry.definition == nullptr)
      command.fail(in_quotes(command.words[word]) + " cannot have poles; define a #material");
    if (std::ranges::count(entry.keys.children, kind, &Node::key) > 0) {
      command.fail(in_quotes(command.words[word]) + " has such poles already; give them all in one command");
    }
    add_entry(entry.keys, kind, poles);
  }
}

Materials::Entry& Materials::named(const Command& command, std::size_t word) {
  const std::string& name = command.words[word];
  if (const auto exact = entries_.find(name); exact != entries_.end()) return exact->second;
  std::vector<std::string> names;
  std::vector<std::string> similar;
  for (const auto& [other, entry] : entries_) {
    names.push_back(other);
    if (equal_ignoring_case(other, name)) similar.push_back(other);
  }
  if (similar.size() != 1) command.fail(fmt::format("no material {}; {}", in_quotes(name), suggestion(name, names)));
  return entries_[similar[0]];
}

std::string Materials::use(const Command& command, std::size_t word) { return use(named(command, word)); }

std::string Materials::use_or_define(const std::string& name, const Node& keys) {
  if (entries_.contains(name)) return use(entries_[name]);
  added_.try_emplace(name + " (gprMax)", keys);
  return name + " (gprMax)";
}

// gprMax's names have no spaces, so a name with one is free.
std::string Materials::add(const std::string& name, Node keys) {
  std::string own_name = plain_name(name);
  const bool is_reserved = std::ranges::count(split("vacuum air pec", ' '), lower_case(own_name)) > 0;
  if (is_reserved || entries_.contains(own_name) || added_.contains(own_name))
    own_name += fmt::format(" {}", added_.size() + 1);
  added_[own_name] = std::move(keys);
  return own_name;
}

std::string Materials::use(Entry& entry) {
  if (entry.definition != nullptr && entry.definition->number(3) != 0) {
    entry.definition->fail("magnetic loss cannot be carried over; set the fourth value to 0");
  }
  entry.is_used = entry.definition != nullptr;
  return entry.name;
}

double Materials::permeability(const Command& command, std::size_t word) {
  const Command* definition = named(command, word).definition;
  if (definition == nullptr) return 1;
  if (definition->number(3) != 0) use(command, word);  // throws, because of the magnetic loss
  return definition->number(2);
}

bool Materials::has_poles(const Command& command, std::size_t word) {
  return std::ranges::count(named(command, word).keys.children, Node::Kind::kList, &Node::kind) > 0;
}

Node Materials::to_node() const {
  Node mapping = cfg::mapping_node();
  for (const auto& [name, entry] : entries_) {
    if (entry.is_used) add_entry(mapping, entry.name, entry.keys);
  }
  for (const auto& [name, keys] : added_) add_entry(mapping, name, keys);
  return mapping;
}

}  // namespace wavetile::gprmax
