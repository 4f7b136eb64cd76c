# A microwave pulse into tissue in a matching liquid: Debye poles in every cell, the PML's included.
length_unit: mm
polarization: Ez
domain: {x: [-130, 130], y: [-110, 110], cell: 0.1, background: liquid}
materials:
  liquid: {permittivity: 4, conductivity: 0.05, debye: [{delta: 6, tau: 30 ps}]}
  fat: {permittivity: 3.1, conductivity: 0.04, debye: [{delta: 1.7, tau: 14 ps}, {delta: 0.6, tau: 0.4 ns}]}
  gland: {permittivity: 7.8, conductivity: 0.7, debye: [{delta: 41, tau: 10.7 ps}, {delta: 3, tau: 0.4 ns}]}
geometry:
  - {shape: ellipse, center: [0, 0], radii: [90, 75], material: fat}
  - {shape: circle, center: [-35, -15], radius: 9, material: gland, repeat: {count: [3, 2], step: [32, 34]}}
sources:
  - {type: current, x: 0, y: 90, waveform: {shape: ricker, frequency: 3 GHz}}
monitors:
  beside: {type: probe, x: 20, y: 88}
  opposite: {type: probe, x: 0, y: -90}
run: {time: 4 ns}
