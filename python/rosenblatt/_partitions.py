"""The tasks that `rosenblatt.dask` runs on the workers. None changes its arguments."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rosenblatt import _core
from rosenblatt._base import Classifier, as_weights, fits_every_row
from rosenblatt._encoding import Encoding, encode
from rosenblatt._labels import Classes, ClassIds, encode_labels
from rosenblatt._linear import choose
from rosenblatt._rows import Floats, Rows, as_rows, rows_of, tidy_rows, view
from rosenblatt._threads import thread_limit

# Dask runs one task on each core.
_THREADS = 1


class Partition(NamedTuple):
    rows: Rows
    ids: ClassIds
    weights: Floats | None


@dataclass
class Summary:
    features: int
    values: int
    classes: Classes
    counts: NDArray[np.intp]
    has_weight: bool


Loaded = tuple[Partition, Classes]


class Input(NamedTuple):
    """A partition as the user gave it."""

    X: Any
    y: Any
    sample_weight: Any


def gather(number: int, blocks: list[Any], y: Any, sample_weight: Any) -> Input:
    X = _side_by_side(blocks)
    for name, values in (("y", y), ("sample_weight", sample_weight)):
        if values is not None and len(values) != X.shape[0]:
            raise ValueError(
                f"partition {number}: X has {X.shape[0]} rows, but {name} has {len(values)}"
            )
    return Input(X, y, sample_weight)


def shape(part: Input) -> tuple[int, ...]:
    return tuple(part.X.shape)


def sample(part: Input, stride: int) -> Any:
    return getattr(part.X, "iloc", part.X)[::stride]


def fit_encoding(estimator: Classifier, samples: list[Any]) -> Encoding:
    if hasattr(type(samples[0]), "iloc"):
        from dask.dataframe.dispatch import concat  # Unlike pandas', it unites categoricals.

        return estimator._training_rows(concat(samples))[1]
    stack = sparse.vstack if sparse.issparse(samples[0]) else np.concatenate
    return estimator._training_rows(stack(samples))[1]


def load(number: int, part: Input, encoding: Encoding | None, allows_nan: bool) -> Loaded | None:
    """Checked rows that each round can read in place, and the classes that occur among them."""
    X, y, sample_weight = part
    if X.shape[0] == 0:
        return None
    try:
        classes, ids = encode_labels(y)
        encoded = None if encoding is None else encode(encoding, X, _THREADS, warn=False)
        rows = tidy_rows(as_rows(X) if encoded is None else rows_of(encoded), check=not allows_nan)
        return Partition(rows, ids, as_weights(sample_weight, len(ids))), classes
    except ValueError as error:
        raise ValueError(f"partition {number}: {error}") from None


def summarise(loaded: Loaded | None) -> Summary | None:
    if loaded is None:
        return None
    (rows, ids, weights), classes = loaded
    return Summary(
        rows.shape[1], rows.size, classes, np.bincount(ids), weights is None or bool(weights.any())
    )


def renumber(loaded: Loaded, positions: ClassIds) -> Partition:
    rows, ids, weights = loaded[0]
    return Partition(rows, positions.take(ids), weights)


def are_skewed(counts: Floats) -> bool:
    """Whether the partitions' mixes of classes differ by more than chance would make them.

    An epoch on such a partition mostly learns to predict its commonest class, which mixes badly.
    """
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0) / counts.sum())
    beyond_chance = np.maximum(np.abs(counts - expected) - 3 * np.sqrt(expected), 0)
    return bool((beyond_chance.sum(axis=0) > 0.05 * counts.sum(axis=0)).any())


def split(part: Partition, count: int, first: int) -> list[Partition]:
    """Splits each class's rows round-robin into `count` pieces, from piece `first` on."""
    piece_of = np.empty(len(part.ids), np.intp)
    piece_of[np.argsort(part.ids, kind="stable")] = (np.arange(len(part.ids)) + first) % count
    return [
        Partition(
            part.rows[rows], part.ids[rows], None if part.weights is None else part.weights[rows]
        )
        for rows in (np.flatnonzero(piece_of == piece) for piece in range(count))
    ]


def join(parts: list[Partition]) -> Partition:
    rows, ids, weights = zip(*parts, strict=True)
    return Partition(
        sparse.vstack(rows, "csr") if sparse.issparse(rows[0]) else np.concatenate(rows),
        np.concatenate(ids),
        None if weights[0] is None else np.concatenate(weights),
    )


def every_nth(part: Partition, stride: int) -> Partition:
    rows, ids, weights = part
    return Partition(rows[::stride], ids[::stride], None if weights is None else weights[::stride])


def learn_sample(state: bytes, parts: list[Partition], whole: bool, n_jobs: int | None) -> bytes:
    """Trains on one worker: to the end on the `whole` data, and otherwise as on a first batch."""
    trainer = _core.Trainer.load(state)
    trainer.threads = thread_limit(n_jobs)
    rows, ids, weights = join(parts)
    if whole:
        trainer.fit(view(rows, _THREADS), ids, weights, None)
    else:
        trainer.learn(view(rows, _THREADS), ids, weights)
    return trainer.save()


def keep(part: Partition) -> Partition:
    """Leaves the partition on whichever worker runs this task."""
    return part


def statistics(part: Partition) -> _core.Statistics:
    result = _core.Statistics()
    result.add(view(part.rows, _THREADS), part.ids)
    return result


def merge_statistics(parts: list[_core.Statistics]) -> _core.Statistics:
    result = _core.Statistics()
    for part in parts:
        result.merge(part)
    return result


def share(state: bytes, part: Partition, number: int, n_jobs: int | None) -> Floats:
    trainer = _core.Trainer.load(state)
    # The state holds the client's threads, where this task has only its share of a worker.
    trainer.threads = thread_limit(n_jobs)
    return trainer.share(view(part.rows, _THREADS), part.ids, part.weights, number)


def add_shares(shares: list[Floats]) -> Floats:
    return _core.add_shares(shares)


def fits(weights: tuple[Floats, Floats], part: Partition) -> bool:
    return fits_every_row(
        lambda rows, numbers: choose(weights, rows, numbers, _THREADS),
        view(part.rows, _THREADS),
        part.ids,
        classes=max(2, len(weights[1])),
    )


def predict_blocks(estimator: Classifier, blocks: list[Any]) -> NDArray[Any]:
    return _predict(estimator, _side_by_side(blocks))


def predict_frame(frame: Any, estimator: Classifier) -> Any:
    import pandas as pd

    return pd.Series(_predict(estimator, frame), frame.index, name="prediction")


def _predict(estimator: Classifier, X: Any) -> NDArray[Any]:
    return estimator.predict(X) if X.shape[0] else estimator.classes_[:0]


def _side_by_side(blocks: list[Any]) -> Any:
    if len(blocks) == 1:
        return blocks[0]
    return sparse.hstack(blocks, "csr") if sparse.issparse(blocks[0]) else np.hstack(blocks)
