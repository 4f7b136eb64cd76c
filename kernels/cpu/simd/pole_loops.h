// The loops over a number of poles that is known only at run time, for the ring's cells and for surface elements.
//
// `Poles` has `first` and `end`, and for each pole n between them constants(n), load(n, plane) and store(n, plane,
// values), where a plane is one of PoleTerm's.
#pragma once

#include "kernels/physics/poles.h"

namespace wavetile::cpu {

template <class Real, class Poles>
WAVETILE_INLINE Real sum_of_histories(const Poles& poles) {
  Real sum;
  for (Index n = poles.first; n < poles.end; ++n) {
    const PoleConstants constants = poles.constants(n);
    const Real current = poles.load(n, PoleTerm::kCurrent);
    if (constants.has_polarization()) {
      sum = sum + pole_history<Real>({current, poles.load(n, PoleTerm::kPolarization)}, constants, true);
    } else {
      sum = sum + pole_history<Real>({current, Real()}, constants, false);
    }
  }
  return sum;
}

template <class Real, class Poles>
WAVETILE_INLINE void step_poles(const Poles& poles, Real field_sum) {
  for (Index n = poles.first; n < poles.end; ++n) {
    const PoleConstants constants = poles.constants(n);
    const Real current = poles.load(n, PoleTerm::kCurrent);
    const Real strength = poles.load(n, PoleTerm::kStrength);
    if (constants.has_polarization()) {
      const PoleState<Real> next =
          next_pole<Real>({current, poles.load(n, PoleTerm::kPolarization)}, field_sum, strength, constants, true);
      poles.store(n, PoleTerm::kCurrent, next.current);
      poles.store(n, PoleTerm::kPolarization, next.polarization);
    } else {
      poles.store(n, PoleTerm::kCurrent,
                  next_pole<Real>({current, Real()}, field_sum, strength, constants, false).current);
    }
  }
}

}  // namespace wavetile::cpu
