# The lowest Hz bands of a triangular lattice of air holes in silicon, along Γ-M-K-Γ. The gap is at f·a/c = 0.21 to 0.27.
# /monitors/bands/frequency has a row for each Bloch point in /sweep/boundaries.bloch.
length_unit: um
polarization: Hz
parameters:
  a: 420 nm
domain: {x: [= -a / 2, = a / 2], y: [= -a * sqrt(3) / 2, = a * sqrt(3) / 2], background: slab}
boundaries: {x: periodic, y: periodic, lattice: triangular}
materials:
  slab: {permittivity: 12}
geometry:
  - {shape: circle, center: [0, 0], radius: = 0.3 * a, material: air}
sources:
  # Off every line of symmetry, so that no mode is missed.
  - {type: current, x: = 0.37 * a, y: = 0.11 * a}
monitors:
  bands: {type: resonances, x: = -0.11 * a, y: = 0.39 * a, band: [10 THz, 360 THz]}
sweep:
  boundaries.bloch: {through: [G, M, K, G], count: 31}
