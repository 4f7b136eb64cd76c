// Converts a gprMax model's fractal boxes, with their soils, rough surfaces and surface water.
#pragma once

#include <map>

#include "io/gprmax/materials.h"
#include "io/gprmax/model_grid.h"
#include "io/gprmax/planar_shape.h"

namespace wavetile::gprmax {

class Ground {
 public:
  // Checks that each soil is defined once, and that each surface names a box. Adds its notes to `imported`.
  Ground(const Script& script, const ModelGrid& grid, Materials& materials, Imported& imported);

  // The shapes of one #fractal_box, from the lowest to the uppermost. `straight` is its rectangle.
  std::vector<PlanarShape> sections_of(const Command& box, PlanarShape straight);

 private:
  // The face of a box that a command's first six words give.
  struct Face {
    int side = 0;      // in kSideNames
    double level = 0;  // its place across itself
    Interval along;
  };
  struct RoughFace {
    Face face;
    Interval heights;
  };

  [[nodiscard]] std::string material_of(const Command& box, const PlanarShape& straight);
  [[nodiscard]] Node seed_of(const Command& command, std::size_t word);
  [[nodiscard]] std::optional<Face> face_of(const Command& command, const PlanarShape& straight) const;
  void leave_out_flat_face(const Command& surface);
  RoughFace add_roughness(const Command& surface, const Face& face, PlanarShape& section);
  [[nodiscard]] std::optional<PlanarShape> water_in(const Command& water, const RoughFace& rough);

  const ModelGrid* grid_;
  Materials* materials_;
  Imported* imported_;
  std::map<std::string, const Command*> soils_;
  std::map<std::string, std::vector<const Command*>> surfaces_, waters_;  // by the name of their box
  int unseeded_ = 0;
};

}  // namespace wavetile::gprmax
