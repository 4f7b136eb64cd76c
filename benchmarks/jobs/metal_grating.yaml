# Gold ridges on a semiconductor, lit at an angle: a small periodic grid with a Bloch phase and poles in Hz.
length_unit: um
polarization: Hz
domain: {x: [0, 1.5], y: [-2.2, 1.6], cell: 4 nm}
boundaries: {x: periodic, y_min: pec, bloch: [0.3, 0]}
geometry:
  - {shape: rectangle, y: [-2.2, 0], material: silicon}
  - {shape: polygon, vertices: [[0.1, 0], [0.4, 0], [0.35, 0.12], [0.15, 0.12]], material: gold,
     repeat: {count: [3, 1], step: [0.5, 0]}}
sources:
  - {type: plane_wave, y: 1, direction: -y}
monitors:
  reflected: {type: flux, y: 1.3, direction: +y, frequencies: {from: 600 nm, to: 950 nm, count: 141}}
run: {steps: 90000}
