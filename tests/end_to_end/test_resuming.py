"""Stopping a run, in every way, and going on with the same command."""
import os
import random
import resource
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
import pytest
from program import PROGRAM, assert_same_results, attributes, contents, run, run_words, saving_run, wait_until

CHECKPOINT, DRAFT, PARTIAL = Path("scene.checkpoint"), Path("scene.checkpoint.new"), Path("scene.partial.h5")

# The field rings for ever in a periodic cell, with a metal for the sake of its poles.
LONG = ["--set", "run.steps=30000", "--set", "boundaries={x: periodic, y: pec}",
        "--set", "materials.glass={drude: [{plasma: 400 THz, damping: 1 GHz}]}",
        "--set", "monitors.line.every=20 steps", "--set", "monitors.movie.every=300 steps"]
OFTEN = ["--checkpoint-every", "0.002s"]


def interrupt(scene, *words, stop=signal.SIGTERM):
    with saving_run(scene, *LONG, *OFTEN, *words) as process:
        process.send_signal(stop)
        assert process.wait(60) == 75, process.stderr.read()


def assert_resumes_to_the_unbroken_result(scene, *words):
    assert "resuming from the checkpoint" in run(scene, *LONG, *words).stderr
    assert not [name for name in os.listdir() if "partial" in name or "checkpoint" in name]
    run(scene, *LONG, *words, "-o", "unbroken.h5")
    assert_same_results("scene.h5", "unbroken.h5")
    assert attributes("scene.h5")["status"] == "complete"


def refusal(scene, *words):
    before = contents(".")
    message = run(scene, *LONG, *words, status=2).stderr.splitlines()[-1]
    assert contents(".") == before
    assert message.startswith("scene.checkpoint: ") and "--restart" in message
    return message


def flip_byte(path, offset):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1
    path.write_bytes(data)


def test_each_signal_saves_a_checkpoint_that_resumes_on_any_device(scene, device):
    steps = []
    for stop in signal.SIGTERM, signal.SIGUSR1, signal.SIGINT:
        interrupt(scene, stop=stop)
        steps.append(attributes(PARTIAL)["steps"])
    assert steps[0] < steps[1] < steps[2]
    assert_resumes_to_the_unbroken_result(scene, "--device", device)


def test_fifty_kills_lose_nothing(scene):
    """Half of them come as soon as a checkpoint is seen being written, and a few during set-up."""
    words = [*LONG, "--set", "run.steps=100000"]
    moments = random.Random(5)
    torn = 0
    for _ in range(50):
        delay, aims = moments.uniform(0, 0.006), moments.random()
        if aims < 0.1:
            with subprocess.Popen([PROGRAM, *run_words(scene, *words, *OFTEN)], stderr=subprocess.DEVNULL) as process:
                time.sleep(10 * delay)
                process.kill()
        else:
            with saving_run(scene, *words, *OFTEN) as process:
                wait_until(DRAFT.exists, process, 0.0002) if aims < 0.6 else time.sleep(delay)
        assert process.returncode == -signal.SIGKILL
        torn += DRAFT.exists()
    assert torn > 0
    assert_resumes_to_the_unbroken_result(scene, *words)


def test_a_partial_result_that_no_longer_opens_is_put_back(scene):
    interrupt(scene)
    with open(PARTIAL, "r+b") as file:
        file.write(bytes(1000))
    with pytest.raises(OSError):
        attributes(PARTIAL)
    assert_resumes_to_the_unbroken_result(scene)


def test_a_kill_between_renaming_the_result_and_removing_the_checkpoint_is_harmless(scene):
    interrupt(scene)
    saved = CHECKPOINT.read_bytes()
    run(scene, *LONG)
    CHECKPOINT.write_bytes(saved)
    assert_resumes_to_the_unbroken_result(scene)


def test_a_checkpoint_does_not_copy_the_frames(scene):
    words = ["--set", "monitors={movie: {type: snapshot, every: 10 steps}}"]
    with saving_run(scene, *LONG, *OFTEN, *words) as process:
        wait_until(lambda: PARTIAL.stat().st_size > 4e6, process)
        process.terminate()
        assert process.wait(60) == 75
    assert CHECKPOINT.stat().st_size < 4e5


def limited_to(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


def test_a_disk_that_fills_with_output_loses_no_checkpoint(scene):
    interrupt(scene)
    failed = run(scene, *LONG, status=3, **limited_to(PARTIAL.stat().st_size + 100_000))
    assert "cannot write scene.partial.h5" in failed.stderr.splitlines()[-1]
    assert_resumes_to_the_unbroken_result(scene)


def test_a_checkpoint_that_does_not_fit_leaves_the_one_before(scene):
    words = ["--set", "monitors={p: {type: probe, x: 0.9, y: 0.7, every: 50 steps}}", "--set", "domain.cell=12 nm"]
    interrupt(scene, *words)
    saved = CHECKPOINT.read_bytes()
    command = [PROGRAM, *run_words(scene, *LONG, *OFTEN, *words)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **limited_to(len(saved) - 20_000)) as process:
        assert any(line.startswith("warning: cannot write scene.checkpoint") for line in process.stderr)
        process.terminate()
        assert "error: cannot write scene.checkpoint" in process.stderr.read()
        assert process.wait(60) == 3
    assert CHECKPOINT.read_bytes() == saved and not DRAFT.exists()
    assert_resumes_to_the_unbroken_result(scene, *words)


def test_a_changed_config_is_refused_until_restart(scene):
    interrupt(scene)
    assert "amplitude: 2" in refusal(scene, "--set", "sources.0.amplitude=2")
    assert "resuming" not in run(scene, "--restart").stderr
    assert attributes("scene.h5")["steps"] == 600 and not CHECKPOINT.exists()


def test_a_changed_input_file_is_refused(scene):
    def write_wave(period):
        n = np.arange(201)
        np.savetxt("wave.csv", np.column_stack([n * 1e-16, np.sin(n / period) * np.hanning(201)]), delimiter=",")

    words = ["--set", "sources.0.waveform={shape: file, path: wave.csv}"]
    write_wave(10)
    interrupt(scene, *words)
    write_wave(11)
    assert "wave.csv" in refusal(scene, *words)


@pytest.mark.parametrize("harm, cause", [
    (lambda: flip_byte(CHECKPOINT, -5000), "damaged"),
    (lambda: flip_byte(CHECKPOINT, 24), "format 3"),
    (lambda: os.truncate(CHECKPOINT, 30000), "damaged"),
    (lambda: os.truncate(CHECKPOINT, 0), "damaged"),
    (lambda: os.truncate(PARTIAL, 3000), "scene.partial.h5, which has the output so far, is damaged"),
    (PARTIAL.unlink, "scene.partial.h5, which has the output so far, is missing"),
])
def test_damage_is_named(scene, harm, cause):
    interrupt(scene)
    harm()
    assert cause in refusal(scene)


def test_an_interval_needs_its_unit(scene):
    assert "10min" in run(scene, "--checkpoint-every", "10", status=2).stderr


def test_a_figure_of_a_resumed_run_reads_the_whole_trace(scene):
    figure = ["--set", "figures.of_whole_trace== sum(point.Ez^2)"]
    interrupt(scene, *figure)
    assert_resumes_to_the_unbroken_result(scene, *figure)
