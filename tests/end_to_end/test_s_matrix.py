"""S-matrices against transmission lines and slab modes, the finding of ports, and the export of both."""
import csv
import re
import sys
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import ROOT, attributes, datasets, run, wavetile

sys.path.insert(0, str(ROOT / "scripts"))
import closed_forms  # noqa: E402

LIGHT_SPEED = 299792458

PLUG = """\
length_unit: um
domain: {x: [-0.6, 1], y: [0, 0.7], cell: 20 nm}
boundaries: {y: pec}
materials: {plug: {index: 1.5}}
geometry: [{shape: rectangle, x: [0, 0.4], material: plug}]
s_matrix:
  frequencies: [1 um, 1.1 um, 1.05 um]
  ports: {left: {x: -0.25}, right: {x: 0.7}}
"""

SLAB = """\
length_unit: um
domain: {x: [-1, 1], y: [-2, 2], cell: 40 nm}
materials: {core: {index: 2}}
geometry: [{shape: rectangle, y: [-0.4, 0.4], material: core}]
s_matrix: {frequencies: [1.5 um, 1.6 um], modes: 2}
"""


def settings(values):
    return [word for key, value in values.items() for word in ("--set", f"{key}={value}")]


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def solve(config, values=None, device="cpu"):
    """The datasets of /s_matrix by name, and the others by path."""
    Path("job.yaml").write_text(config)
    run("job.yaml", "--device", device, *settings(values or {}))
    return {path.removeprefix("s_matrix/"): array for path, array in datasets("job.h5").items()}


def check(config, values=None, status=0):
    Path("job.yaml").write_text(config)
    done = wavetile("check", "job.yaml", *settings(values or {}), status=status)
    return done.stdout + done.stderr


def wavenumbers(data):
    """In vacuum, in rad/µm."""
    return 2e-6 * np.pi * data["frequency"] / LIGHT_SPEED


def two_port(s11, s21, s22):
    return np.moveaxis(np.array([[s11, s21], [s21, s22]]), -1, 0)


def plug_matrix(k, polarization, before, after, index=1.5, width=0.7):
    """PLUG's first mode, with the ports that far from the plug's faces. The reflection is that of the z field."""
    cut_off = np.pi / width if polarization == "Ez" else 0
    outer, inner = np.sqrt(k ** 2 - cut_off ** 2), np.sqrt((index * k) ** 2 - cut_off ** 2)
    admittance = inner / outer / (1 if polarization == "Ez" else index ** 2)
    face, delay = (1 - admittance) / (1 + admittance), np.exp(0.4j * inner)
    r, t = np.array([face * (1 - delay ** 2), (1 - face ** 2) * delay]) / (1 - (face * delay) ** 2)
    left, right = np.exp(1j * outer * before), np.exp(1j * outer * after)
    return two_port(r * left ** 2, t * left * right, r * right ** 2)


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
@pytest.mark.parametrize("left, right", [(-0.253, 0.71), (0, 0.4), (-0.6, 0.97)], ids=["apart", "on faces", "at edges"])
def test_a_plug_in_a_metal_guide_is_a_transmission_line(device, polarization, left, right):
    data = solve(PLUG, {"polarization": polarization, "s_matrix.ports.left.x": left, "s_matrix.ports.right.x": right},
                 device)
    np.testing.assert_allclose(data["s"], plug_matrix(wavenumbers(data), polarization, -left, right - 0.4), atol=0.01)
    assert data["reciprocity"].max() < 1e-4 and np.abs(data["lost"]).max() < 1e-4
    assert attributes("job.h5")["warnings"] == ""


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_the_ports_of_a_periodic_cell_carry_plane_waves(polarization):
    data = solve(PLUG, {"polarization": polarization, "boundaries.y": "periodic", "domain.y": "[0, 0.08]",
                        "s_matrix.ports": "null"})
    np.testing.assert_allclose(data["s"], plug_matrix(wavenumbers(data), polarization, 0.6, 0.6, width=np.inf),
                               atol=0.01)


def test_guides_on_both_sides_of_a_thin_wall_get_their_own_ports():
    data = solve(PLUG, {"domain.y": "[0, 1.44]", "s_matrix.ports": "null",
                        "geometry": "[{shape: rectangle, y: [0.7, 0.74], material: pec}]"})
    np.testing.assert_allclose(np.abs(data["s"]), [np.roll(np.eye(4), 2, axis=0)] * 3, atol=1e-4)
    assert attributes("job.h5")["warnings"] == ""


TEE = """\
length_unit: mm
parameters: {half: 11.43, wall: 0.1}
domain: {x: [-30, 30], y: [-20, 30], cell: 1}
materials: {metal: {conductivity: 58 MS/m}}
geometry:
  - {shape: rectangle, y: [= -half - wall, = half + wall], material: metal}
  - {shape: rectangle, x: [= -half - wall, = half + wall], y: [0, 30], material: metal}
  - {shape: rectangle, y: [= -half, = half], material: air}
  - {shape: rectangle, x: [= -half, = half], y: [0, 30], material: air}
s_matrix: {frequencies: 10 GHz}
"""


@pytest.mark.parametrize("polarization, half", [("Ez", 11), ("Hz", 5)])
@pytest.mark.parametrize("metal", ["pec", "metal"])
def test_a_tee_has_three_ports_wherever_its_thin_walls_lie_in_their_cells(polarization, half, metal):
    halves = half + np.array([0, 0.2, 0.45, 0.7, 0.9])
    data = solve(TEE.replace("material: metal", f"material: {metal}"), {
        "polarization": polarization,
        "sweep": f"{{parameters.half: {halves.tolist()}, parameters.wall: [0.01, 0.2, 0.1, 1, 1.4]}}"})
    exact = np.sqrt(1 - (LIGHT_SPEED / 1e7 / 4 / halves) ** 2) if polarization == "Ez" else np.ones(5)
    np.testing.assert_allclose(data["neff"][:, 0].real, np.transpose([exact] * 3), rtol=1e-4)
    assert data["reciprocity"].max() < 1e-4 and np.abs(data["lost"]).max() < (1e-4 if metal == "pec" else 2e-3)
    assert attributes("job.h5")["warnings"] == ""


def test_a_thin_wall_and_a_plane_of_symmetry_make_a_guide():
    data = solve(TEE, {"domain.y": "[0, 20]", "boundaries.y_min": "pmc",
                       "geometry": "[{shape: rectangle, y: [11.6, 11.7], material: pec}]",
                       "s_matrix.ports": "{left: {x: -10}, right: {x: 10}}"})
    np.testing.assert_allclose(data["neff"], np.sqrt(1 - (LIGHT_SPEED / 1e7 / 4 / 11.6) ** 2), rtol=1e-6)
    np.testing.assert_allclose(np.abs(data["s"]), [[[0, 1], [1, 0]]], atol=1e-4)


def test_an_arm_that_is_cut_off_is_named():
    assert "top edge from x = -4 mm to 4 mm has no mode" in check(TEE, {"geometry.3.x": "[-4, 4]"})
    assert "no ports were found: the layer on the domain's left edge" in check(TEE, {"parameters.half": 4}, status=2)


PAIR = """\
length_unit: um
parameters: {gap: 0.2}
domain: {x: [-1, 1], y: [-1.6, 1.6], cell: 40 nm}
materials: {core: {index: 2.5}}
geometry:
  - {shape: rectangle, y: [= gap / 2, = gap / 2 + 0.28], material: core}
  - {shape: rectangle, y: [= -gap / 2 - 0.28, = -gap / 2], material: core}
s_matrix: {frequencies: 1.55 um}
"""


@pytest.mark.parametrize("polarization, index", [("Ez", 2.5), ("Hz", 3)])
def test_guides_that_couple_have_a_port_each_and_beat_as_their_supermodes(device, polarization, index):
    values = {"polarization": polarization, "materials.core.index": index,
              "sweep": "{parameters.gap: [0.16, 0.32, 0.8]}"}
    s = solve(PAIR, values, device)["s"][:, 0]
    whole = solve(PAIR, values | {"s_matrix.ports": "{a: {x: -1, modes: 2}, b: {x: 1, modes: 2}}"}, device)["s"][:, 0]
    even, odd = whole[:, 2, 0], whole[:, 3, 1]
    assert abs(even - odd)[0] > 0.5
    np.testing.assert_allclose(s[:, 2:, :2], two_port(even + odd, even - odd, even + odd) / 2, atol=1e-3)


def test_unlike_guides_that_couple_give_a_symmetric_lossless_matrix():
    data = solve(PAIR, {"geometry.0.y": "[0.1, 0.42]"})
    assert data["port"].tolist() == [0, 1, 2, 3] and abs(data["s"][0, 3, 0]) > 0.1
    assert data["reciprocity"].max() < 1e-3 and np.abs(data["lost"]).max() < 1e-3


def test_guides_that_cannot_be_told_apart_are_reported():
    assert "is too near the next to have a port of its own" in check(
        PAIR, {"parameters.gap": 0.1, "materials.core.index": 1.5}, status=2)
    assert "so they have one port" in check(PAIR, {"parameters.gap": 0.02})
    assert "a row of S would change its meaning" in check(PAIR, {"sweep": "{parameters.gap: [0.02, 0.4]}"}, status=2)


def test_the_echo_of_a_poor_pml_is_removed():
    good = solve(PLUG)["s"]
    poor = solve(PLUG, {"boundaries.pml_cells": 2, "monitors.echo": "{type: mode, x: 0.9, frequencies: 1 um}"})
    assert np.abs(poor["monitors/echo_left/backward"]).min() > 0.02
    np.testing.assert_allclose(poor["s"], good, atol=1e-4)


def test_a_step_into_a_lossy_guide_is_symmetric():
    data = solve(PLUG, {"materials.plug.conductivity": 1e4, "geometry.0.x": "[0, 1]"})
    k = wavenumbers(data)
    permittivity = 2.25 + 1e4j * 376.730313 / (1e6 * k)
    clear, lossy = (np.sqrt(value * k ** 2 - (np.pi / 0.7) ** 2) for value in (1, permittivity))
    r, t = (clear - lossy) / (clear + lossy), 2 * np.sqrt(clear * lossy) / (clear + lossy)
    left, right = np.exp(0.25j * clear), np.exp(0.7j * lossy)
    np.testing.assert_allclose(data["s"], two_port(r * left ** 2, t * left * right, -r * right ** 2), atol=0.005)
    np.testing.assert_allclose(data["neff"], np.transpose([clear / k, lossy / k]), rtol=0.005)
    assert data["reciprocity"].max() < 1e-4


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
@pytest.mark.parametrize("tilt", [0, 25])
def test_a_straight_guide_only_delays_its_even_and_odd_modes(device, polarization, tilt):
    slope, half = np.tan(np.radians(tilt)), 0.4 / np.cos(np.radians(tilt))
    corners = [[x, slope * x + side * half] for x, side in ((-2, -1), (2, -1), (2, 1), (-2, 1))]
    data = solve(SLAB, {"polarization": polarization, "domain.y": "[-2.4, 2.4]",
                        "geometry": f"[{{shape: polygon, vertices: {np.array(corners).tolist()}, material: core}}]"},
                 device)
    k = wavenumbers(data)
    assert data["port"].tolist() == [0, 0, 1, 1] and data["mode"].tolist() == [1, 2, 1, 2]
    np.testing.assert_allclose(data["tilt"], tilt, atol=0.01)
    np.testing.assert_allclose(data["neff"][:, 0], [closed_forms.slab_index(one, 0.8, 2, 1, polarization) for one in k],
                               rtol=2e-3)
    delays = np.exp(1j * k[:, None] * data["neff"] * 2 / np.cos(np.radians(tilt)))
    np.testing.assert_allclose(data["s"], np.roll(np.eye(4), 2, axis=0) * delays[:, None, :], atol=0.05)
    assert data["reciprocity"].max() < 0.01


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_corner_that_mixes_modes_is_symmetric_and_lossless(polarization):
    data = solve(PLUG, {"polarization": polarization, "domain": "{x: [-1, 1.2], y: [0, 2.2], cell: 50 nm}",
                        "boundaries": "{x_max: pec, y_min: pec}", "s_matrix.ports": "null", "s_matrix.modes": 5,
                        "geometry": "[{shape: rectangle, x: [-1, 0], y: [1.3, 2.2], material: pec}]"})
    assert data["port"].tolist() == [0] * (2 if polarization == "Ez" else 3) + [1] * (2 if polarization == "Ez" else 3)
    assert np.abs(data["s"][:, -1, 0]).min() > 0.05
    assert data["reciprocity"].max() < 1e-3 and np.abs(data["lost"]).max() < 1e-3


def test_a_mode_is_left_out_where_it_is_cut_off():
    # Mode 2 is cut off above 0.7 µm, and at 0.695 µm it is too slow to be launched.
    data = solve(PLUG, {"geometry": "null", "s_matrix.modes": 2, "s_matrix.frequencies": "[0.8 um, 0.695 um, 0.6 um]",
                        "monitors.point": "{type: dft, x: 0, y: 0.2, frequencies: [0.8 um, 0.6 um]}"})
    sizes = np.abs(data["s"])
    np.testing.assert_allclose(sizes[:, 2, 0], 1, atol=1e-3)
    assert sizes[2, 3, 1] == pytest.approx(1, abs=1e-3)
    assert not sizes[0, 1::2].any() and not sizes[0, :, 1::2].any() and np.isnan(data["neff"][0, 1::2]).all()
    assert np.isnan(sizes[1, 1::2, 1::2]).all() and sizes[1, 0, 1] == sizes[1, 1, 0]
    assert "s_matrix.ports.left: mode 2 is too near its cut-off" in attributes("job.h5")["warnings"]
    below, above = np.abs(data["monitors/point_left_mode2/Ez"]).ravel()
    assert below < 1e-3 * above

    assert "--zero-missing" in wavetile("export", "job.h5", "-o", "job.s4p", status=2).stderr
    wavetile("export", "job.h5", "-o", "job.s4p", "--zero-missing")
    np.testing.assert_allclose(read_touchstone("job.s4p")[1], np.nan_to_num(data["s"]).conj(), atol=1e-8)


def test_a_monitor_records_each_input_with_the_phase_of_its_port():
    data = solve(PLUG, {"monitors": "{out: {type: mode, x: 0.7, frequencies: [1 um, 1.1 um, 1.05 um]},"
                                    " left: {type: snapshot, input: right, every: 500 steps}}"})
    assert {path.split("/")[1] for path in data if path.startswith("monitors/")} == {"out_left", "out_right", "left"}
    np.testing.assert_allclose(data["monitors/out_left/forward"][:, 0], data["s"][:, 1, 0], atol=1e-3)
    np.testing.assert_allclose(data["monitors/out_right/backward"], 1, atol=1e-3)
    assert Path("job.left.xdmf").exists()


def found_ports(config, values):
    return re.findall(r"Found the port (\w+) at [xy] = (\S+) um, from [xy] = (\S+) um to (\S+) um(?:, with (\d))?",
                      check(config, values))


def test_ports_are_found_on_each_edge_and_for_each_guide():
    guides = [("y", -3.2, -2.8), ("y", 0, 0.4), ("y", 0.7, 1.1), ("x", -0.2, 0.2)]
    values = {"domain.x": "[-3, 3]", "domain.y": "[-5, 5]", "s_matrix.modes": 1, "geometry": "[" + ", ".join(
        f"{{shape: rectangle, {axis}: [{low}, {high}], material: core}}" for axis, low, high in guides) + "]"}
    ports = found_ports(SLAB, values)
    assert [(name, float(place), modes) for name, place, _, _, modes in ports] == [
        ("left1", -3, ""), ("left2", -3, ""), ("left3", -3, ""),
        ("right1", 3, ""), ("right2", 3, ""), ("right3", 3, ""), ("bottom", -5, ""), ("top", 5, "")]
    assert float(ports[0][2]) < -3.7 and -2.3 < float(ports[0][3]) <= float(ports[1][2]) < -0.5


def test_the_resolved_config_has_the_found_ports_and_gives_the_same_matrix():
    first = solve(SLAB, {"s_matrix.modes": 1})
    resolved = attributes("job.h5")["config"]
    assert re.search(r"ports:\s+left:", resolved)
    np.testing.assert_array_equal(solve(resolved)["s"], first["s"])
    with h5py.File("job.h5") as file:
        assert file["s_matrix"].attrs["inputs"] == "left right"


@pytest.mark.parametrize("values, message", [
    ({"sources": "{type: current, x: 0, y: 0.3}"}, "sources: an s_matrix feeds each of its ports"),
    ({"s_matrix.ports.left.y": 0.3}, "s_matrix.ports.left: a port takes a line"),
    ({"s_matrix.ports.left.x": 5}, "s_matrix.ports.left.x: 5 um lies outside"),
    ({"s_matrix.ports.left.direction": "+y"}, "s_matrix.ports.left.direction: this line has a fixed x"),
    ({"s_matrix.ports.right.x": -0.25}, "s_matrix.ports.right: the port left has the same line"),
    ({"s_matrix.ports.right.modes": 2}, "s_matrix.ports.right.modes: mode 2 is cut off"),
    ({"s_matrix.frequencies": "3 um"}, "s_matrix.ports.left: nothing is guided"),
    ({"s_matrix.ports": "null", "boundaries.y": "pml", "geometry": "null"}, "s_matrix: no guide runs through"),
    ({"monitors.a": "{type: dft, frequencies: 1 um, input: top}"}, "monitors.a.input: the S-matrix has no input top"),
    ({"monitors.a": "{type: probe, x: 0, y: 0.3, input: left}", "s_matrix": "null"}, "monitors.a.input: only a"),
    ({"monitors.a": "{type: resonances, x: 0, y: 0.3, band: [1 um, 1.1 um], fields: [Ez]}"}, "monitors.a.fields: a"),
    ({"monitors.a": "{type: flux, x: 0.82, frequencies: 1 um}"}, "monitors.a.x: the line at x = 0.82 um runs through"),
])
def test_a_mistake_names_the_users_key(values, message):
    assert message in check(PLUG, values, status=2)


def read_touchstone(path):
    """The frequencies and the matrices, as [to, from]."""
    count = int(Path(path).suffix[2:-1])
    lines = [line for line in Path(path).read_text().splitlines() if line[0] not in "!#"]
    assert max(len(line.split()) for line in lines) <= 9
    numbers = np.array(" ".join(lines).split(), dtype=float).reshape(-1, 1 + 2 * count ** 2)
    matrices = (numbers[:, 1::2] + 1j * numbers[:, 2::2]).reshape(-1, count, count)
    return numbers[:, 0], matrices.transpose(0, 2, 1) if count == 2 else matrices


def test_a_sweep_exports_a_matrix_for_each_point():
    data = solve(PLUG + "monitors: {spot: {type: dft, x: 0.2, y: 0.3, frequencies: 1 um}}\n"
                        "sweep: {materials.plug.index: [1.3, 1.5]}\n", {"s_matrix.ports": "null"})
    np.testing.assert_allclose(data["s"][0], plug_matrix(wavenumbers(data), "Ez", 0.6, 0.6, 1.3), atol=0.015)
    wavetile("export", "job.h5", "-o", "job.s2p", "--monitor", "right", "--monitor", "left")
    frequencies, matrices = read_touchstone("job.1.s2p")
    rising = np.argsort(data["frequency"])
    np.testing.assert_array_equal(frequencies, data["frequency"][rising])
    np.testing.assert_allclose(matrices, data["s"][1, rising, ::-1, ::-1].conj(), atol=1e-8)
    assert "it has no port" in wavetile("export", "job.h5", "-o", "a.s1p", "--monitor", "lft", status=2).stderr

    wavetile("export", "job.h5")
    assert sorted(path.name for path in Path().glob("*.csv")) == [
        "job.s_matrix.csv", "job.s_matrix.inputs.csv", "job.spot_left.csv", "job.spot_right.csv"]
    rows = list(csv.DictReader(Path("job.s_matrix.csv").read_text().splitlines()))
    assert [(row["to"], row["from"]) for row in rows[:3]] == [("left", "left"), ("left", "right"), ("right", "left")]
    assert [complex(float(row["s_real"]), float(row["s_imag"])) for row in rows] == data["s"].ravel().tolist()


def test_converge_extrapolates_the_matrix():
    Path("job.yaml").write_text(PLUG)
    wavetile("converge", "job.yaml", "--device", "cpu", "--threads", "1", "-o", "job.h5", "--set", "domain.cell=50 nm")
    data = {path.removeprefix("s_matrix/"): array for path, array in datasets("job.h5").items()}
    error = np.abs(data["s"] - plug_matrix(wavenumbers(data), "Ez", 0.25, 0.3))
    assert error.max() < 1e-3 and error.max() < data["s_error"].max()
