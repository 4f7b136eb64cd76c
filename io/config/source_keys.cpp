// The keys of each type of source. Those of its waveform are in waveform_keys.cpp.
#include "io/config/declarations.h"
#include "io/config/parameter_keys.h"

namespace wavetile::cfg {
namespace {

constexpr std::string_view kLaunchHelp = "The way it travels from its line.";

void declare_kind(Keys& keys, CurrentSpec& current) {
  keys.optional("component", current.component, field_choice(), "the z field",
                "The field it drives. At a point the amplitude is in A for E and in V for H; along a line, per metre.");
}

void declare_kind(Keys& keys, PlaneWaveSpec& wave) {
  keys.optional(
      "angle", wave.angle, kAngle, "`0`",
      "For a box: the angle of travel from +x. The box holds the total field, and the rest only what is scattered. "
      "For a line: the tilt from `direction`, counter-clockwise, which is [the same at every "
      "frequency](fixed_angle.md).");
  ParameterKeys parameters(keys);
  declare_line_direction(parameters, wave.direction, kLaunchHelp);
}

void declare_kind(Keys& keys, GaussianBeamSpec& beam) {
  ParameterKeys parameters(keys);
  declare_line_direction(parameters, beam.direction, kLaunchHelp);
  keys.required("waist", beam.waist, kLength.positive(), "The radius at the focus where the field has fallen to 1/e.");
  keys.optional("focus", beam.focus, kPoint, "the line's middle", "Where the beam is narrowest.");
  keys.defaulted("angle", beam.angle, kAngle,
                 "Its tilt from `direction`, counter-clockwise, under 90 degrees either way.");
}

void declare_kind(Keys& keys, ModeSourceSpec& mode) {
  ParameterKeys parameters(keys);
  declare_line_direction(parameters, mode.direction, kLaunchHelp);
  keys.defaulted("mode", mode.mode, Integer{1, 1000}, "Which guided mode; 1 has the highest effective index.");
  declare_guide_angle(parameters, mode.angle);
}

}  // namespace

void declare_source(Keys& keys, SourceSpec& source) {
  keys.choose({"type", {"current", "plane_wave", "gaussian_beam", "mode"}}, source.kind);
  declare_place(keys, source.place);
  keys.defaulted("amplitude", source.amplitude, kPlain,
                 "In A or V for a current, V/m for a wave or beam, and √(W/m) for a mode.");
  keys.defaulted("delay", source.delay, kTime.not_negative(), "How much later its waveform starts.");
  std::visit([&](auto& kind) { declare_kind(keys, kind); }, source.kind);
  keys.optional("waveform", source.waveform, Record<WaveformSpec>{"Waveform", declare_waveform},
                "a pulse over the monitors' frequencies, at least 20% wide", "How it varies in time.");
}

}  // namespace wavetile::cfg
