# The radar echo of a metal hull and its funnel in all directions: a plane wave's box and a far field on a large grid.
length_unit: m
polarization: Hz
domain: {x: [-36, 36], y: [-20, 20], cell: 20 mm}
geometry:
  - {shape: polygon, vertices: [[-26, -4], [14, -4.5], [28, 0], [14, 4.5], [-26, 4]], material: pec}
  - {shape: circle, center: [-8, 9], radius: 2, material: pec}
sources:
  - {type: plane_wave, x: [-32, 32], y: [-16, 16], angle: 140}
monitors:
  echo: {type: far_field, x: [-34, 34], y: [-18, 18], angles: {from: 0, to: 360, count: 1081},
         frequencies: {from: 400 MHz, to: 600 MHz, count: 51}}
run: {steps: 14000}
