// The guided modes of the materials along a line, from the grid's own difference equations.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "solver/interpolation/interpolation.h"
#include "solver/modes/cross_section.h"

namespace wavetile {

// A mode that travels along the solver's direction as exp(i × wavenumber × distance). Both fields are
// given at one place and one time, in SI units, at each of the solver's positions. It carries 1 W/m,
// ½ |Re Σ z conj(tangent)| × step, counting its tails past the line; z is real and positive at its peak.
//
// The mode that travels the other way has the same z and the opposite tangent. Different modes are
// orthogonal without conjugation, lossy ones too: Σ z tangent′ = 0.
struct Mode {
  // The part of the mode past one end of the line. All is zero if that end is closed.
  struct Tail {
    double share = 0;    // of the mode's power
    Complex decay;       // of z from one cell to the next
    Complex admittance;  // V outward on the end's face, over z in the end's cell
    bool sets_cutoff = false;
  };

  Complex neff;
  Complex wavenumber;  // rad/m, with the grid's dispersion along the guide
  std::vector<Complex> z;
  std::vector<Complex> tangent;   // the component Line::tangent()
  std::vector<Complex> sideways;  // V along the line, in the terms of strip.h
  std::array<Tail, 2> tails;      // at the low end and the high one
  Index peak = 0;                 // in z; the first of several equal peaks
  double share_on_line = 1;       // of its power
};

// Past each end of the line, the material there goes on for ever, unless a wall or `pec` closes it.
class ModeSolver {
 public:
  // `direction` crosses `line`. The scene must outlive it. It is quick; errors name `key`.
  ModeSolver(const Scene& scene, const Line& line, Direction direction, const std::string& key);

  // The range [first, end) of the cells along a line. It reaches up to two cells past each end.
  static std::array<Index, 2> cells_of(const Grid& grid, const Line& line);

  // The first of the cells that hold the guide, and the centres of all of them.
  [[nodiscard]] Index first_cell() const { return extent_.first; }
  [[nodiscard]] std::vector<double> positions() const;

  // The first `count` guided modes by falling effective index, or as many as there are.
  [[nodiscard]] std::vector<Mode> modes(double frequency, int count) const;

  // What a mode of a nearby frequency becomes at this one, if it is still guided. Much quicker than modes().
  [[nodiscard]] std::optional<Mode> followed(const Mode& mode, double frequency) const;

 private:
  struct Extent {
    Index level = 0, first = 0, end = 0;
    bool is_ring = false;
  };

  static Extent extent_of(const Scene& scene, const Line& line, const std::string& key);
  [[nodiscard]] CrossSection section_at(double frequency) const;
  [[nodiscard]] Complex tangent_factor(Complex neff) const;
  [[nodiscard]] Mode mode_of(const CrossSection& section, const Eigenpair& pair, double frequency) const;

  const Model& model_;
  const Grid& grid_;
  Line line_;
  int sign_;
  Extent extent_;
  Strip strip_;
};

}  // namespace wavetile
