"""Users' own files: gprMax models and measured materials.

WAVETILE_SAMPLES names a folder with gprMax's test models in gprmax/ and files from refractiveindex.info in optical/.
"""
import os
import re
from pathlib import Path

import corner_grid
import h5py
import numpy as np
import pytest
import yaml
from poles import permittivity_of
from program import run, wavetile

C, MU0 = 299792458.0, 1.25663706212e-6
F = 1e9
FRAME = "#domain: 0.2 0.2 0.004\n#dx_dy_dz: 0.004 0.004 0.004\n#time_window: 3.2e-9\n#rx: 0.132 0.1 0\n"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def samples():
    if "WAVETILE_SAMPLES" not in os.environ:
        pytest.skip("WAVETILE_SAMPLES is not set")
    return Path(os.environ["WAVETILE_SAMPLES"])


def trace_of(model, *words, field="Ez"):
    if isinstance(model, str):
        Path("model.in").write_text(model)
        model = "model.in"
    wavetile("import", model, "-o", "job.yaml", *words)
    run("job.yaml")
    with h5py.File("job.h5") as file:
        return file["monitors/rx1/time"][:], file["monitors/rx1"][field][:]


def line_current_field(current, times, distance):
    """-(μ0 / 2π) d/dt ∫ I(t - r cosh(u) / c) du"""
    u = (np.arange(1500) + 0.5) * 0.003
    late = times[:, None] - distance * np.cosh(u) / C
    potential = np.where(late > 0, current(late), 0).sum(axis=1) * 0.003
    return -MU0 / (2 * np.pi) * np.gradient(potential, times)


def gaussian(order, zeta, centre):
    def derivative(t):
        d = t - centre
        return [1, -2 * zeta * d, 2 * zeta * (2 * zeta * d**2 - 1)][order] * np.exp(-zeta * d**2)
    return derivative


NARROW, WIDE = (2 * np.pi**2 * F**2, 1 / F), (np.pi**2 * F**2, np.sqrt(2) / F)
WAVEFORMS = {
    "gaussian": gaussian(0, *NARROW),
    "gaussiandot": gaussian(1, *NARROW),
    "gaussiandotnorm": lambda t: gaussian(1, *NARROW)(t) * np.sqrt(np.e / (2 * NARROW[0])),
    "gaussiandoubleprime": gaussian(2, *NARROW),
    "gaussiandotdot": gaussian(2, *WIDE),
    "gaussiandotdotnorm": lambda t: gaussian(2, *WIDE)(t) / (2 * WIDE[0]),
    "ricker": lambda t: -gaussian(2, *WIDE)(t) / (2 * WIDE[0]),
    "sine": lambda t: np.sin(2 * np.pi * F * t) * (t < 1 / F),
    "contsine": lambda t: np.sin(2 * np.pi * F * t) * np.minimum(F * t / 4, 1),
}


def rms_share(found, expected):
    return np.linalg.norm(found - expected) / np.linalg.norm(expected)


@pytest.mark.parametrize("kind", WAVEFORMS)
def test_a_dipole_radiates_as_a_line_current_of_its_waveform(kind):
    times, field = trace_of(FRAME + f"#waveform: {kind} 3 {F} w\n#hertzian_dipole: z 0.072 0.1 0 w 2e-10 1\n")
    expected = line_current_field(lambda t: 3 * WAVEFORMS[kind](t), times - 2e-10, 0.06)
    assert rms_share(field, expected) < (0.08 if kind == "sine" else 0.02)  # a sine's corners ring on the grid


@pytest.mark.parametrize("has_times", [True, False])
def test_an_excitation_file_drives_a_dipole(has_times):
    rows = np.arange(300) * (1e-11 if has_times else 0.004 / C / np.sqrt(2))
    columns = [rows, 0 * rows, WAVEFORMS["ricker"](rows)] if has_times else [WAVEFORMS["ricker"](rows)]
    np.savetxt("waves.txt", np.transpose(columns), header="time other w" if has_times else "w", comments="")
    times, field = trace_of(FRAME + "#excitation_file: waves.txt\n#hertzian_dipole: z 0.072 0.1 0 w\n")
    assert rms_share(field, line_current_field(WAVEFORMS["ricker"], times, 0.06)) < 0.02


@pytest.mark.parametrize("axes, sign", [("xyz", 1), ("yzx", 1), ("xzy", -1)])
def test_a_magnetic_dipole_is_the_derivative_of_a_line_current_along_any_flat_axis(axes, sign):
    """A moment m along y is a current -(∂/∂x) ∫m dt / (μ0 × thickness) along z, half a cell past its node."""
    def at(*coordinates):
        return " ".join(str(coordinates[axes.index(axis)]) for axis in "xyz")
    times, field = trace_of(f"#domain: {at(0.2, 0.2, 0.004)}\n#dx_dy_dz: 0.004 0.004 0.004\n#time_window: 3e-9\n"
                            f"#waveform: gaussiandot 1 {F} w\n#rx: {at(0.132, 0.1, 0)}\n"
                            f"#magnetic_dipole: {axes[1]} {at(0.072, 0.1, 0)} w\n")
    near, far = (line_current_field(WAVEFORMS["gaussian"], times, 0.058 + shift) for shift in (-1e-4, 1e-4))
    assert rms_share(field, sign * (far - near) / 2e-4 / (MU0 * 0.004)) < 0.02


def test_a_te_model_radiates_as_a_magnetic_line_current():
    times, field = trace_of("#domain_mode: TE\n#domain: 0.2 0.2 inf\n#dx_dy_dz: 0.004 0.004 0.004\n#time_window: 3e-9\n"
                            f"#waveform: ricker 1 {F} w\n#magnetic_dipole: z 0.072 0.1 inf w\n#rx: 0.132 0.1 inf\n",
                            field="Hz")
    assert rms_share(field, line_current_field(WAVEFORMS["ricker"], times, 0.06) / (MU0 * C)**2 / 0.004) < 0.02


def on_both_grids(kind, gate=(0, 1), conductor=None, size=50, resistance=None):
    """Our trace, and that on gprMax's grid, at the times of the second. Places are in cells."""
    def current(time, dt):
        return WAVEFORMS[kind](time - gate[0] + dt / 2) * (gate[0] <= time <= gate[1])

    def at(i, j):
        return f"{0.004 * i} {0.004 * j}"

    source, receiver = (size // 2 - 7, size // 2), (size // 2 + 8, size // 2)
    command, ohms = ("hertzian_dipole", "") if resistance is None else ("voltage_source", resistance)
    model = (f"#domain: {at(size, size)} 0.004\n#dx_dy_dz: 0.004 0.004 0.004\n#time_window: 3.2e-9\n"
             f"#waveform: {kind} 1 {F} w\n#{command}: z {at(*source)} 0 {ohms} w {gate[0]} {gate[1]}\n"
             f"#rx: {at(*receiver)} 0\n")
    if conductor:
        low, high = conductor[:2], conductor[2:]
        model += f"#{'edge' if low == high else 'box'}: {at(*low)} 0 {at(*high)} 0.004 pec\n"
    times, expected = corner_grid.trace(0.004, (size, size), 3.2e-9, current, source, receiver,
                                        [conductor] if conductor else [], resistance)
    return np.interp(times, *trace_of(model)), expected


@pytest.mark.parametrize("kind, gate", [("sine", (0, 1)), ("ricker", (2e-10, 2.4e-9))])
def test_a_jump_or_a_corner_rings_as_on_gprmax_s_grid(kind, gate):
    """The model is so large that no PML's echo of that ringing comes back in time."""
    found, expected = on_both_grids(kind, gate, size=270)
    np.testing.assert_allclose(found, expected, atol=0.01 * np.abs(expected).max())


@pytest.mark.parametrize("conductor", [(10, 17, 40, 19), (0, 0, 50, 10), (25, 19, 25, 19)],
                         ids=["ends at the PML", "fills the PML", "wire"])
def test_a_conductor_echoes_as_on_gprmax_s_grid(conductor):
    found, expected = np.subtract(on_both_grids("ricker", conductor=conductor), on_both_grids("ricker"))
    np.testing.assert_allclose(found, expected, atol=0.02 * np.abs(expected).max())


@pytest.mark.parametrize("resistance", [200, 50, 2, 0])
def test_a_voltage_source_radiates_as_on_gprmax_s_grid(resistance):
    found, expected = on_both_grids("ricker", resistance=resistance)
    np.testing.assert_allclose(found, expected, atol=0.005 * np.abs(expected).max())


@pytest.mark.parametrize("name", ["2D_EzHxHy", "2D_ExHyHz", "cylinder_Ascan_2D"])
def test_a_model_matches_gprmax(samples, name):
    times, field = trace_of(samples / "gprmax" / f"{name}.in")
    with h5py.File(samples / "gprmax" / f"{name}_ref.out") as file:
        reference = file["rxs/rx1"]["Ex" if name == "2D_ExHyHz" else "Ez"][:]
        reference_times = (np.arange(len(reference)) - 0.5) * file.attrs["dt"]
    error = np.abs(np.interp(reference_times, times, field) - reference) / np.abs(reference).max()
    is_echo = (reference_times > 1.75e-9) & ("cylinder" in name)
    print(f"{name}: {error[~is_echo].max():.3%} of the peak, and {error.max():.3%} with any echo")
    assert error[~is_echo].max() < 0.01
    assert error.max() < 0.08


def test_gprmax_s_own_scan_shows_its_hyperbola(samples):
    times, scan = trace_of(samples / "gprmax" / "cylinder_Bscan_2D.in", "-n", 60)
    late = times > 1.9e-9
    arrivals = times[late][np.abs(scan[:, late]).argmax(axis=1)]
    assert abs(arrivals.argmin() - 30) <= 4
    np.testing.assert_allclose(arrivals[1:30], arrivals[:30:-1], atol=1e-11)
    assert arrivals[0] - arrivals[30] > 2.5e-10


def test_a_scan_over_a_pipe_shows_its_hyperbola():
    times, scan = trace_of("#domain: 0.4 0.24 0.004\n#dx_dy_dz: 0.004 0.004 0.004\n#time_window: 3.6e-9\n"
                           "#waveform: ricker 1 1.5e9 w\n#hertzian_dipole: z 0.08 0.18 0 w\n#rx: 0.08 0.18 0\n"
                           "#src_steps: 0.04 0 0\n#rx_steps: 0.04 0 0\n#material: 2 0 1 0 sand\n"
                           "#box: 0 0 0 0.4 0.24 0.004 sand\n#cylinder: 0.2 0.06 0 0.2 0.06 0.004 0.012 pec\n", "-n", 7)
    late = times > 1.6e-9
    arrivals = times[late][np.abs(scan[:, late]).argmax(axis=1)]
    expected = 2 * np.sqrt(2) * np.hypot(0.12, 0.04 * np.arange(-3, 4)) / C
    np.testing.assert_allclose(arrivals - arrivals[3], expected - expected[3], atol=2e-11)


FILM = """\
length_unit: nm
domain: {x: [-100, 100], y: [0, 8], cell: 4 nm}
boundaries: {y: periodic}
materials: {film: {file: film.csv}}
geometry: [{shape: rectangle, x: [0, 24], material: film}]
sources: [{type: plane_wave, x: -50, direction: +x}]
monitors: {through: {type: flux, x: 70, frequencies: {from: 450 nm, to: 900 nm, count: 10}}}
"""


def test_a_measured_film_transmits_as_its_table_says():
    wavelength = np.linspace(450, 900, 10)
    energy = 1239.842 / wavelength
    index = np.sqrt(5 - 81 / (energy**2 + 0.1j * energy) + 12 / (9 - energy**2 - 0.8j * energy))
    np.savetxt("film.csv", np.c_[wavelength, index.real, index.imag], delimiter=",", header="wavelength (nm),n,k")
    Path("job.yaml").write_text(FILM)
    assert re.search(r"film is fitted over 450 nm to 900 nm with 2 poles, to [\d.]+% rms", run("job.yaml").stderr)
    phase = 2 * np.pi * index * 24 / wavelength
    expected = np.abs(np.cos(phase) - 0.5j * (index + 1 / index) * np.sin(phase))**-2
    with h5py.File("job.h5") as file:
        np.testing.assert_allclose(file["monitors/through/fraction"], expected, atol=0.005)
    assert "film.csv" in run("job.yaml", "-o", "film.csv", status=2).stderr


def fitted_permittivity(material, frequency):
    """From the poles that `check` prints, for a band of the given frequencies."""
    Path("job.yaml").write_text(FILM)
    report = wavetile("check", "job.yaml", "--set", f"materials.film={material}",
                      "--set", f"monitors.through.frequencies={frequency.tolist()}").stdout
    return permittivity_of(re.search("is stepped as (.*)", report)[1], frequency)


@pytest.mark.parametrize("name, file", [("gold", "Au_Johnson"), ("silver", "Ag_Johnson"), ("aluminium", "Al_Rakic"),
                                        ("silicon", "Si_Green-2008"), ("silica", "SiO2_Malitson")])
def test_a_database_file_and_the_library_fit_its_data_to_3_percent(samples, name, file):
    path = samples / "optical" / f"{file}.yml"
    data = yaml.safe_load(path.read_text())["DATA"][0]
    wavelength = np.linspace(0.45, 0.9, 46)
    if "data" in data:
        rows = np.loadtxt(data["data"].splitlines())
        truth = np.interp(wavelength, rows[:, 0], rows[:, 1] + 1j * rows[:, 2])**2
    else:
        pairs = np.array(data["coefficients"].split()[1:], float).reshape(-1, 2)
        truth = 1 + sum(strength * wavelength**2 / (wavelength**2 - line**2) for strength, line in pairs)
    for material in (f"{{file: '{path}'}}", f"{{library: {name}}}"):
        error = np.sqrt(np.mean(np.abs(fitted_permittivity(material, C / (wavelength * 1e-6)) / truth - 1)**2))
        print(f"{material}: {error:.3%}")
        assert error < 0.03
