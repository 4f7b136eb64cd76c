# An electric dipole in the gap between two silver wires, pointing across it: how much faster it emits than in free
# space, and how much of that power gets away.
length_unit: nm
polarization: Hz
parameters:
  radius: 40 nm
  gap: 12 nm
  reach: = 2 * radius + gap / 2 + 12 nm
  band: {from: 350 nm, to: 700 nm, count: 71}
domain: {x: [= -reach, = reach], y: [= -radius - 12 nm, = radius + 12 nm]}
materials:
  silver: {permittivity: 3.7, drude: [{plasma: 9.1 eV, damping: 0.2 eV}]}
geometry:
  - {shape: circle, center: [= -radius - gap / 2, 0], radius: = radius, material: silver,
     repeat: {count: [2, 1], step: [= 2 * radius + gap, 0]}}
sources:
  - {type: current, component: Ex, x: 0, y: 0}
monitors:
  emitter: {type: ldos, frequencies: = band}
  heat: {type: absorption, frequencies: = band}
  light: {type: flux, frequencies: = band}
  hot_spot: {type: absorption, map: true, frequencies: [400 nm]}
figures:
  absorbed: = heat.power[:, 0] / emitter.power
  radiated: = light.power / emitter.power
  purcell_at_500: = interp(500 nm, c0 / emitter.frequency, emitter.purcell)
  radiated_at_500: = interp(500 nm, c0 / emitter.frequency, radiated)
