"""Parameters and figures, from a config to a sweep's best point and its tables."""
import csv

import h5py
import numpy as np
import pytest
from program import assert_same_results, attributes, run, wavetile

# A coating of index n on glass of index n², which reflects nothing where it is a quarter of a wave thick.
COATING = """\
length_unit: um
parameters:
  n: 1.5
  centre: 900 nm
  quarters: 1
  thickness: = quarters * centre / 4 / n
domain: {x: [-0.4, 0.6], y: [0, 0.01], cell: 5 nm}
boundaries: {y: periodic}
materials: {film: {index: = n}, glass: {index: = n^2}}
geometry:
  - {shape: rectangle, x: [0, 9], material: glass}
  - {shape: rectangle, x: [0, = thickness], material: film}
sources: [{type: plane_wave, x: -0.2}]
monitors:
  back: {type: flux, x: -0.3, direction: -x, frequencies: {from: = 0.8 * centre, to: = 1.2 * centre, count: 5}}
figures:
  passed: = 1 - back.fraction
  at_centre: {value: "= interp(centre, c0 / back.frequency, back.fraction)", goal: minimize}
  clearest: = c0 / back.frequency[argmax(passed)]
"""
QUARTERS = np.array([0.5, 1, 1.5, 2])


@pytest.fixture
def coating(tmp_path):
    (tmp_path / "coating.yaml").write_text(COATING)
    return tmp_path / "coating.yaml"


def rows_of(table):
    return list(csv.DictReader(table.read_text().splitlines()))


def test_a_run_prints_and_stores_its_figures(coating):
    assert "clearest = 900 nm" in run(coating, cwd=coating.parent).stderr
    with h5py.File(coating.with_suffix(".h5")) as file:
        assert file["figures/at_centre"].shape == () and file["figures/at_centre"][()] < 1e-5
        np.testing.assert_array_equal(file["figures/passed"], 1 - file["monitors/back/fraction"][:])
    wavetile("export", "coating.h5", "--monitor", "figures", cwd=coating.parent)
    assert [float(row["clearest (m)"]) for row in rows_of(coating.with_suffix(".figures.csv"))] == [pytest.approx(9e-7)]


def test_a_sweep_names_its_best_point_and_runs_again_from_its_result(coating):
    done = run(coating, "--set", f"sweep.parameters.quarters={QUARTERS.tolist()}", cwd=coating.parent)
    assert "lowest at_centre" in done.stderr and "at point 1 (parameters.quarters = 1.0)" in done.stderr
    result = coating.with_suffix(".h5")
    with h5py.File(result) as file:
        assert dict(file["figures/at_centre"].attrs) == {"units": "1", "goal": "minimize", "best_point": 1}

    wavetile("export", result, cwd=coating.parent)
    trip = np.exp(1j * np.pi * QUARTERS)  # Airy's formula, with r = -0.2 at both faces
    exact = abs(0.2 * (1 + trip) / (1 + 0.04 * trip)) ** 2
    found = [float(row["at_centre"]) for row in rows_of(coating.with_suffix(".figures.csv"))]
    assert found == pytest.approx(exact, abs=1e-3)
    spectra = rows_of(coating.with_suffix(".figures.passed.csv"))
    assert len(spectra) == 20 and list(spectra[0]) == ["parameters.quarters", "frequency (Hz)", "passed"]

    again = coating.with_name("again.yaml")
    again.write_text(attributes(result)["config"])
    run(again, cwd=coating.parent)
    assert_same_results(result, again.with_suffix(".h5"))


@pytest.mark.parametrize("written, wrong, message", [
    ("/ 4 / n", "/ 4 / m", ':6:3: parameters.thickness: no parameter "m"'),
    ("quarters: 1", "quarters: = thickness / centre", "in a cycle"),
    ("1 - back.fraction", "1 - back.power", ":17:3: figures.passed: the units do not match"),
    ("argmax(passed)", "5", ":19:3: figures.clearest: index 5 is out of range"),
    ("n^2", "1 / (n - 1.5)", "division by zero (at character 5 of the expression"),
])
def test_a_wrong_expression_is_refused_before_anything_runs(coating, written, wrong, message):
    coating.write_text(COATING.replace(written, wrong))
    assert message in run(coating, status=2, cwd=coating.parent).stderr
    assert list(coating.parent.iterdir()) == [coating]
