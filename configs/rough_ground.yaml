# A radar is carried over rough ground with patchy moisture, and across a buried metal pipe.
# /monitors/receiver/Ez has a row for each position. The pipe draws a hyperbola, and the ground draws clutter.
length_unit: cm
parameters:
  position: 0 cm
  seed: 1
domain: {x: [-70, 70], y: [-70, 12]}
materials:
  loam:
    soil: {sand: 0.7, clay: 0.1, water: [0.04, 0.12], scales: [4, 40], seed: = seed}
geometry:
  - {shape: rough_rectangle, y: [-70, 0], material: loam, top: {rms: 0.5, scales: [4, 40], seed: = seed}}
  - {shape: circle, center: [0, -45], radius: 4, material: pec}
sources:
  - {type: current, x: = position - 5 cm, y: 4, waveform: {shape: ricker, frequency: 500 MHz}}
monitors:
  receiver: {type: probe, x: = position + 5 cm, y: 4}
run: {time: 19 ns}
sweep:
  parameters.position: {from: -60 cm, to: 60 cm, count: 81}
