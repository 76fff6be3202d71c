"""Checks that the installed wheel loads only manylinux's libraries from the system, and has a
notice for each library of its own."""

import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

# Of those that manylinux allows, the ones that even a slim container image has.
SYSTEM = {"ld-linux", "libc", "libgcc_s", "libm", "libstdc++", "libz", "libdl", "libpthread"}
LGPL = {"libgmp", "libmpfr", "libnettle"}

wheel = distribution("rosenblatt")
files = [Path(file.locate()).resolve() for file in wheel.files]
extension = next(file for file in files if file.name == "_core.abi3.so")
command = Path(sys.prefix, "bin/rosenblatt")


def name_of(library):
    return re.match(r"ld-linux|[^-.]+", library.name)[0]


for binary in (extension, command):
    listing = subprocess.check_output(["ldd", binary], text=True)
    assert "not found" not in listing, listing
    loaded = {Path(path).resolve() for path in re.findall(r"(?<!\S)(/.*) \(0x", listing)}
    bundled = {name_of(library) for library in loaded if library in files}
    assert {name_of(library) for library in loaded if library not in files} <= SYSTEM, listing
    assert bundled >= LGPL, f"these must stay shared, so that users can replace them: {LGPL}"

notices = {file.stem: file.read_text("utf-8") for file in files if file.parent.name == "bundled"}
sources = {"libbz2": "bzip2", "libhwy": "highway", "liblzma": "xz"}
compiled_in = {"cli11", "expat", "fast-float", "libarchive", "nanobind"}
for name in compiled_in | {sources.get(name, name.removeprefix("lib")) for name in bundled}:
    assert any(name in source and "opyright" in notices[source] for source in notices), name
    assert name in notices["README"], name
assert "LESSER GENERAL PUBLIC LICENSE" in notices["LGPL-3"]
assert "GNU GENERAL PUBLIC LICENSE" in notices["GPL-3"]

print("They load only manylinux's libraries from the system, and the notices are there.")
