"""Builds dist/*.whl: one manylinux wheel for every supported Python, with its libraries inside."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from importlib.metadata import version
from pathlib import Path

from release.notices import write_notices

ROOT = Path(__file__).resolve().parents[1]
# It is kept, so that a later run compiles only what has changed.
BUILD = ROOT / "build-wheel"


def run(*command: str | Path) -> str:
    """Returns what the command printed, and shows it only if the command fails."""
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode != 0:
        sys.exit(result.stdout + result.stderr)
    return result.stdout


def build(folder: Path) -> Path:
    settings = [f"build-dir={BUILD}", "wheel.py-api=cp311", "cmake.define.ROSENBLATT_MANYLINUX=ON"]
    pip = [sys.executable, "-m", "pip", "wheel", "--no-deps", "--no-build-isolation"]
    run(*pip, *(f"-C{setting}" for setting in settings), "--wheel-dir", folder, ROOT)
    return next(folder.glob("*.whl"))


def repair(wheel: Path, folder: Path) -> Path:
    """Bundles the shared libraries, and tags the wheel with the oldest glibc that it allows."""
    run(sys.executable, "-m", "auditwheel", "repair", "--wheel-dir", folder, wheel)
    return next(folder.glob("*.whl"))


def restore_command(tree: Path) -> None:
    """Puts the command back in place of auditwheel's Python script, which starts it slowly, and
    cannot find it after `pip install --user`.

    The way from bin/ to site-packages/ differs by Python, so the command gets its own libraries.
    """
    data = next(tree.glob("*.data"))
    command = data / "scripts/rosenblatt"
    (tree / "rosenblatt.scripts/rosenblatt").replace(command)
    (tree / "rosenblatt.scripts").rmdir()
    shutil.copytree(tree / "rosenblatt.libs", data / "data/libexec/rosenblatt")
    # The second path is the same folder before the wheel is installed, for auditwheel to check.
    paths = "$ORIGIN/../libexec/rosenblatt:$ORIGIN/../data/libexec/rosenblatt"
    run("patchelf", "--force-rpath", "--set-rpath", paths, command)


def packages_inside(tree: Path) -> set[str]:
    """The Debian packages of the libraries that auditwheel bundled and the headers compiled in."""
    # auditwheel puts a hash into each name.
    names = [re.sub(r"-[0-9a-f]{8}\.", ".", path.name) for path in tree.glob("rosenblatt.libs/*")]
    libraries = [f"*/lib/{sysconfig.get_config_var('MULTIARCH')}/{name}" for name in names]
    included = run("ninja", "-C", BUILD, "-t", "deps")
    headers = {os.path.normpath(path) for path in re.findall(r" (/usr/include/.*)", included)}
    owners = run("dpkg-query", "--search", *libraries, *headers)
    return {line.split(":")[0] for line in owners.splitlines()}


def add_metadata(info: Path, fields: list[str]) -> None:
    metadata = info / "METADATA"
    head, description = metadata.read_text("utf-8").split("\n\n", 1)
    metadata.write_text("\n".join([head, *fields, "", description]), "utf-8")


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        repaired = repair(build(scratch / "built"), scratch / "repaired")
        run(sys.executable, "-m", "wheel", "unpack", "--dest", scratch / "tree", repaired)
        tree = next((scratch / "tree").iterdir())
        info = next(tree.glob("*.dist-info"))
        restore_command(tree)
        notices = write_notices(packages_inside(tree), info / "licenses/bundled")
        # A build from source has nanobind's runtime linked in, so pyproject.toml does not list it.
        backend = f"Requires-Dist: nanobind-backend>={version('nanobind-backend')}"
        add_metadata(info, [backend, *(f"License-File: bundled/{path.name}" for path in notices)])

        dist = ROOT / "dist"
        dist.mkdir(exist_ok=True)
        for earlier in dist.glob("rosenblatt-*.whl"):
            earlier.unlink()
        run(sys.executable, "-m", "wheel", "pack", "--dest-dir", dist, tree)
        print(dist / repaired.name)


if __name__ == "__main__":
    main()
