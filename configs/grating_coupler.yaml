# An apodized grating in 220 nm silicon, which sends a guide's light up toward a fibre. At what angle does it leave?
length_unit: um
polarization: Ez
parameters:
  wavelength: 1.55 um
  tilt: 12 deg # from the vertical, in air
  n_full: 2.848 # the effective index of the guide, and of its etched part
  n_etched: 2.539
  first: 60 nm # the first trench's width; each is `growth` wider than the one before
  growth: 11 nm
  # The grating equation gives a period with a trench of width w the length plain + stretch * w.
  plain: = wavelength / (n_full - sin(tilt))
  stretch: = (n_full - n_etched) / (n_full - sin(tilt))
  trench: = first + growth * i
  centre: = i * (plain + stretch * (first + trench) / 2)
domain: {x: [-3, 20], y: [-2.4, 1.5]}
materials:
  core: {index: 3.476}
  oxide: {index: 1.444}
geometry:
  - {shape: rectangle, y: [-2.4, -2], material: core}
  - {shape: rectangle, y: [-2, 1], material: oxide}
  - {shape: rectangle, y: [0, 0.22], material: core}
  - shape: rectangle
    x: [= centre - trench / 2, = centre + trench / 2]
    y: [0.15, 0.22]
    material: oxide
    repeat: {count: [28, 1]}
sources:
  - {type: mode, x: -2, y: [-1, 0.9], direction: +x}
monitors:
  sky:
    {type: far_field, y: 1.3, angles: {from: 50, to: 110, count: 301}, peak: true, frequencies: &band [1.5 um, = wavelength, 1.6 um]}
  up: {type: flux, y: 1.3, frequencies: *band}
  field: {type: dft, frequencies: [= wavelength]}
figures:
  from_vertical: = 90 deg - sky.peak_angle
  upward: = up.fraction
