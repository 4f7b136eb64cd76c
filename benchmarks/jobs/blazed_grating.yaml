# Polymer steps on glass split a beam 150 um wide: a large grid, with a map of all of it.
length_unit: um
polarization: Ez
domain: {x: [-75, 75], y: [-2, 26], cell: 12 nm}
materials: {glass: {index: 1.52}, polymer: {index: 1.6}}
geometry:
  - {shape: rectangle, y: [-2, 0], material: glass}
  - {shape: rectangle, x: [-72, -70], y: [0, 0.27], material: polymer, repeat: {count: [48, 1], step: [3, 0]}}
  - {shape: rectangle, x: [-72, -71], y: [0.27, 0.62], material: polymer, repeat: {count: [48, 1], step: [3, 0]}}
sources:
  - {type: gaussian_beam, y: -1, direction: +y, waist: 28}
monitors:
  passed: {type: flux, y: 2, frequencies: {from: 580 nm, to: 720 nm, count: 41}}
  field: {type: dft, frequencies: [633 nm]}
run: {steps: 18000}
