// The eigenproblem of a guide's modes at one frequency. For u(n) exp(iβs), the equations of strip.h give
//
//   c(n) (u(n+1) - u(n)) - c(n-1) (u(n) - u(n-1)) + (k₀ h)² ε(n) u(n) = λ m(n) u(n),
//
// with c the inverse coefficient along the line, m that across it, h the step along it, and λ = (k₀ h neff)². This is
// written A u = λ m u, where A is complex symmetric and tridiagonal. Past an open end the last material goes on for
// ever, and u falls by a factor ρ(λ) in each cell, so A depends on λ in its two corners.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "solver/modes/strip.h"
#include "solver/numerics/tridiagonal.h"

namespace wavetile {

struct Eigenpair {
  Complex value;
  std::vector<Complex> vector;
};

class CrossSection {
 public:
  // `cells` holds the section's cells and one more at each end. A ring is a section across a whole period, whose last
  // cell is the neighbour of its first.
  CrossSection(std::span<const StripCell> cells, double k0_step, bool is_ring);

  [[nodiscard]] Index size() const { return std::ssize(mass_); }
  [[nodiscard]] const std::vector<Complex>& mass() const { return mass_; }
  // A mode is guided if Re λ is above the real part of this, the λ of a wave in the cladding.
  [[nodiscard]] Complex cutoff() const { return cutoff_; }
  // No mode that the grid resolves has a larger Re λ.
  [[nodiscard]] Complex ceiling() const { return ceiling_; }

  // The inverse of A - `shift` × m, with ρ taken at λ = `ends_at`. The section must outlive it.
  [[nodiscard]] TridiagonalInverse inverse(Complex shift, Complex ends_at) const;

  // Whether A and m are real, A is tridiagonal, and no coefficient c or m is negative, as in a lossless dielectric
  // guide.
  [[nodiscard]] bool is_sturm_liouville() const;
  // For such a section, the number of modes whose λ is above `value`, which must not be under the cut-off.
  [[nodiscard]] Index count_above(double value) const;

  // Refines `guess` to the nearest exact guided mode, if there is one.
  [[nodiscard]] std::optional<Eigenpair> refined(Eigenpair guess) const;

  // A mode's tail past the first end (0) or the last (1). All is zero if that end is closed.
  struct Beyond {
    Complex decay;             // ρ
    Complex flux;              // Σ m |u|²
    Complex slope;             // c × the outward difference of u on the end's face, over u in the end's cell
    bool sets_cutoff = false;  // whether this end's cladding is the one that sets cutoff()
  };
  [[nodiscard]] std::array<Beyond, 2> beyond(const Eigenpair& mode) const;

  // c × the difference of u, as the mean over each cell's faces.
  [[nodiscard]] std::vector<Complex> slopes(const Eigenpair& mode) const;

 private:
  void add_open_ends(std::span<const StripCell> cells, double k0_step);

  struct OpenEnd {
    int end = 0;
    Index cell = 0;
    Complex inverse, bulk;  // `bulk` is the λ of a plane wave there

    [[nodiscard]] Complex decay(Complex value) const;
  };

  // m u, with the tail past each open end gathered in its last cell.
  [[nodiscard]] std::vector<Complex> weighted(const Eigenpair& mode) const;
  // Newton's step toward the λ at which uᵀ × (the equation) vanishes.
  [[nodiscard]] Complex correction(const Eigenpair& mode) const;

  std::vector<Complex> diagonal_, coupling_, mass_;  // coupling_[n] joins n to n + 1
  std::vector<Complex> links_;  // c on the face before each cell, and after the last; also toward `pec`
  Complex ring_coupling_;       // joins the last to the first
  std::vector<OpenEnd> open_ends_;
  Complex cutoff_, ceiling_;
};

}  // namespace wavetile
