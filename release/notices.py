"""Gathers the notices of the libraries in the wheel from their installed packages."""

import platform
import re
import shutil
import subprocess
from importlib.metadata import distribution
from pathlib import Path

# The compiler's and the system's own headers, whose licences ask for no notice in a program.
SYSTEM = re.compile(r"gcc-\d+|glibc|linux")

INTRODUCTION = """\
Rosenblatt is under the MIT licence. This wheel also holds the libraries listed below, unchanged,
whole or in part. The notice of each is in NAME.txt, and the licences that those cite by a path
under /usr/share/common-licenses are in this folder too.

GMP, MPFR and Nettle are used under the GNU Lesser General Public License, version 3 (LGPL-3.txt,
which builds on GPL-3.txt). They are shared libraries. To use your own build of one, copy it over
the file of its name, in both of these folders:

    site-packages/rosenblatt.libs/    for the Python package
    libexec/rosenblatt/               for the command; it stands beside bin/

Each version below but nanobind's is that of a source package of {system}.
`apt-get source NAME=VERSION` fetches the exact source, and the address is that of its makers.

"""


def write_notices(packages: set[str], folder: Path) -> list[Path]:
    """Writes README.txt, a notice for each source of these Debian packages, and their licences."""
    folder.mkdir(parents=True)
    fields = "${Package}\t${source:Package}\t${source:Version}\t${Homepage}\n"
    listing = subprocess.check_output(["dpkg-query", "-W", "-f", fields, *packages], text=True)
    libraries = {}
    for line in listing.splitlines():
        package, source, version, homepage = line.split("\t")
        if not SYSTEM.fullmatch(source):
            notice = Path("/usr/share/doc", package, "copyright").read_text("utf-8")
            libraries[source] = version, homepage, notice

    nanobind = distribution("nanobind")
    notice = next(file for file in nanobind.files or [] if file.name == "LICENSE").read_text()
    libraries["nanobind"] = nanobind.version, "https://github.com/wjakob/nanobind", notice

    readme = INTRODUCTION.format(system=platform.freedesktop_os_release()["PRETTY_NAME"])
    licences = {"LGPL-3", "GPL-3"}
    for name, (version, homepage, notice) in sorted(libraries.items()):
        readme += f"{name:12} {version:28} {homepage}".rstrip() + "\n"
        (folder / f"{name}.txt").write_text(notice, "utf-8")
        licences.update(re.findall(r"/usr/share/common-licenses/([\w.-]*\w)", notice))
    (folder / "README.txt").write_text(readme, "utf-8")
    for name in licences:
        shutil.copyfile(f"/usr/share/common-licenses/{name}", folder / f"{name}.txt")
    return sorted(folder.iterdir())
