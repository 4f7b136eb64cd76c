# An off-axis zone plate on glass, 300 um wide: its focus by projection, and the far field of what it reflects.
length_unit: um
parameters: {wavelength: 1 um, focus: 800 um}
domain: {x: [0, 300], y: [-1.5, 2], cell: 25 nm}
materials: {glass: {index: 1.5}}
geometry:
  - {shape: rectangle, y: [-1.5, 0], material: glass}
  - shape: rectangle
    x:
      - = sqrt((focus + (i + 0.5) * wavelength)^2 - focus^2)
      - = sqrt((focus + (i + 1) * wavelength)^2 - focus^2)
    y: [0, 1]
    material: glass
    repeat: {count: [50, 1]}
sources:
  - {type: gaussian_beam, y: -0.7, direction: +y, waist: 60}
monitors:
  beam: {type: projection, from: {y: 1.5}, x: [-100, 100], y: [400, 1200], frequencies: {from: 0.9 um, to: 1.1 um, count: 5}}
  back: {type: far_field, y: -1.2, angles: {from: -135, to: -45, count: 4501}, frequencies: {from: 0.9 um, to: 1.1 um, count: 21}}
run: {steps: 12000}
