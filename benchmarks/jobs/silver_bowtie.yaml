# Two silver wedges, tip to tip: a small grid of dispersive surfaces, with maps of the field in the gap.
length_unit: nm
polarization: Hz
domain: {x: [-160, 160], y: [-110, 110], cell: 0.6}
geometry:
  - {shape: polygon, vertices: [[-5, -6], [-5, 6], [-90, 42], [-90, -42]], material: silver}
  - {shape: polygon, vertices: [[5, -6], [5, 6], [90, 42], [90, -42]], material: silver}
sources:
  - {type: plane_wave, x: [-125, 125], y: [-75, 75], angle: 80}
monitors:
  scattered: {type: flux, x: [-145, 145], y: [-95, 95], frequencies: {from: 420 nm, to: 850 nm, count: 87}}
  gap: {type: dft, x: [-110, 110], y: [-55, 55], fields: [Ex, Ey], frequencies: [480 nm, 620 nm]}
run: {steps: 60000}
