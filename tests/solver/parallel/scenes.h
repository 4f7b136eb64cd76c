// Small configs that between them have every kind of state, edge, source and monitor.
#pragma once

#include <map>
#include <string>

namespace wavetile {

inline const std::map<std::string, std::string> kSharedScenes{
    // Slow enough for its spectra to be summed between passes. It ends by itself.
    {"scatterer", R"(
domain: {x: [-0.2, 0.2], y: [-0.6, 0.6], cell: 0.01}
materials:
  soil: {permittivity: 3, conductivity: 0.02, debye: [{delta: 1, tau: 1 ns}],
         lorentz: [{delta: 1, resonance: 2 GHz, damping: 0.5 GHz}]}
geometry: [{shape: ellipse, center: [0, 0], radii: [0.07, 0.42], angle: 5, material: soil}]
sources: [{type: plane_wave, x: [-0.12, 0.12], y: [-0.5, 0.5], angle: 70, waveform: {shape: pulse, band: [0.1 GHz, 0.4 GHz]}}]
monitors:
  box: {type: flux, x: [-0.16, 0.16], y: [-0.55, 0.55], frequencies: [0.2 GHz, 0.3 GHz]}
  far: {type: far_field, x: [-0.16, 0.16], y: [-0.55, 0.55], frequencies: [0.3 GHz], angles: [0, 70, 200]}
  away: {type: projection, from: {x: [-0.16, 0.16], y: [-0.55, 0.55]}, x: [1, 9], y: [-3, 3], spacing: 0.5, frequencies: [0.3 GHz]}
  map: {type: dft, x: [-0.1, 0.1], y: [-0.2, 0.5], fields: [Ez, Hx], frequencies: [0.2 GHz, 0.3 GHz]}
  heat: {type: absorption, y: [-0.303, 0.1], frequencies: [0.2 GHz, 0.3 GHz]}
  line: {type: probe, x: 0.013, y: [-0.6, 0.6], fields: [Ez, Hx], every: 7 steps, spectrum: {window: hann}}
  movie: {type: snapshot, y: [-0.5, 0.1], fields: [Ez, Hy], every: 160 steps}
run: {decay: 1e-4}
)"},
    {"metal_grating", R"(
length_unit: um
polarization: Hz
domain: {x: [-0.3, 0.3], y: [0, 1.39], cell: 10 nm}
boundaries: {y: periodic}
materials:
  metal: {permittivity: 2, drude: [{plasma: 9 eV, damping: 0.1 eV}]}
  glass: {index: 2, permeability: 1.2}
geometry:
  - {shape: ellipse, center: [0, 0.1], radii: [0.08, 0.65], angle: 3, material: metal}
  - {shape: circle, center: [0.12, 0.7], radius: 0.06, material: glass}
  - {shape: circle, center: [-0.12, 1.04], radius: 0.04, material: pec}
sources: [{type: plane_wave, x: -0.24, direction: +x}]
monitors:
  orders: {type: diffraction, x: 0.25, direction: +x, orders: [-1, 1], frequencies: [0.5 um, 0.9 um]}
  screen: {type: projection, from: {x: 0.25}, x: 20, peak: true, frequencies: [0.7 um]}
  cut: {type: dft, x: 0.05, fields: [Hz, Ex, Ey], frequencies: [0.7 um]}
  heat: {type: absorption, map: true, frequencies: [0.5 um, 0.7 um]}
  point: {type: probe, x: 0.07, y: 0.002, fields: [Hz, Ex, Ey]}
  movie: {type: snapshot, fields: [Hz, Ex, Ey], every: 200 steps}
run: {steps: 1000}
)"},
    {"guide_between_walls", R"(
length_unit: um
domain: {x: [-1.5, 1.5], y: [-1, 1], cell: 50 nm}
boundaries: {x_min: pec, x_max: pmc}
materials: {core: {index: 2}}
geometry: [{shape: rectangle, x: [-0.2, 0.2], material: core}]
sources: [{type: mode, y: -0.6, direction: +y}]
monitors:
  port: {type: mode, y: 0.01, direction: +y, frequencies: [1.3 um, 1.8 um]}
  line: {type: probe, y: 0.5, fields: [Ez, Hy]}
run: {steps: 700}
)"},
    {"cavity", R"(
polarization: Hz
domain: {x: [0, 0.2], y: [0, 0.23], cell: 0.01}
boundaries: {x: periodic, y_min: pec, y_max: pmc}
sources: [{type: current, x: 0.03, y: 0.005, waveform: {shape: pulse, band: [0.2 GHz, 1.7 GHz]}}]
monitors:
  modes: {type: resonances, x: 0.11, y: 0.115, band: [0.2 GHz, 1.7 GHz]}
)"},
    // Slabs and period are thinner than the halo.
    {"short_period", R"(
domain: {x: [-0.5, 0.5], y: [0, 0.13], cell: 0.01}
boundaries: {y: periodic}
materials: {plasma: {drude: [{plasma: 1 GHz, damping: 0.1 GHz}]}}
geometry: [{shape: circle, center: [0, 0.02], radius: 0.05, material: plasma}]
sources: [{type: plane_wave, x: -0.3, direction: +x, waveform: {shape: sine, frequency: 1.5 GHz}}]
monitors:
  through: {type: flux, x: 0.3, frequencies: [1.5 GHz]}
  heat: {type: absorption, frequencies: [1.5 GHz]}
  movie: {type: snapshot, fields: [Hx], every: 300 steps}
run: {steps: 1500}
)"},
    {"bloch", R"(
polarization: Hz
domain: {x: [0, 0.3], y: [0, 0.7], cell: 0.01}
boundaries: {x: periodic, y: periodic, bloch: [0.2, 0.35]}
materials: {rod: {permittivity: 4, conductivity: 0.05}}
geometry: [{shape: circle, center: [0.02, 0.68], radius: 0.1, material: rod}]
sources: [{type: current, x: 0.13, y: 0.003, waveform: {shape: pulse, band: [0.5 GHz, 1.2 GHz]}}]
monitors:
  line: {type: probe, x: 0.2, fields: [Hz, Ex]}
  map: {type: dft, frequencies: [0.8 GHz]}
  sparse: {type: dft, fields: [Hz, Ex, Ey], frequencies: [0.8 GHz], stride: 7}
  heat: {type: absorption, map: true, frequencies: [0.8 GHz]}
  emitter: {type: ldos, frequencies: [0.8 GHz]}
  movie: {type: snapshot, fields: [Ey], every: 200 steps}
run: {steps: 600}
)"},
};

}  // namespace wavetile
