// The layered background of a plane wave's box, such as the ground, a substrate, or a wall that the wave meets. What
// the layers reflect and transmit counts as part of the incident wave. u and V are the fields of modes/strip.h.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "solver/modes/strip.h"
#include "solver/sources/waves/tfsf_source.h"

namespace wavetile {

class LayerStack {
 public:
  // The layers that are stacked along y if `is_along_y`, or else along x, for a wave that travels along `heading`. It
  // is empty if there is no surface between such layers, or if a row of `box` differs between the two edges of the
  // domain.
  static std::optional<LayerStack> find(const Scene& scene, bool is_along_y, const Rect& box, Point heading,
                                        double frequency);

  [[nodiscard]] bool is_along_y() const { return is_along_y_; }
  [[nodiscard]] bool has_row(Index n) const { return first_ <= n && n < end_; }
  // A "row" is one cell of the stack, along its axis. This gives its material at the frequency that was passed to
  // find().
  [[nodiscard]] StripCell row(Index n) const { return reference_[n - first_]; }
  // The position of the first surface that the wave meets, and the material that the wave starts in.
  [[nodiscard]] double surface() const { return surface_; }
  [[nodiscard]] int start_material() const { return start_material_; }
  // About how long a pulse takes to cross the layers once.
  [[nodiscard]] double crossing_time() const;

  // The fields at each face of the box, for an incident wave that would be 1 V/m at `origin` if there were no layers.
  [[nodiscard]] std::function<IncidentField(const TfsfFace&)> fields(double frequency, Point origin) const;

 private:
  LayerStack(const Scene& scene, bool is_along_y, const Rect& box, Point heading, double frequency, Index first,
             Index end);

  [[nodiscard]] const Axis& axis() const { return is_along_y_ ? scene_.grid.y : scene_.grid.x; }
  [[nodiscard]] int sign() const { return (is_along_y_ ? heading_.y : heading_.x) < 0 ? -1 : 1; }
  void find_surface();

  Scene scene_;
  bool is_along_y_;
  Point heading_;
  Index box_first_, box_end_;
  Index first_, end_;  // of the rows
  Strip strip_;
  std::vector<StripCell> reference_;
  Index start_row_ = 0;  // the last row that comes before both the box and the first surface
  double surface_ = 0;
  int start_material_ = 0;
};

}  // namespace wavetile
