"""Random soils and rough surfaces in whole runs."""
from pathlib import Path

import numpy as np
import pytest
from program import assert_same_results, datasets, run, wavetile

GROUND = """\
length_unit: cm
domain: {x: [0, 40], y: [-25, 10], cell: 1}
materials:
  loam: {soil: {sand: 0.6, clay: 0.15, water: [0.02, 0.2], scales: [8, 40]}}
geometry:
  - {shape: rough_rectangle, y: [-30, 0], material: loam, top: {rms: 1, scales: [8, 40]}}
  - {shape: circle, center: [20, -15], radius: 4, material: pec}
sources: [{type: current, x: 15, y: 5, waveform: {shape: ricker, frequency: 300 MHz}}]
monitors: {receiver: {type: probe, x: 25, y: -6}}
run: {time: 12 ns}
"""


@pytest.fixture(autouse=True)
def ground(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ground.yaml").write_text(GROUND)


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_the_resolved_config_is_short_and_gives_the_same_bits_on_any_device(polarization, device):
    words = ["ground.yaml", "--set", f"polarization={polarization}"]
    resolved = wavetile("check", *words).stdout
    assert len(resolved) < 3000
    Path("again.yaml").write_text(resolved)
    run(*words)
    run("again.yaml", "--device", device, "--threads", "2")
    assert_same_results("ground.h5", "again.h5")


def test_a_sweep_over_seeds_gives_what_each_seed_gives_alone():
    run("ground.yaml", "--set", "sweep={materials.loam.soil.seed: [1, 2]}", "-o", "seeds.h5")
    run("ground.yaml", "--set", "materials.loam.soil.seed=2")
    first, second = datasets("seeds.h5")["monitors/receiver/Ez"]
    np.testing.assert_array_equal(second, datasets("ground.h5")["monitors/receiver/Ez"])
    assert np.abs(first - second).max() > 0.02 * np.abs(first).max()


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_finer_cells_converge_on_one_ground(polarization):
    def trace(*settings):
        run("ground.yaml", *(word for setting in [f"polarization={polarization}", *settings]
                             for word in ("--set", setting)))
        data = datasets("ground.h5")
        return np.interp(np.linspace(0, 11e-9, 200), data["monitors/receiver/time"],
                         data[f"monitors/receiver/{polarization}"])

    coarse, middle, fine = (trace(f"domain.cell={cell}") for cell in (1, 0.5, 0.25))
    other_ground = trace("materials.loam.soil.seed=2")
    assert np.linalg.norm(middle - fine) < 0.4 * np.linalg.norm(coarse - middle)
    assert np.linalg.norm(coarse - fine) < 0.2 * np.linalg.norm(coarse - other_ground)


def test_the_shortest_scales_leave_the_default_cell_alone():
    def cell(*words):
        text = wavetile("check", "ground.yaml", "--set", "domain.cell=null", *words).stdout
        return next(line for line in text.splitlines() if line.startswith("# grid"))

    assert cell("--set", "materials.loam.soil.scales=[0.2, 40]", "--set", "geometry.0.top.scales=[0.05, 40]") == cell()


@pytest.mark.parametrize("polarization", ["Ez", "Hz"])
def test_the_soil_absorbs_what_flows_into_it(polarization):
    box = "x: [4, 36], y: [-22, 2.5], frequencies: [300 MHz]"
    run("ground.yaml", "--set", f"polarization={polarization}", "--set", "run.time=null", "--set", "sources.0.y=7",
        "--set", f"monitors={{heat: {{type: absorption, {box}}}, flow: {{type: flux, direction: in, {box}}}}}")
    data = datasets("ground.h5")
    assert data["monitors/heat/power"].shape == (1, 1)
    assert data["monitors/heat/power"][0] == pytest.approx(data["monitors/flow/power"], rel=0.01)


def test_a_mode_in_random_soil_is_refused():
    monitor = "monitors.guided={type: mode, x: 30, frequencies: [300 MHz]}"
    assert "crosses the random soil loam" in wavetile("check", "ground.yaml", "--set", monitor, status=2).stderr
