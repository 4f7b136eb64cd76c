"""Guided modes with and without a run, the fields of resonances, and the bands of a triangular lattice."""
import csv
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from plane_wave_expansion import triangular_bands
from program import ROOT, assert_same_results, attributes, datasets, run, saving_run, wavetile
from scipy import special
from test_mpi import open_mpi_is_there, run_on

sys.path.insert(0, str(ROOT / "scripts"))
import closed_forms  # noqa: E402

LIGHT_SPEED = 299792458

GUIDE = """\
length_unit: um
domain: {x: [-0.6, 0.6], y: [-1.2, 1.2], background: silica}
geometry:
  - {shape: rectangle, y: [-0.2013, 0.2187], material: silicon_nitride}
sources:
  - {type: mode, x: -0.4, direction: +x}
monitors:
  out: {type: mode, x: 0.3, frequencies: &band [1.5 um, 1.55 um, 1.6 um], profile: true}
  flux: {type: flux, x: 0.3, frequencies: *band}
figures:
  passed: = min(abs(out.forward))
  passed_db: = 20 * log10(passed)
  slowest: = max(out.group_index)
"""

BOX = """\
length_unit: m
domain: {x: [0, 1.001], y: [0, 1], cell: 0.04}
boundaries: {x: pec, y: pec}
sources:
  - {type: current, x: 0.19, y: 0.37}
monitors:
  box: {type: resonances, x: 0.63, y: 0.14, band: [200 MHz, 440 MHz], fields: [Ez, Hx]}
"""


def settings(*pairs):
    return [word for pair in pairs for word in ("--set", pair)]


def written(name, text):
    Path(name).write_text(text)
    return name


def results(path):
    return {name.removeprefix("monitors/"): values for name, values in datasets(path).items()}


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def nitride_slab_index(frequency, width, polarization):
    """With the Sellmeier formulas of Luke et al. and of Malitson."""
    square = (1e6 * LIGHT_SPEED / frequency) ** 2
    nitride = [(3.0249, 0.1353406), (40314, 1239.842)]
    silica = [(0.6961663, 0.0684043), (0.4079426, 0.1162414), (0.8974794, 9.896161)]
    core, cladding = (np.sqrt(1 + sum(strength * square / (square - line ** 2) for strength, line in poles))
                      for poles in (nitride, silica))
    return closed_forms.slab_index(2 * np.pi * frequency / LIGHT_SPEED, width, core, cladding, polarization)


def assert_indices_are_the_slabs(frequencies, neff, group_index, width, polarization):
    def wavenumber(frequency):
        return frequency * nitride_slab_index(frequency, width, polarization)

    np.testing.assert_allclose(neff[:, 0], [wavenumber(f) / f for f in frequencies], rtol=1e-7)
    slopes = [(wavenumber(1.0001 * f) - wavenumber(0.9999 * f)) / (0.0002 * f) for f in frequencies]
    np.testing.assert_allclose(group_index[:, 0], slopes, rtol=1e-6)


@pytest.mark.parametrize("polarization, in_plane", [("Ez", ["Hx", "Hy"]), ("Hz", ["Ex", "Ey"])])
@pytest.mark.parametrize("tilt", [0, 0.4])
def test_the_fields_in_a_guide_are_its_profile_times_its_amplitude(device, polarization, in_plane, tilt):
    """A tilted guide radiates from its kink at the PML, which is therefore well beyond the line."""
    corners = [[x, tilt * x + y] for x, y in [(-1, -0.2013), (3, -0.2013), (3, 0.2187), (-1, 0.2187)]]
    run(written("guide.yaml", GUIDE), "--device", device, *settings(
        f"geometry.0={{shape: polygon, vertices: {corners}, material: silicon_nitride}}",
        f"polarization={polarization}", "domain.x=[-0.6, 2.5]", "domain.y=[-2, 3]",
        f"monitors.seen={{type: dft, x: 0.3, fields: [{polarization}, {', '.join(in_plane)}], "
        "frequencies: [1.5 um, 1.55 um, 1.6 um]}"))
    data = results("guide.h5")
    assert_indices_are_the_slabs(data["out/frequency"], data["out/neff"], data["out/group_index"],
                                 0.42e-6 / np.hypot(1, tilt), polarization)
    assert not data["out/loss"].any()
    np.testing.assert_array_equal(data["out/y"], data["seen/y"])
    # The grid cannot place a jump in E more finely than a cell.
    walls = 1e-6 * (0.3 * tilt + np.array([[-0.2013], [0.2187]]))
    is_clear = np.abs(data["out/y"] - walls).min(axis=0) > np.diff(data["out/y"]).max()
    for field, profile in [(polarization, "profile"), *((name, f"profile_{name}") for name in in_plane)]:
        seen, expected = data[f"seen/{field}"], data["out/forward"] * data[f"out/{profile}"][:, 0]
        assert np.linalg.norm((expected - seen)[:, is_clear]) < 0.05 * np.linalg.norm(seen)


def test_modes_needs_no_run_and_leaves_out_the_figures_that_do():
    done = wavetile("modes", written("guide.yaml", GUIDE), *settings("domain.x=[-1e5, 1e5]"))
    data = results("guide.modes.h5")
    for line in ["out", "source_0"]:
        assert_indices_are_the_slabs(data[f"{line}/frequency"], data[f"{line}/neff"], data[f"{line}/group_index"],
                                     0.42e-6, "Ez")
        assert f"{line}:" in done.stdout
    assert f"{data['out/neff'][1, 0].real:.6f}" in done.stdout and "1.55 um" in done.stdout
    assert [name for name in data if name.startswith(("figures", "flux", "grid"))] == ["figures/slowest"]
    assert "passed, passed_db" in done.stderr and attributes("guide.modes.h5")["steps"] == 0
    wavetile("export", "guide.modes.h5")
    rows = list(csv.DictReader(Path("guide.modes.source_0.csv").read_text().splitlines()))
    assert [float(row["group_index"]) for row in rows] == list(data["source_0/group_index"][:, 0])
    assert len(Path("guide.modes.out.profile.csv").read_text().splitlines()) == 1 + data["out/profile"].size


def test_modes_solves_the_ports_of_an_s_matrix_and_names_what_is_wrong():
    ports = settings("sources=null", "monitors=null", "figures=null", "s_matrix={frequencies: 1.55 um}")
    wavetile("modes", written("guide.yaml", GUIDE), *ports)
    data = results("guide.modes.h5")
    assert data["port_left/neff"] == pytest.approx(nitride_slab_index(LIGHT_SPEED / 1.55e-6, 0.42e-6, "Ez"))
    refusal = wavetile("modes", "guide.yaml", *settings("sources.0.y=[0.8, 1.2]"), status=2).stderr
    assert "sources.0: nothing is guided" in refusal
    assert "no line to solve" in wavetile("modes", written("box.yaml", BOX), status=2).stderr


def test_a_sweep_gives_the_index_against_the_width():
    done = wavetile("modes", ROOT / "configs" / "slab_modes.yaml", *settings("geometry.0.material=silicon_nitride"))
    data = results("slab_modes.modes.h5")
    for width, neff, group_index in zip(data["sweep/parameters.width"], data["guide/neff"], data["guide/group_index"]):
        assert_indices_are_the_slabs(data["guide/frequency"], neff, group_index, width, "Ez")
    assert np.isnan(data["guide/neff"][:, 0, 1]).all() and len(done.stdout.splitlines()) == 2 + 13


@pytest.mark.parametrize("background", ["vacuum", "{permittivity: 1.1, drude: [{plasma: 60 MHz, damping: 1 MHz}]}"])
def test_a_boxs_modes_have_their_fields_and_a_quarter_of_its_area(device, background):
    """The second and third modes are 6e-4 of their frequency apart."""
    filling = [] if background == "vacuum" else settings(f"materials.gas={background}", "domain.background=gas")
    run(written("box.yaml", BOX), "--device", device, *filling)
    data = results("box.h5")
    x, y = np.pi * data["box/field/x"] / 1.001, np.pi * data["box/field/y"][:, None]
    assert len(data["box/frequency"]) == 4 and data["box/field/error"].max() < 0.01
    np.testing.assert_allclose(data["box/mode_area"], 1.001 / 4, rtol=5e-3)
    modes = (data[f"box/field/{name}"] for name in ["frequency", "Ez", "Hx"])
    for (m, n), frequency, ez, hx in zip([(1, 1), (2, 1), (1, 2), (2, 2)], *modes):
        shape = np.sin(m * x) * np.sin(n * y)
        scale = 1 / shape.flat[np.abs(ez).argmax()]
        np.testing.assert_allclose(ez, scale * shape, atol=3e-3)
        slope = scale * n * np.pi * np.sin(m * x) * np.cos(n * y) / (2j * np.pi * frequency * 4e-7 * np.pi)
        np.testing.assert_allclose(hx, slope, atol=0.02 * np.abs(slope).max())


@pytest.mark.parametrize("polarization, order, index", [("Ez", 5, 2.6), ("Hz", 3, 3.48)])
def test_a_disks_whispering_gallery_mode_has_its_area(device, polarization, order, index):
    size = closed_forms.disk_resonance(order, index, polarization)
    frequency = size.real * LIGHT_SPEED / (2 * np.pi)
    run(written("disk.yaml", f"""\
polarization: {polarization}
domain: {{x: [-1.5, 1.5], y: [-1.5, 1.5]}}
materials: {{glass: {{index: {index}}}}}
geometry: [{{shape: circle, center: [0.013, 0], radius: 1, material: glass}}]
sources: [{{type: current, x: 0.85, y: 0}}]
monitors:
  disk: {{type: resonances, x: -0.8, y: 0, band: [{0.97 * frequency}, {1.03 * frequency}], fields: {polarization}}}
"""), "--device", device)
    data = results("disk.h5")

    def field_and_density(x, y):
        radius, angle = np.hypot(x - 0.013, y), np.arctan2(y, x - 0.013)
        is_inside = radius < 1
        inner, outer = index * size * radius, size * radius
        match = special.jv(order, index * size) / special.hankel1(order, size)
        value = np.where(is_inside, special.jv(order, inner), match * special.hankel1(order, outer))
        slope = size * np.where(is_inside, index * special.jvp(order, inner), match * special.h1vp(order, outer))
        field, permittivity = value * np.cos(order * angle), np.where(is_inside, index ** 2, 1)
        around = value * order / radius * np.sin(order * angle)
        gradient = np.abs(slope * np.cos(order * angle)) ** 2 + np.abs(around) ** 2
        return field, permittivity * np.abs(field) ** 2 if polarization == "Ez" else gradient / permittivity

    fine = (np.arange(150) + 0.5) / 100
    integral = 4 * field_and_density(fine + 0.013, fine[:, None])[1].sum() / 100 ** 2
    ray = np.append(np.linspace(0.4, 1 - 1e-9, 200), 1 + 1e-9) * np.exp(0.5j * np.pi / order * np.arange(2)[:, None])
    strongest = data["disk/amplitude"].argmax()
    peak = field_and_density(ray.real + 0.013, ray.imag)[1].max()
    assert data["disk/mode_area"][strongest] == pytest.approx(integral / peak, rel=0.03)
    exact = field_and_density(data["disk/field/x"], data["disk/field/y"][:, None])[0]
    field = data[f"disk/field/{polarization}"][strongest]
    assert np.linalg.norm(field - exact * np.vdot(exact, field) / np.vdot(exact, exact)) < 0.02 * np.linalg.norm(field)


def test_the_modes_fields_do_not_depend_on_checkpoints_or_ranks():
    config = Path(written("box.yaml", BOX))
    words = settings("run.steps=30000", "domain.cell=0.015", "monitors.box.modes=2",
                     "monitors.box.area={x: [0.1, 0.7]}")
    run(config, *words, "-o", "unbroken.h5")
    assert np.isnan(results("unbroken.h5")["box/mode_area"]).sum() == 2
    with saving_run(config, *words, "--checkpoint-every", "0.002s") as process:
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 75
    run(config, *words)
    assert_same_results("box.h5", "unbroken.h5")
    if open_mpi_is_there():
        run_on(2, config, *words)
        assert_same_results("box.h5", "unbroken.h5")


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_triangular_lattice_has_its_own_bands_and_no_others(device, polarization):
    """Two unlike holes, off centre, leave the lattice no symmetry and its bands no degeneracy."""
    holes = ((0.07, -0.04, 0.27, 1), (0.52, 0.23, 0.13, 1))
    shapes = [f"{{shape: circle, center: [= {x} * a, = {y} * a], radius: = {r} * a, material: air}}"
              for x, y, r, _ in holes]
    run(ROOT / "configs" / "triangular_bands.yaml", "--device", device, *settings(
        f"polarization={polarization}", f"geometry=[{', '.join(shapes)}]", "domain.cell=13 nm",
        "sweep={boundaries.bloch: [G, M, K]}", "monitors.bands.band=[10 THz, 305 THz]"))
    data = results("triangular_bands.h5")
    np.testing.assert_allclose(data["sweep/boundaries.bloch"], [[0, 0], [0, 1], [1 / 3, 1]])
    for bloch, row in zip(data["sweep/boundaries.bloch"], data["bands/frequency"] * 420e-9 / LIGHT_SPEED):
        exact = triangular_bands(bloch, polarization, 12, holes)
        np.testing.assert_allclose(row[row < 0.4], exact[(exact > 0.01) & (exact < 0.4)], rtol=0.01)


@pytest.mark.parametrize("setting, message", [
    ("domain.y=[0, 0.8]", "domain.y: a triangular lattice's domain"),
    ("boundaries.y=pec", "boundaries.lattice: this lattice repeats along both"),
    ("boundaries.bloch=X", "boundaries.bloch: expected [a, b], or a point"),
    ("sources.0={type: plane_wave, y: 0}", "sources.0.type: only a `current`"),
    ("monitors.bands.modes=3", "monitors.bands.modes: this is for the modes' fields")])
def test_what_a_lattice_cannot_have_is_refused(setting, message):
    config = ROOT / "configs" / "triangular_bands.yaml"
    assert message in wavetile("check", config, *settings("sweep=null", setting), status=2).stderr
