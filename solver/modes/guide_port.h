// What mode sources and monitors share: a guide's modes as waves on the cells of a line, which the guide may cross at
// an angle.
#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "solver/modes/guide_alignment.h"
#include "solver/modes/rotated_guide.h"

namespace wavetile {

struct PortRequest {
  std::string key;
  Direction direction = Direction::kPlusX;
  std::optional<double> angle;  // in degrees, counter-clockwise; found from the drawing if left out
  int modes = 1;
  Interval band;
  bool operator==(const PortRequest&) const = default;
};

// u and V of strip.h, at each of a port's cells. `flow` is the component of V along the port's direction.
struct PortWave {
  std::vector<Complex> z, flow;
};

// Positions on the axis across a port's line, at which a wave's two fields are wanted.
struct WavePlaces {
  double origin = 0;  // where the guide's axis has the mode's own phase
  double z = 0, flow = 0;
};

// The port adjusts the line that it is given. The line stops short of a substrate that the modes would leak into, and
// grows through the cladding to hold their tails.
class GuidePort {
 public:
  // The scene must outlive it. Throws InputError.
  GuidePort(const Scene& scene, const Line& line, PortRequest request);

  [[nodiscard]] Index first_cell() const { return cells_[0]; }
  [[nodiscard]] Index end_cell() const { return cells_[1]; }
  [[nodiscard]] bool is_tilted() const { return alignment_.tilt != 0; }
  // The guide's angle, in degrees counter-clockwise from the port's direction.
  [[nodiscard]] double angle() const;
  // The same in radians, positive toward the high end of the line for a wave along +x or +y.
  [[nodiscard]] double tilt() const { return alignment_.tilt; }
  // The largest share of a mode's power past each end of the line, in the band; 1 if a mode is cut off in it.
  [[nodiscard]] std::array<double, 2> tail_shares() const { return tail_shares_; }
  // Whether there is a mode at either end of the band. Format 1 does not check, and gives true.
  [[nodiscard]] bool has_modes() const { return has_modes_; }
  void report(std::vector<std::string>& notes, std::vector<std::string>& warnings) const;

  // These two are as in ModeSolver. A tilted guide's modes are given at right angles to the guide, on cells of its
  // own. They remember their answers, up to kMostRememberedBytes.
  [[nodiscard]] std::vector<Mode> modes(double frequency, int count) const;
  [[nodiscard]] std::optional<Mode> followed(const Mode& mode, double frequency) const;
  // The length of the cells on which modes() are given.
  [[nodiscard]] double mode_step() const { return rotated_ ? rotated_->step() : line_.along(scene_.grid).step; }

  // Where one of a mode's values lies on the line.
  [[nodiscard]] double position_of(Index value) const;
  // A mode's z field at a position on the line, without the phase that a tilt adds. It is zero past the port's cells.
  [[nodiscard]] Complex z_at(const Mode& mode, double position) const;
  // The position on the line of the centroid of a mode's power.
  [[nodiscard]] double axis_of(const Mode& mode) const;

  // The rate at which a mode's phase advances along the guide on the scene's grid, in rad/m.
  [[nodiscard]] Complex wavenumber(const Mode& mode) const;
  // The mode as it travels along the direction, with `way` = 1, or against it, with -1.
  [[nodiscard]] PortWave wave(const Mode& mode, int way, WavePlaces places) const;
  // The flux that the grid conserves for this mode, over its flux with u and V at one place. On the grid they are half
  // a cell apart, so with no tilt it is cos(β h / 2).
  [[nodiscard]] double conserved_share(const Mode& mode, WavePlaces places) const;

  // The memory that it takes to remember this many modes.
  [[nodiscard]] double remembered_bytes(Index modes) const;

 private:
  static constexpr double kMostRememberedBytes = 32e6;
  // The frequency, and then either the number of modes or what identifies the mode that is followed.
  using Question = std::array<double, 5>;

  [[nodiscard]] std::vector<Mode> remembered(const Question& question,
                                             const std::function<std::vector<Mode>()>& solve) const;
  [[nodiscard]] const ModeSolver& solver() const { return rotated_ ? rotated_->solver() : *straight_; }
  void set_span(Interval span, const Layering& layering, bool is_rotated);
  void fit_line(Interval span, const Layering& layering, bool is_rotated);
  void stop_short_of_substrates(const Layering& layering, bool is_rotated);
  void grow_to_hold_tails(const Layering& layering, const std::vector<Mode>& highest);
  void require_usable_alignment() const;
  [[nodiscard]] PortWave tilted_wave(const Mode& mode, int way, WavePlaces places) const;

  Scene scene_;
  PortRequest request_;
  Line line_;
  GuideAlignment alignment_;
  std::array<Index, 2> cells_{};
  std::optional<ModeSolver> straight_;
  std::unique_ptr<RotatedGuide> rotated_;
  std::vector<Mode> lowest_;  // the modes at the bottom of the band, while the line is fitted
  std::array<double, 2> tail_shares_{};
  bool has_modes_ = true;
  mutable std::mutex mutex_;
  mutable std::map<Question, std::vector<Mode>> answers_;
  mutable Index remembered_modes_ = 0;
};

// The reaction Σ (z V′ - z′ V) with the wave `other`. By Lorentz reciprocity it is zero between any two of a guide's
// waves, except a mode and its own reverse.
Complex reaction(std::span<const Complex> z, std::span<const Complex> flow, const PortWave& other);

}  // namespace wavetile
