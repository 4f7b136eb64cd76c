# A tilted beam in a prism tunnels into a nitride film: a long, low grid with a wide source and library materials.
length_unit: um
polarization: Ez
domain: {x: [-18, 18], y: [-2, 5], cell: 12 nm}
materials: {prism: {index: 2.2}, nitride: {index: 2}}
geometry:
  - {shape: rectangle, y: [-2, 0], material: silica}
  - {shape: rectangle, y: [0, 0.3], material: nitride}
  - {shape: rectangle, x: [-18, 6], y: [0.45, 5], material: prism}
sources:
  - {type: gaussian_beam, y: 2, x: [-17.5, 5], direction: -y, waist: 2.5, focus: [-3, 0.45], angle: 52}
monitors:
  film: {type: mode, x: 16, y: [-1.5, 1.8], frequencies: {from: 1 um, to: 1.12 um, count: 121}}
  field: {type: dft, frequencies: [1.064 um]}
run: {steps: 30000}
