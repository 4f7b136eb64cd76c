"""The memory and the disk that a run says it will take, against what it takes."""
import re
import sys
from pathlib import Path

import pytest
from program import PROGRAM, run_words, wavetile

# In a process of its own, since a child's peak starts at the size of its parent.
PEAK_MEMORY = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
OPENING = """\
length_unit: um
domain: {x: [-2, 2], y: [-2, 2], cell: %s nm}
sources: [{type: current, %s, waveform: {shape: pulse, band: [1 um, 2 um]}}]
run: {steps: %d}
monitors:
"""
POINT = "x: 0.11, y: 0.13"
BAND = "frequencies: {from: 1 um, to: 2 um, count: %d}"


def many(count, monitor):
    return "".join(f"  m{n}: {{x: {n / count:.4f}, y: 0.3, {monitor}}}\n" for n in range(count))


JOBS = {
    "many frequencies": OPENING % (100, POINT, 250) + f"  f: {{type: flux, x: 1, {BAND % 8000}}}\n",
    "many probes": OPENING % (100, POINT, 2000) + many(1000, "type: probe"),
    "probes with spectra": OPENING % (100, POINT, 2000) + many(300, "type: probe, spectrum: {}"),
    "many spectra": OPENING % (100, POINT, 250) + many(500, f"type: dft, {BAND % 10}"),
    "a current over an area": OPENING % (6, "x: [-2, 2], y: [-2, 2]", 16) + many(1, "type: probe"),
    "many small frames": OPENING % (100, POINT, 4000) + "  s: {type: snapshot, y: [0, 0.2], every: 1 steps}\n",
    "fields at frequencies": OPENING % (10, POINT, 400) + f"  d: {{type: dft, {BAND % 20}}}\n",
    "a narrow grid": """\
polarization: Hz
domain: {x: [0, 0.48], y: [0, 200], cell: 0.01}
boundaries: {x: periodic}
materials: {plasma: {permittivity: 2, drude: [{plasma: 0.1 GHz, damping: 10 MHz}]}}
geometry: [{shape: rectangle, y: [1, 50], material: plasma}]
sources: [{type: current, y: 0.5, waveform: {shape: ricker, frequency: 0.2 GHz}}]
monitors: {p: {type: probe, x: 0.01, y: 0.6}}
run: {steps: 20}
""",
}


def forecast(log, name):
    number, prefix = re.search(rf"{name}: ([\d.]+) ([kMG]?)B", log).groups()
    return float(number) * 1000 ** " kMG".index(prefix or " ")


@pytest.mark.parametrize("name", JOBS)
def test_the_forecast_is_within_30_percent(scene, name):
    scene.write_text(JOBS[name])
    done = wavetile("-S", "-c", PEAK_MEMORY, PROGRAM, *run_words(scene), program=sys.executable)
    assert forecast(done.stderr, "memory") == pytest.approx(1024 * int(done.stdout), rel=0.3)
    disk = sum(path.stat().st_size for path in Path().iterdir() if path != Path(scene.name))
    assert forecast(done.stderr, "disk") == pytest.approx(disk, rel=0.3)
