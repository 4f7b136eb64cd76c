"""ParaView shows the values of the HDF5 file, at their places and times."""
import pickle
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from program import ROOT, SCENE, datasets, endless_run, run

pytestmark = pytest.mark.skipif(not shutil.which("pvpython"), reason="ParaView is not installed")

ODD_NAMES = ["a b & <c> \"d\" 'µ' 5%", " 12:30 a|b"]
ESCAPED_NAMES = {"a\\b": "a%5Cb", "caf\udce9": "caf%E9"}
BLOCH = ["--set", "boundaries={x: periodic, bloch: [0.2, 0]}",
         "--set", "monitors={movie: {type: snapshot, every: 150 steps}}"]
# Over a million values, which ParaView reads in place.
LARGE = ["--set", "domain.cell=5 nm", "--set", "run.steps=4000", "--set",
         "monitors={map: {type: dft, frequencies: {from: 120 THz, to: 180 THz, count: 11}},"
         " sparse: {type: dft, frequencies: [2 um], stride: 7}}"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Results that have been moved since they were written."""
    first = tmp_path_factory.mktemp("paraview") / "first"
    first.mkdir()
    config = first / "scene.yaml"
    config.write_text(SCENE)
    for name in ["scene", *ODD_NAMES, *ESCAPED_NAMES]:
        run(config, "-o", first / f"{name}.h5", errors="replace")
    run(config, "-o", first / "bloch.h5", *BLOCH)
    run(config, "-o", first / f"{ODD_NAMES[0]} large.h5", *LARGE)
    with endless_run(config) as process:
        process.send_signal(signal.SIGINT)
        process.wait(60)
    return first.rename(first.with_name("moved here"))


@pytest.fixture(scope="module")
def seen_by_each_reader(folder):
    script = Path(__file__).with_name("read_with_paraview.py")
    done = subprocess.run(["pvpython", script, folder / "seen", *folder.glob("*.xdmf")], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return pickle.loads((folder / "seen").read_bytes())


@pytest.fixture(params=["XDMFReader", "Xdmf3ReaderS", "Xdmf3ReaderT"])
def seen(request, seen_by_each_reader):
    return {Path(path).name: frames for path, frames in seen_by_each_reader[request.param].items()}


def assert_shows(frame, data, group, fields, in_place=False):
    """The frame lies on the group's points, and has just these fields and the permittivity there."""
    x, y = data[f"{group}/x"], data[f"{group}/y"]
    np.testing.assert_allclose(frame["bounds"], [x[0], x[-1], y[0], y[-1], 0, 0], atol=1e-12)
    rows, columns = (np.abs(data[f"grid/{name}"][:, None] - axis).argmin(0) for name, axis in [("y", y), ("x", x)])
    expected = {"permittivity": data["grid/permittivity"][np.ix_(rows, columns)]}
    for name, values in fields.items():
        parts = {"_real": values.real, "_imag": values.imag, "_magnitude": abs(values)}
        if in_place:
            values = np.stack([values.real, values.imag], axis=-1)
        expected |= {name + part: parts[part] for part in parts} if np.iscomplexobj(values) else {name: values}
    assert frame["arrays"].keys() == expected.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(frame["arrays"][name], values, rtol=1e-6, atol=1e-30, err_msg=name)


@pytest.mark.parametrize("name", ESCAPED_NAMES.values())
def test_a_name_that_paraview_cannot_take_is_escaped(folder, seen, name):
    [frame] = seen[f"{name}.grid.xdmf"]
    assert_shows(frame, datasets(folder / "scene.h5"), "grid", {})


def test_the_grid_shows_the_permittivity(folder, seen):
    [frame] = seen["scene.grid.xdmf"]
    assert_shows(frame, datasets(folder / "scene.h5"), "grid", {})


@pytest.mark.parametrize("name", ["scene", "bloch", "scene.partial", *ODD_NAMES])
def test_a_snapshot_steps_through_time(folder, seen, name):
    data, frames = datasets(folder / f"{name}.h5"), seen[f"{name}.movie.xdmf"]
    times = data["monitors/movie/time"]
    fields = [field for field in ("Ez", "Hx") if f"monitors/movie/{field}" in data]
    assert data["monitors/movie/Ez"][1].any()
    assert np.iscomplexobj(data["monitors/movie/Ez"]) == (name == "bloch")
    np.testing.assert_allclose([frame["time"] for frame in frames], times / (1e-15 if times[-1] < 1e-10 else 1e-9),
                               rtol=1e-6)
    for n, frame in enumerate(frames):
        assert_shows(frame, data, "monitors/movie", {field: data[f"monitors/movie/{field}"][n] for field in fields})


def test_a_dft_steps_through_rising_frequencies_in_terahertz(folder, seen):
    data, frames = datasets(folder / "scene.h5"), seen["scene.map.xdmf"]
    np.testing.assert_allclose([frame["time"] for frame in frames], 299.792458 / np.array([2.4, 2.0, 1.6]), rtol=1e-6)
    for frame, field in zip(frames, data["monitors/map/Ez"][::-1]):
        assert_shows(frame, data, "monitors/map", {"Ez": field})


def test_a_large_dft_is_stored_once_and_shown_as_pairs(folder, seen):
    result = folder / f"{ODD_NAMES[0]} large.h5"
    data, frames = datasets(result), seen[f"{result.stem}.map.xdmf"]
    assert result.stat().st_size < 1.1 * data["monitors/map/Ez"].nbytes
    assert len(frames) == 11
    for frame, field in zip(frames, data["monitors/map/Ez"]):
        assert_shows(frame, data, "monitors/map", {"Ez": field}, in_place=True)


def test_a_dft_with_a_stride_has_the_permittivity_at_its_points(folder, seen):
    data, [frame] = datasets(folder / f"{ODD_NAMES[0]} large.h5"), seen[f"{ODD_NAMES[0]} large.sparse.xdmf"]
    assert_shows(frame, data, "monitors/sparse", {"Ez": data["monitors/sparse/Ez"][0]})


@pytest.mark.skipif(not shutil.which("xvfb-run"), reason="Xvfb is not installed")
@pytest.mark.parametrize("name", ["scene", f"{ODD_NAMES[0]} large"], ids=["small", "large"])
def test_the_script_shows_a_field_in_red_and_blue_with_the_outline(folder, tmp_path, name):
    done = subprocess.run(["xvfb-run", "-a", "-s", "-noreset -screen 0 1280x1024x24", "pvpython",
                           ROOT / "python/open_in_paraview.py", folder / f"{name}.h5", "--picture", tmp_path / "a.png",
                           "--state", tmp_path / "a.pvsm"], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    pixels = np.asarray(Image.open(tmp_path / "a.png").convert("RGB")).astype(int)
    redness = pixels[..., 0] - pixels[..., 2]
    assert (redness > 40).mean() > 0.02 and (redness < -40).mean() > 0.02 and (pixels.max(axis=2) < 60).any()
    assert f"{name.split()[-1]}.map.xdmf" in (tmp_path / "a.pvsm").read_text()
