"""Uses the installed package and command, with nothing but their required dependencies."""

import bz2
import csv
import gzip
import lzma
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import version
from pathlib import Path

import rosenblatt

package = Path(rosenblatt.__file__).parent
command = Path(shutil.which("rosenblatt"))
assert package.is_relative_to(sys.prefix)
assert command.is_relative_to(sys.prefix)
assert command.read_bytes().startswith(b"\x7fELF")
assert (package / "_core.pyi").is_file()
assert (package / "py.typed").is_file()
assert rosenblatt.__version__ == version("rosenblatt")

X, y = [[3, 3], [4, 3], [1, 1]], [1, 1, -1]
model = rosenblatt.Perceptron(shuffle=False).fit(X, y)
assert (model.coef_.tolist(), model.intercept_.tolist()) == ([[1, 1]], [-3])
assert rosenblatt.separability(X, y).verdict == "separable"
assert rosenblatt.trace(X, y).updates == 7

model.save("model.json")
printed = subprocess.check_output([command, "predict", "model.json", "-"], input=b"5,5\n0,0\n")
assert printed.split() == [b"prediction", b"1", b"-1"]

# The main job, from each kind of file that takes a library to read.
table = Path("customers.csv").read_bytes()
rows = list(csv.reader(table.decode().splitlines()))
for suffix, packer in {"gz": gzip, "bz2": bz2, "xz": lzma}.items():
    Path(f"customers.csv.{suffix}").write_bytes(packer.compress(table))
with zipfile.ZipFile("customers.zip", "w", zipfile.ZIP_DEFLATED) as archive:
    archive.write("customers.csv")
subprocess.run(
    [command, "train", "customers.csv", "-o", "auto.json"], check=True, capture_output=True
)
answers = {
    subprocess.run([command, "predict", "auto.json", file], check=True, capture_output=True).stdout
    for file in Path().glob("customers.*")
}
assert len(answers) == 1
predictions = answers.pop().decode().split()[1:]
labels = [row[-1] for row in rows[1:]]
right = sum(a == b for a, b in zip(predictions, labels, strict=True))
assert right > max(labels.count("yes"), labels.count("no"))
assert rosenblatt.load("auto.json").classes_.tolist() == ["no", "yes"]

for extra in ("dask", "plot"):
    tried = subprocess.run(
        [sys.executable, "-c", f"import rosenblatt.{extra}"], capture_output=True, text=True
    )
    assert f"rosenblatt[{extra}]" in tried.stderr, tried.stderr

print("The installed package and command work.")
