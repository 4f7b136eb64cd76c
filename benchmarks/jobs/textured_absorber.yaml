# A silicon film with pyramids on a silver mirror: each layer's absorption at 100 frequencies, over most of the grid.
length_unit: um
polarization: Hz
domain: {x: [0, 4], y: [-0.12, 2.7], cell: 4 nm}
boundaries: {x: periodic}
geometry:
  - {shape: rectangle, y: [-0.12, 0], material: silver}
  - {shape: rectangle, y: [0, 2], material: silicon}
  - {shape: polygon, vertices: [[0, 2], [0.8, 2], [0.4, 2.5]], material: silicon, repeat: {count: [5, 1], step: [0.8, 0]}}
sources:
  - {type: plane_wave, y: 2.6, direction: -y}
monitors:
  reflected: {type: flux, y: 2.65, direction: +y, frequencies: &band {from: 400 nm, to: 1100 nm, count: 100}}
  layers: {type: absorption, frequencies: *band}
run: {steps: 60000}
