# A Fabry-Perot filter of tantala and silica films. The grid is two cells high, and the cavity rings for a long time.
length_unit: nm
polarization: Hz
domain: {x: [-900, 9400], y: [0, 8], cell: 4}
boundaries: {y: periodic}
materials: {tantala: {index: 2.1}, spacer: {index: 1.45}}
geometry:
  - {shape: rectangle, x: [0, 8400], material: spacer}
  - {shape: rectangle, x: [0, 126.2], material: tantala, repeat: {count: [6, 1], step: [309, 0]}}
  - {shape: rectangle, x: [2402.2, 2528.4], material: tantala, repeat: {count: [6, 1], step: [309, 0]}}
sources:
  - {type: plane_wave, x: -500, direction: +x}
monitors:
  reflected: {type: flux, x: -700, direction: -x, frequencies: &band {from: 950 nm, to: 1200 nm, count: 1501}}
  transmitted: {type: flux, x: 9000, frequencies: *band}
