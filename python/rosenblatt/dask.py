"""Training and prediction on Dask arrays and data frames.

Training is iterative parameter mixing (McDonald, Hall and Mann, 2010): in each round every
partition runs one epoch from the shared weights, and the results are mixed. Rows stay on the
workers. The work is done by whichever scheduler Dask is set to use.
"""

import copy
import math
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar, cast

import numpy as np

try:
    import dask.array as da
    from dask import config
    from dask.base import compute, is_dask_collection, persist
    from dask.delayed import Delayed, delayed
    from distributed import futures_of, wait
except ImportError as error:
    raise ImportError("rosenblatt.dask needs Dask: pip install 'rosenblatt[dask]'") from error

from rosenblatt import _core, _partitions
from rosenblatt._auto import AutoPerceptron
from rosenblatt._base import Classifier
from rosenblatt._continuing import ContinuingClassifier
from rosenblatt._encoding import Encoding, column_parameters
from rosenblatt._labels import Classes, class_ids, encode_labels, positions_of
from rosenblatt._pairing import paired_partitions
from rosenblatt._partitions import Summary
from rosenblatt._rows import Floats

__all__ = ["fit", "predict"]

Online = TypeVar("Online", bound=ContinuingClassifier)

# Neighbouring partitions are joined until they hold this many rows, or values.
_LEAST_ROWS = 10_000
_AMPLE_VALUES = 4_000_000
_MOST_PIECES = 32
_MOST_ROWS_FOR_UNITS = 200_000
_MOST_SAMPLED_ROWS = 2_000_000
_MOST_SAMPLED_CELLS = 40_000_000
_TREE_WIDTH = 16


def fit(estimator: Online, X: Any, y: Any, sample_weight: Any = None) -> Online:
    """Trains on all partitions, with one round of mixing for each epoch of serial training.

    The model depends on the seed and the partitions, but not on the workers.

    Parameters
    ----------
    estimator : AutoPerceptron, AveragedPerceptron or Perceptron
        It is fitted in place. `early_stopping` is not available.
    X : Dask array, with dense or SciPy sparse blocks; Dask data frame; or Dask series of texts
    y : Dask array or series
        If X is a data frame, or its chunk sizes are unknown, y must be partitioned like X, as a
        column of the same table is.
    sample_weight : Dask array or series, optional

    Returns
    -------
    The estimator.

    Examples
    --------
    >>> import dask.array as da
    >>> import rosenblatt.dask
    >>> X = da.random.default_rng(0).integers(-9, 9, size=(40_000, 2), chunks=(10_000, 2))
    >>> y = X[:, 0] > X[:, 1]
    >>> model = rosenblatt.dask.fit(rosenblatt.Perceptron(), X, y)
    >>> model.converged_
    True
    >>> bool((rosenblatt.dask.predict(model, X) == y).all().compute())
    True
    """
    if not isinstance(estimator, ContinuingClassifier):
        raise TypeError(
            "only AutoPerceptron, AveragedPerceptron and Perceptron can be trained by mixing, "
            f"not {type(estimator).__name__}"
        )
    if vars(estimator).get("early_stopping"):
        raise ValueError("early_stopping is not available on Dask; use tol or max_iter")

    _check_collection(X)
    paired = enumerate(paired_partitions(X, y, sample_weight))
    inputs = [delayed(_partitions.gather)(number, *part) for number, part in paired]
    encoding = None
    if (
        not isinstance(X, da.Array)
        or X.dtype.kind in "OUT"
        or column_parameters(estimator.__dict__)
    ):
        inputs = list(persist(*inputs))
        encoding = _fit_encoding(estimator, inputs)
    parts, summaries = _load(inputs, encoding, estimator._allows_nan)
    del inputs  # The workers may now free the raw tables.
    found = encode_labels(np.concatenate([summary.classes for summary in summaries]))[0]
    classes = estimator._training_classes(found)
    problem = estimator._problem(encoding or Encoding(summaries[0].features), y, classes)
    trainer = estimator._starting_trainer(problem)
    parts = [
        delayed(_partitions.renumber)(part, class_ids(summary.classes, positions_of(classes)))
        for part, summary in zip(parts, summaries, strict=True)
    ]
    if isinstance(estimator, AutoPerceptron) and not estimator._is_warm():
        trainer, whole = _learn_sample(trainer, parts, summaries, estimator.n_jobs)
        if whole:
            estimator._keep_run(problem, trainer, trainer.report())
            return estimator
    parts = _spread(_arrange(parts, summaries, classes))
    trainer.begin_run()
    if trainer.needs_statistics:
        statistics = [delayed(_partitions.statistics)(part) for part in parts]
        trainer.calibrate(_reduce(_partitions.merge_statistics, statistics).compute())

    # The weights are meant to travel in the graph, from where a lost worker's task is run again.
    with config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
        report = _mix_until_stopped(estimator, trainer, parts)
        unfinished = estimator._met_max_iter(report) and not _fits(trainer, parts)
    estimator._keep_run(problem, trainer, report)
    if unfinished:
        estimator._warn_unconverged(stacklevel=3)
    return estimator


def predict(estimator: Classifier, X: Any) -> Any:
    """Gives each row's label, lazily.

    Parameters
    ----------
    estimator : any fitted estimator of this package
    X : Dask array, data frame or series of texts

    Returns
    -------
    A Dask array for an array, and a Dask series with X's index for a data frame.
    """
    estimator._check_fitted()
    _check_collection(X)
    # A copy, so that later training does not change what is yet to be computed.
    model = delayed(copy.deepcopy(estimator), traverse=False)
    dtype = estimator.classes_.dtype
    if isinstance(X, da.Array):
        meta = np.empty(0, dtype)
        return da.blockwise(_partitions.predict_blocks, "i", model, None, X, "ij", meta=meta)
    meta = _partitions.predict_frame(X._meta, estimator)
    return X.map_partitions(_partitions.predict_frame, model, meta=meta)


def _check_collection(X: Any) -> None:
    if not is_dask_collection(X):
        raise TypeError(f"X must be a Dask array or data frame, not {type(X).__name__}")
    if X.ndim != 2 and isinstance(X, da.Array):
        raise ValueError(f"X must have two axes, but it has {X.ndim}")


def _fit_encoding(estimator: Classifier, inputs: list[Delayed]) -> Encoding:
    """Works out the columns on one worker: from all rows, or from evenly spaced ones of many."""
    shapes = compute(*map(delayed(_partitions.shape), inputs))
    rows, cells = sum(shape[0] for shape in shapes), sum(map(math.prod, shapes))
    if not rows:
        raise ValueError("X has no rows")
    stride = math.ceil(max(rows / _MOST_SAMPLED_ROWS, cells / _MOST_SAMPLED_CELLS))
    sample = delayed(_partitions.sample)
    samples = [sample(part, stride) for part, shape in zip(inputs, shapes, strict=True) if shape[0]]
    fitting = delayed(_partitions.fit_encoding)(delayed(estimator, traverse=False), samples)
    return cast(Encoding, fitting.compute())


def _load(
    inputs: list[Delayed], encoding: Encoding | None, allows_nan: bool
) -> tuple[list[Delayed], list[Summary]]:
    """Converts the partitions once, on the workers, and leaves out the empty ones."""
    load, shared = delayed(_partitions.load), encoding and delayed(encoding, traverse=False)
    parts = persist(*(load(number, part, shared, allows_nan) for number, part in enumerate(inputs)))
    summaries = compute(*map(delayed(_partitions.summarise), parts))
    kept = [number for number, summary in enumerate(summaries) if summary is not None]
    if not kept:
        raise ValueError("X has no rows")
    if not any(summaries[number].has_weight for number in kept):
        raise ValueError("every sample weight is zero, so there is nothing to learn from")
    return [parts[number] for number in kept], [summaries[number] for number in kept]


def _learn_sample(
    trainer: _core.Trainer, parts: list[Delayed], summaries: list[Summary], n_jobs: int | None
) -> tuple[_core.Trainer, bool]:
    """Has one worker choose the association units, and tells whether it saw every row."""
    rows, values = sum(s.counts.sum() for s in summaries), sum(s.values for s in summaries)
    stride = math.ceil(max(rows / _MOST_ROWS_FOR_UNITS, values / _MOST_SAMPLED_CELLS))
    samples = [delayed(_partitions.every_nth)(part, stride) for part in parts]
    state = delayed(_partitions.learn_sample)(trainer.save(), samples, stride == 1, n_jobs)
    return _core.Trainer.load(state.compute()), stride == 1


def _arrange(parts: list[Delayed], summaries: list[Summary], classes: Classes) -> list[Delayed]:
    """Joins small partitions, and evens out their mixes of classes."""
    groups: list[list[Delayed]] = []
    counts: list[Floats] = []
    least_rows = min(
        _LEAST_ROWS, _AMPLE_VALUES / max(1, *(s.values / s.counts.sum() for s in summaries))
    )
    for part, summary in zip(parts, summaries, strict=True):
        if not groups or counts[-1].sum() >= least_rows:
            groups.append([])
            counts.append(np.zeros(len(classes)))
        positions = class_ids(summary.classes, positions_of(classes))
        groups[-1].append(part)
        counts[-1][positions] += summary.counts
    joined = [delayed(_partitions.join)(group) if group[1:] else group[0] for group in groups]
    return list(
        persist(*(_stratify(joined) if _partitions.are_skewed(np.array(counts)) else joined))
    )


def _spread(parts: list[Delayed]) -> list[Delayed]:
    """Moves the partitions that a worker holds beyond its share to workers that have room.

    Dask runs a task where its input lies, so a worker without rows would sit out every round.
    """
    futures = [future for part in parts for future in futures_of(part)]
    if not futures:
        return parts  # There is no cluster.
    client = futures[0].client
    with client.as_current():
        wait(futures)
        holders, threads = client.who_has(futures), client.nthreads()
        each = math.ceil(len(parts) / max(1, sum(threads.values())))
        room = Counter({worker: each * count for worker, count in threads.items()})
        surplus = []
        for number, future in enumerate(futures):
            if worker := next((w for w in holders.get(future.key, ()) if room[w]), None):
                room[worker] -= 1
            else:
                surplus.append(number)

        # Other workers must be allowed, or the loss of the chosen one would stall the fit. They
        # would steal any move that had to queue, so each thread is given one at a time.
        move = partial(client.submit, _partitions.keep, allow_other_workers=True, pure=False)
        while surplus and (takers := room & Counter(threads)):
            moving, surplus = surplus[: takers.total()], surplus[takers.total() :]
            for number, worker in zip(moving, takers.elements(), strict=False):
                futures[number] = move(futures[number], workers=worker)
            wait([futures[number] for number in moving])
            room -= takers
    return list(map(delayed, futures))


def _mix_until_stopped(
    estimator: ContinuingClassifier, trainer: _core.Trainer, parts: list[Delayed]
) -> _core.Report:
    show = estimator._epoch_printer()
    while trainer.mix(_round(trainer, parts, estimator.n_jobs), show):
        pass
    return trainer.report()


def _stratify(parts: list[Delayed]) -> list[Delayed]:
    """Exchanges rows until every partition has the same mix of classes.

    Many partitions do so in stages, first with their neighbours and then in ever longer strides, so
    that the number of tasks does not grow with the square of their count.
    """
    count, stride = len(parts), 1
    for stages_left in range(math.ceil(math.log(count, _MOST_PIECES)), 0, -1):
        width = math.ceil((count / stride) ** (1 / stages_left))
        split = delayed(_partitions.split, nout=width)
        pieces = [split(part, width, number) for number, part in enumerate(parts)]
        parts = [
            delayed(_partitions.join)([pieces[(to + k * stride) % count][k] for k in range(width)])
            for to in range(count)
        ]
        stride *= width
    return parts


def _reduce(combine: Callable[[list[Any]], Any], items: list[Delayed]) -> Delayed:
    """A tree of fixed shape, so that rounding does not depend on which task ends first."""
    while len(items) > 1:
        items = [
            delayed(combine)(items[i : i + _TREE_WIDTH]) for i in range(0, len(items), _TREE_WIDTH)
        ]
    return items[0]


def _round(trainer: _core.Trainer, parts: list[Delayed], n_jobs: int | None) -> Any:
    state = delayed(trainer.save(), traverse=False)
    shares = [
        delayed(_partitions.share)(state, part, number, n_jobs) for number, part in enumerate(parts)
    ]
    return _reduce(_partitions.add_shares, shares).compute(optimize_graph=False)


def _fits(trainer: _core.Trainer, parts: list[Delayed]) -> bool:
    weights = delayed(trainer.weights(), traverse=False)
    return all(compute(*(delayed(_partitions.fits)(weights, part) for part in parts)))
