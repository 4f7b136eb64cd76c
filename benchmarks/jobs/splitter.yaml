# The S-matrix of a 1 x 2 multimode-interference splitter: three found ports with two modes each, and so six runs.
length_unit: um
polarization: Hz
domain: {x: [-3, 8], y: [-2.5, 2.5], cell: 20 nm, background: oxide}
materials: {oxide: {index: 1.444}, silicon: {index: 2.85}}
geometry:
  - {shape: rectangle, x: [-3, 0], y: [-0.35, 0.35], material: silicon}
  - {shape: rectangle, x: [0, 5.5], y: [-1.25, 1.25], material: silicon}
  - {shape: rectangle, x: [5.5, 8], y: [-1, -0.3], material: silicon, repeat: {count: [1, 2], step: [0, 1.3]}}
s_matrix:
  frequencies: {from: 1.5 um, to: 1.6 um, count: 101}
  modes: 2
