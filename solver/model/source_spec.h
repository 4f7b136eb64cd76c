// The settings of each kind of source. Lengths are in metres, and times in seconds.
#pragma once

#include <optional>
#include <variant>

#include "solver/model/field.h"
#include "solver/model/place.h"
#include "solver/model/waveform_spec.h"

namespace wavetile {

struct CurrentSpec {
  std::optional<Field> component;
};
// `angle` is in degrees, counter-clockwise: from +x for a plane wave in a box, and from `direction` for one on a line.
struct PlaneWaveSpec {
  std::optional<double> angle;
  std::optional<Direction> direction;
};
// Launched one way from a line. `angle` is in degrees from `direction`, counter-clockwise.
struct GaussianBeamSpec {
  std::optional<Direction> direction;
  double waist = 0;  // the radius at which the field has fallen to 1/e, at the focus
  std::optional<Point> focus;
  double angle = 0;
};
// `angle` is that of the guide, in degrees counter-clockwise from `direction`. If it is left out, it is found from the
// drawing.
struct ModeSourceSpec {
  std::optional<Direction> direction;
  int mode = 1;
  std::optional<double> angle;
};

struct SourceSpec {
  std::variant<CurrentSpec, PlaneWaveSpec, GaussianBeamSpec, ModeSourceSpec> kind;
  Place place;
  double amplitude = 1;
  double delay = 0;
  std::optional<WaveformSpec> waveform;
  bool is_port = false;  // whether it was made to feed an S-matrix's port, whose line is then its place
};

}  // namespace wavetile
