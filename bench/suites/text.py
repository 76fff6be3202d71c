"""Classifying text with no options, beside TF-IDF + LinearSVC and fastText.

Training is timed from the file to a saved model, over all sets in turn. Through the command,
prediction is timed from the saved model and the test file; through Python, the models and the
texts are in memory. The sets are the pairs `NAME.train.csv.gz` and `NAME.test.csv.gz` in
`../shared/data/text`, with the columns `text` and `label`. Without them, the texts are synthetic.
"""

import os
import pickle
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

import fasttext
import numpy as np
import polars as pl
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import rosenblatt
from bench.command import run_command
from bench.harness import SHARED_DATA, Case, Figure, Measured, Plan, Race, measure

SVC = "TF-IDF + LinearSVC"
FASTTEXT = "fastText"
CORES = len(os.sched_getaffinity(0))


def read(path: Path) -> tuple[list[str], list[str]]:
    frame = pl.read_csv(path, infer_schema=False).fill_null("")
    return frame["text"].to_list(), frame["label"].to_list()


def as_lines(texts: list[str]) -> list[str]:
    """As fastText's manual advises: in lower case, with punctuation set apart."""
    spaced = pl.Series(texts).str.to_lowercase().str.replace_all(r"([\p{P}\p{Han}])", " $1 ")
    return spaced.str.replace_all(r"\s+", " ").to_list()


@dataclass
class TextSet:
    name: str
    train: Path
    test: Path
    scratch: Path
    models: dict[str, Any] = field(default_factory=dict)
    """The latest that each side has trained."""

    def saved(self, side: str) -> Path:
        return self.scratch / f"{self.name}.{side}"

    def model(self, trainer: Callable[["TextSet"], Any]) -> Any:
        if trainer.__name__ not in self.models:
            self.models[trainer.__name__] = trainer(self)
        return self.models[trainer.__name__]


def by_command(texts: TextSet) -> int | None:
    texts.saved("json").unlink(missing_ok=True)
    return run_command("train", texts.train, "-o", texts.saved("json")).peak_bytes


def by_python(texts: TextSet) -> Any:
    model = rosenblatt.AutoPerceptron().fit(*read(texts.train))
    model.save(texts.saved("python.json"))
    return model


def by_svc(texts: TextSet) -> Any:
    # Chinese has no spaces, so each of its characters is a word.
    words = TfidfVectorizer(
        token_pattern=r"[^\W\u4e00-\u9fff]+|\S", ngram_range=(1, 2), sublinear_tf=True
    )
    runs = TfidfVectorizer(analyzer="char_wb", ngram_range=(2, 5), sublinear_tf=True)
    model = make_pipeline(make_union(words, runs), LinearSVC()).fit(*read(texts.train))
    texts.saved("pickle").write_bytes(pickle.dumps(model))
    return model


def by_fasttext(texts: TextSet) -> Any:
    rows, labels = read(texts.train)
    lines = (f"__label__{y} {row}\n" for y, row in zip(labels, as_lines(rows), strict=True))
    texts.saved("txt").write_text("".join(lines))
    model = fasttext.train_supervised(
        str(texts.saved("txt")),
        epoch=25,
        lr=1,
        wordNgrams=2,
        minn=3,
        maxn=5,
        thread=CORES,
        verbose=0,
    )
    # Its models take 800 MB each, so one file serves all sets and saving costs no disk.
    model.save_model(str(texts.scratch / "fasttext.bin"))
    return model


def fasttext_labels(model: Any, lines: list[str]) -> list[str]:
    return [best[0].removeprefix("__label__") for best in model.predict(lines)[0]]


def unchecked(_ours: Any, _theirs: Any) -> None:
    """The sides learn different models. The figures below compare their accuracies."""


def training(sets: list[TextSet], interface: str, peer: str) -> Race:
    def train_all(trainer: Callable[[TextSet], Any]) -> Measured:
        for texts in sets:
            texts.models[trainer.__name__] = trainer(texts)
        peaks = [texts.models["by_command"] for texts in sets] if trainer is by_command else [0]
        return Measured(peak_bytes=max(peaks))

    ours = partial(train_all, by_command if interface == "command" else by_python)
    theirs = partial(train_all, by_svc if peer == SVC else by_fasttext)
    return Race(interface, peer, ours, theirs, unchecked, target=15 if peer == SVC else 10)


def predicting_in_python(sets: list[TextSet]) -> Race:
    """fastText's texts are prepared ahead, which favours it."""
    rows = [read(texts.test)[0] for texts in sets]
    ours = [(texts.model(by_python), each) for texts, each in zip(sets, rows, strict=True)]
    theirs = [(t.model(by_fasttext), as_lines(each)) for t, each in zip(sets, rows, strict=True)]
    return Race(
        "Python",
        FASTTEXT,
        lambda: [model.predict(each) for model, each in ours],
        lambda: [model.predict(each) for model, each in theirs],
        unchecked,
        target=3,
    )


def predicting_from_files(sets: list[TextSet]) -> Race:
    for texts in sets:
        texts.model(by_command)

    def ours() -> Measured:
        peaks = []
        for texts in sets:
            texts.saved("csv").unlink(missing_ok=True)
            done = run_command("predict", texts.saved("json"), texts.test, "-o", texts.saved("csv"))
            peaks.append(done.peak_bytes or 0)
        return Measured(peak_bytes=max(peaks))

    def load_and_predict(texts: TextSet) -> None:
        model = fasttext.load_model(str(texts.scratch / "fasttext.bin"))
        labels = fasttext_labels(model, as_lines(read(texts.test)[0]))
        texts.saved("labels").write_text("\n".join(labels))

    def theirs() -> Measured:
        seconds = 0.0
        for texts in sets:
            texts.model(by_fasttext).save_model(str(texts.scratch / "fasttext.bin"))
            seconds += measure(partial(load_and_predict, texts))[1]
        return Measured(seconds=seconds)

    return Race("command", FASTTEXT, ours, theirs, unchecked, target=3)


def accuracies(texts: TextSet) -> tuple[float, float, float]:
    """Ours, that of LinearSVC and that of fastText, in percent."""
    rows, labels = read(texts.test)
    predictions = (
        texts.model(by_python).predict(rows),
        texts.model(by_svc).predict(rows),
        fasttext_labels(texts.model(by_fasttext), as_lines(rows)),
    )
    ours, svc, fast = (
        100 * float(np.mean(np.array(each) == np.array(labels))) for each in predictions
    )
    return ours, svc, fast


def accuracy(sets: list[TextSet], is_mean: bool) -> Figure:
    ours, svc, fast = map(mean, zip(*map(accuracies, sets), strict=True))
    value = f"{ours:.2f}%; {SVC} {svc:.2f}%, {FASTTEXT} {fast:.2f}%"
    return Figure(value, f"that of {SVC}" if is_mean else "", ours >= svc or not is_mean)


def synthetic(plan: Plan) -> TextSet:
    """Made-up words of Zipf's frequencies, of which each of 20 classes prefers its own."""
    random = np.random.default_rng(plan.seed)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    words = np.array(
        ["".join(random.choice(letters, size)) for size in random.integers(2, 10, 9000)]
    )
    paths = [plan.scratch / f"synthetic.{part}.csv" for part in ("train", "test")]
    for path, count in zip(paths, (plan.near(10_000), 3000), strict=True):
        labels = random.integers(0, 20, count)
        ranks = random.zipf(1.3, (count, 15)) + 400 * labels[:, None] * (
            random.random((count, 15)) < 0.2
        )
        rows = [" ".join(row) for row in words[ranks % len(words)]]
        pl.DataFrame({"text": rows, "label": labels}).write_csv(path)
    return TextSet("synthetic", paths[0], paths[1], plan.scratch)


def cases(plan: Plan) -> Iterator[Case]:
    sets = [
        TextSet(
            path.name.split(".")[0],
            path,
            Path(str(path).replace(".train.", ".test.")),
            plan.scratch,
        )
        for path in sorted((SHARED_DATA / "text").glob("*.train.csv.gz"))
    ] or [synthetic(plan)]
    if plan.quick:
        sets = [min(sets, key=lambda texts: texts.train.stat().st_size)]
    name = sets[0].name if len(sets) == 1 else f"{len(sets)} sets"
    for interface in ("command", "Python"):
        for peer in (SVC, FASTTEXT):
            yield Case(f"file to model, {name}", partial(training, sets, interface, peer))
    yield Case(f"prediction, {name}", partial(predicting_from_files, sets))
    yield Case(f"prediction, {name}", partial(predicting_in_python, sets))
    for texts in sets if len(sets) > 1 else []:
        yield Case(f"accuracy, {texts.name}", partial(accuracy, [texts], False))
    yield Case(f"mean accuracy, {name}", partial(accuracy, sets, True))
