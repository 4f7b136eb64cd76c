# A thin silicon cell with a transparent front contact and a silver mirror. Ridges on its front scatter the light into
# the film. The result is the share of the light that each layer absorbs.
length_unit: nm
polarization: Ez
parameters:
  period: 400 nm
  film: 300 nm
  ridge: 100 nm
  contact: 70 nm
  top: = film + ridge + contact
  band: {from: 450 nm, to: 700 nm, count: 101}
domain: {x: [= -period / 2, = period / 2], y: [-150, = top + 150 nm]}
boundaries: {x: periodic}
materials:
  oxide: {permittivity: 3.9, drude: [{plasma: 1.8 eV, damping: 0.12 eV}]}
geometry:
  - {shape: rectangle, y: [-150, 0], material: silver}
  # With no ridge, each of the two narrow rectangles lies within its flat layer.
  - {shape: rectangle, y: [0, = film + contact], material: oxide}
  - {shape: rectangle, x: [= -period / 3, = period / 3], y: [0, = top], material: oxide}
  - {shape: rectangle, y: [0, = film], material: silicon}
  - {shape: rectangle, x: [= -period / 5, = period / 5], y: [0, = film + ridge], material: silicon}
sources:
  - {type: plane_wave, y: = top + 50 nm, direction: -y}
monitors:
  layers: {type: absorption, materials: [silicon, oxide, silver], frequencies: = band}
  reflected: {type: flux, y: = top + 100 nm, direction: +y, frequencies: = band}
  where: {type: absorption, map: true, frequencies: [450 nm, 665 nm]}
figures:
  in_silicon: = mean(layers.fraction[:, 0])
  wasted: {value: "= mean(layers.fraction[:, 1] + layers.fraction[:, 2])", goal: minimize}
  imbalance: {value: "= max(abs(sum(layers.fraction, axis=1) + reflected.fraction - 1))", goal: minimize}
