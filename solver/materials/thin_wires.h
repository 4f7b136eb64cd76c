// The subcell model of wires that are too thin for the cells to outline. wire_finding.h finds them, and wire_stamps.h
// spreads each over the z points and links around it. This class adds their dependence on frequency, and applies them
// to blocks. For Ez it follows the in-cell inductance of Holland and Simpson (IEEE Trans. Electromagn. Compat. 23, 88,
// 1981).
#pragma once

#include <vector>

#include "solver/materials/conformal_pec.h"
#include "solver/materials/surface_impedance.h"
#include "solver/materials/wire_stamps.h"

namespace wavetile {

// For Hz: the depths that SurfaceImpedance must be able to fit for these wires.
std::vector<std::vector<Complex>> wire_depths(const Model& model, const Grid& grid, std::span<const Wire> wires);

class ThinWires {
 public:
  // The grid must outlive it.
  ThinWires(const Model& model, const Grid& grid, const Drawing& drawing, const SurfaceImpedance& impedance,
            std::span<const Wire> wires);

  // The poles that the wires need beyond those of the surface impedance, after which they are numbered.
  [[nodiscard]] const std::vector<Material>& terms() const { return terms_; }

  // Whether any wire changes a z point among these cells.
  [[nodiscard]] bool reach(const Rect& cells) const;
  // Lowers the scales of the links around each wire. `cells` are those that `scales` covers.
  void weaken_links(PecScales& scales, const Rect& cells) const;
  // Adds the wires to the z points. Call it before keep_time_step().
  void add_to_z(MediumBlock& block) const;

  // What one wire adds to the ε or μ of a z point.
  struct Addition {
    int material = 0;  // of the wire
    ScalarMedium medium;
  };
  [[nodiscard]] std::vector<Addition> additions_at(Index i, Index j) const;

 private:
  // A wire's weight on one z point or link, whose index is wrapped into the first period.
  struct Change {
    Index j = 0, i = 0;
    float weight = 0;
    int response = 0;  // in responses_, for a z point
    int material = 0;
  };
  class Responses;

  template <class Visit>
  void for_each_in(const std::vector<Change>& changes, const Rect& cells, Visit visit) const;
  void keep_terms_in_use(std::vector<Material> terms, int first_material);

  const Grid& grid_;
  // These are sorted by row, then by column.
  std::vector<Change> points_;
  std::array<std::vector<Change>, 2> links_;
  std::vector<ScalarMedium> responses_;  // what a whole wire adds to the z field's ε or μ in one cell
  std::vector<Material> terms_;
};

}  // namespace wavetile
