# Three holes are missing from a triangular lattice in a slab. A second run takes the fields and areas of its modes.
length_unit: um
polarization: Hz
domain: {x: [-6, 6], y: [-4.5, 4.5], cell: 14 nm, background: slab}
materials: {slab: {index: 2.83}}
geometry:
  - {shape: circle, center: [= (i - 12 + mod(j, 2) / 2) * 0.42, = (j - 10) * 0.42 * sqrt(3) / 2], radius: 0.122,
     material: air, repeat: {count: [25, 21]}}
  - {shape: rectangle, x: [-0.6, 0.6], y: [-0.15, 0.15], material: slab}
sources:
  - {type: current, x: 0.13, y: 0.07}
monitors:
  cavity: {type: resonances, x: -0.31, y: 0.05, band: [1.3 um, 1.65 um], fields: [Hz, Ex, Ey], area: {x: [-3, 3], y: [-2, 2]}}
run: {time: 1 ps}
