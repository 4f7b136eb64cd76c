// An independent implementation of the update equations, for tests.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "solver/plan/pml_profile.h"
#include "solver/sources/channels.h"

namespace wavetile {

// A naive second FDTD, against which the product is checked: double precision, complex fields in SI
// units, one step at a time over the whole grid. It takes the product's description of a scene as
// data, and shares none of its arithmetic.
class ReferenceStepper {
 public:
  ReferenceStepper(const Scene& scene, Sources& sources);

  void step();
  [[nodiscard]] Complex field(const GridPoint& point) const;

 private:
  // P'' × mass + P' × friction + P × spring = coupling × E + lead × E'
  struct Oscillator {
    double mass, friction, spring, coupling, lead;
    Complex position, velocity;
  };
  // A scalar medium that is given its flux over the vacuum's constant, and yields its field.
  struct Response {
    double epsilon_inf = 1, conductivity = 0;
    std::vector<Oscillator> oscillators;
    Complex field, charge;

    void add(const Material& material, double fill);
    Complex respond(Complex flux, double dt);
  };
  using Plane = std::vector<Complex>;

  [[nodiscard]] std::vector<Response> responses(const DispersivePoints& points) const;
  [[nodiscard]] Complex value(const Plane& plane, Index i, Index j) const;
  void add(Plane& plane, Index i, Index j, Complex amount) const;
  [[nodiscard]] double cross(Index i, Index j) const;
  Complex derivative(bool along_x, bool at_face, Index i, Index j, Complex difference);
  void drive(bool is_z);
  void find_plane_fields();

  const Scene& scene_;
  Rect cells_;
  MediumBlock medium_;
  std::vector<Material> materials_;
  PmlProfile pml_[2][2];
  Plane psi_[2][2];
  Plane flux_[3], field_[3];
  std::vector<Response> responses_[3], elements_;
  std::vector<std::vector<SourceTerm>> terms_;
  std::unique_ptr<Device> host_ = Device::cpu(1);
  std::optional<Channels> channels_;
  const float* channel_values_ = nullptr;
  Index step_ = 0;
};

}  // namespace wavetile
