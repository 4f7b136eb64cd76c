# A pulse spreads through 32,400 particles of pigment, and is filmed: many shapes, and surfaces in nearly every page.
length_unit: um
polarization: Hz
domain: {x: [-33, 33], y: [-33, 33], cell: 16 nm, background: binder}
materials: {binder: {index: 1.2}, pigment: {index: 2.55}}
geometry:
  - {shape: ellipse, center: [-31.5, -31.4], radii: [0.09, 0.135], angle: 55, material: pigment,
     repeat: {count: [180, 180], step: [0.352, 0.349]}}
sources:
  - {type: current, x: 0.05, y: -0.15, waveform: {shape: pulse, band: [0.9 um, 1.2 um]}}
monitors:
  film: {type: snapshot, x: [-8, 8], y: [-8, 8], every: 500 steps}
run: {steps: 22000}
