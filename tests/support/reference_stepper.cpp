// The reference stepper's updates, written for clarity and not for speed.
#include "tests/support/reference_stepper.h"

#include <cmath>

#include "solver/plan/plasmon_damping.h"
#include "tests/support/corners.h"

namespace wavetile {
namespace {

constexpr int kX = 0, kY = 1, kZ = 2;

}  // namespace

void ReferenceStepper::Response::add(const Material& material, double fill) {
  const auto square = [](double frequency) { return std::pow(kTwoPi * frequency, 2); };
  conductivity += fill * material.conductivity / kEps0;
  for (const DebyePole& pole : material.debye) oscillators.push_back({0, pole.tau, 1, fill * pole.delta});
  for (const DrudePole& pole : material.drude) {
    oscillators.push_back({1, kTwoPi * pole.damping, 0, fill * square(pole.plasma)});
  }
  for (const LorentzPole& pole : material.lorentz) {
    oscillators.push_back({1, kTwoPi * pole.damping, square(pole.resonance), fill * pole.delta * square(pole.resonance),
                           fill * pole.skew.value_or(0) * kTwoPi * pole.resonance});
  }
}

// flux = ε∞ E + charge + Σ P, with the trapezoidal rule for the charge and each P.
Complex ReferenceStepper::Response::respond(Complex flux, double dt) {
  if (std::isinf(epsilon_inf)) return 0;
  const auto position_after = [&](const Oscillator& o, Complex new_field) {
    const double inertia = 2 * o.mass / (dt * dt) + o.friction / dt;
    return ((inertia - o.spring / 2) * o.position + 2 * o.mass / dt * o.velocity +
            o.coupling * (field + new_field) / 2.0 + o.lead * (new_field - field) / dt) /
           (inertia + o.spring / 2);
  };
  Complex known = charge + conductivity * dt / 2 * field;
  double slope = epsilon_inf + conductivity * dt / 2;
  for (const Oscillator& o : oscillators) {
    known += position_after(o, 0);
    slope += (o.coupling / 2 + o.lead / dt) / (2 * o.mass / (dt * dt) + o.friction / dt + o.spring / 2);
  }
  const Complex new_field = (flux - known) / slope;
  for (Oscillator& o : oscillators) {
    const Complex position = position_after(o, new_field);
    o.velocity = 2 / dt * (position - o.position) - o.velocity;
    o.position = position;
  }
  charge += conductivity * dt / 2 * (field + new_field);
  return field = new_field;
}

ReferenceStepper::ReferenceStepper(const Scene& scene, Sources& sources)
    : scene_(scene),
      cells_{scene.grid.x.is_periodic() ? 0 : -1, scene.grid.y.is_periodic() ? 0 : -1, scene.grid.x.cells,
             scene.grid.y.cells},
      medium_(scene.medium.sample(cells_)) {
  const PmlDesign design(scene, pml_shift_for(scene, sources));
  const PlasmonDamping damping(scene, design);
  damping.apply(medium_);
  materials_ = damping.materials();
  responses_[kX] = responses(medium_.x_dispersive);
  responses_[kY] = responses(medium_.y_dispersive);
  responses_[kZ] = responses(medium_.z);
  for (const bool at_face : {false, true}) {
    pml_[kX][at_face] = design.profile(true, at_face, cells_.x0, cells_.x1);
    pml_[kY][at_face] = design.profile(false, at_face, cells_.y0, cells_.y1);
    psi_[kX][at_face] = psi_[kY][at_face] = Plane(cells_.area());
  }
  for (int c = 0; c < 3; ++c) flux_[c] = field_[c] = Plane(cells_.area());
  for (const SurfaceElement& element : medium_.elements) {
    Response& response = elements_.emplace_back(Response{.epsilon_inf = element.epsilon_inf});
    for (const auto& share : element.shares) response.add(materials_[share.material], share.fill);
  }
  for (const auto& source : sources) terms_.push_back(source->terms());
  channels_.emplace(*host_, sources, scene.grid);
  channels_->reserve(1);
}

std::vector<ReferenceStepper::Response> ReferenceStepper::responses(const DispersivePoints& points) const {
  std::vector<Response> all(points.epsilon_inf.size());
  for (std::size_t n = 0; n < all.size(); ++n) {
    all[n].epsilon_inf = points.epsilon_inf[n];
    for (const MaterialFill& share : points.fills) {
      if (share.fill[n] != 0) all[n].add(materials_[share.material], share.fill[n]);
    }
  }
  return all;
}

Complex ReferenceStepper::value(const Plane& plane, Index i, Index j) const {
  if (cells_.contains(i, j)) return plane[cells_.offset(i, j)];
  const Grid& grid = scene_.grid;
  if (!cells_.contains(grid.x.wrap(i), grid.y.wrap(j))) return 0;
  if (grid.parts() == 1) return plane[cells_.offset(grid.x.wrap(i), grid.y.wrap(j))];
  return plane[cells_.offset(grid.x.wrap(i), grid.y.wrap(j))] * grid.x.bloch_factor(i) * grid.y.bloch_factor(j);
}

void ReferenceStepper::add(Plane& plane, Index i, Index j, Complex amount) const {
  const Grid& grid = scene_.grid;
  if (!cells_.contains(grid.x.wrap(i), grid.y.wrap(j))) return;
  plane[cells_.offset(grid.x.wrap(i), grid.y.wrap(j))] += amount / (grid.x.bloch_factor(i) * grid.y.bloch_factor(j));
}

Complex ReferenceStepper::field(const GridPoint& point) const {
  return value(field_[static_cast<int>(point.component)], point.i, point.j);
}

double ReferenceStepper::cross(Index i, Index j) const {
  i = scene_.grid.x.wrap(i);
  j = scene_.grid.y.wrap(j);
  return medium_.cross.empty() || !cells_.contains(i, j) ? 0 : medium_.cross[cells_.offset(i, j)];
}

Complex ReferenceStepper::derivative(bool along_x, bool at_face, Index i, Index j, Complex difference) {
  const PmlProfile& pml = pml_[along_x ? kX : kY][at_face];
  const Index n = along_x ? i - cells_.x0 : j - cells_.y0;
  Complex& psi = psi_[along_x ? kX : kY][at_face][cells_.offset(i, j)];
  psi = double{pml.decay[n]} * psi + double{pml.coupling[n]} * difference;
  return (double{pml.scale[n]} * difference + psi) / (along_x ? scene_.grid.x.step : scene_.grid.y.step);
}

void ReferenceStepper::drive(bool is_z) {
  const bool is_electric = is_z == (scene_.grid.polarization == Polarization::kEz);
  for (std::size_t s = 0; s < terms_.size(); ++s) {
    for (const auto& [point, channel, weight] : terms_[s]) {
      if ((point.component == Component::kZ) != is_z) continue;
      add(flux_[static_cast<int>(point.component)], point.i, point.j,
          -scene_.grid.dt / (is_electric ? kEps0 : kMu0) * weight *
              double{channel_values_[channels_->first_of(s) + channel]});
    }
  }
}

void ReferenceStepper::find_plane_fields() {
  const double dt = scene_.grid.dt;
  const auto of_y = [&](Index i, Index j) {
    return cross(i, j) * (value(flux_[kY], i, j) + value(flux_[kY], i - 1, j));
  };
  const auto of_x = [&](Index i, Index j) {
    return cross(i, j) * (value(flux_[kX], i, j) + value(flux_[kX], i, j - 1));
  };
  for (Index j = cells_.y0; j < cells_.y1; ++j) {
    for (Index i = cells_.x0; i < cells_.x1; ++i) {
      const Index n = cells_.offset(i, j);
      field_[kX][n] = double{medium_.x_inverse[n]} * flux_[kX][n] + (of_y(i, j) + of_y(i, j + 1)) / 4.0;
      field_[kY][n] = double{medium_.y_inverse[n]} * flux_[kY][n] + (of_x(i, j) + of_x(i + 1, j)) / 4.0;
      for (const int c : {kX, kY}) {
        if (!responses_[c].empty()) field_[c][n] += responses_[c][n].respond(flux_[c][n], dt);
      }
    }
  }
  for_each_corner(medium_, [&](Index i, Index j, Index x_row, Index y_column, double coupling) {
    add(field_[kX], i, x_row, coupling * value(flux_[kY], y_column, j));
    add(field_[kY], y_column, j, coupling * value(flux_[kX], i, x_row));
  });
  for (std::size_t n = 0; n < elements_.size(); ++n) {
    const SurfaceElement& e = medium_.elements[n];
    const double x_weight = e.x_weight;
    const double y_weight = e.y_weight;
    const Complex response = elements_[n].respond(
        x_weight * value(flux_[kX], e.i, e.j) + y_weight * value(flux_[kY], e.i + e.di, e.j + e.dj), dt);
    add(field_[kX], e.i, e.j, x_weight * response);
    add(field_[kY], e.i + e.di, e.j + e.dj, y_weight * response);
  }
}

// For Ez, ∂B/∂t = -curl E and ∂D/∂t = curl H. For Hz the two laws trade places.
void ReferenceStepper::step() {
  const bool is_ez = scene_.grid.polarization == Polarization::kEz;
  const double dt = scene_.grid.dt;
  const double plane_rate = is_ez ? -dt / kMu0 : dt / kEps0;
  const double z_rate = is_ez ? dt / kEps0 : -dt / kMu0;
  channel_values_ = channels_->fill(step_, 1).data;

  for (Index j = cells_.y0; j < cells_.y1; ++j) {
    for (Index i = cells_.x0; i < cells_.x1; ++i) {
      const Complex z = value(field_[kZ], i, j);
      flux_[kX][cells_.offset(i, j)] += plane_rate * derivative(false, true, i, j, value(field_[kZ], i, j + 1) - z);
      flux_[kY][cells_.offset(i, j)] -= plane_rate * derivative(true, true, i, j, value(field_[kZ], i + 1, j) - z);
    }
  }
  drive(false);
  find_plane_fields();

  for (Index j = cells_.y0; j < cells_.y1; ++j) {
    for (Index i = cells_.x0; i < cells_.x1; ++i) {
      const Complex curl = derivative(true, false, i, j, value(field_[kY], i, j) - value(field_[kY], i - 1, j)) -
                           derivative(false, false, i, j, value(field_[kX], i, j) - value(field_[kX], i, j - 1));
      flux_[kZ][cells_.offset(i, j)] += z_rate * curl;
    }
  }
  drive(true);
  for (Index n = 0; n < cells_.area(); ++n) field_[kZ][n] = responses_[kZ][n].respond(flux_[kZ][n], dt);
  ++step_;
}

}  // namespace wavetile
