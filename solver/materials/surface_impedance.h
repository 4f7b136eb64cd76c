// The surface impedance Zs of conductors that the fields do not enter, written as the complex depth d = Zs / (-iω μ₀).
// The surface acts as pec behind a layer that holds the magnetic flux μ₀ d H, so d adds to a permeability.
// For a good conductor with the skin depth δ, d = μ δ (1 + i) / 2, which falls as 1 / √ω. It is fitted by a sum of
// first-order poles, as in Oh and Schutt-Aine, "An efficient implementation of surface impedance boundary conditions
// for the finite-difference time-domain method" (1995).
#pragma once

#include <map>
#include <span>
#include <vector>

#include "solver/materials/pole_basis.h"

namespace wavetile {

class SurfaceImpedance {
 public:
  // A straight piece of surface. `point` and `inward` are as for depth_behind().
  struct Wall {
    Point point, inward;
    double length = 0;
  };

  // The first four arguments must outlive it. Its poles are chosen to fit `other_depths` too.
  SurfaceImpedance(const Model& model, const Grid& grid, const Drawing& drawing, const MaterialTable& table,
                   std::vector<std::vector<Complex>> other_depths = {});

  // The poles, as materials that the shares of a depth refer to. They are numbered after the model's materials.
  [[nodiscard]] const std::vector<Material>& terms() const { return basis_.terms(); }

  // The depth, in metres, of what lies behind a point of a surface: a thick conductor, a sheet, or a plating. It is
  // zero for pec. The point is in cells, and `inward` is the unit normal in space.
  [[nodiscard]] ScalarMedium depth_behind(Point point, Point inward) const;
  // In metres, at the middle of the band: the distance from an outer corner of this surface within which the current
  // stops growing. Zero for pec.
  [[nodiscard]] double stopping_distance(Point point, Point inward) const;
  // For each conductor behind some walls that carry the same current, its share of their loss at each frequency. A
  // plating shares the loss with what lies under it.
  [[nodiscard]] std::map<int, std::vector<double>> loss_shares(std::span<const Wall> walls,
                                                               std::span<const double> frequencies) const;
  // Fits any passive depth, given at fit_frequencies(), with the same poles.
  [[nodiscard]] ScalarMedium fitted(std::vector<Complex> depths) const;

 private:
  // One layer behind a surface.
  struct Stratum {
    int material = 0;
    double thickness = 0;  // in metres; may be infinite
  };

  [[nodiscard]] std::vector<Stratum> strata_behind(Point point, Point inward) const;
  [[nodiscard]] Complex depth_of(std::span<const Stratum> strata, double frequency) const;
  [[nodiscard]] std::vector<double> losses_of(std::span<const Stratum> strata, double frequency) const;
  [[nodiscard]] std::vector<Complex> depths_of(std::span<const Stratum> strata) const;
  void choose_basis(const std::vector<std::vector<Complex>>& depths);

  const Model& model_;
  const Grid& grid_;
  const Drawing& drawing_;
  const MaterialTable& table_;
  std::vector<double> frequencies_;
  PoleBasis basis_;
  // For each material that has a skin: the thickness at which it hides what lies behind it, and its depth when it is
  // that thick.
  std::vector<double> hiding_thicknesses_;
  std::vector<ScalarMedium> thick_depths_;
  double most_hiding_thickness_ = 0;
};

}  // namespace wavetile
