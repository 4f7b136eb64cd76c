// Estimates the error in an emitter's power that comes from where flat metal surfaces lie within their cells, in Hz.
//
// Take a surface along an axis, with the nearest z points a cells to one side of it and b = 1 - a to the other. For a
// wave exp(iκx) along it, the grid (metal_strips.h) raises the impedances of the two sides by the fractions (κ a h)²
// and (κ b h)². So the ratio of their permittivities is off by (κ h)² (a - b). That vanishes on a cell's face.
// Elsewhere a plasmon's resonance, where the two impedances all but cancel, magnifies it many times.
#pragma once

#include <string>
#include <vector>

#include "solver/grid/grid.h"

namespace wavetile {

class EmitterLayers {
 public:
  // It is empty unless a point current's power is wanted, and a flat metal surface lies straight across from it.
  EmitterLayers(const Model& model, const Grid& grid);

  [[nodiscard]] bool empty() const { return stacks_.empty(); }
  // Such as "the flat surfaces of gold near sources.0".
  [[nodiscard]] const std::string& text() const { return text_; }
  // The relative error at the worst frequency. Only the grid's steps are read.
  [[nodiscard]] double error_on(const Grid& grid) const;
  // The cell that keeps it under `error` wherever the surfaces lie.
  [[nodiscard]] double safe_cell(double error) const;

  struct Surface {
    double position = 0;  // along the axis that is normal to it
    double thinner = 0;   // the thickness of the thinner layer beside it
  };
  // The relative errors at one frequency, over the cell squared.
  struct Errors {
    double on_faces = 0;
    std::vector<double> by_surface;  // what each adds if |a - b| is 1
  };
  // The layers along one axis through the emitter.
  struct Stack {
    bool is_along_x = false;
    std::vector<Surface> surfaces;
    std::vector<Errors> errors;
  };

 private:
  std::vector<Stack> stacks_;
  std::string text_;
};

}  // namespace wavetile
