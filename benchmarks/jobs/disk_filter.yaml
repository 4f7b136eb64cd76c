# A disk beside a guide: a long run on a middling grid, with a mode source and finely sampled spectra.
length_unit: um
polarization: Hz
domain: {x: [-10, 10], y: [-10.5, 9.5], cell: 18 nm, background: cladding}
materials: {cladding: {index: 1.45}, film: {index: 2.7}}
geometry:
  - {shape: circle, center: [0, 0], radius: 8, material: film}
  - {shape: rectangle, y: [-8.58, -8.13], material: film}
sources:
  - {type: mode, x: -9.4, y: [-10.2, -6.6], direction: +x}
monitors:
  passed: {type: mode, x: 9.4, y: [-10.2, -6.6], frequencies: &band {from: 1.27 um, to: 1.35 um, count: 801}}
  returned: {type: mode, x: -9.7, y: [-10.2, -6.6], direction: -x, frequencies: *band}
  field: {type: dft, frequencies: [1.31 um]}
run: {steps: 180000}
