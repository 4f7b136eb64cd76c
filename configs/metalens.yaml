# A flat lens of silicon nitride ridges, 100 um wide. Where does it focus a beam, and how tightly?
# The domain is only 3 um tall: the focus is found by projection.
length_unit: um
polarization: Ez
parameters:
  wavelength: 1.55 um
  focal_length: 200 um
  pitch: 0.7 um
  ridges: 143
  height: 2 um
  # The effective index of a row of ridges against their width, from Rytov's equation.
  widths: [60 nm, 140 nm, 220 nm, 300 nm, 380 nm, 460 nm, 540 nm, 620 nm]
  indices: [1.1394, 1.3330, 1.4986, 1.6260, 1.7225, 1.7986, 1.8636, 1.9266]
  # The optical path through ridge i is short by its extra distance to the focus, less whole wavelengths.
  centre: = (i - (ridges - 1) / 2) * pitch
  extra: = mod(hypot(centre, focal_length) - focal_length, wavelength)
  width: = interp(1.92 - extra / height, indices, widths)
domain: {x: [-52, 52], y: [-0.5, = height + 0.7 um], cell: 40 nm}
materials:
  silica: {index: 1.444}
  nitride: {index: 2}
geometry:
  - {shape: rectangle, y: [-0.5, 0], material: silica}
  - {shape: rectangle, x: [= centre - width / 2, = centre + width / 2], y: [0, = height], material: nitride,
     repeat: {count: [= ridges, 1]}}
sources:
  - {type: gaussian_beam, y: -0.3, direction: +y, waist: 25}
monitors:
  beam: {type: projection, from: &exit {y: = height + 0.5 um}, x: [-50, 50], y: [5, 300], frequencies: [= wavelength]}
  axis: {type: projection, from: *exit, x: 0, y: [100, 300], peak: true, frequencies: [= wavelength]}
  spot: {type: projection, from: *exit, x: [-12, 12], y: = height + focal_length, peak: true, frequencies: [= wavelength]}
figures:
  focus: = axis.peak_y[0] - height
  spot_width: = spot.peak_width[0]
  efficiency: = spot.fraction[0]
