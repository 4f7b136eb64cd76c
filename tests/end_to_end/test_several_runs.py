"""A job of several runs, here an S-matrix, side by side, stopped, killed and swept."""
import re
import signal
from pathlib import Path

import numpy as np
import pytest
from program import assert_same_results, attributes, datasets, run, saving_run, wavetile

GUIDE = """\
length_unit: um
domain: {x: [-0.6, 1], y: [0, 1.2], cell: 40 nm}
boundaries: {y: pec}
materials: {plug: {index: 1.5}}
geometry: [{shape: rectangle, x: [0, 0.4], y: [0, 0.5], material: plug}]
s_matrix:
  frequencies: [1 um, 1.05 um]
  modes: 2
  ports: {left: {x: -0.25}, right: {x: 0.7}}
monitors:
  trace: {type: probe, x: 0.9, y: 0.4, every: 10 steps}
figures:
  converted: = abs(s_matrix.s[0, 3, 0])^2
  echo: = max(abs(trace_right.Ez))
run: {steps: 3000}
"""


@pytest.fixture
def guide(scene):
    scene.write_text(GUIDE)
    return scene


def test_runs_side_by_side_give_the_same_result_and_the_forecast_counts_them_all(guide, device):
    forecast = re.search(r"# steps: (\d+) of .*, over 4 runs", wavetile("check", guide).stdout)
    assert int(forecast[1]) >= 12000  # with the sources' head starts
    run(guide, "-o", "one.h5")
    assert "converted = " in run(guide, "--jobs", "3", "--device", device).stderr
    assert_same_results("scene.h5", "one.h5")
    assert (attributes("scene.h5")["runs"], attributes("scene.h5")["steps"]) == (4, 12000)


def test_the_forecast_has_room_for_the_frames_of_every_run(guide):
    forecast = wavetile("check", guide, "--set", "monitors.movie={type: snapshot, every: 10 steps}").stdout
    megabytes = 4 * 300 * 40 * 30 * 4 / 1e6
    assert megabytes < float(re.search(r"disk: ([\d.]+) MB", forecast)[1]) < 1.5 * megabytes


def test_stops_and_kills_lose_nothing_whatever_the_number_at_once(guide):
    words = ["--set", "run.steps=30000"]
    for jobs, stop in (1, signal.SIGKILL), (3, signal.SIGTERM), (2, signal.SIGKILL), (1, signal.SIGTERM):
        with saving_run(guide, *words, "--checkpoint-every", "0.002s", "--jobs", str(jobs)) as process:
            process.send_signal(stop)
            assert process.wait(60) == (75 if stop == signal.SIGTERM else -stop), process.stderr.read()
    assert "resuming from the checkpoint at step" in run(guide, *words, "--jobs", "2").stderr
    assert not Path("scene.checkpoint").exists()
    run(guide, *words, "-o", "unbroken.h5")
    assert_same_results("scene.h5", "unbroken.h5")


def test_a_sweeps_point_is_the_job_alone(guide):
    run(guide, "--set", "sweep.materials.plug.index=[1.3, 1.5]", "--threads", "4")
    run(guide, "-o", "alone.h5")
    swept, alone = datasets("scene.h5"), datasets("alone.h5")
    for name in ["s_matrix/s", "figures/converted", "figures/echo", "monitors/trace_left_mode2/Ez"]:
        np.testing.assert_array_equal(swept[name][1], alone[name], err_msg=name)
