"""Files that an earlier release wrote.

Each archive in stored/ has a config, its result finished.h5, and the checkpoint and partial result of a run that was
interrupted part of the way. Add one for each new format, and never remake one.
"""
import shutil
from pathlib import Path

import numpy as np
import pytest
from program import datasets, run, wavetile

ARCHIVES = sorted(Path(__file__).with_name("stored").glob("*.tar.xz"))


@pytest.fixture(params=ARCHIVES, ids=lambda archive: archive.name.partition(".")[0])
def stored(request, scene):
    shutil.unpack_archive(request.param, scene.parent)
    return scene


def test_a_stored_checkpoint_resumes_to_the_stored_result(stored, device):
    assert "resuming from the checkpoint" in run(stored, "--device", device).stderr
    expected, got = datasets("finished.h5"), datasets("scene.h5")
    assert expected.keys() <= got.keys()
    for name, values in expected.items():
        np.testing.assert_allclose(got[name], values, rtol=0, atol=1e-5 * np.abs(values).max(), err_msg=name)


def test_a_stored_result_exports_its_values(stored):
    wavetile("export", "finished.h5", "--monitor", "through", "-o", "through.csv")
    table = np.loadtxt("through.csv", delimiter=",", skiprows=1)
    power = datasets("finished.h5")["monitors/through/power"]
    assert any(np.allclose(column, power, rtol=1e-6, atol=0) for column in table.T)
