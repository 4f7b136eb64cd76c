# A 2 x 2 coupler from a GDSII layout: its S-matrix, between the four ports that are found at the domain's edges.
length_unit: um
polarization: Hz  # TE on the chip
domain: {x: [-7.5, 7.5], y: [-1.6, 1.6], cell: 25 nm, background: oxide}
materials:
  oxide: {index: 1.444}
  silicon: {index: 2.85}  # the effective index of a silicon layer 220 nm thick
geometry:
  - {shape: layout, file: directional_coupler.gds, layer: 1, material: silicon}
s_matrix:
  frequencies: {from: 1.5 um, to: 1.6 um, count: 21}
monitors:
  field: {type: dft, frequencies: [1.55 um], input: left1}
figures:
  # The inputs are left1, left2, right1 and right2, counted from 0; frequency 10 is that of 1.55 um.
  through: = abs(s_matrix.s[10, 2, 0])^2
  cross: = abs(s_matrix.s[10, 3, 0])^2
  worst_loss_db: = -10 * log10(1 - max(s_matrix.lost))
