// The radar survey of a gprMax model: its sources, receivers and snapshots, and how they move from trace to trace.
#pragma once

#include <cmath>

#include "io/gprmax/materials.h"
#include "io/gprmax/waveforms.h"

namespace wavetile::gprmax {

class Survey {
 public:
  Survey(Script& script, const ModelGrid& grid, Materials& materials, const ImportRequest& request, Imported& imported);

  Node sources = cfg::list_node(), monitors = cfg::mapping_node(), sweep = cfg::mapping_node();
  std::vector<Node> resistors;  // the shapes that stand for the voltage sources' resistances
  // A voltage source with so little resistance that its current depends much on the grid around its node.
  const Command* stiff_source = nullptr;
  // The ranges of x and y that the sources and receivers cover over all traces.
  std::array<Interval, 2> reach{{{HUGE_VAL, -HUGE_VAL}, {HUGE_VAL, -HUGE_VAL}}};
  // Whether the config copies gprMax's time step and node positions. A jump or a corner in a waveform rings at the
  // highest frequencies that the grid carries, in a way that depends on both, so copying them makes the traces agree.
  // They are not copied after a large jump: they would let the grid's shortest wave ring on, which a PML hardly
  // absorbs.
  [[nodiscard]] bool takes_gprmax_grid() const { return sharpest_ != nullptr && largest_jump_ < 0.05; }
  // Whether Ez must lie on gprMax's nodes, as it must for a resistor to load one node alone.
  [[nodiscard]] bool needs_gprmax_nodes() const { return takes_gprmax_grid() || !resistors.empty(); }

 private:
  [[nodiscard]] Point step_of(const Command* command) const;
  void place(Node& item, const std::string& key, Point first, Point step, const Command& command);
  void add_dipole(const Command& command, Waveforms& waveforms, Point step);
  void add_voltage_source(const Command& command, Waveforms& waveforms, Materials& materials);
  void add_current(const Command& command, std::size_t waveform_word, Waveforms& waveforms, Point step, double scale);
  void add_receiver(const Command& command, Point at, Point step, Node fields);
  [[nodiscard]] Node all_fields() const;
  [[nodiscard]] Node fields_of(const Command& receiver);
  void add_array(const Command& command, Point step);
  void add_snapshots(const Script& script);

  const ModelGrid* grid_;
  Index traces_;
  Imported* imported_;
  const Command* sharpest_ = nullptr;  // the source with the largest jump
  double largest_jump_ = -1;
};

}  // namespace wavetile::gprmax
