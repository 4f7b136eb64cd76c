# Eight traces of a radar over 20 m of rough, random soil with a row of pipes: every cell of the ground differs.
domain: {x: [0, 20], y: [-2.8, 0.2]}
materials:
  loam: {soil: {sand: 0.6, clay: 0.15, water: [0.05, 0.2], weights: [3, 1]}}
  clay: {soil: {sand: 0.2, clay: 0.5, water: [0.15, 0.3], seed: 2}}
geometry:
  - {shape: rough_rectangle, y: [-3, 0], material: loam, top: {rms: 1 cm}}
  - {shape: rough_rectangle, y: [-3, -1.8], material: clay, top: {rms: 8 cm, scales: [0.2, 5], seed: 2}}
  - {shape: circle, center: [2, -0.9], radius: 0.1, material: pec, repeat: {count: [9, 1], step: [2, 0]}}
sources:
  - {type: current, y: 0.08, waveform: {shape: ricker, frequency: 300 MHz}}
monitors:
  receiver: {type: probe, y: 0.08}
run: {time: 60 ns}
sweep:
  sources.0.x: {from: 3, to: 17, count: 8}
  monitors.receiver.x: {from: 3.3, to: 17.3, count: 8}
