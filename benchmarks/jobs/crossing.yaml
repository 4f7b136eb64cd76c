# Two guides cross, as in one step of a design loop: a job so short that its fixed costs count.
length_unit: um
polarization: Ez
domain: {x: [-2, 2], y: [-2, 2], cell: 12.5 nm, background: cladding}
materials: {cladding: {index: 1.44}, guide: {index: 3.2}}
geometry:
  - {shape: rectangle, y: [-0.22, 0.22], material: guide}
  - {shape: rectangle, x: [-0.22, 0.22], material: guide}
  - {shape: ellipse, center: [0, 0], radii: [1, 0.42], material: guide}
  - {shape: ellipse, center: [0, 0], radii: [0.42, 1], material: guide}
sources:
  - {type: mode, x: -1.6, direction: +x}
monitors:
  across: {type: mode, x: 1.6, frequencies: &band {from: 1.52 um, to: 1.58 um, count: 5}}
  aside: {type: mode, y: 1.6, frequencies: *band}
  design: {type: dft, x: [-1, 1], y: [-1, 1], frequencies: *band}
