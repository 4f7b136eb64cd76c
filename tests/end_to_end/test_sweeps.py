"""A sweep gives what its points give alone, however it is split, stopped or starved."""
import os
import random
import re
import resource
import signal
import subprocess
import time
from pathlib import Path

import h5py
import numpy as np
import pytest
from program import PROGRAM, ROOT, assert_same_results, attributes, datasets, run, run_words, wavetile

GRID = ["--set", "sweep=[{geometry.0.radius: {from: 200 nm, to: 0.3, count: 3}}, {run.steps: [300, 600]}]"]
ROW = ["--set", "sweep.sources.0.x={from: -0.4, to: -0.1, count: 7}"]
ONE_PROBE = ["--set", "monitors={point: {type: probe, x: 0.9, y: 0.7}}"]


def done_already(log):
    found = re.search(r"(\d+) of \d+ points are done already", log)
    return int(found[1]) if found else 0


def stored_bytes():
    return sum(path.stat().st_size for path in Path().glob("scene.points/*/*.journal"))


def stopped(words, stop, is_time):
    with subprocess.Popen([PROGRAM, *run_words(*words)], stderr=subprocess.PIPE, text=True) as process:
        while not is_time():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.002)
        process.send_signal(stop)
        log = process.communicate(timeout=60)[1]
    return process.returncode, log


def test_each_point_is_what_it_would_be_alone(scene, device):
    run(scene, *GRID, "--device", device, "--jobs", 4)
    swept = datasets("scene.h5")
    for place, radius, steps in [((1, 0), 0.25, 300), ((2, 1), 0.3, 600)]:
        run(scene, "--set", f"geometry.0.radius={radius}", "--set", f"run.steps={steps}", "--device", device,
            "-o", "alone.h5")
        for path, alone in datasets("alone.h5").items():
            if path.startswith("view/"):
                continue
            part = swept[path] if swept[path].ndim == alone.ndim else swept[path][place]
            np.testing.assert_array_equal(part[:len(alone)], alone, err_msg=path)
            assert np.isnan(part[len(alone):]).all()
    assert swept["monitors/point/Ez"].shape == swept["monitors/point/time"].shape == (3, 2, 601)
    assert swept["monitors/box/frequency"].shape == (4,) and swept["grid/x"].shape == (40,)
    assert swept["grid/permittivity"].shape == (3, 2, 25, 40)
    assert swept["sweep/geometry.0.radius"].tolist() == [2e-7, 2.5e-7, 3e-7]
    assert swept["points/steps"].tolist() == [[300, 600]] * 3 and (swept["points/status"] == b"complete").all()
    with h5py.File("scene.h5") as file:
        assert dict(file["sweep/geometry.0.radius"].attrs) == {"units": "m", "axis": 0}
        assert file.attrs["status"] == "complete" and file.attrs["steps"] == 2700
    assert sorted(path.name for path in Path().glob("*scene*")) == ["scene.h5", "scene.yaml"]


def test_the_config_in_the_result_runs_again(scene):
    sweep = ["--set", "domain.cell=null", "--set", "sweep.materials.glass.index=[1.2, 2]"]
    run(scene, *sweep)
    config = attributes("scene.h5")["config"]
    Path("again.yaml").write_text(config)
    run("again.yaml")
    assert_same_results("scene.h5", "again.h5")
    printed = wavetile("check", scene, *sweep).stdout
    assert printed.startswith(config) and "# sweep: 2 points" in printed


def test_a_bad_point_is_named_before_any_runs(scene):
    done = run(scene, "--set", "sweep.sources.0.x=[0, 0.1, 5, 6]", status=2)
    assert "point 2 (sources.0.x = 5)" in done.stderr and "outside" in done.stderr
    assert os.listdir() == ["scene.yaml"]


def test_a_failed_point_leaves_the_rest_and_an_earlier_result(scene, device):
    run(scene)
    earlier = Path("scene.h5").read_bytes()
    words = [scene, "--device", device, "--set", "sweep.sources.0.amplitude=[1, 1e30, 2]"]
    assert "error: point 1 (sources.0.amplitude = 1e30): the fields diverged" in run(*words, status=3).stderr
    data = datasets("scene.partial.h5")
    assert data["points/status"].tolist() == [b"complete", b"failed", b"complete"]
    assert b"diverged" in data["points/error"][1] and attributes("scene.partial.h5")["status"] == "failed"
    first, failed, last = data["monitors/point/Ez"]
    assert first.any() and np.isnan(failed).all() and np.allclose(last, 2 * first, atol=1e-6 * np.abs(last).max())
    assert done_already(run(*words, status=3).stderr) == 2
    assert Path("scene.h5").read_bytes() == earlier


@pytest.mark.parametrize("numbers", [(0, 1, 2), (1, 2, 3)])
def test_shards_merge_to_the_whole_sweep(scene, numbers):
    run(scene, *ROW, "-o", "whole.h5", "--threads", 2)
    shards = [subprocess.Popen([PROGRAM, *run_words(scene, *ROW, "--shard", f"{n}/3")]) for n in numbers[:2]]
    assert [shard.wait(60) for shard in shards] == [0, 0]
    assert "have not run" in wavetile("merge", scene, *ROW, status=3).stderr
    assert b"missing" in datasets("scene.partial.h5")["points/status"]
    run(scene, *ROW, "--shard", f"{numbers[2]}/3")
    wavetile("merge", scene, *ROW)
    assert_same_results("scene.h5", "whole.h5")
    assert not list(Path().glob("scene.p*"))
    assert "merged already" in wavetile("merge", scene, *ROW, status=2).stderr


def test_a_changed_config_or_input_needs_a_restart(scene):
    def write_wave(period):
        n = np.arange(201)
        np.savetxt("wave.csv", np.column_stack([n * 1e-16, np.sin(n / period) * np.hanning(201)]), delimiter=",")

    words = [scene, *ROW, *ONE_PROBE, "--set", "sources.0.waveform={shape: file, path: wave.csv}"]
    write_wave(10)
    run(*words, "--shard", "1/2")
    assert "--restart" in run(*words, "--set", "run.steps=500", status=2).stderr
    assert done_already(run(*words, "--shard", "1/2").stderr) == 3
    write_wave(11)
    assert "--restart" in run(*words, status=2).stderr
    assert done_already(run(*words, "--restart").stderr) == 0


def test_a_sweep_that_is_killed_and_stopped_again_and_again_loses_no_point(scene):
    words = [scene, *ONE_PROBE, "--set", "run.steps=2000", "--jobs", "2",
             "--set", "sweep.sources.0.x={from: -0.4, to: -0.1, count: 100}"]
    run(*words, "-o", "unbroken.h5")
    chance, done = random.Random(5), []
    for stop in [signal.SIGKILL, signal.SIGTERM, signal.SIGKILL, signal.SIGUSR1]:
        enough = stored_bytes() + chance.randrange(50_000, 120_000)
        status, log = stopped(words, stop, lambda: stored_bytes() > enough)
        assert status == (-stop if stop == signal.SIGKILL else 75)
        done.append(done_already(log))
    assert attributes("scene.partial.h5")["status"] == "interrupted"
    done.append(done_already(run(*words).stderr))
    assert (np.diff(done) > 0).all()
    assert_same_results("scene.h5", "unbroken.h5")


def test_a_large_point_resumes_from_its_checkpoint(scene):
    words = [scene, "--set", "sweep.run.steps=[20, 1800]", "--set", "domain.cell=5 nm",
             "--set", "monitors={movie: {type: snapshot, every: 10 steps}}", "--set", "figures.last== max(movie.time)"]
    run(*words, "-o", "unbroken.h5")
    status, _ = stopped(words, signal.SIGTERM, lambda: any(Path().glob("scene.points/*/1.partial.h5")))
    assert status == 75 and any(Path().glob("scene.points/*/1.checkpoint"))
    assert "resuming from" in run(*words).stderr
    assert_same_results("scene.h5", "unbroken.h5")
    with h5py.File("scene.h5") as file:
        assert (file["figures/last"][:] == np.nanmax(file["monitors/movie/time"], axis=1)).all()
        frames = file["monitors/movie/Ez"]
        assert frames[0, 2].any() and (frames[0, :3] == frames[1, :3]).all() and np.isnan(frames[0, 3]).all()


def test_a_full_disk_loses_no_point(scene):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (40_000, 40_000))

    words = [scene, *ROW, *ONE_PROBE]
    run(*words, "-o", "unbroken.h5")
    logs = [run(*words, status=3, preexec_fn=limit).stderr for _ in range(3)]
    assert "cannot store a point" in logs[0] and "cannot merge" in logs[2]
    assert [done_already(log) for log in logs] == [0, 3, 6]
    wavetile("merge", scene, *words[1:])
    assert_same_results("scene.h5", "unbroken.h5")


def test_memory_bounds_the_points_at_once(scene):
    def limit():
        resource.setrlimit(resource.RLIMIT_AS, (400 << 20, 400 << 20))

    words = [scene, *ROW, *ONE_PROBE, "--set", "run.steps=1", "--threads", 7, "--shard", "1/2"]
    assert "3 points run at a time" in run(*words).stderr
    log = run(*words, "--set", "domain.cell=0.7 nm", "--threads", 1, "--jobs", 3, "--restart", preexec_fn=limit).stderr
    assert "at a time" not in log


def example(name, folder, *words):
    run(ROOT / "configs" / f"{name}.yaml", "-o", folder / "out.h5", *words)
    return datasets(folder / "out.h5")


def test_the_b_scan_draws_the_hyperbola_of_its_pipe(tmp_path, device):
    data = example("radar_bscan", tmp_path, "--device", device, "--set", "sweep.sources.0.x.count=9",
                   "--set", "sweep.monitors.receiver.x.count=9")
    time, traces = data["monitors/receiver/time"], data["monitors/receiver/Ez"]
    assert traces.shape == (9, len(time)) and data["grid/permittivity"].shape == (232, 232)
    late = time > 6e-9
    arrival = time[late][np.abs(traces[:, late]).argmax(axis=1)]
    way = sum(np.hypot(data[f"sweep/{key}"], 0.36) - 0.06 for key in ("sources.0.x", "monitors.receiver.x"))
    np.testing.assert_allclose((arrival - arrival[4])[3:6], (way - way[4])[3:6] * np.sqrt(5.5) / 299792458, atol=6e-11)
    assert (np.diff(arrival[:5]) < 0).all() and (np.diff(arrival[4:]) > 0).all()


def test_the_band_diagram_has_its_gap(tmp_path, device):
    data = example("band_diagram", tmp_path, "--device", device, "--set", "sweep.boundaries.bloch.count=7")
    assert data["sweep/boundaries.bloch"][[2, 4]].tolist() == [[0.5, 0], [0.5, 0.5]]
    bands = data["monitors/bands/frequency"] * 1e-6 / 299792458
    assert bands[bands < 0.38].max() == bands[4, 0] == pytest.approx(0.3224, rel=0.01)
    assert bands[bands > 0.38].min() == bands[2, 1] == pytest.approx(0.4425, rel=0.01)


def test_the_coupling_falls_with_the_gap_as_the_mode_falls_outside_its_guide(tmp_path, device):
    data = example("coupler_gap", tmp_path, "--device", device, "--set", "domain.cell=40 nm")
    cross, through = (data[f"monitors/{name}/fraction"][:, 5] for name in ("cross", "through"))
    np.testing.assert_allclose(cross + through, 1, atol=0.01)
    index = np.linspace(2, 2.85, 2000)
    inside, outside = (2 * np.pi / 1.55 * np.sqrt(np.abs(n ** 2 - index ** 2)) for n in (2.85, 1.444))
    decay = outside[np.abs(inside * np.tan(inside * 0.125) - outside).argmin()]
    coupling = np.arcsin(np.sqrt(cross[2:]))  # at the narrower gaps light has begun to cross back
    np.testing.assert_allclose(coupling[1:] / coupling[:-1], np.exp(-decay * 0.05), rtol=0.03)
