"""Trains and applies models with two builds of the command, whose files must be the same bytes.

Usage: same_bytes.py COMMAND [EMULATOR...] OTHER_COMMAND
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"

# A name, the data, the options of `train`, and those of `predict`.
REASONS = "--probabilities --explain"
CASES = [
    ("plain", "wide.csv", "--algorithm plain --epochs 5", "--scores"),
    ("plain, narrow rows", "circles.csv", "--algorithm plain --epochs 5", "--scores"),
    ("averaged", "wide.csv", "--algorithm averaged", "--scores --explain"),
    ("averaged, three classes", "classes.csv", "--multiclass ovr", "--scores"),
    ("averaged, elastic net", "wide.csv", "--penalty elasticnet --epochs 3", "--scores"),
    ("averaged, sparse", "sparse.svm", "--algorithm averaged", "--scores"),
    ("averaged, streamed", "wide.csv", "--stream --epochs 2", "--scores"),
    ("joint", "classes.csv", "--multiclass joint", "--scores"),
    ("pocket", "wide.csv", "--algorithm pocket --epochs 2", "--scores"),
    ("voted", "wide.csv", "--algorithm voted --epochs 2", "--scores"),
    ("rbf kernel", "circles.csv", "--algorithm kernel --kernel rbf --epochs 3", "--scores"),
    ("polynomial kernel", "circles.csv", "--algorithm kernel --kernel poly --epochs 3", "--scores"),
    ("widest margin", "separable.csv", "--algorithm max-margin", "--scores"),
    ("auto", EXAMPLES / "customers.csv", "", REASONS),
    ("auto, three classes", "classes.csv", "", "--probabilities"),
    ("auto, text", "reviews.csv", "--text review", REASONS),
    ("averaged, text", "reviews.csv", "--text review --algorithm averaged", "--scores"),
]


def write_synthetic_data(command, folder):
    for name, options in {
        "wide.csv": "separable -n 3000 -d 53 --noise 0.1",
        "separable.csv": "separable -n 300 -d 7",
        "circles.csv": "circles -n 1000 --noise 0.05",
        "classes.csv": "blobs -n 2000 --center 0,0,1 --center 2,0,0 --center 0,2,0 --spread 1",
    }.items():
        subprocess.run([*command, "generate", *options.split(), "-o", folder / name], check=True)

    draw = random.Random(0)
    # Bytes above 127 show a `char` that is unsigned on one platform and signed on the other.
    stems = ["good", "Bad", "café", "ÜBER", "хорошо", "感知机", "naïve", "slow"]
    reviews, sparse = ["review,shop,day,stars"], []
    for _ in range(1500):
        stars = draw.randrange(2)
        words = [int(draw.triangular(0, 400, 100 + 200 * stars)) for _ in range(12)]
        text = " ".join(stems[word % 8] + "xyzé"[word // 8 % 4] * (word // 32) for word in words)
        day = f"2020-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
        reviews.append(f"{text},{draw.choice(stems)},{day},{stars}")
        cells = [f"{50 * word + 1}:{draw.random()}" for word in sorted(set(words))]
        sparse.append(" ".join([str(stars), *cells]))
    (folder / "reviews.csv").write_text("\n".join(reviews) + "\n", "utf-8")
    (folder / "sparse.svm").write_text("\n".join(sparse) + "\n")


def model_and_predictions(command, data, training, predicting, model):
    train = [*command, "train", data, *training.split(), "-o", model]
    subprocess.run(train, check=True, stdout=subprocess.DEVNULL)
    predictions = subprocess.check_output([*command, "predict", model, data, *predicting.split()])
    return model.read_bytes(), predictions


def main():
    commands = sys.argv[1:2], sys.argv[2:]
    differing = 0
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_synthetic_data(commands[0], folder)
        for name, data, *options in CASES:
            ours, theirs = (
                model_and_predictions(command, folder / data, *options, folder / f"{side}.json")
                for side, command in enumerate(commands)
            )
            for what, a, b in zip(("model", "predictions"), ours, theirs, strict=True):
                if a != b:
                    print(f"{name}: the bytes of the {what} differ")
                    differing += 1
    if differing:
        sys.exit(1)
    print(f"{len(CASES)} models and their predictions are the same bytes.")


if __name__ == "__main__":
    main()
