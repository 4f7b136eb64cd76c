"""The command line, the choice of device, and what is said along the way."""
import os
import pty
import re
import signal
import subprocess

import pytest
import yaml
from program import ENDLESS, PROGRAM, assert_same_results, attributes, has_gpu, run, run_words, wavetile


def test_help_names_the_commands_and_their_options():
    assert re.search(r"\n +run +\w.*\n +check +\w", wavetile("--help").stdout, re.DOTALL)
    options = wavetile("run", "--help").stdout
    for option in "--output --set --device --threads --depth --tile --simd".split():
        assert option in options
    assert "Usage" in wavetile(status=2).stderr


def test_the_version_is_the_one_in_results(scene):
    run(scene)
    assert wavetile("--version").stdout.split()[:2] == ["wavetile", attributes("scene.h5")["version"]]


@pytest.mark.parametrize("words, cause", [
    (["rum", "scene.yaml"], 'did you mean "run"'),
    (["run"], "CONFIG"),
    (["run", "scene.yaml", "--devise", "cpu"], "--devise"),
    (["run", "scene.yaml", "--device", "gpu"], "auto, cpu, cuda or cuda:N"),
    (["run", "scene.yaml", "--device", "cuda:-1"], "auto, cpu, cuda or cuda:N"),
    (["run", "scene.yaml", "--device", "cuda:99"], "--device cpu"),
    (["run", "scene.yaml", "--threads", "0"], "--threads"),
    (["run", "scene.yaml", "--tile", "64"], "256x64"),
    (["run", "scene.yaml", "--simd", "sse"], "avx2"),
])
def test_a_wrong_command_line_is_named_and_writes_nothing(scene, words, cause):
    assert cause in wavetile(*words, status=2).stderr
    assert os.listdir() == ["scene.yaml"]


def test_the_output_is_named_after_the_config_in_the_current_folder(scene):
    os.mkdir("elsewhere")
    assert run(scene, cwd="elsewhere").stdout == ""
    assert sorted(os.listdir("elsewhere")) == ["scene.grid.xdmf", "scene.h5", "scene.map.xdmf", "scene.movie.xdmf"]


def test_auto_says_which_device_it_took_and_why(scene):
    log = run(scene, "--device", "auto").stderr
    assert f"device: {attributes('scene.h5')['device']}" in log
    assert "no GPU, since" in log
    assert "CUDA" not in wavetile("--version").stdout or "should end before CUDA would have started" in log


def test_auto_moves_a_job_that_outlasts_its_forecast_to_the_gpu(scene):
    """Nothing leaves or damps this cavity, so it runs to the cap."""
    if not has_gpu():
        pytest.skip("no GPU")
    words = [scene, "--set", "boundaries={x: pec, y: pec}", "--set", "run={max_steps: 1000000}",
             "--set", "materials.glass.conductivity=1e-9",
             "--set", "monitors={point: {type: probe, x: 0.9, y: 0.7, every: 100 steps}}"]
    assert "begins again on a GPU" in run(*words, "--device", "auto", "--checkpoint-every", "0.01s").stderr
    run(*words, "--device", "cuda", "-o", "direct.h5")
    assert_same_results("scene.h5", "direct.h5")


def test_settings_may_stand_on_either_side_of_the_config(scene):
    run("--set", "run.steps=7", scene, "--set", "monitors={p: {type: probe, x: 0, y: 1}}")
    assert attributes("scene.h5")["steps"] == 7


def test_check_prints_a_config_that_gives_the_same_result(scene):
    report = wavetile("check", scene, "--set", "boundaries.pml_cells=10").stdout
    assert os.listdir() == ["scene.yaml"]
    assert "# grid: 60 x 45 cells of 0.05 um x 0.0488 um" in report
    assert "# steps: 600 of" in report and "# memory: " in report
    assert yaml.safe_load(report)["run"]["courant"] == 0.99

    scene.with_name("resolved.yaml").write_text(report)
    run("resolved.yaml")
    run(scene, "--set", "boundaries.pml_cells=10")
    assert_same_results("scene.h5", "resolved.h5")


def test_the_schedule_does_not_change_the_result(scene):
    run(scene)
    run(scene, "-o", "other.h5", "--depth", "3", "--tile", "32x16", "--simd", "portable")
    assert_same_results("scene.h5", "other.h5")


def test_a_terminal_gets_a_bar_with_the_rate_and_the_time_left(scene):
    screen, terminal = pty.openpty()
    with subprocess.Popen([PROGRAM, *run_words(scene, *ENDLESS)], stderr=terminal, env={"TERM": "xterm"}) as process:
        os.close(terminal)
        shown = b""
        while b" left" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert re.search(rb"\r.*\[[#.]{20}\] step \d+ of 2000000000, [\d.]+ \w?cell-steps/s, .* left", shown)


def test_a_log_has_no_control_characters(scene):
    log = run(scene).stderr
    assert "cell-steps/s" in log and all(line.isprintable() for line in log.split("\n"))
