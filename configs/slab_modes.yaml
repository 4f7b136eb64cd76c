# The modes of a silicon slab in silica against its width, for `wavetile modes`, which needs no source and takes no step.
length_unit: um
polarization: Ez
parameters:
  width: 220 nm
domain: {x: [0, 1], y: [-1.5, 1.5], background: silica}
geometry:
  - {shape: rectangle, y: [= -width / 2, = width / 2], material: silicon}
monitors:
  guide: {type: mode, x: 0.5, modes: 2, frequencies: 1.55 um, profile: true}
run: {modes_only: true}
sweep:
  parameters.width: {from: 260 nm, to: 500 nm, count: 13}
