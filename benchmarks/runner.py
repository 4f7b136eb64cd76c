"""Runs the program and its baselines, and reads their figures."""
import argparse
import json
import os
import re
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Sequence

import h5py
import numpy as np
import numpy.typing as npt

from workloads import EMPTY, Config


@dataclass
class Timing:
    cells: int
    steps: int
    setup: float
    stepping: float
    wall: float
    peak_bytes: int

    @property
    def rate(self) -> float:
        """In Gcell-steps/s."""
        return 1e-9 * self.cells * self.steps / self.stepping


@dataclass
class Runner:
    program: Path
    folder: Path  # for configs and results
    arguments: argparse.Namespace  # of the benchmark

    @property
    def result(self) -> Path:
        return self.folder / "result.h5"

    def run_command(self, config: Config | Path, *options: str) -> list[str]:
        path = config if isinstance(config, Path) else self.folder / "job.yaml"
        if not isinstance(config, Path):
            path.write_text(json.dumps(config, indent=1))
        return [str(self.program), "run", str(path), "-o", str(self.result), *options]

    def once(self, config: Config | Path, *options: str, launcher: Sequence[str] = ()) -> Timing:
        command = [*launcher, *self.run_command(config, *options)]
        self.result.unlink(missing_ok=True)
        log = self.folder / "log"
        start = time.perf_counter()
        with log.open("w") as errors:
            _, status, usage = os.wait4(subprocess.Popen(command, stderr=errors).pid, 0)
        wall = time.perf_counter() - start
        if status != 0:
            sys.exit(log.read_text())
        with h5py.File(self.result) as file:
            cells, steps, setup, stepping = (np.max(file.attrs[name])
                                             for name in ("cells", "steps", "setup_seconds", "stepping_seconds"))
        return Timing(int(cells), int(steps), float(setup), float(stepping), wall, 1024 * usage.ru_maxrss)

    def median(self, config: Config | Path, *options: str, launcher: Sequence[str] = ()) -> Timing:
        timings = [self.once(config, *options, launcher=launcher) for _ in range(self.arguments.repeats)]
        return sorted(timings, key=lambda timing: timing.stepping)[len(timings) // 2]

    def fixed_steps(self, config: Path) -> int | None:
        """None if the run ends when its fields have died away."""
        report = subprocess.run([self.program, "check", config], check=True, capture_output=True, text=True).stdout
        found = re.search(r"^# steps: (\d+)", report, re.MULTILINE)
        return int(found[1]) if found else None

    def last(self, dataset: str) -> npt.NDArray[np.float64]:
        with h5py.File(self.result) as file:
            return np.asarray(file[dataset], dtype=np.float64)

    @cached_property
    def kernel_report(self) -> list[str]:
        """The device's name, then a line for each figure."""
        command = [str(self.arguments.build / "benchmarks" / "kernel_benchmark"), *map(str, GPU_SIZES)]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout.splitlines()

    @cached_property
    def has_gpu(self) -> bool:
        return subprocess.run(self.run_command(EMPTY, "--device", "cuda"), capture_output=True).returncode == 0

    def kernel_figure(self, name: str) -> float:
        return next(float(line.split()[1]) for line in self.kernel_report if line.split()[0] == name)


GPU_SIZES = (256, 512, 1024, 2048, 4096, 8192, 16384)


def meep_figures(*workload: str) -> tuple[str, float, float] | None:
    """Meep's version, seconds of set-up and Gcell-steps/s on one core, where it is installed. See meep_timing.py."""
    command = [sys.executable, str(Path(__file__).with_name("meep_timing.py")), *workload]
    output = subprocess.run(command, capture_output=True, text=True, env=os.environ | {"OMP_NUM_THREADS": "1"}).stdout
    for words in map(str.split, output.splitlines()):
        if words[:1] == ["meep"]:
            return words[1], float(words[2]), 1e-9 * float(words[3])
    return None
