"""Runs the built command, as a user would."""

import json
import os
import resource
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]


class Command:
    """Calls `rosenblatt` in the test's own folder."""

    def __init__(self, folder):
        self.path = Path(os.environ.get("ROSENBLATT_COMMAND", ROOT / "build/rosenblatt")).resolve()
        self.folder = folder

    def __call__(self, *arguments, status=0, stdin=None, **options):
        """Checks the exit status. `stdin` is text or bytes; the output comes back as text."""
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            input=stdin.encode() if isinstance(stdin, str) else stdin or b"",
            capture_output=True,
            cwd=self.folder,
            timeout=120,
            check=False,
            **options,
        )
        result.stdout, result.stderr = result.stdout.decode(), result.stderr.decode()
        assert result.returncode == status, result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def error(self, *arguments, status=1, **options):
        """The message of a run that must fail."""
        return self(*arguments, status=status, **options).stderr

    def capped(self, limit, megabytes):
        """A `preexec_fn` that caps memory by this resource limit, and time."""
        if b"__asan_init" in self.path.read_bytes():
            pytest.skip("AddressSanitizer reserves more address space than the cap")

        def cap():
            resource.setrlimit(limit, (megabytes << 20, megabytes << 20))
            resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

        return cap

    def start(self, *arguments, **options):
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        return subprocess.Popen(
            [self.path, *map(str, arguments)], cwd=self.folder, **(pipes | options)
        )


@pytest.fixture
def rosenblatt(tmp_path):
    return Command(tmp_path)


@pytest.fixture(scope="session")
def examples():
    return ROOT / "examples"


@pytest.fixture(scope="session")
def shared_data():
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the shared data sets are absent")
    return folder
