"""Results as CSV, as Touchstone and in gprMax's layout."""
import csv
import json
from pathlib import Path

import h5py
import numpy as np
import pytest

from program import contents, datasets, run, wavetile

pytestmark = pytest.mark.usefixtures("scene")

LIGHT_SPEED = 299792458
PROBES = "monitors={a: {type: probe, x: 0.9, y: 0.7}, b: {type: probe, x: 1, y: [0.5, 0.55], fields: [Ez, Hx]}}"


def export(*words, status=0):
    return wavetile("export", *words, status=status).stderr


def table(file):
    """From each heading to its column."""
    with open(file, newline="") as stream:
        return {heading: cells for heading, *cells in zip(*csv.reader(stream), strict=True)}


def assert_columns(file, expected):
    """The expected columns broadcast against each other."""
    found = table(file)
    assert list(found) == list(expected)
    for (heading, cells), values in zip(found.items(), np.broadcast_arrays(*expected.values())):
        np.testing.assert_array_equal(np.array(cells, float).astype(values.dtype), values.ravel(), err_msg=heading)


def touchstone(file):
    """The frequencies, and S as (frequency, row, column)."""
    ports = int(Path(file).suffix[2:-1])
    options, *lines = [line.split() for line in Path(file).read_text("ascii").splitlines() if line[0] != "!"]
    assert options == "# Hz S RI R 50".split() and max(map(len, lines)) <= 9
    numbers = np.array(sum(lines, []), float).reshape(-1, 1 + 2 * ports**2)
    matrices = (numbers[:, 1::2] + 1j * numbers[:, 2::2]).reshape(-1, ports, ports)
    return numbers[:, 0], matrices.transpose(0, 2, 1) if ports == 2 else matrices


def run_guide(sources, *sweep, modes=1):
    """A guide between metal walls, 1 um apart, with a step in permittivity at x = 0.2 um."""
    port = {"type": "mode", "frequencies": ["0.8 um", "0.85 um"] if modes > 1 else ["1.3 um", "1.5 um"], "modes": modes}
    Path("guide.yaml").write_text(json.dumps({
        "length_unit": "um", "domain": {"x": [-1, 1], "y": [0, 1], "cell": 0.025}, "boundaries": {"y": "pec"},
        "materials": {"fill": {"permittivity": 1.5}},
        "geometry": [{"shape": "rectangle", "x": [0.2, 1], "material": "fill"}],
        "sources": [{"type": "mode", "x": -0.7, "direction": "+x", "amplitude": -2, "delay": "1 fs"}],
        "monitors": {"left": {**port, "x": -0.5}, "right": {**port, "x": 0.5, "direction": "-x"}},
        "run": {"decay": 1e-6},
        **({"sweep": [{"sources.0.x": sources, "sources.0.direction": ["+x", "-x"]}, *sweep]} if sources else {})}))
    run("guide.yaml")


def step_in_a_guide(frequencies, permittivity):
    k = 2e-6 * np.pi * frequencies / LIGHT_SPEED
    left, right = np.sqrt(k**2 - np.pi**2), np.sqrt(permittivity * k**2 - np.pi**2)
    echo, through = (left - right) / (left + right), 2 * np.sqrt(left * right) / (left + right)
    a, b = np.exp(-0.7j * left), np.exp(-0.3j * right)
    return np.array([[echo * a * a, through * a * b], [through * a * b, -echo * b * b]]).transpose(2, 0, 1)


def test_tables_hold_the_exact_values_with_their_units():
    run("scene.yaml")
    export("scene.h5")
    assert {file.name for file in Path().glob("*.csv")} == {
        "scene.point.csv", "scene.line.csv", "scene.line.spectrum.csv", "scene.box.csv"}
    data = {name.removeprefix("monitors/"): values for name, values in datasets("scene.h5").items()}
    assert_columns("scene.point.csv",
                   {"time (s)": data["point/time"], "Ez (V/m)": data["point/Ez"], "Hy (A/m)": data["point/Hy"]})
    assert_columns("scene.line.csv",
                   {"time (s)": data["line/time"][:, None], "y (m)": data["line/y"], "Ez (V/m)": data["line/Ez"]})
    assert_columns("scene.box.csv", {"frequency (Hz)": data["box/frequency"], "power (W/m)": data["box/power"]})
    export("scene.h5", "--monitor", "map", "-o", "Map.CSV")
    assert_columns("Map.CSV", {"frequency (Hz)": data["map/frequency"][:, None, None], "y (m)": data["map/y"][:, None],
                               "x (m)": data["map/x"], "Ez_real (V/m)": data["map/Ez"].real,
                               "Ez_imag (V/m)": data["map/Ez"].imag})


def test_a_sweeps_table_leads_with_its_keys_keeps_text_as_text_and_has_no_padding():
    name = '@SUM(1,"2")'
    materials = {name: {"index": 1.2}, "glass": {"index": 1}}
    run("scene.yaml", "--set", PROBES, "--set", f"materials={json.dumps(materials)}",
        "--set", f"sweep={json.dumps({'geometry.0.material': [name, 'glass'], 'run.steps': [2, 1]})}",
        "--set", "sweep.geometry.0.center=[[0, 1], [0.5, 1]]")
    export("scene.h5", "--monitor", "a")
    found = table("scene.a.csv")
    assert list(found) == ["geometry.0.material", "run.steps", "geometry.0.center.0 (m)", "geometry.0.center.1 (m)",
                           "time (s)", "Ez (V/m)"]
    assert found["geometry.0.material"] == ["'" + name] * 3 + ["glass"] * 2
    assert [float(cell) for cell in found["geometry.0.center.0 (m)"]] == [0] * 3 + [5e-7] * 2


@pytest.mark.parametrize("sources", [[-0.7, 0.7], [-0.3, 0.37]], ids=["monitors in front", "monitors behind"])
def test_a_sweep_over_the_ports_gives_the_matrix_of_a_step_in_a_guide(sources):
    run_guide(sources, {"materials.fill.permittivity": [1.5, 2]})
    export("guide.h5", "--format", "touchstone")
    for number, permittivity in enumerate([1.5, 2]):
        frequencies, matrices = touchstone(f"guide.{number}.s2p")
        np.testing.assert_allclose(frequencies, LIGHT_SPEED / np.array([1.5e-6, 1.3e-6]))
        np.testing.assert_allclose(matrices, step_in_a_guide(frequencies, permittivity), atol=0.01)
    assert "fill.permittivity = 2" in Path("guide.1.s2p").read_text()


def test_parameters_that_were_not_simulated_are_refused_or_named():
    run_guide(None)
    assert "no run feeds port 2 (right, mode 1)" in export("guide.h5", "-o", "guide.s2p", status=2)
    assert "must end in .s2p" in export("guide.h5", "-o", "guide.s4p", "--zero-missing", status=2)
    assert not list(Path().glob("*.s?p"))
    assert "written as 0" in export("guide.h5", "-o", "guide.s2p", "--zero-missing")
    assert "S(i,2) was not simulated" in Path("guide.s2p").read_text()
    frequencies, matrices = touchstone("guide.s2p")
    np.testing.assert_allclose(matrices, step_in_a_guide(frequencies, 1.5) * [1, 0], atol=0.01)
    export("guide.h5", "--monitor", "left", "-o", "guide.s1p")
    np.testing.assert_array_equal(touchstone("guide.s1p")[1], matrices[:, :1, :1])
    run("guide.yaml", "--set", "materials.fill.permittivity=9", "--set", "monitors.left=null")
    assert "feeds no port" in export("guide.h5", "-o", "guide.s1p", status=2)


def test_each_mode_is_a_port_and_large_matrices_go_by_rows():
    run_guide(None, modes=3)
    export("guide.h5", "-o", "guide.s6p", "--zero-missing")
    frequencies, matrices = touchstone("guide.s6p")
    np.testing.assert_allclose(abs(matrices[:, [0, 3], 0]), abs(step_in_a_guide(frequencies, 1.5)[:, :, 0]), atol=0.01)
    assert not matrices[:, :, 1:].any()
    export("guide.h5")
    assert table("guide.left.csv")["mode"] == ["1", "2", "3"] * 2


@pytest.mark.parametrize("sweep", ["null", "{sources.0.x: [-0.3, -0.2, 0]}"])
def test_probes_become_receivers_and_a_sweep_a_merged_scan(sweep):
    run("scene.yaml", "--set", PROBES, "--set", "run.steps=200", "--set", f"sweep={sweep}")
    assert "did not record are NaN" in export("scene.h5", "-o", "scene.out")
    data = datasets("scene.h5")
    with h5py.File("scene.out") as file:
        assert (file.attrs["nrx"], file.attrs["Iterations"]) == (1 + len(data["monitors/b/y"]), 201)
        assert file.attrs["dt"] == data["monitors/a/time"][1]
        assert set(file["rxs/rx1"]) == {"Ex", "Ey", "Ez", "Hx", "Hy", "Hz"} and not file["rxs/rx1/Ex"][()].any()
        assert np.isnan(file["rxs/rx1/Hy"]).all()
        np.testing.assert_allclose(file.attrs["dx_dy_dz"], [50e-9, 48.8e-9, 48.8e-9])
        assert (list(file.attrs["nx_ny_nz"]), file.attrs["nsrc"]) == ([40, 25, 1], 1)
        assert list(file.attrs["srcsteps"]) == [0 if sweep == "null" else 2, 0, 0]
        np.testing.assert_allclose(file["srcs/src1"].attrs["Position"], [-0.3e-6, 1e-6, 0])
        np.testing.assert_array_equal(file["rxs/rx1/Ez"], data["monitors/a/Ez"].T)
        np.testing.assert_array_equal(file["rxs/rx3/Hx"], data["monitors/b/Hx"][..., 1].T)
        np.testing.assert_array_equal(file["rxs/rx3"].attrs["Position"], [1e-6, data["monitors/b/y"][1], 0])


def test_absorption_has_a_row_for_each_material_and_its_map_on_request():
    heat = ["--set", "monitors={heat: {type: absorption, map: true, frequencies: [1.6 um, 2 um]}}",
            "--set", "materials.haze={conductivity: 100}", "--set", "domain.background=haze",
            "--set", "sweep={materials.glass.conductivity: [0, 5000]}"]
    assert "list its `materials`" in run("scene.yaml", *heat, "-o", "shifting.h5").stderr
    run("scene.yaml", *heat, "--set", "monitors.heat.materials=[haze, glass]")
    data = datasets("scene.h5")
    export("scene.h5")
    assert not Path("scene.heat.map.csv").exists()
    rows = table("scene.heat.csv")
    assert rows["material"] == ["haze", "glass"] * 4
    np.testing.assert_array_equal(np.array(rows["power (W/m)"], float), data["monitors/heat/power"].ravel())
    export("scene.h5", "--monitor", "heat")
    np.testing.assert_array_equal(np.array(table("scene.heat.map.csv")["density (W/m^3)"], np.float32),
                                  data["monitors/heat/density"].ravel())


def test_bad_requests_are_refused_and_change_no_file():
    Path("pulse.csv").write_text("0, 0\n1e-14, 1\n2e-14, -1\n3e-14, 0\n")
    run("scene.yaml", "--set", "sources.0.waveform={shape: file, path: pulse.csv}", "--set", "monitors.map=null",
        "--set", "monitors.box=null")
    Path("link.csv").symlink_to("scene.h5")
    before = contents(".")
    for words, cause in [("scene.h5 --monitor point -o link.csv", "is an input"),
                         ("scene.h5 --monitor point -o pulse.csv", "is an input"),
                         ("scene.h5 --monitor point --format gprmax -o scene.h5", "is an input"),
                         ("scene.h5 -o scene.out", "times of line differ"),
                         ("scene.h5 -o scene.s2p", "no mode monitors"),
                         ("scene.h5 -o scene.txt", "format is unknown"),
                         ("scene.h5 --monitor piont", 'did you mean "point"'),
                         ("scene.yaml", "cannot read it as a result"),
                         ("lost.h5", "No such file")]:
        assert cause in export(*words.split(), status=2)
    assert contents(".") == before
    Path("pulse.csv").unlink()
    export("scene.h5", "--monitor", "point")
