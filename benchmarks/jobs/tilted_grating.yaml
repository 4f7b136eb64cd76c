# A silver-backed grating lit at one angle over an octave: a direct solution at each frequency, and no steps.
length_unit: um
polarization: Hz
domain: {x: [0, 0.8], y: [-0.2, 1], cell: 5 nm}
boundaries: {x: periodic}
materials: {nitride: {index: 2}}
geometry:
  - {shape: rectangle, y: [-0.2, 0], material: silver}
  - {shape: rectangle, y: [0, 0.15], material: nitride}
  - {shape: polygon, vertices: [[0.1, 0.15], [0.6, 0.15], [0.5, 0.35], [0.2, 0.35]], material: nitride}
sources:
  - {type: plane_wave, y: 0.7, direction: -y, angle: 70}
monitors:
  reflected: {type: diffraction, y: 0.85, direction: +y, orders: [-3, 0], frequencies: &band {from: 500 nm, to: 1 um, count: 201}}
  lost: {type: absorption, frequencies: *band}
