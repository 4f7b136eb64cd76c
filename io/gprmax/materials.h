// The materials of a gprMax model, converted to those of a config.
#pragma once

#include <map>

#include "io/gprmax/commands.h"
#include "io/gprmax/nodes.h"

namespace wavetile::gprmax {

class Materials {
 public:
  // Adds its notes to `imported`.
  Materials(const Script& script, Imported& imported);

  // Marks the material that a word of `command` names as used, and returns its name in the config.
  std::string use(const Command& command, std::size_t word);
  // The same for the material `name`, which a command implies. It has these keys unless the model defines it.
  std::string use_or_define(const std::string& name, const Node& keys);
  // Adds a material that no command can name, and returns its name in the config, which begins with `name`.
  std::string add(const std::string& name, Node keys);
  [[nodiscard]] double permeability(const Command& command, std::size_t word);
  [[nodiscard]] bool has_poles(const Command& command, std::size_t word);
  // The config's `materials`, with only the materials that were used.
  [[nodiscard]] Node to_node() const;

 private:
  struct Entry {
    std::string name;
    const Command* definition = nullptr;  // null for a built-in material
    Node keys;
    bool is_used = false;
  };

  void define(const Command& command);
  void add_poles(const Command& command, std::string_view kind);
  static std::string use(Entry& entry);
  Entry& named(const Command& command, std::size_t word);

  std::map<std::string, Entry> entries_;
  std::map<std::string, Node> added_;
};

}  // namespace wavetile::gprmax
