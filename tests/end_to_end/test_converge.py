"""wavetile converge, and second-order convergence to the Mie series."""
import subprocess
import sys

import h5py
import numpy as np
import pytest
from program import PROGRAM, ROOT, attributes, datasets, run, wavetile


def converge(*words, **options):
    return wavetile("converge", "--device", "cpu", "--threads", "1", *words, **options)


def test_the_result_has_a_runs_layout_with_an_error_beside_each_limit(scene):
    run(scene, "-o", "plain.h5", "--set", "domain.dispersion_correction=false")
    log = converge(scene).stderr
    plain, limits = datasets("plain.h5"), datasets("scene.h5")
    extrapolated = ["monitors/map/Ez", "monitors/box/power"]
    for name, values in plain.items():
        assert (limits[name].shape, limits[name].dtype) == (values.shape, values.dtype), name
        if name in extrapolated:
            assert limits[name + "_error"].shape == values.shape and (limits[name + "_error"] > 0).all()
        elif not name.startswith("view/map"):
            np.testing.assert_array_equal(limits[name], values, err_msg=name)
    np.testing.assert_array_equal(limits["converge/monitors/box/power"][0], plain["monitors/box/power"])
    assert attributes("scene.h5")["config"] == attributes("plain.h5")["config"]
    assert "/monitors/map/Ez: observed order" in log
    assert "Ez_error" in scene.with_name("scene.map.xdmf").read_text()
    with h5py.File("scene.h5") as file:
        assert file["monitors/box/power_error"].attrs["units"] == "W/m"


def test_a_tolerance_that_cannot_be_met_fails_and_keeps_the_result(scene):
    log = converge(scene, "--tolerance", "1e-9", "--set", "monitors.map=null", status=3).stderr
    assert "the tolerance is not met" in log and "at any cell size" in log
    assert attributes("scene.h5")["status"] == "complete"


@pytest.mark.parametrize("words, cause", [
    (["--set", "monitors.map=null", "--set", "monitors.box=null"], "there are none"),
    (["--set", "monitors={box: {type: flux, x: 0.5, frequencies: [2 um]}}", "--set", "domain.x=[-5000, 5000]",
      "--set", "domain.y=[-500, 500]"], "of memory"),
    (["--tolerance", "0"], "--tolerance"),
    (["--tolerance", "nan"], "--tolerance"),
    (["--max-refinement", "2"], "--max-refinement"),
])
def test_bad_input_is_refused_and_writes_nothing(scene, words, cause):
    assert cause in converge(scene, *words, status=2).stderr
    assert [path.name for path in scene.parent.iterdir()] == ["scene.yaml"]


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_a_dielectric_cylinder_converges_to_the_mie_series_at_second_order(polarization, device):
    command = [sys.executable, "-B", ROOT / "scripts" / "accuracy", "--program", PROGRAM, "--device", device,
               "--threads", "1", "--only", f"Cylinder, n = 1.5, {polarization}"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    rows = [[float(figure) for figure in line.split("|")[4:8]] for line in done.stdout.splitlines()[2:]]
    assert len(rows) == 2
    for plain, true, stated, order in rows:
        assert order == pytest.approx(2, abs=0.25)
        assert true < plain / 10 and stated < plain / 4


FILM = """\
length_unit: um
parameters: {thickness: 0.2}
domain: {x: [-0.6, 0.8], y: [0, 0.04], cell: 20 nm}
boundaries: {y: periodic}
materials: {film: {index: 2}}
geometry: [{shape: rectangle, x: [0, = thickness], material: film}]
sources: [{type: plane_wave, x: -0.3, direction: +x}]
monitors:
  back: {type: flux, x: -0.45, direction: -x, frequencies: [1 um, 1.2 um, 1.5 um]}
  behind: {type: dft, x: [0.3, 0.5], y: 0.02, frequencies: [1 um]}
  trace: {type: probe, x: 0.5, y: 0.02}
figures:
  worst_db: = 10 * log10(max(back.fraction))
  half_turn: = arg(behind.Ez[0, 3] / behind.Ez[0, 0] * exp(1j * (pi - 0.12 * pi - 1e-4)))
  highest: = max(abs(trace.Ez))
  twice: = 2 * highest
"""
THICKNESSES = ["--set", "sweep.parameters.thickness=[0.2, 0.213]"]


def worst_db_of_film(thickness):
    """Airy's formula, for an index of 2."""
    finesse = 9 / 16 * np.sin(4 * np.pi * thickness / np.array([1, 1.2, 1.5])) ** 2
    return 10 * np.log10(max(finesse / (1 + finesse)))


def test_figures_are_extrapolated_unless_they_read_a_probe(scene):
    scene.write_text(FILM)
    assert "worst_db = -4.467" in converge(scene).stderr
    found = datasets("scene.h5")
    true_error = abs(found["figures/worst_db"] - worst_db_of_film(0.2))
    assert true_error < found["figures/worst_db_error"] < abs(found["converge/figures/worst_db"][0] + 4.4676) / 10
    # The grid slows the wave, so the phase over 0.06 um is past half a turn on the coarse levels only.
    assert set(np.sign(found["converge/figures/half_turn"] - np.pi)) == {-1, 1}
    assert found["figures/half_turn"] == pytest.approx(np.pi - 1e-4, abs=2e-5)
    assert found["figures/twice"] == 2 * abs(found["monitors/trace/Ez"]).max() and "figures/twice_error" not in found
    assert "figures.twice_error" in converge(scene, "--set", "figures.twice_error== 1", status=2).stderr


def test_each_point_of_a_sweep_is_refined_as_if_alone(scene):
    scene.write_text(FILM)
    assert "highest worst_db" in converge(scene, *THICKNESSES, "--tolerance", "1e-3", "--jobs", "2").stderr
    swept = datasets("scene.h5")
    assert np.isnan(swept["converge/cell"][0, -1]) and np.isfinite(swept["converge/cell"][1]).all()
    exact = [worst_db_of_film(thickness) for thickness in (0.2, 0.213)]
    assert (abs(swept["figures/worst_db"] - exact) < swept["figures/worst_db_error"]).all()
    converge(scene, "--set", "parameters.thickness=0.2", "--tolerance", "1e-3", "-o", "alone.h5")
    alone = datasets("alone.h5")
    for name in ["monitors/back/fraction", "monitors/behind/Ez_error", "figures/worst_db", "figures/highest"]:
        np.testing.assert_array_equal(swept[name][0], alone[name], err_msg=name)


def test_a_sweep_names_the_points_that_miss_the_tolerance_and_takes_none_of_a_runs(scene):
    scene.write_text(FILM)
    run(scene, *THICKNESSES, "--set", "domain.dispersion_correction=false", "--shard", "0/2")
    words = [scene, *THICKNESSES, "--tolerance", "1e-3", "--max-refinement", "4"]
    assert "--restart" in converge(*words, status=2).stderr
    log = converge(*words, "--restart", status=3).stderr
    assert "the tolerance is not met" in log and "at point 1" in log
    assert attributes("scene.h5")["status"] == "complete"
    assert [bool(error) for error in datasets("scene.h5")["points/error"]] == [False, True]
