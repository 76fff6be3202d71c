"""The interpreter exits cleanly while daemon threads are inside the library."""

import re
import subprocess
import sys
from pathlib import Path

PROGRAM = """
import sys, threading, time
import numpy as np
import rosenblatt

random = np.random.default_rng(0)
X, y = random.normal(size=(3000, 20)), random.integers(0, 2, 3000)
model = rosenblatt.AveragedPerceptron(max_iter=1, tol=None).fit(X, y)
calls = [
    lambda: rosenblatt.AveragedPerceptron(max_iter=3, tol=None).fit(X, y),
    lambda: rosenblatt.Perceptron(max_iter=10**6, tol=None).fit(X, y),
    lambda: model.predict(X),
    lambda: rosenblatt.separability(X[:300], y[:300]),
]


def repeat(call):
    while True:
        call()


class SlowExit:
    def __del__(self, sleep=time.sleep):
        sleep(0.4)  # Every thread asks for the GIL in this time.


for call in calls:
    threading.Thread(target=repeat, args=[call], daemon=True).start()
time.sleep(0.3)
sys.modules["slow_exit"] = SlowExit()
"""


def test_exit_during_any_call_has_status_zero():
    run = subprocess.run(
        [sys.executable, "-Wignore", "-c", PROGRAM], capture_output=True, timeout=120
    )
    assert (run.returncode, run.stderr) == (0, b"")


def test_no_binding_uses_the_guards_that_abort_at_exit():
    bindings = Path(__file__).parents[2] / "python" / "bindings"
    assert not [
        path.name for path in bindings.iterdir() if re.search("gil_scoped", path.read_text())
    ]
