"""Fixtures for the Python tests: synthetic rows, the command, and real data."""

import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture
def noisy():
    """Makes synthetic rows whose classes overlap, with one decimal so that ties are common."""

    def make(rows=200, columns=7, classes=2, seed=0):
        rng = np.random.default_rng(seed)
        y = rng.permutation(np.arange(rows) % classes)
        centres = rng.normal(scale=0.6, size=(classes, columns))
        X = (centres[y] + rng.normal(size=(rows, columns))).round(1)
        X[rng.random(X.shape) < 0.3] = 0
        return X, y

    return make


@pytest.fixture
def command(tmp_path):
    """Runs the command in `tmp_path`, and returns what it prints."""

    def run(*arguments):
        line = [ROOT / "build" / "rosenblatt", *map(str, arguments)]
        done = subprocess.run(line, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return run


@pytest.fixture
def data_folder():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the shared data sets are absent")
    return folder
