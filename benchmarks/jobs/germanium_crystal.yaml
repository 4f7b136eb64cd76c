# A guide through a square lattice of holes in germanium: high-contrast surfaces, which take the fitted mesh.
length_unit: um
polarization: Hz
domain: {x: [-36, 36], y: [-20, 20], cell: 28 nm, background: crystal}
materials: {crystal: {index: 4}}
geometry:
  - {shape: circle, center: [-33.6, 0.8], radius: 0.29, material: air, repeat: {count: [85, 23], step: [0.8, 0.8]}}
  - {shape: circle, center: [-33.6, -0.8], radius: 0.29, material: air, repeat: {count: [85, 23], step: [0.8, -0.8]}}
sources:
  - {type: current, x: -32, y: 0.05}
monitors:
  guided: {type: flux, x: 32, y: [-2, 2], frequencies: {from: 3 um, to: 4 um, count: 161}}
run: {steps: 28000}
