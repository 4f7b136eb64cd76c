// Fits a port's line to its guide, and evaluates the modes on the line's cells.
#include "solver/modes/guide_port.h"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <cmath>

#include "solver/model/errors.h"
#include "solver/model/interruption.h"

namespace wavetile {
namespace {

// The room left between the end of a line and an interface, so that the cells which the mode solver reads past the end
// stay clear of it.
constexpr double kClearCells = 4;
// In cells. An end between two guides is kept off a cell's face, so that mirrored guides get mirrored cells.
constexpr double kOffTheFace = 1e-6;

// Counter-clockwise turns +x toward +y, but +y toward -x.
double tilt_per_degree(const Line& line) { return (line.is_vertical ? kPi : -kPi) / 180; }

double& bound_of(Interval& span, int end) { return end == 0 ? span.low : span.high; }

// Shortens the span so that it leaves out the denser of its two outermost layers, and ends in a less dense one. Returns
// nothing if there is none.
std::optional<Interval> without_densest_end(Interval span, const Layering& layering, const Model& model,
                                            double frequency, double clearance) {
  const auto density_of = [&](Index layer) {
    return optical_density(model.materials[layering.materials[layer]], frequency);
  };
  const Index first = layering.layer_at(span.low - clearance), last = layering.layer_at(span.high + clearance);
  const int end = density_of(first) >= density_of(last) ? 0 : 1;
  const Index outermost = end == 0 ? first : last, inward = end == 0 ? 1 : -1;
  for (Index layer = outermost + inward; first < layer && layer < last; layer += inward) {
    const Interval extent{layering.interfaces[layer - 1], layering.interfaces[layer]};
    if (density_of(layer) >= density_of(outermost) || extent.length() <= clearance) continue;
    bound_of(span, end) = end == 0 ? extent.low + 1.01 * clearance : extent.high - 1.01 * clearance;
    return span.length() > 0 ? std::optional(span) : std::nullopt;
  }
  return std::nullopt;
}

// Draws in each end of the span that is too near a denser layer, such as the next guide's core. The end must lie in a
// cladding that is thick enough to hold a whole cell.
Interval clear_of_neighbours(Interval span, const Layering& layering, const Scene& scene, double frequency,
                             double step) {
  const auto density_of = [&](Index layer) {
    return optical_density(scene.model.materials[layering.materials[layer]], frequency);
  };
  const std::array layers{layering.layer_at(span.low), layering.layer_at(span.high)};
  Interval clear = span;
  for (const int end : {0, 1}) {
    const Index layer = layers[end], next = layer + (end == 0 ? -1 : 1);
    if (layers[0] == layers[1] || next < 0 || next >= std::ssize(layering.materials)) continue;
    const Interval extent{layering.interfaces[layer - 1], layering.interfaces[layer]};
    if (scene.medium.is_impenetrable(layering.materials[layer]) || extent.length() < 2 * step ||
        density_of(next) <= std::max(density_of(layer), 0.0)) {
      continue;
    }
    bound_of(clear, end) = end == 0 ? std::max(span.low, extent.low + kClearCells * step) + kOffTheFace * step
                                    : std::min(span.high, extent.high - kClearCells * step) - kOffTheFace * step;
  }
  return clear.length() > 0 ? clear : span;
}

// The position to which one end of a span may grow: up to a PML, or to the middle of the layer that it lies in.
double farthest_end(Interval span, int end, const Layering& layering, const Axis& along) {
  const Index layer = layering.layer_at(bound_of(span, end));
  Interval extent{layer > 0 ? layering.interfaces[layer - 1] : along.domain.low,
                  layer < std::ssize(layering.interfaces) ? layering.interfaces[layer] : along.domain.high};
  const bool is_open = layer == (end == 0 ? 0 : std::ssize(layering.interfaces)) &&
                       (end == 0 ? along.low_edge : along.high_edge) == Boundary::kPml;
  if (is_open) return bound_of(extent, end);
  const double room = std::max(extent.length() / 2, kClearCells * along.step) + kOffTheFace * along.step;
  return end == 0 ? std::min(extent.low + room, span.low) : std::max(extent.high - room, span.high);
}

// Interpolates linearly at a fractional index. Values past the ends are zero.
Complex value_between(const std::vector<Complex>& values, double at) {
  const auto before = static_cast<Index>(std::floor(at));
  const auto value = [&](Index n) { return 0 <= n && n < std::ssize(values) ? values[n] : 0; };
  return value(before) + (at - std::floor(at)) * (value(before + 1) - value(before));
}

}  // namespace

Complex reaction(std::span<const Complex> z, std::span<const Complex> flow, const PortWave& other) {
  Complex sum;
  for (std::size_t n = 0; n < z.size(); ++n) sum += z[n] * other.flow[n] - other.z[n] * flow[n];
  return sum;
}

GuidePort::GuidePort(const Scene& scene, const Line& line, PortRequest request)
    : scene_(scene), request_(std::move(request)), line_(line) {
  const Layering layering(scene, line);
  for (const int material : layering.within(line.span).materials) {
    if (const std::optional<int> soil = scene.model.materials[material].part_of) {
      throw InputError(request_.key, fmt::format("the line crosses the random soil {}, in which a guide has no modes; "
                                                 "draw a uniform material around the line",
                                                 scene.model.materials[*soil].name));
    }
  }
  // Format 1 takes the line as it is, and the guide as square to it.
  if (scene.model.format == 1) {
    set_span(line.span, layering, false);
    return;
  }
  if (request_.angle.value_or(0) != 0 || !is_square_to(scene, line, layering, request_.band.high)) {
    fit_line(line.span, layering, true);
    const std::optional<double> tilt =
        request_.angle ? std::optional(*request_.angle * tilt_per_degree(line)) : std::nullopt;
    alignment_ = guide_alignment(scene, line_, layering, request_.band.high, request_.modes, tilt, request_.key);
    require_usable_alignment();
  }
  fit_line(line.span, layering, is_tilted());
  const std::vector<Mode> highest =
      std::ssize(lowest_) < request_.modes ? solver().modes(request_.band.high, request_.modes) : std::vector<Mode>{};
  has_modes_ = !lowest_.empty() || !highest.empty();
  grow_to_hold_tails(layering, highest);
  lowest_ = {};
}

double GuidePort::angle() const { return is_tilted() ? alignment_.tilt / tilt_per_degree(line_) : 0; }

void GuidePort::require_usable_alignment() const {
  constexpr double kSteepest = 75;
  constexpr double kMostMismatch = 0.05;
  if (std::abs(angle()) > kSteepest + 1e-6) {
    throw InputError(request_.key + (request_.angle ? ".angle" : ""),
                     fmt::format("the guide is {:.3g} degrees from this line's normal, and the limit is {}; lay the "
                                 "line along {} instead",
                                 std::abs(angle()), kSteepest, line_.is_vertical ? 'x' : 'y'));
  }
  if (request_.angle || alignment_.mismatch <= kMostMismatch) return;
  throw InputError(request_.key,
                   "this line crosses no one straight guide: the walls on it bend or part so quickly that its modes "
                   "would miss over 5% of the power. Move it to a straight stretch, or end it so that it crosses one "
                   "guide; to use it all the same, give `angle`");
}

std::vector<Mode> GuidePort::modes(double frequency, int count) const {
  return remembered({frequency, static_cast<double>(count)}, [&] { return solver().modes(frequency, count); });
}

std::optional<Mode> GuidePort::followed(const Mode& mode, double frequency) const {
  const Question question{frequency, 0, mode.wavenumber.real(), static_cast<double>(mode.peak),
                          mode.z[mode.peak].real()};
  std::vector<Mode> found = remembered(question, [&] {
    const std::optional<Mode> next = solver().followed(mode, frequency);
    return next ? std::vector{*next} : std::vector<Mode>();
  });
  return found.empty() ? std::nullopt : std::optional(std::move(found.front()));
}

std::vector<Mode> GuidePort::remembered(const Question& question,
                                        const std::function<std::vector<Mode>()>& solve) const {
  std::unique_lock lock(mutex_);
  if (const auto found = answers_.find(question); found != answers_.end()) return found->second;
  lock.unlock();
  throw_if_interrupted();
  std::vector<Mode> modes = solve();
  lock.lock();
  if (remembered_bytes(remembered_modes_) < kMostRememberedBytes) {
    answers_.emplace(question, modes);
    remembered_modes_ += std::ssize(modes);
  }
  return modes;
}

double GuidePort::remembered_bytes(Index modes) const {
  constexpr double kBytesOfCell = 3 * sizeof(Complex);
  return std::min(kMostRememberedBytes, static_cast<double>(modes * (end_cell() - first_cell())) * kBytesOfCell);
}

void GuidePort::report(std::vector<std::string>& notes, std::vector<std::string>& warnings) const {
  constexpr double kWorthAWarning = 3e-3;
  if (is_tilted() && !request_.angle) {
    notes.push_back(fmt::format("The guide crosses {} at {:.3g} degrees.", request_.key, angle()));
  }
  if (alignment_.mismatch <= kWorthAWarning) return;
  warnings.push_back(
      fmt::format("{}: the walls on this line bend, part or leave the angle of {:.3g} degrees, so a straight guide's "
                  "modes miss about {:.2g}% of the power; move it to a straight stretch{}.",
                  request_.key, angle(), 100 * std::min(alignment_.mismatch, 0.99),
                  request_.angle ? ", or leave `angle` out" : ""));
}

void GuidePort::set_span(Interval span, const Layering& layering, bool is_rotated) {
  line_.span = span;
  rotated_.reset();
  if (is_rotated) {
    rotated_ = std::make_unique<RotatedGuide>(scene_, line_, layering, alignment_.tilt, request_.key);
    cells_ = ModeSolver::cells_of(scene_.grid, line_);
  } else {
    straight_.emplace(scene_, line_, request_.direction, request_.key);
    cells_ = {straight_->first_cell(), straight_->first_cell() + std::ssize(straight_->positions())};
  }
}

void GuidePort::fit_line(Interval span, const Layering& layering, bool is_rotated) {
  span = clear_of_neighbours(span, layering, scene_, request_.band.low, line_.along(scene_.grid).step);
  set_span(span, layering, is_rotated);
  lowest_ = solver().modes(request_.band.low, request_.modes);
  if (std::ssize(lowest_) < request_.modes) stop_short_of_substrates(layering, is_rotated);
}

// A mode with a lower index than a substrate's leaks into it. If it hardly reaches there, it is taken as guided.
void GuidePort::stop_short_of_substrates(const Layering& layering, bool is_rotated) {
  constexpr double kMostLeaking = 0.02;
  const Interval whole = line_.span;
  const double clearance = kClearCells * line_.along(scene_.grid).step;
  const auto held_modes = [&](double frequency) {
    std::vector<Mode> held = solver().modes(frequency, request_.modes);
    std::erase_if(held, [&](const Mode& mode) {
      return (line_.span.low > whole.low && mode.tails[0].share > kMostLeaking) ||
             (line_.span.high < whole.high && mode.tails[1].share > kMostLeaking);
    });
    return held;
  };
  const std::vector<Mode> known = held_modes(request_.band.high);
  Interval best = whole;
  std::size_t most = lowest_.size() + known.size();
  for (std::optional<Interval> span = whole;
       std::cmp_less(most, 2 * request_.modes) &&
       (span = without_densest_end(*span, layering, scene_.model, request_.band.low, clearance));) {
    set_span(*span, layering, is_rotated);
    const std::vector<Mode> highest = held_modes(request_.band.high);
    const bool is_same_guide =
        known.empty() || (!highest.empty() && std::abs(highest[0].neff / known[0].neff - 1.0) < 1e-3);
    if (!is_same_guide) break;
    const std::size_t count = held_modes(request_.band.low).size() + highest.size();
    if (count <= most) continue;
    most = count;
    best = *span;
  }
  set_span(best, layering, is_rotated);
  if (best != whole) lowest_ = solver().modes(request_.band.low, request_.modes);
}

// Radiation is orthogonal to a mode only over the mode's whole width. Tails are longest at the lowest frequency.
void GuidePort::grow_to_hold_tails(const Layering& layering, const std::vector<Mode>& highest) {
  constexpr double kLeastShare = 1e-5, kShareLeft = 1e-6;
  const Axis& along = line_.along(scene_.grid);
  if (along.is_periodic()) return;
  Interval span = line_.span;
  for (const int end : {0, 1}) {
    // The rate at which a tail's power falls, per metre of the line.
    const auto rate_of = [&](const Mode::Tail& tail) {
      return -std::log(std::norm(tail.decay)) * std::cos(alignment_.tilt) / mode_step();
    };
    double wanted = 0;
    for (const Mode& mode : lowest_) {
      const Mode::Tail& tail = mode.tails[end];
      if (tail.share > kLeastShare) wanted = std::max(wanted, std::log(tail.share / kShareLeft) / rate_of(tail));
    }
    const bool has_cut_off = highest.size() > lowest_.size() && highest.back().tails[end].sets_cutoff;
    const double room = std::abs(farthest_end(line_.span, end, layering, along) - bound_of(span, end));
    const double growth = has_cut_off ? room : std::min(wanted, room);
    bound_of(span, end) += end == 0 ? -growth : growth;
    for (const Mode& mode : lowest_) {
      const Mode::Tail& tail = mode.tails[end];
      if (tail.share > 0)
        tail_shares_[end] = std::max(tail_shares_[end], tail.share * std::exp(-rate_of(tail) * growth));
    }
    if (has_cut_off) tail_shares_[end] = 1;
  }
  if (span != line_.span) set_span(span, layering, is_tilted());
}

double GuidePort::position_of(Index value) const {
  return rotated_ ? rotated_->position_of(value) / std::cos(tilt())
                  : line_.along(scene_.grid).centre(cells_[0] + value);
}

Complex GuidePort::z_at(const Mode& mode, double position) const {
  return value_between(mode.z, (position - position_of(0)) * std::cos(tilt()) / mode_step());
}

double GuidePort::axis_of(const Mode& mode) const {
  double moment = 0, power = 0;
  for (Index n = 0; n < std::ssize(mode.z); ++n) {
    const double intensity = std::abs(mode.z[n] * mode.tangent[n]);
    moment += intensity * position_of(n);
    power += intensity;
  }
  return moment / power;
}

// The dispersion in a tilted guide's direction is about that of a one-dimensional grid whose step combines dx and dy.
Complex GuidePort::wavenumber(const Mode& mode) const {
  if (!is_tilted()) return mode.wavenumber;
  const double cosine = std::cos(alignment_.tilt), sine = std::sin(alignment_.tilt);
  const Complex stepped = 2 / mode_step() * std::sin(mode.wavenumber * mode_step() / 2.0);
  return wavenumber_on_grid(stepped, std::hypot(cosine * cosine * line_.across(scene_.grid).step,
                                                sine * sine * line_.along(scene_.grid).step));
}

PortWave GuidePort::wave(const Mode& mode, int way, WavePlaces places) const {
  if (is_tilted()) return tilted_wave(mode, way, places);
  const int sign = sign_of(request_.direction);
  const auto advance_to = [&](double place) {
    return std::exp(Complex(0, way * sign * (place - places.origin)) * mode.wavenumber);
  };
  const Polarization polarization = scene_.grid.polarization;
  const Complex to_z = advance_to(places.z);
  const Complex to_flow =
      advance_to(places.flow) * (way * sign * flow_sign(polarization, line_.is_vertical) / flow_unit(polarization));
  PortWave wave{mode.z, mode.tangent};
  for (Complex& z : wave.z) z *= to_z;
  for (Complex& flow : wave.flow) flow *= to_flow;
  return wave;
}

// With s along the guide, ρ across it and θ its tilt, u = z(ρ) exp(±iβs), and V across the line is ±V_s cos θ - V_ρ sin
// θ. V jumps at an interface, so it is averaged over a cell's face, as the grid's own V is.
PortWave GuidePort::tilted_wave(const Mode& mode, int way, WavePlaces places) const {
  const Axis& along = line_.along(scene_.grid);
  const Polarization polarization = scene_.grid.polarization;
  const double cosine = std::cos(alignment_.tilt), sine = std::sin(alignment_.tilt);
  const int sign = sign_of(request_.direction), heading = way * sign;
  const double to_flow = flow_sign(polarization, true) / flow_unit(polarization);
  const Complex on_grid = wavenumber(mode);

  std::vector<Complex> z = mode.z;
  std::vector<Complex> flow(z.size());
  for (Index n = 0; n < std::ssize(z); ++n) {
    flow[n] = static_cast<double>(sign) * (heading * cosine * to_flow * mode.tangent[n] - sine * mode.sideways[n]);
  }
  const double axis = axis_of(mode);
  // Hz is even about `pec`, and a cell that is partly open may have its centre inside.
  const auto open_z_at = [&](double at) {
    if (polarization == Polarization::kEz) return value_between(z, at);
    const auto nearest = static_cast<Index>(std::llround(at));
    const auto is_open = [&](Index n) { return 0 <= n && n < std::ssize(z) && mode.tangent[n] != 0.0; };
    if (is_open(nearest - 1) && is_open(nearest + 1)) return value_between(z, at);
    const auto reach = static_cast<Index>(RotatedGuide::kFineCells / cosine) + 1;
    for (Index distance = 0; distance <= reach; ++distance) {
      for (const Index n : {nearest - distance, nearest + distance}) {
        if (is_open(n)) return z[n];
      }
    }
    return Complex();
  };

  PortWave wave;
  for (Index cell = cells_[0]; cell < cells_[1]; ++cell) {
    const auto index_at = [&](double place) {
      return rotated_->index_at(along.centre(cell) * cosine - (place - line_.position) * sine);
    };
    const auto advance_to = [&](double place) {
      const double s = (place - line_.position) * cosine + (along.centre(cell) - axis) * sine -
                       (places.origin - line_.position) / cosine;
      return std::exp(Complex(0, heading * s) * on_grid);
    };
    Complex mean;
    for (int part = 0; part < RotatedGuide::kFineCells; ++part) {
      mean += value_between(flow, index_at(places.flow) + part - (RotatedGuide::kFineCells - 1) / 2.0);
    }
    wave.z.push_back(open_z_at(index_at(places.z)) * advance_to(places.z));
    wave.flow.push_back(mean / static_cast<double>(RotatedGuide::kFineCells) * advance_to(places.flow));
  }
  return wave;
}

double GuidePort::conserved_share(const Mode& mode, WavePlaces places) const {
  if (!is_tilted()) return std::cos(mode.wavenumber * line_.across(scene_.grid).step / 2.0).real();
  const PortWave backward = wave(mode, -1, places);
  const Complex on_grid = reaction(backward.z, backward.flow, wave(mode, 1, places)) * line_.along(scene_.grid).step;
  Complex exact;
  for (std::size_t n = 0; n < mode.z.size(); ++n) exact += mode.z[n] * mode.tangent[n];
  const Polarization polarization = scene_.grid.polarization;
  return (on_grid / (2 * mode_step() * flow_sign(polarization, true) / flow_unit(polarization) * exact)).real();
}

}  // namespace wavetile
