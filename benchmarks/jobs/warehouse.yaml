# A radio tag's signal among steel shelves and brick walls: a large lossy grid, with a map of all of it.
length_unit: m
polarization: Ez
domain: {x: [0, 64], y: [0, 44], cell: 9 mm}
materials: {brick: {permittivity: 3.9, conductivity: 0.024}, goods: {permittivity: 2, conductivity: 0.004}}
geometry:
  - {shape: rectangle, x: [1, 63], y: [1, 1.35], material: brick, repeat: {count: [1, 2], step: [0, 41.65]}}
  - {shape: rectangle, x: [1, 1.35], y: [1, 43], material: brick, repeat: {count: [2, 1], step: [61.65, 0]}}
  - {shape: rectangle, x: [6, 7.2], y: [5, 19], material: goods, repeat: {count: [11, 2], step: [5, 20]}}
  - {shape: rectangle, x: [6.55, 6.65], y: [5, 5.1], material: pec, repeat: {count: [11, 13], step: [5, 2.8]}}
sources:
  - {type: current, x: 24, y: 22}
monitors:
  signal: {type: dft, frequencies: [915 MHz]}
run: {steps: 36000}
